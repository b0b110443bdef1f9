#include "text/text_encoding.h"

#include <array>
#include <cerrno>
#include <cstdint>

namespace raykiln::io {

TextEncoding::~TextEncoding() {
    if (is_installed()) {
        iconv_close(converter_);
    }
}

std::string TextEncoding::take_text(std::string_view& bytes) const {
    std::string text;
    std::array<char, 4096> block{};
    char* in = const_cast<char*>(bytes.data());
    std::size_t in_left = bytes.size();
    for (bool has_more = is_installed(); has_more;) {
        char* out = block.data();
        std::size_t out_left = block.size();
        has_more = iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno == E2BIG;
        text.append(block.data(), out);
    }
    bytes.remove_prefix(bytes.size() - in_left);
    return text;
}

bool TextEncoding::is_installed() const { return reinterpret_cast<std::intptr_t>(converter_) != -1; }

}  // namespace raykiln::io
