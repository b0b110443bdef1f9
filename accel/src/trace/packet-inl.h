// The kernel for coherent rays. A packet walks the tree with one stack, and its rays are tested one by one
// only against what the bundle as a whole has met.

#if defined(RAYKILN_TRACE_PACKET_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_PACKET_INL_H
#undef RAYKILN_TRACE_PACKET_INL_H
#else
#define RAYKILN_TRACE_PACKET_INL_H
#endif

#include "trace/packet_sieve-inl.h"
#include "trace/results.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

template <Goal goal>
class Packet {
public:
    explicit Packet(const Query& query) : query_(query), stacks_(2, query.geometry.stack_size) {}

    /// Traces up to `packet_size` rays. Gives up, and returns false, after `budget` units of work.
    HWY_NOINLINE bool trace(std::size_t first, std::size_t count, std::ptrdiff_t budget) {
        first_ = first;
        budget_ = budget;
        PacketRays rays;
        load(count, rays);
        walk_octants({query_.geometry.tree, rays, 0, stacks_.bottom(0)}, pending_);
        if (budget_ < 0) {
            return false;
        }
        write_results(count);
        return true;
    }

private:
    template <class T>
    struct alignas(64) Lanes : std::array<T, packet_size> {
        using D = hn::Rebind<T, Wide>;
        [[nodiscard]] HWY_INLINE hn::Vec<D> load(std::size_t group) const {
            return hn::Load(D(), this->data() + group * group_size);
        }
        HWY_INLINE void store(std::size_t group, hn::Vec<D> v) {
            hn::Store(v, D(), this->data() + group * group_size);
        }
        HWY_INLINE void update(std::size_t group, hn::Mask<Wide> where, hn::Vec<D> v) {
            store(group, hn::IfThenElse(hn::RebindMask(D(), where), v, load(group)));
        }
    };
    using Words = hn::RebindToUnsigned<Wide>;

    /// A tree, and the packet as it sees it.
    struct Level {
        const Tree& tree;
        const PacketRays& rays;
        std::uint32_t instance;
        std::uint32_t* stack_bottom;
    };

    /// A bundle, and what the sieve needs of its rays.
    struct Walk {
        HWY_INLINE Walk(const Level& in, RaySet among)
            : level(in),
              bundle(in.rays, among),
              longest(range_over(bundle.rays, [&](std::size_t g) { return in.rays[g].length; })[1]) {
            for (std::size_t g = 0; g < packet_groups && bundle.spread != 0; ++g) {
                const auto offset = [&](std::size_t k) {
                    return in.rays[g].origin[k] - hn::Set(Wide(), bundle.middle[k]);
                };
                moments[g] = cross(in.rays[g].direction, {offset(0), offset(1), offset(2)});
            }
        }

        const Level& level;
        Bundle bundle;
        float longest;
        std::array<Vec3x<Wide>, packet_groups> moments;
    };

    HWY_INLINE void load(std::size_t count, PacketRays& rays) {
        pending_ = 0;
        blocked_ = 0;
        for (std::size_t g = 0; g < packet_groups; ++g) {
            const std::size_t start = std::min(g * group_size, count);
            const WorldRays<Wide> world =
                load_rays(Wide(), query_, first_ + start, std::min(group_size, count - start));
            prefetch_group(query_, query_.rays.data(), first_ + start + packet_size);
            pending_ |= RaySet{world.live} << g * group_size;
            rays[g] = aim_at_top(Wide(), query_.geometry.tree, world);
            t_min_.store(g, world.t_min);
            t_max_.store(g, world.t_max);
            t_scale_.store(g, world.t_scale);
            t_.store(g, world.t_max);
            u_.store(g, hn::Zero(Wide()));
            v_.store(g, hn::Zero(Wide()));
            record_.store(g, hn::Set(Words(), no_id));
            instance_.store(g, hn::Set(Words(), no_id));
            face_.store(g, hn::Set(Words(), no_id));
            for (Lanes<float>& component : normal_) {
                component.store(g, hn::Zero(Wide()));
            }
        }
    }

