#pragma once

// The parts of glTF's JSON that a picture depends on, and their types.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace raykiln::io::gltf {

enum class Kind { object, index, whole, byte_count, number, flag, text };

inline constexpr int no_array = -1;
inline constexpr int any_length = 0;

/// What a member of an object holds.
struct Member {
    Kind kind;
    /// The type of an object, or the JSON pointer of the array that an index points into.
    std::string_view target{};
    int length = no_array;
};

/// By key. "*" stands for any.
using Members = std::map<std::string, Member, std::less<>>;

struct ObjectType {
    Members members{};
    Members extensions{};
    std::vector<std::string> required{};
};

struct Schema {
    /// The root is a "file".
    std::map<std::string_view, ObjectType> types{};
    std::set<std::string> supported_extensions{};
};

[[nodiscard]] Schema make_schema();

}  // namespace raykiln::io::gltf
