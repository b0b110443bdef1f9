#include "batch/sequence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "batch/id_names.h"
#include "job_steps.h"
#include "raykiln/io/internal/input_guard.h"
#include "render_options.h"
#include "sample_plan.h"

namespace raykiln {
namespace {

bool is_same_view(const Pose& a, const Pose& b) {
    constexpr double rounding = 1e-5;
    const Camera& first = a.camera;
    const Camera& second = b.camera;
    const V3d turn = (first.look_at - first.eye).normalized() - (second.look_at - second.eye).normalized();
    const double change_of_lens = std::abs(first.fov_degrees / second.fov_degrees - 1) +
                                  std::abs(first.pixel_aspect / second.pixel_aspect - 1) +
                                  (first.shift - second.shift).length();
    return a.size == b.size && first.eye == second.eye && turn.length() < rounding &&
           first.panorama == second.panorama && (first.panorama || change_of_lens < rounding);
}

/// A resume keeps finished pictures unseen, and only their poses can tell that they show other views.
void check_same_views(const std::vector<Pose>& poses, const std::filesystem::path& path) {
    Warnings unused;
    const std::vector<Pose> stored = read_poses(path, unused);
    const auto [own, other] = std::ranges::mismatch(poses, stored, is_same_view);
    if (own != poses.end() && other != stored.end()) {
        throw Error(fmt::format("{}: cannot resume, because its frame {} is another view", path.string(),
                                own - poses.begin()));
    }
}

}  // namespace

Sequence::Sequence(OwnedScene& scene, const BatchPlan& plan, std::size_t scene_number)
    : scene_(scene), plan_(plan), scene_number_(scene_number) {
    static_cast<void>(scene_.scene());
    if (const Frames* frames = plan_.animation()) {
        animation_.emplace(scene_, *frames, options_.view);
        const bool needs_all = !plan_.options().poses.empty() || plan_.has_png_of(Aov::depth);
        for (std::uint32_t frame = 0; frame < (needs_all ? plan_.frame_count() : 1); ++frame) {
            views_.push_back(animation_->view_at(frame));
        }
    } else {
        naming(scene_.file(), [&] { choose_views(); });
    }
    if (plan_.is_sequence()) {
        const auto own_pictures = std::ranges::count(plan_.pictures(), scene_number_, &PicturePlace::scene);
        const PixelWindow window = choose_window(scene_, options_, views_.front());
        scene_.expect_samples(samples_ahead(plan_.options_for({}), scene_.scene().defaults, window) *
                              static_cast<double>(own_pictures));
        naming(scene_.file(), [&] { choose_lighting(); });
    }
    if (plan_.has_png_of(Aov::depth)) {
        depth_unit_ = depth_unit_for(farthest_depth());
    }
}

void Sequence::choose_views() {
    ViewChooser& chooser = scene_.view_chooser();
    const Views& views = plan_.options().views;
    if (const auto* orbit = std::get_if<Orbit>(&views)) {
        views_ = chooser.orbit(options_.view, orbit->count);
    } else if (const auto* sphere = std::get_if<SphereOfViews>(&views)) {
        views_ = chooser.sphere(options_.view, sphere->count, sphere->is_upper_half);
    } else if (plan_.is_sequence()) {
        for (const Pose& pose : plan_.given_poses()) {
            views_.push_back(chooser.adopt(options_.view, pose.camera, pose.size));
        }
    } else {
        views_ = {chooser.choose(options_.view).view};
    }
}

/// A set of views from outside is lit as the scene's usual picture is, so any of them gives the same pixels
/// in any other set.
UnmeteredView Sequence::reference_view() {
    ViewChooser& chooser = scene_.view_chooser();
    const View& first = views_.front();
    const ViewOptions usual{.camera = "auto", .up_axis = options_.view.up_axis};
    if (animation_) {
        return chooser.unmetered(options_.view, first);
    }
    if (std::holds_alternative<Orbit>(plan_.options().views)) {
        return chooser.unmetered(options_.view.camera ? options_.view : usual, first);
    }
    return chooser.subject_bounds(options_.view).intersects(first.camera.eye)
               ? chooser.unmetered(usual, first)
               : chooser.choose(usual);
}

void Sequence::choose_lighting() {
    const UnmeteredView reference = reference_view();
    const bool studio_turns = animation_ || std::holds_alternative<Orbit>(plan_.options().views);
    lighting_ = std::make_shared<const SharedLighting>(
        ViewLighting(scene_, options_, reference)
            .share(with_view(options_.settings, reference.view), studio_turns));
}

double Sequence::farthest_depth() {
    const Box3d bounds =
        animation_ ? animation_->bounds() : scene_.view_chooser().subject_bounds(options_.view);
    double farthest = 0;
    for (const View& view : views_) {
        farthest =
            std::max(farthest, (bounds.center() - view.camera.eye).length() + bounds.size().length() / 2);
    }
    return bounds.isEmpty() ? 0 : farthest;
}

std::optional<SequenceFrame> Sequence::frame(std::uint32_t number) {
    if (!lighting_) {
        return std::nullopt;
    }
    return SequenceFrame{animation_ ? animation_->show(number) : views_[number], lighting_};
}

/// It describes the picture that a reader can most likely open, which of a crop is only that part.
Pose Sequence::pose_of(std::uint32_t frame, const std::filesystem::path& folder) const {
    const OutputOptions output = plan_.options_for({scene_number_, frame}).output;
    const auto from_folder = [&](const std::filesystem::path& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path).parent_path())
            .append(path.filename().native())
            .lexically_relative(folder)
            .string();
    };
    const View& view = views_[frame];
    Pose pose{view.camera, view.size};
    if (!output.files.empty()) {
        const auto picture = std::ranges::find_if_not(output.files, is_exr_name);
        pose.file_path = from_folder(picture != output.files.end() ? *picture : output.files.front());
    }
    for (const LayerFile& layer : output.layers) {
        if (layer.aov == Aov::depth && (pose.depth_file_path.empty() || !is_exr_name(layer.path))) {
            pose.depth_file_path = from_folder(layer.path);
        }
    }
    if (const PixelWindow window = choose_window(scene_, options_, view);
        window != PixelWindow{0, 0, view.size.x, view.size.y} && !view.camera.panorama &&
        !view.camera.ortho_height) {
        Intrinsics lens = intrinsics_of(view.camera, view.size);
        lens.cx -= window.x0;
        lens.cy -= window.y0;
        pose.size = {window.width(), window.height()};
        pose.camera = with_intrinsics(view.camera, lens, pose.size);
    }
    return pose;
}

void Sequence::write_description() const {
    const std::filesystem::path path = plan_.description_of(scene_number_);
    if (path.empty()) {
        return;
    }
    refuse_to_replace(scene_.scene().files, {&path, 1});
    make_folder_of(path);
    PoseFile file{.depth_unit = depth_unit_};
    const std::filesystem::path folder =
        std::filesystem::canonical(std::filesystem::absolute(path).parent_path());
    for (std::uint32_t frame = 0; frame < views_.size() && !plan_.options().poses.empty(); ++frame) {
        file.frames.push_back(pose_of(frame, folder));
    }
    for (const Aov aov : {Aov::object_id, Aov::material_id}) {
        if (plan_.has_png_of(aov)) {
            std::vector<std::string> names = id_names(scene_.scene(), aov);
            std::ranges::replace(names, std::string(), plan_.scenes().found[scene_number_].name);
            file.id_names[std::string(layout_of(aov).name)] = std::move(names);
        }
    }
    if (options_.resume && !file.frames.empty() && std::filesystem::exists(path)) {
        check_same_views(file.frames, path);
    }
    write_poses(file, path);
}

}  // namespace raykiln
