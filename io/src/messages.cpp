#include "raykiln/io/internal/messages.h"

#include <fmt/format.h>

#include <algorithm>

namespace raykiln {

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        // fmt would escape quotes and backslashes too, which are fine as they are.
        const std::size_t end = std::min(text.find_first_of("\"\\"), text.size());
        const std::string quoted = fmt::format("{:?}", text.substr(0, end));
        result.append(quoted, 1, quoted.size() - 2).append(text.substr(end, 1));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return result;
}

}  // namespace raykiln
