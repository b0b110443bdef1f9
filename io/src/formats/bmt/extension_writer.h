#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>

#include "raykiln/scene/scene.h"

namespace raykiln::io::bmt {

/// Takes a file's bytes, piece by piece.
using Sink = std::function<void(std::string_view)>;

/// Writes a whole scene as version 1, without checking it and in little memory. The bytes depend on all of
/// the scene but its format, and on nothing else, so they also serve to compare or hash scenes.
void write_whole(const Scene& scene, const Sink& sink,
                 std::uint32_t max_record_size = std::numeric_limits<std::uint32_t>::max());

}  // namespace raykiln::io::bmt
