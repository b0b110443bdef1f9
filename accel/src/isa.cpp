#include "raykiln/accel/isa.h"

#include <hwy/targets.h>

namespace raykiln::accel {

std::vector<Isa> supported_isas() {
    // Asking the processor traps in a virtual machine, so ask once.
    static const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
    std::vector<Isa> isas;
    if ((targets & HWY_AVX3) != 0) {
        isas.push_back(Isa::avx512);
    }
    if ((targets & HWY_AVX2) != 0) {
        isas.push_back(Isa::avx2);
    }
    isas.push_back(Isa::portable);
    return isas;
}

Isa best_isa() {
    static const Isa best = supported_isas().front();
    return best;
}

std::string_view name(Isa isa) {
    switch (isa) {
        case Isa::avx512:
            return "avx512";
        case Isa::avx2:
            return "avx2";
        case Isa::portable:
            break;
    }
    return "portable";
}

}  // namespace raykiln::accel
