#include "integrator/path_sorter.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace raykiln {

PathSorter::Kind PathSorter::kind_of(const MaterialRecord& record) {
    if (record.has(Trait::layered)) {
        return record.has(Trait::textured) ? layered_and_textured : layered;
    }
    return record.has(Trait::textured) ? textured : plain;
}

PathSorter::PathSorter(const RenderContext& context) : context_(context) {
    std::ranges::transform(context.materials.records(), std::back_inserter(kind_of_material_), kind_of);
}

/// Most paths are of one kind, and stay where they are.
void PathSorter::sort(PathQueue& paths) {
    find_kinds(paths);
    std::size_t first = 0;
    for (const Kind kind : {miss, plain, textured, layered}) {
        const std::size_t end = first + std::count(&kinds_[first], &kinds_[paths.size], kind);
        // Without branches, which would often be mispredicted.
        std::size_t count = 0;
        for (std::size_t i = first; i < end; ++i) {
            swaps_[count][0] = static_cast<std::uint16_t>(i);
            count += kinds_[i] != kind ? 1 : 0;
        }
        for (std::size_t i = end, found = 0; found < count; ++i) {
            swaps_[found][1] = static_cast<std::uint16_t>(i);
            found += kinds_[i] == kind ? 1 : 0;
        }
        swap(paths, std::span(swaps_).first(count));
        first = end;
    }
}

void PathSorter::find_kinds(const PathQueue& paths) {
    // Shading is about to read the same records.
    const std::span<const FaceRecord> faces = context_.geometry.faces();
    std::transform(paths.hits.data(), &paths.hits[paths.size], kinds_.begin(), [&](const accel::Hit& hit) {
        if (faces.empty()) {
            return hit ? kind_of_material_[context_.geometry.material_at(hit)] : miss;
        }
        const Kind kind = kind_of_material_[faces[hit ? hit.face : 0].material];
        return hit ? kind : miss;
    });
}

void PathSorter::swap(PathQueue& paths, std::span<const Swap> swaps) {
    const auto swap_in = [&](auto&... columns) {
        for (const auto [a, b] : swaps) {
            (std::swap(columns[a], columns[b]), ...);
        }
    };
    swap_in(kinds_, paths.rays, paths.hits, paths.pass_through_chance, paths.throughput.x, paths.throughput.y,
            paths.throughput.z, paths.pdf, paths.environment_ratio, paths.importance, paths.depth,
            paths.sampler_seed, paths.reversed_index, paths.slot);
    if (context_.local_lights.samples_emitters()) {
        swap_in(paths.last_position.x, paths.last_position.y, paths.last_position.z, paths.last_normal.x,
                paths.last_normal.y, paths.last_normal.z, paths.last_least_cosine);
    }
    if (context_.tracks_path_state()) {
        swap_in(paths.interior, paths.arrival, paths.history);
    }
}

}  // namespace raykiln
