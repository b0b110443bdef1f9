#include "lights/light_tree.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "geometry/rounding.h"

namespace raykiln {
namespace {

/// A light while the tree is built.
struct TreeItem {
    V3f centroid;
    /// Its share of all the power.
    float power;
    std::uint32_t light;
    bool has_range;
};

using TreeItems = std::span<TreeItem>;

/// Of the mean squared distance from a cluster's centre to its lights, for `LightNode::near_squared`.
constexpr double near_share = 0.5;

struct Crowd {
    Box3f bounds;
    double power = 0;

    void add(const Crowd& other) {
        bounds.extendBy(other.bounds);
        power += other.power;
    }

    /// How badly one point stands for them all (Yuksel 2019, "Stochastic lightcuts").
    [[nodiscard]] double cost() const { return power * V3d(bounds.size()).length2(); }
};

/// Lights that will be one child of a node.
struct Cluster {
    TreeItems items;
    Crowd crowd;
    std::size_t with_range = 0;

    explicit Cluster(TreeItems members) : items(members) {
        for (const TreeItem& item : items) {
            crowd.add({Box3f(item.centroid), item.power});
            with_range += item.has_range ? 1 : 0;
        }
    }

    /// One light without a range would make all the others seem to have none.
    [[nodiscard]] bool is_mixed() const { return with_range > 0 && with_range < items.size(); }
};

/// Reorders the cluster, and returns the size of its first part.
std::size_t split_cluster(const Cluster& cluster) {
    const TreeItems items = cluster.items;
    const auto count_first = [&](const auto& is_first) {
        return static_cast<std::size_t>(std::partition(items.begin(), items.end(), is_first) - items.begin());
    };
    if (cluster.is_mixed()) {
        return count_first([](const TreeItem& item) { return item.has_range; });
    }
    const auto axis = static_cast<int>(cluster.crowd.bounds.majorAxis());
    const double low = cluster.crowd.bounds.min[axis];
    const double width = cluster.crowd.bounds.max[axis] - low;
    if (width == 0) {
        return items.size() / 2;
    }
    constexpr std::size_t bin_count = 16;
    const auto bin_of = [&, scale = bin_count / width](const TreeItem& item) {
        return std::min(static_cast<std::size_t>((item.centroid[axis] - low) * scale), bin_count - 1);
    };
    std::array<Crowd, bin_count> bins;
    for (const TreeItem& item : items) {
        bins[bin_of(item)].add({Box3f(item.centroid), item.power});
    }
    // The outer bins are never empty, so neither is a part.
    std::array<double, bin_count - 1> costs{};
    Crowd before;
    Crowd after;
    for (std::size_t i = 0; i < costs.size(); ++i) {
        before.add(bins[i]);
        after.add(bins[bin_count - 1 - i]);
        costs[i] += before.cost();
        costs[costs.size() - 1 - i] += after.cost();
    }
    const auto last = static_cast<std::size_t>(std::min_element(costs.begin(), costs.end()) - costs.begin());
    return count_first([&](const TreeItem& item) { return bin_of(item) <= last; });
}

/// Splits the costliest cluster until a node is full. One that fits a node of its own stays whole, unless
/// there is room for each of its lights, which keeps the lowest nodes well filled.
std::vector<Cluster> divide_among_children(TreeItems items) {
    const auto urgency = [](const Cluster& cluster) {
        return std::tuple(cluster.items.size() > light_tree_width, cluster.is_mixed(), cluster.crowd.cost(),
                          cluster.items.size());
    };
    std::vector<Cluster> parts{Cluster(items)};
    while (parts.size() < light_tree_width) {
        Cluster& worst =
            *std::max_element(parts.begin(), parts.end(),
                              [&](const Cluster& a, const Cluster& b) { return urgency(a) < urgency(b); });
        if (worst.items.size() <= light_tree_width) {
            break;
        }
        const std::size_t middle = split_cluster(worst);
        const Cluster second(worst.items.subspan(middle));
        worst = Cluster(worst.items.first(middle));
        parts.push_back(second);
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (const TreeItems members = parts[i].items; parts.size() + members.size() - 1 <= light_tree_width) {
            parts[i] = Cluster(members.first(1));
            for (std::size_t member = 1; member < members.size(); ++member) {
                parts.emplace_back(members.subspan(member, 1));
            }
        }
    }
    return parts;
}

/// The mean over the unit sphere of `slope * z + level`, kept in [0, 1].
double mean_of_lobe(double slope, double level) {
    const auto integral = [](double x) { return x < 1 ? std::pow(std::max(x, 0.0), 2) / 2 : x - 0.5; };
    return slope > roundoff ? (integral(level + slope) - integral(level - slope)) / (2 * slope)
                            : std::min(level, 1.0);
}

/// Bounds on the lights of a cluster, about a given centre and axis.
struct ClusterBounds {
    V3d extent{0};
    double offset = std::numeric_limits<double>::lowest();
    double spread = -1;
    double steepness = 1;
    double range = 0;
    /// Sums, weighted by power.
    double squared_distance = 0;
    double squared_softening = 0;