    HWY_NOINLINE void walk_octants(const Level& level, RaySet rays) {
        while (rays != 0 && budget_ >= 0) {
            const Walk walk(level, rays);
            rays &= ~walk.bundle.rays;
            walk_tree(walk);
        }
    }

    /// The stack holds a node's reference plus the number of a child, because the child's box is needed
    /// again.
    HWY_INLINE void walk_tree(const Walk& walk) {
        const Block* blocks = walk.level.tree.blocks.data();
        std::uint32_t* const bottom = walk.level.stack_bottom;
        const std::size_t distance_step = stacks_.distance_step();
        std::uint32_t* top = bottom;
        float t_cull = farthest_cull(walk.bundle.rays);
        RaySet rays = walk.bundle.rays;
        for (Ref ref = walk.level.tree.root;;) {
            if (kind_of(ref) == Kind::node) {
                top = push_children(walk.bundle, blocks, ref, t_cull, top);
                budget_ -= 1;
            } else {
                const bool touched = kind_of(ref) == Kind::instance ? enter_instance(ref, rays)
                                     : walk.bundle.spread == 0      ? test_leaf<true>(walk, ref, rays)
                                                                    : test_leaf<false>(walk, ref, rays);
                if (goal == Goal::any && (walk.bundle.rays & pending_) == 0) {
                    return;
                }
                if (goal == Goal::nearest && touched) {
                    t_cull = farthest_cull(walk.bundle.rays);
                    top = drop_beyond(top, distance_step,
                                      std::bit_cast<std::int32_t>(t_cull) + exit_slack_ulps);
                }
            }
            do {
                if (top == bottom || budget_ < 0) {
                    return;
                }
                const std::uint32_t entry = *--top;
                const Node& parent = blocks[block_of(entry)].node;
                ref = parent.children[entry % node_width];
                prefetch(&blocks[block_of(ref)], sizeof(Block));
                rays = rays_in_box(walk, parent, entry % node_width) & walk.bundle.rays & pending_;
                budget_ -= 1;
            } while (rays == 0);
        }
    }

    HWY_INLINE std::uint32_t* push_children(const Bundle& bundle, const Block* blocks, Ref ref, float t_cull,
                                            std::uint32_t* top) const {
        const Node& node = blocks[block_of(ref)].node;
        std::array<std::uint32_t, node_width> entries;
        const hn::RebindToUnsigned<NodeLanes> words;
        for (std::uint32_t child = 0; child < node_width; child += lanes<NodeLanes>) {
            hn::StoreU(hn::Iota(words, child) + hn::Set(words, ref), words, &entries[child]);
        }
        const ChildSpans spans = bundle.spans(node, t_cull);
        return goal == Goal::nearest ? push_ordered(top, stacks_.distance_step(), entries.data(), spans, node,
                                                    bundle.order_shift)
                                     : push_unordered(top, entries.data(), spans);
    }

    [[nodiscard]] HWY_INLINE float farthest_cull(RaySet rays) const {
        return range_over(rays, [&](std::size_t g) { return t_.load(g); })[1] * cull_slack;
    }

    [[nodiscard]] HWY_INLINE RaySet rays_in_box(const Walk& walk, const Node& node, std::size_t child) const {
        const Wide d;
        const auto side = [&](std::size_t k, std::size_t flip) {
            return hn::Set(d, node.bounds[walk.bundle.near_rows[k] ^ flip][child]);
        };
        const Vec3x<Wide> near{side(0, 0), side(1, 0), side(2, 0)};
        const Vec3x<Wide> far{side(0, 1), side(1, 1), side(2, 1)};
        return rays_where([&](std::size_t g) {
            const TreeRays<Wide>& rays = walk.level.rays[g];
            const auto reach = [&](const Vec3x<Wide>& sides, std::size_t k) {
                return as_ints(hn::MulAdd(sides[k], rays.inverse[k], rays.bias[k]));
            };
            const auto t_cull = goal == Goal::nearest ? t_.load(g) * hn::Set(d, cull_slack) : t_.load(g);
            return hn::RebindMask(
                d, latest_entry(reach(near, 0), reach(near, 1), reach(near, 2), as_ints(t_min_.load(g))) <
                       earliest_exit(reach(far, 0), reach(far, 1), reach(far, 2), as_ints(t_cull)));
        });
    }

