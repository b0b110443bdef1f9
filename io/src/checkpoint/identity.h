#pragma once

// What keeps two films from being parts of one render, each as a phrase such as "seed (1 against 2)". The
// shard and the number of samples are left to the caller.

#include <string>
#include <vector>

#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::io {

using Differences = std::vector<std::string>;

/// Adds a phrase if the values differ.
void add_difference(std::string_view name, const std::string& a, const std::string& b, Differences& found);

/// In the settings that a user gives.
void add_option_differences(const RenderHeader& a, const RenderHeader& b, Differences& found);

/// In what may follow from the scene: the size, the crop, the camera and the choice of studio lights.
void add_view_differences(const RenderHeader& a, const RenderHeader& b, Differences& found);

/// In the scene as it was read.
void add_content_differences(const RenderHeader& a, const RenderHeader& b, Differences& found);

/// A blank one for a rendering that has none.
[[nodiscard]] const RenderOrigin& origin_of(const RenderHeader& header);

/// The first few, with commas between, and a count of the rest.
[[nodiscard]] std::string short_list(const std::vector<std::string>& items);

}  // namespace raykiln::io
