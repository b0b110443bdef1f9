#include "view/subject.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "geometry/corners.h"
#include "raykiln/scene/internal/walk.h"

namespace raykiln {
namespace {

/// A ground is left out from this many times the size of what stands on it.
constexpr double vast_ground = 32;
/// A flat thing that is not level may be a door with a knob, and one that has most of the faces may be a map
/// with a marker. Those must be larger still.
constexpr double vast_doubtful_ground = 256;
/// A face is part of the ground if it keeps within this share of its own size from the ground's plane.
constexpr double ground_thickness = 0.02;
/// A ground covers this share of the square of its diagonal, which a ruler does not.
constexpr double least_ground_area = 0.05;

/// Strays lie this many octaves of distance beyond all other faces.
constexpr int stray_octaves = 4;
/// They are this share of the other faces, or one quad.
constexpr double most_stray_share = 0.1;
constexpr double faces_of_quad = 2;
/// And they would cover next to nothing of a picture that had them in it.
constexpr double most_stray_coverage = 1e-3;

constexpr std::uint64_t faces_polled = 1U << 12;

struct PlacedTriangle {
    Corners<V3d> corners;
    /// How many faces it stands for.
    double weight;

    /// Twice as long as the area.
    [[nodiscard]] V3d normal() const { return (corners[1] - corners[0]).cross(corners[2] - corners[0]); }

    [[nodiscard]] double distance_from(const V3d& point) const {
        const auto squared = [&](std::size_t i) { return (corners[i] - point).length2(); };
        return std::sqrt(std::max({squared(0), squared(1), squared(2)}));
    }
};

/// Some of a scene's placed triangles, evenly spread.
class FaceSample {
public:
    /// Takes every `stride`th face of the meshes that are placed once, and likewise of the others.
    FaceSample(const Scene& scene, std::span<const MeshInstance> instances, std::uint64_t stride,
               std::uint64_t repeated_stride)
        : scene_(scene),
          instances_(instances),
          uses_(count_mesh_uses(scene)),
          strides_{stride, repeated_stride} {}

    template <class Visit>
    void for_each(const Visit& visit) const {
        std::array<std::uint64_t, 2> next{};
        for (const MeshInstance& instance : instances_) {
            const Mesh& mesh = scene_.meshes[instance.mesh];
            const std::size_t kind = uses_[instance.mesh] > 1 ? 1 : 0;
            for (; next[kind] < mesh.triangles.size(); next[kind] += strides_[kind]) {
                const auto corner = [&](std::size_t i) {
                    return V3d(mesh.positions[mesh.triangles[next[kind]][i]]) * instance.world_from_mesh;
                };
                visit(PlacedTriangle{{corner(0), corner(1), corner(2)}, static_cast<double>(strides_[kind])});
            }
            next[kind] -= mesh.triangles.size();
        }
    }

private:
    const Scene& scene_;
    std::span<const MeshInstance> instances_;
    std::vector<std::uint32_t> uses_;
    std::array<std::uint64_t, 2> strides_;
};

/// The plane of the largest face, which is the ground if there is one.
class GroundPlane {
public:
    explicit GroundPlane(const FaceSample& faces) {
        faces.for_each([this](const PlacedTriangle& face) {
            if (const V3d normal = face.normal(); normal.length2() > normal_.length2()) {
                normal_ = normal;
                point_ = face.corners[0];
            }
        });
        normal_.normalize();
    }

    [[nodiscard]] bool holds(const PlacedTriangle& face) const {
        const double tolerance = ground_thickness * face.distance_from(face.corners[0]);
        return std::ranges::all_of(face.corners, [&](const V3d& corner) {
            return std::abs((corner - point_).dot(normal_)) <= tolerance;
        });
    }

    [[nodiscard]] bool is_level(const V3d& up) const { return std::abs(normal_.dot(up)) > 0.9; }

private:
    V3d normal_{0};
    V3d point_{0};
};

/// The median of any number of points, from an evenly thinned sample of them.
class MedianPoint {
public:
    void add(const V3d& point) {
        if (count_++ % stride_ == 0) {
            points_.push_back(point);
        }
        if (points_.size() == 2 * faces_polled) {
            std::size_t position = 0;
            std::erase_if(points_, [&](const V3d& /*point*/) { return position++ % 2 == 1; });
            stride_ *= 2;
        }
    }

    [[nodiscard]] V3d get() {
        V3d median(0);
        const auto middle = points_.begin() + std::ssize(points_) / 2;
        for (int axis = 0; axis < 3 && !points_.empty(); ++axis) {
            std::nth_element(points_.begin(), middle, points_.end(),
                             [&](const V3d& a, const V3d& b) { return a[axis] < b[axis]; });
            median[axis] = (*middle)[axis];
        }
        return median;
    }

private:
    std::vector<V3d> points_;
    std::uint64_t count_ = 0;
    std::uint64_t stride_ = 1;
};

struct FaceTotals {
    double count = 0;
    double area = 0;
    Box3d bounds{};