    /// Calls `visit(group)` for each group with a ray in the set.
    template <class Visit>
    static HWY_INLINE void for_each_group(RaySet rays, const Visit& visit) {
        while (rays != 0) {
            const std::size_t group = static_cast<std::size_t>(std::countr_zero(rays)) / group_size;
            rays &= ~(RaySet{(1U << group_size) - 1} << group * group_size);
            visit(group);
        }
    }

    template <bool shared_origin>
    HWY_INLINE bool test_leaf(const Walk& walk, Ref ref, RaySet rays) {
        const Leaf& leaf = walk.level.tree.blocks[block_of(ref)].leaf;
        if constexpr (goal == Goal::nearest) {
            __builtin_prefetch(&walk.level.tree.faces[block_of(ref) * leaf_width]);
        }
        const LeafSieve<shared_origin> sieve(leaf, walk.bundle, walk.longest);
        std::array<RaySet, leaf_width> passed{};
        for_each_group(rays, [&](std::size_t g) {
            HWY_UNROLL(4)
            for (std::size_t triangle = 0; triangle < leaf_width; ++triangle) {
                const auto passes = sieve.passes(triangle, walk.level.rays[g].direction, walk.moments[g]);
                passed[triangle] |= RaySet{bits_of(Wide(), passes)} << g * group_size;
            }
            budget_ -= 1;
        });
        test_passed(walk.level, ref,
                    {passed[0] & rays, passed[1] & rays, passed[2] & rays, passed[3] & rays});
        return ((passed[0] | passed[1] | passed[2] | passed[3]) & rays) != 0;
    }

    /// Few rays pass through two triangles of a leaf, so each lane takes its own, and one turn mostly does.
    HWY_INLINE void test_passed(const Level& level, Ref ref, std::array<RaySet, leaf_width> passed) {
        while (const RaySet rays = (passed[0] | passed[1] | passed[2] | passed[3]) & pending_) {
            RaySet untaken = rays;
            std::array<RaySet, leaf_width> taken;
            for (std::size_t triangle = 0; triangle < leaf_width; ++triangle) {
                taken[triangle] = passed[triangle] & untaken;
                untaken &= ~taken[triangle];
                passed[triangle] &= ~taken[triangle];
            }
            for_each_group(rays, [&](std::size_t g) {
                const auto bit = [&](RaySet set, std::uint32_t value) {
                    return hn::IfThenElseZero(hn::RebindMask(Words(), group_mask(set, g)),
                                              hn::Set(Words(), value));
                };
                test_group(level, ref, g, group_bits(rays, g),
                           bit(taken[1] | taken[3], 1) | bit(taken[2] | taken[3], 2));
                budget_ -= 1;
            });
        }
    }

