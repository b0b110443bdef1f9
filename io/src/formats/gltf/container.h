#pragma once

#include <optional>
#include <string_view>

namespace raykiln::io::gltf {

struct Chunks {
    std::string_view json{};
    std::optional<std::string_view> binary{};
};

/// The parts of a GLB file, or all of a file of plain JSON. Throws `FormatError`.
[[nodiscard]] Chunks split_container(std::string_view bytes);

}  // namespace raykiln::io::gltf
