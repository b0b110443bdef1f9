#include "formats/gltf/choice.h"

#include <fmt/format.h>

#include <optional>
#include <string>

#include "text/text_lines.h"

namespace raykiln::io::gltf {

std::size_t choose(const JsonValue& list, std::string_view wanted, std::string_view kind,
                   const Report& report) {
    constexpr std::size_t most_listed = 20;
    std::string names;
    for (std::size_t i = 0; i < list.size(); ++i) {
        const std::string_view name = list.element(i).name();
        if (name == wanted && !name.empty()) {
            return i;
        }
        names += i < most_listed && !name.empty() ? fmt::format("; {} is {}", i, quote(name)) : "";
    }
    const std::optional<std::size_t> number = word_as<std::size_t>(wanted);
    if (!number || *number >= list.size()) {
        report.fail(
            fmt::format("there is no {} {}: the file has {}{}", kind, quote(wanted), list.size(), names));
    }
    return *number;
}

}  // namespace raykiln::io::gltf
