#include "files/unpack_limit.h"

#include <fmt/format.h>

#include "report.h"

namespace raykiln::io {

void UnpackLimit::check(std::uint64_t size, const std::filesystem::path& file) const {
    const std::uint64_t most = (fixed_mebibytes << 20) + ratio * input_;
    if (size > most || unpacked_ > most - size) {
        fail_on_file(file,
                     fmt::format("the scene unpacks to more than the limit of {} MiB plus {} times the size "
                                 "of its files; if you trust it, unpack it first",
                                 fixed_mebibytes, ratio));
    }
}

void UnpackLimit::take(std::uint64_t size, const std::filesystem::path& file) {
    check(size, file);
    unpacked_ += size;
}

}  // namespace raykiln::io