    /// From the light's corner q to a point p, `dot(light.axis, p - q) + light.spread * |p - q|` is bounded
    /// by the triangle inequality.
    void enclose(const LightBounds& light, double power, const V3d& centre, const V3d& axis) {
        for (const V3f& corner : light.corners) {
            const V3d to_centre = centre - V3d(corner);
            const double distance = to_centre.length();
            for (int i = 0; i < 3; ++i) {
                extent[i] = std::max(extent[i], std::abs(to_centre[i]));
            }
            offset = std::max(offset, to_centre.dot(V3d(light.axis)) + std::abs(light.spread) * distance);
            range = std::max(range, light.range + distance);
            squared_distance += power * distance * distance / 3;
        }
        spread = std::max(spread, (V3d(light.axis) - axis).length() + light.spread);
        steepness = std::max<double>(steepness, light.steepness);
        squared_softening += power * light.softening * light.softening;
    }
};

/// Keeps the inverse square finite, even summed over a node.
constexpr float least_near_squared = 1e-30F;

void describe_cluster(const Cluster& cluster, std::span<const LightBounds> lights, LightNode& node,
                      std::size_t child) {
    const double power = cluster.crowd.power;
    V3d moment(0);
    Box3f axes;
    for (const TreeItem& item : cluster.items) {
        moment += V3d(item.centroid) * item.power;
        axes.extendBy(lights[item.light].axis);
    }
    const V3f centre(moment / power);
    const V3d axis(axes.center());
    ClusterBounds bounds;
    for (const TreeItem& item : cluster.items) {
        bounds.enclose(lights[item.light], item.power, V3d(centre), axis);
    }
    const double near_squared = near_share * bounds.squared_distance / power;
    const double spread = bounds.spread + (bounds.spread != 0 ? relative_clearance : 0);
    const double gain = bounds.steepness / (axis.length() + spread);

    node.centre.set(child, centre);
    node.extent.set(child, V3f(bounds.extent));
    node.axis.set(child, V3f(axis * gain));
    // The kernel takes |w| to be at least the near distance, which must not make a spot's cone narrower.
    node.offset[child] =
        static_cast<float>((bounds.offset + std::max(-spread, 0.0) * std::sqrt(near_squared)) * gain);
    node.spread[child] = static_cast<float>(spread * gain);
    node.intensity[child] = static_cast<float>(power / mean_of_lobe(axis.length() * gain, spread * gain));
    node.near_squared[child] = std::max(static_cast<float>(near_squared), least_near_squared);
    node.softening_squared[child] = static_cast<float>(bounds.squared_softening / power);
    node.inverse_range_squared[child] = static_cast<float>(1 / (bounds.range * bounds.range));
}

std::vector<TreeItem> make_tree_items(std::span<const LightBounds> lights) {
    double total = 0;
    for (const LightBounds& light : lights) {
        total += light.power;
    }
    // So that no light's chance rounds to nothing.
    constexpr double least_share = 1e-20;
    std::vector<TreeItem> items;
    for (std::uint32_t i = 0; i < lights.size(); ++i) {
        if (const LightBounds& light = lights[i]; light.power > 0) {
            const auto& [a, b, c] = light.corners;
            items.push_back({V3f((V3d(a) + V3d(b) + V3d(c)) / 3),
                             static_cast<float>(std::max(light.power / total, least_share)), i,
                             std::isfinite(light.range)});
        }
    }
    return items;
}

/// Appends a node for each of the sets of lights, and returns those of the level below.
std::vector<TreeItems> add_tree_level(std::span<const TreeItems> level, std::span<const LightBounds> lights,
                                      LightTree& tree) {
    const std::size_t first = tree.nodes.size();
    tree.nodes.resize(first + level.size());
    std::vector<std::vector<Cluster>> children(level.size());
    tbb::parallel_for(std::size_t{0}, level.size(), [&](std::size_t i) {
        LightNode& node = tree.nodes[first + i];
        node.near_squared.fill(1);
        node.child.fill(no_light);
        children[i] = divide_among_children(level[i]);
        for (std::size_t child = 0; child < children[i].size(); ++child) {
            describe_cluster(children[i][child], lights, node, child);
        }
    });
    std::vector<TreeItems> below;
    for (std::size_t i = 0; i < level.size(); ++i) {
        for (std::size_t child = 0; child < children[i].size(); ++child) {
            const TreeItems items = children[i][child].items;
            const auto place = static_cast<std::uint32_t>((first + i) * light_tree_width + child);
            if (items.size() == 1) {
                tree.nodes[first + i].child[child] = light_bit | items[0].light;
                tree.place_of_light[items[0].light] = place;
            } else {
                tree.nodes[first + i].child[child] = static_cast<std::uint32_t>(tree.place_of_node.size());
                tree.place_of_node.push_back(place);
                below.push_back(items);
            }
        }
    }
    return below;
}

}  // namespace

LightTree build_light_tree(std::span<const LightBounds> lights) {
    LightTree tree{.place_of_node = {no_light},
                   .place_of_light = std::vector<std::uint32_t>(lights.size(), no_light),
                   .has_falloff = std::any_of(lights.begin(), lights.end(), [](const LightBounds& light) {
                       return std::isfinite(light.range) || light.softening > 0;
                   })};
    std::vector<TreeItem> items = make_tree_items(lights);
    if (items.empty()) {
        return tree;
    }
    for (std::vector<TreeItems> level{items}; !level.empty();) {
        level = add_tree_level(level, lights, tree);
    }
    const auto& children = tree.nodes[0].child;
    tree.root_children = light_tree_width - std::count(children.begin(), children.end(), no_light);
    return tree;
}

}  // namespace raykiln
