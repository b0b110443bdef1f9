#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace raykiln::io {

/// An encoding by its name in iconv, for one thread. One that the system lacks decodes nothing.
class TextEncoding {
public:
    explicit TextEncoding(const char* name) : converter_(iconv_open("UTF-8", name)) {}
    TextEncoding(const TextEncoding&) = delete;
    TextEncoding& operator=(const TextEncoding&) = delete;
    ~TextEncoding();

    /// Takes from `bytes` as much as is text in this encoding, and gives it as UTF-8.
    [[nodiscard]] std::string take_text(std::string_view& bytes) const;

private:
    [[nodiscard]] bool is_installed() const;

    iconv_t converter_;
};

}  // namespace raykiln::io
