#pragma once

#include "fuzz/targets.h"

namespace raykiln::test::fuzz {

bool run_gzip(std::string_view input);
Inputs gzip_seeds();

bool run_zip(std::string_view input);
Inputs zip_seeds();

}  // namespace raykiln::test::fuzz
