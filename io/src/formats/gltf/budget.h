#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

#include "formats/gltf/document.h"

namespace raykiln::io::gltf {

inline constexpr std::uint64_t base_unpacked_megabytes = 1000;
/// More than Draco gains on real meshes.
inline constexpr std::uint64_t unpacked_bytes_per_file_byte = 200;

/// Any number of primitives, poses and materials can use the same data, so a small file could unpack to any
/// size. All that a file can repeat is paid for here, before it is made.
class Budget {
public:
    explicit Budget(const Document& document)
        : document_(document),
          limit_(1e6 * base_unpacked_megabytes +
                 static_cast<double>(unpacked_bytes_per_file_byte * document.size())) {}

    /// In a double, which cannot wrap round. Past the limit, it blames that element of the file's array.
    void spend(double bytes, std::string_view array, std::size_t index) {
        spent_ += bytes;
        if (spent_ > limit_) {
            document_.fail(array, index,
                           fmt::format("the scene unpacks to more than the limit of {} MB plus {} times the "
                                       "size of its files",
                                       base_unpacked_megabytes, unpacked_bytes_per_file_byte));
        }
    }

private:
    const Document& document_;
    double limit_;
    double spent_ = 0;
};

}  // namespace raykiln::io::gltf
