#pragma once

#include <string_view>
#include <vector>

namespace raykiln::accel {

/// An instruction set that the kernels are compiled for. The last bits of a result may differ between two.
enum class Isa { portable, avx2, avx512 };

/// The instruction sets that this processor runs, fastest first. `Isa::portable` is always the last.
[[nodiscard]] std::vector<Isa> supported_isas();

/// The first of `supported_isas()`.
[[nodiscard]] Isa best_isa();

/// "portable", "avx2" or "avx512". The text lasts as long as the program.
[[nodiscard]] std::string_view name(Isa isa);

}  // namespace raykiln::accel
