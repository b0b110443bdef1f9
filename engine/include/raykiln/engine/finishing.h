#pragma once

// Jobs that need only renders, and not their scene. They throw as `Engine` does.

#include <filesystem>
#include <vector>

#include "raykiln/engine/job.h"
#include "raykiln/engine/options.h"

namespace raykiln {

/// Makes pictures of the EXR of a render, which it may denoise.
JobResult develop(const std::filesystem::path& render, const OutputOptions& options,
                  const JobCallbacks& callbacks = {});

/// Joins all the shards of a render, in any order, into the pixels of a straight one. It needs an output
/// file.
JobResult merge(const std::vector<std::filesystem::path>& shards, const OutputOptions& options,
                const JobCallbacks& callbacks = {});

}  // namespace raykiln
