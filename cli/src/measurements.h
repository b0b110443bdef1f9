#pragma once

#include <iosfwd>
#include <optional>

#include "raykiln/engine/job.h"

namespace raykiln::cli {

/// What `--stats` prints.
void print_measurements(const JobResult& result, std::optional<int> threads, std::ostream& out);

}  // namespace raykiln::cli
