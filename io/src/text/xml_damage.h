#pragma once

#include <new>
#include <optional>
#include <pugixml.hpp>
#include <string>

namespace raykiln::io {

/// Why the parse failed, if it did. A lack of memory is no fault of the file, so it throws `std::bad_alloc`.
[[nodiscard]] inline std::optional<std::string> xml_damage(const pugi::xml_parse_result& result) {
    if (result.status == pugi::status_out_of_memory) {
        throw std::bad_alloc();
    }
    if (result) {
        return std::nullopt;
    }
    return std::string("the XML is damaged (") + result.description() + ")";
}

}  // namespace raykiln::io
