#pragma once

// The hash behind every one that a checkpoint stores. It can never change.

#include <xxhash.h>

#include <bit>
#include <cstdint>
#include <span>

namespace raykiln::io {

static_assert(std::endian::native == std::endian::little, "Stored hashes are of little-endian numbers.");

/// XXH64 of values without padding, seeded by the hash of what came before them.
template <class T, std::size_t count>
[[nodiscard]] std::uint64_t hash_values(std::span<T, count> values, std::uint64_t before = 0) {
    return XXH64(values.data(), values.size_bytes(), before);
}

inline void add_to_hash(std::uint64_t& hash, std::uint64_t number) {
    hash = hash_values(std::span(&number, 1), hash);
}

}  // namespace raykiln::io
