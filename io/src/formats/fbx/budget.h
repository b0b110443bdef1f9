#pragma once

#include <cstddef>
#include <cstdint>

#include "report.h"

namespace raykiln::io::fbx {

/// Arrays are compressed and objects are shared, so a small file could ask for any amount of memory and time.
/// All such work is counted here, in bytes, before it is done.
class Budget {
public:
    Budget(std::size_t file_size, const Report& report)
        : left_((allowance_megabytes << 20) + per_file_byte * file_size), report_(report) {}

    void spend(std::uint64_t bytes) {
        if (bytes > left_) {
            report_.fail("it unpacks to more than the limit of " + std::to_string(allowance_megabytes) +
                         " MB plus " + std::to_string(per_file_byte) + " times its size");
        }
        left_ -= bytes;
    }

private:
    static constexpr std::uint64_t allowance_megabytes = 500;
    static constexpr std::uint64_t per_file_byte = 200;

    std::uint64_t left_;
    const Report& report_;
};

}  // namespace raykiln::io::fbx
