#pragma once

// The limits under which the helper runs. Passing one ends it with a message that says which.

#include <cstddef>
#include <string_view>

#include "formats/assimp/protocol.h"

namespace raykiln::io::assimp {

inline constexpr MessageSocket library_socket(STDIN_FILENO);

/// From here on the process can open no file, and has little time and memory until `allow_for_input`.
void enter_sandbox();

/// Raises the limits by what this many bytes of input may need.
void allow_for_input(std::size_t bytes);

/// Sends the last message and exits. Nothing is freed, since a damaged scene may crash on that.
[[noreturn]] void finish(MessageKind ending, std::string_view text = {});
[[noreturn]] void finish_for_memory();

}  // namespace raykiln::io::assimp
