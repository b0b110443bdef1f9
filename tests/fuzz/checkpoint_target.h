#pragma once

#include "fuzz/targets.h"

namespace raykiln::test::fuzz {

/// Takes a whole EXR file, as resuming and merging do.
bool run_checkpoint(std::string_view input);

Inputs checkpoint_seeds();

}  // namespace raykiln::test::fuzz
