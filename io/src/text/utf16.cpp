#include "text/utf16.h"

#include <iconv.h>

#include <cstdint>

namespace raykiln::io {

std::optional<std::string> utf8_of_utf16(std::string_view bytes, const Report& report) {
    if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
        return std::nullopt;
    }
    std::string text(bytes.size() / 2 * 3, '\0');
    char* input = const_cast<char*>(bytes.data());
    char* output = text.data();
    std::size_t input_left = bytes.size();
    std::size_t output_left = text.size();
    if (iconv_t converter = iconv_open("UTF-8", "UTF-16"); reinterpret_cast<std::intptr_t>(converter) != -1) {
        iconv(converter, &input, &input_left, &output, &output_left);
        iconv_close(converter);
    }
    if (input_left > 0) {
        report.fail_at(bytes.size() - input_left, "cannot decode the text as UTF-16, which it starts as");
    }
    text.resize(text.size() - output_left);
    return text;
}

}  // namespace raykiln::io
