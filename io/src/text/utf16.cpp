#include "text/utf16.h"

#include "text/text_encoding.h"

namespace raykiln::io {

std::optional<std::string> utf8_of_utf16(std::string_view bytes, const Report& report) {
    if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
        return std::nullopt;
    }
    std::string_view rest = bytes;
    std::string text = TextEncoding("UTF-16").take_text(rest);
    if (!rest.empty()) {
        report.fail_at(bytes.size() - rest.size(), "cannot decode the text as UTF-16, which it starts as");
    }
    return text;
}

}  // namespace raykiln::io