    HWY_INLINE void test_group(const Level& level, Ref ref, std::size_t g, unsigned chosen,
                               hn::Vec<Words> triangles) {
        const Wide d;
        const Leaf& leaf = level.tree.blocks[block_of(ref)].leaf;
        const TreeRays<Wide>& rays = level.rays[g];
        PlaneTerms<Wide> planes;
        Vec3x<Wide> normal;
        HWY_UNROLL(4)
        for (std::size_t plane = 0; plane < 4; ++plane) {
            const auto pick = [&](std::size_t k) {
                return pick_from_quad(d, &leaf.rows[k][leaf_width * plane], triangles);
            };
            const Vec3x<Wide> v{pick(0), pick(1), pick(2)};
            planes.gap[plane] = plane_gap(v, pick(3), rays.origin);
            planes.rate[plane] = dot(v, rays.direction);
            normal = plane == 0 ? v : normal;
        }
        const auto t_nearest = t_.load(g);
        const Crossing<Wide> crossing = test_triangles<goal>(
            d, planes, {rays.origin_error, rays.length, t_min_.load(g), t_max_.load(g), t_nearest});
        const auto records =
            triangles + hn::Set(Words(), static_cast<std::uint32_t>(block_of(ref) * leaf_width));

        unsigned doubtful = bits_of(d, crossing.possible) & chosen;
        if (kind_of(ref) == Kind::leaf) {
            if constexpr (goal == Goal::nearest) {
                const auto improved =
                    hn::And(hn::And(crossing.certain, mask_of(d, chosen)), crossing.t < t_nearest);
                const auto [u, v] = crossing.uv();
                t_.update(g, improved, crossing.t);
                u_.update(g, improved, u);
                v_.update(g, improved, v);
                record_.update(g, improved, records);
                instance_.update(g, improved, hn::Set(Words(), level.instance));
                const auto* faces =
                    reinterpret_cast<const float*>(&level.tree.faces[block_of(ref) * leaf_width]);
                const auto face = hn::BitCast(Words(), pick_from_quad(d, faces, triangles));
                face_.update(g, improved, face);
                HWY_UNROLL(3)
                for (std::size_t k = 0; k < 3; ++k) {
                    normal_[k].update(g, improved, normal[k]);
                }
                // Within one instance, a tie is lost by all but a lower face.
                const auto lost = hn::And(instance_.load(g) == hn::Set(Words(), level.instance),
                                          hn::Not(face < face_.load(g)));
                doubtful &= ~bits_of(
                    d, hn::And(crossing.certain, hn::Or(crossing.t != t_nearest, hn::RebindMask(d, lost))));
            } else {
                const unsigned blocked = bits_of(d, crossing.certain) & chosen;
                block(RaySet{blocked} << g * group_size);
                doubtful &= ~blocked;
            }
        }
        if (HWY_UNLIKELY(doubtful != 0)) {
            std::array<std::uint32_t, group_size> record_lanes;
            hn::StoreU(records, Words(), record_lanes.data());
            settle_lanes(CrossingLanes<Wide>(crossing), record_lanes, level.instance, g, doubtful);
        }
    }

    HWY_INLINE void block(RaySet rays) {
        blocked_ |= rays;
        pending_ &= ~rays;
    }

    HWY_NOINLINE void settle_lanes(const CrossingLanes<Wide>& crossing,
                                   const std::array<std::uint32_t, group_size>& records,
                                   std::uint32_t instance, std::size_t g, unsigned doubtful) {
        for_each_bit(doubtful, [&](std::size_t lane) {
            const std::size_t i = g * group_size + lane;
            Nearest hit = nearest(i);
            if (!settle(query_, crossing.candidate(lane, first_ + i, t_scale_[i], records[lane], instance),
                        hit)) {
                return;
            }
            if constexpr (goal == Goal::nearest) {
                t_[i] = hit.t;
                u_[i] = hit.u;
                v_[i] = hit.v;
                record_[i] = hit.record;
                instance_[i] = hit.instance;
                const Hit full = make_hit(mesh_of(query_.geometry, instance), hit, 1);
                face_[i] = full.face;
                for (std::size_t k = 0; k < 3; ++k) {
                    normal_[k][i] = full.normal[k];
                }
            } else {
                block(RaySet{1} << i);
            }
        });
    }

