#pragma once

#if EMBREE_MAJOR == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "workload.h"

namespace raykiln::bench {

struct EmbreeSettings {
    RTCBuildQuality quality;
    /// The widest vectors that it may use, which it calls a frequency level: 128, 256 or 512.
    int simd_bits;
    accel::Isa isa;
    int threads;
};

/// A scene without the robust flag, on a device of its own. It shares the workload's arrays.
class EmbreeScene {
public:
    EmbreeScene(const Workload& workload, const EmbreeSettings& settings);

    [[nodiscard]] RTCScene handle() const { return scene_.get(); }
    [[nodiscard]] const std::string& description() const { return description_; }
    [[nodiscard]] double build_seconds() const { return build_seconds_; }
    /// What the memory monitor counts as still allocated.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    std::string description_;
    double build_seconds_ = 0;
    std::atomic<std::ptrdiff_t> bytes_ = 0;
    std::shared_ptr<RTCDeviceTy> device_;
    std::shared_ptr<RTCSceneTy> scene_;
};

}  // namespace raykiln::bench
