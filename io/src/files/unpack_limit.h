#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>

namespace raykiln::io {

/// How much one scene may unpack from gzip files and zip archives, those within others included. Text shrinks
/// to about a tenth and a bomb to a thousandth; the fixed part is for flat images, which shrink like bombs.
class UnpackLimit {
public:
    static constexpr std::uint64_t fixed_mebibytes = 512;
    static constexpr std::uint64_t ratio = 32;

    /// For bytes that were not unpacked from anything.
    void add_input(std::uint64_t size) { input_ += size; }

    /// Fails, naming `file`, if that many bytes more would pass the limit.
    void check(std::uint64_t size, const std::filesystem::path& file) const;
    /// Checks, and counts them.
    void take(std::uint64_t size, const std::filesystem::path& file);

private:
    std::atomic<std::uint64_t> input_ = 0;
    std::atomic<std::uint64_t> unpacked_ = 0;
};

}  // namespace raykiln::io