    HWY_NOINLINE bool enter_instance(Ref ref, RaySet rays) {
        const PlacedMesh& placed = query_.geometry.instance(block_of(ref));
        std::array<Quad, packet_size> origins{};
        std::array<Quad, packet_size> directions{};
        for_each_bit(rays, [&](std::size_t i) {
            const Ray& ray = query_.rays[first_ + i];
            transform_ray(placed, ray, t_scale_[i], origins[i], directions[i]);
            rays ^= RaySet{(ray.mask & placed.mask) == 0 ? 1U : 0U} << i;
        });
        PacketRays local;
        for (std::size_t g = 0; g < packet_groups; ++g) {
            const auto o =
                load_transposed(Wide(), [&](std::size_t i) { return &origins[g * group_size + i]; });
            const auto r =
                load_transposed(Wide(), [&](std::size_t i) { return &directions[g * group_size + i]; });
            local[g] = aim(Wide(), {o[0], o[1], o[2]}, {r[0], r[1], r[2]},
                           hn::Set(Wide(), placed.mesh->tree.radius));
        }
        budget_ -= 16;
        walk_octants({placed.mesh->tree, local, static_cast<std::uint32_t>(block_of(ref)), stacks_.bottom(1)},
                     rays);
        return true;
    }

    [[nodiscard]] HWY_INLINE Nearest nearest(std::size_t i) const {
        return {t_[i], u_[i], v_[i], record_[i], instance_[i]};
    }

    HWY_INLINE void write_results(std::size_t count) {
        if constexpr (goal == Goal::any) {
            std::array<std::uint8_t, packet_size> bytes;
            for (std::size_t g = 0; g < packet_groups; ++g) {
                const hn::Rebind<std::uint8_t, Wide> d;
                const auto blocked = hn::RebindMask(Ints<Wide>(), group_mask(blocked_, g));
                hn::StoreU(hn::DemoteTo(d, hn::IfThenElseZero(blocked, hn::Set(Ints<Wide>(), 1))), d,
                           &bytes[g * group_size]);
            }
            std::copy_n(bytes.begin(), count, query_.blocked + first_);
        } else if (query_.geometry.instanced || count < packet_size) {
            for (std::size_t i = 0; i < count; ++i) {
                query_.hits[first_ + i] = make_hit(query_.geometry, nearest(i), t_scale_[i]);
            }
        } else {
            const Wide d;
            for (std::size_t g = 0; g < packet_groups; ++g) {
                Hit* hits = &query_.hits[first_ + g * group_size];
                const auto missed = hn::RebindMask(d, face_.load(g) == hn::Set(Words(), no_id));
                const auto t = hn::IfThenElse(missed, hn::Inf(d), t_.load(g) / t_scale_.load(g));
                store_transposed(d, {t, u_.load(g), v_.load(g), as_floats(face_.load(g))},
                                 [&](std::size_t i) { return &hits[i].t; });
                store_transposed(d,
                                 {normal_[0].load(g), normal_[1].load(g), normal_[2].load(g),
                                  as_floats(instance_.load(g))},
                                 [&](std::size_t i) { return &hits[i].normal; });
                prefetch_group(query_, query_.hits, first_ + g * group_size + packet_size);
            }
        }
    }

    Lanes<float> t_min_;
    Lanes<float> t_max_;
    Lanes<float> t_scale_;
    // The members of each ray's `Nearest`.
    Lanes<float> t_;
    Lanes<float> u_;
    Lanes<float> v_;
    Lanes<std::uint32_t> record_;
    Lanes<std::uint32_t> instance_;
    // The rest of its `Hit`, which is at hand when the hit is found. The normal is in the mesh's space.
    Lanes<std::uint32_t> face_;
    std::array<Lanes<float>, 3> normal_;

    const Query& query_;
    /// One for each level.
    Stacks stacks_;
    std::size_t first_ = 0;
    /// The rays whose answer may still change.
    RaySet pending_ = 0;
    RaySet blocked_ = 0;
    std::ptrdiff_t budget_ = 0;
};

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
