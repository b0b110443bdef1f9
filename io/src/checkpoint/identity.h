#pragma once

#include <string>
#include <vector>

#include "image/exr.h"

namespace raykiln::io {

/// What keeps two films from being parts of one render, each as a phrase such as "seed (1 against 2)". The
/// shard and the number of samples are left to the caller.
[[nodiscard]] std::vector<std::string> differences(const ExrHeader& a, const ExrHeader& b);

/// The first few, with commas between, and a count of the rest.
[[nodiscard]] std::string short_list(const std::vector<std::string>& items);

}  // namespace raykiln::io
