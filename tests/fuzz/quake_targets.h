#pragma once

// Each of a game's files is read as users read it: as part of a map.

#include "fuzz/targets.h"

namespace raykiln::test::fuzz {

bool run_bsp(std::string_view input);
bool run_wad(std::string_view input);
bool run_pak(std::string_view input);
bool run_lit(std::string_view input);
bool run_entities(std::string_view input);

Inputs bsp_seeds();
Inputs wad_seeds();
Inputs pak_seeds();
Inputs lit_seeds();

}  // namespace raykiln::test::fuzz