    void add(const FaceTotals& other) {
        count += other.count;
        area += other.area;
        bounds.extendBy(other.bounds);
    }

    [[nodiscard]] double size() const { return bounds.size().length(); }
};

/// Faces, sorted into octaves of their distance from a centre.
class Octaves {
public:
    explicit Octaves(const V3d& centre) : centre_(centre) {}

    void add(const PlacedTriangle& face) {
        FaceTotals totals{face.weight, face.weight * face.normal().length() / 2};
        for (const V3d& corner : face.corners) {
            totals.bounds.extendBy(corner);
        }
        if (totals.area > 0) {
            octaves_[std::ilogb(face.distance_from(centre_))].add(totals);
            all_.add(totals);
        }
    }

    /// The inner octaves that hold half of the faces.
    [[nodiscard]] FaceTotals inner_half() const {
        FaceTotals inner;
        for (auto faces = octaves_.begin(); 2 * inner.count < all_.count; ++faces) {
            inner.add(faces->second);
        }
        return inner;
    }

    [[nodiscard]] FaceTotals without_strays() const {
        FaceTotals inner;
        int last_octave = 0;
        for (const auto& [octave, faces] : octaves_) {
            const double outer_count = all_.count - inner.count;
            if (outer_count < inner.count && octave - last_octave >= stray_octaves &&
                outer_count <= std::max(most_stray_share * inner.count, faces_of_quad) &&
                all_.area - inner.area <= most_stray_coverage * all_.size() * all_.size()) {
                break;
            }
            inner.add(faces);
            last_octave = octave;
        }
        return inner;
    }

private:
    V3d centre_;
    std::map<int, FaceTotals> octaves_;
    FaceTotals all_;
};

struct FaceSurvey {
    GroundPlane ground;
    Octaves all;
    Octaves off_ground;
};

FaceSurvey survey_faces(const FaceSample& faces) {
    const GroundPlane ground(faces);
    MedianPoint middle;
    MedianPoint middle_off_ground;
    faces.for_each([&](const PlacedTriangle& face) {
        middle.add(face.corners[0]);
        if (!ground.holds(face)) {
            middle_off_ground.add(face.corners[0]);
        }
    });
    FaceSurvey survey{ground, Octaves(middle.get()), Octaves(middle_off_ground.get())};
    faces.for_each([&](const PlacedTriangle& face) {
        survey.all.add(face);
        if (!ground.holds(face)) {
            survey.off_ground.add(face);
        }
    });
    return survey;
}

Box3d main_bounds(const FaceSurvey& survey, const V3d& up) {
    const FaceTotals all = survey.all.without_strays();
    const FaceTotals model = survey.off_ground.without_strays();
    const bool is_plain_ground = survey.ground.is_level(up) && 2 * model.count >= all.count;
    const double vast = is_plain_ground ? vast_ground : vast_doubtful_ground;
    const bool has_vast_ground = model.count > 0 && all.bounds.intersects(model.bounds) &&
                                 all.size() > vast * model.size() &&
                                 all.area > least_ground_area * all.size() * all.size();
    return has_vast_ground ? model.bounds : all.bounds;
}

}  // namespace

Subject find_subject(const Scene& scene, std::span<const MeshInstance> instances, const V3d& up) {
    const Box3d whole = placed_bounds(scene);
    const auto is_most_of_scene = [&](const Box3d& part) {
        return 4 * part.size().length() >= whole.size().length();
    };

    // A poll shows that most scenes have nothing to leave out.
    const std::uint64_t faces = placed_triangle_count(scene);
    const std::uint64_t stride = 1 + faces / faces_polled;
    if (is_most_of_scene(survey_faces({scene, instances, stride, stride}).off_ground.inner_half().bounds)) {
        return {whole};
    }
    Box3d bounds =
        main_bounds(survey_faces({scene, instances, 1, 1 + faces / most_triangles_framed_exactly}), up);
    if (bounds.isEmpty() || is_most_of_scene(bounds)) {
        return {whole};
    }
    // So that rounding keeps no vertex out.
    const V3d margin(0x1p-16 * bounds.size().length());
    return {{bounds.min - margin, bounds.max + margin}, false};
}

Footprint footprint_of(const Subject& subject, UpAxis up_axis) {
    constexpr double gap = 1e-4;
    const V3d up = axis_vector(up_axis);
    if (subject.bounds.isEmpty()) {
        return {.up = up};
    }
    const V3d size = subject.bounds.size();
    const double height = size.dot(up);
    return {subject.bounds.center() - up * (height / 2 + gap * size.length()), up,
            static_cast<float>((size - up * height).length() / 2), static_cast<float>(height)};
}

}  // namespace raykiln
