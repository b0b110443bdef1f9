#pragma once

#include <sys/mman.h>

#include <cstddef>

namespace raykiln::io {

/// Whether so much memory is to be had now. It tells why a library failed that gives no more than a message.
[[nodiscard]] inline bool can_allocate(std::size_t bytes) {
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && munmap(memory, bytes) == 0;
}

}  // namespace raykiln::io
