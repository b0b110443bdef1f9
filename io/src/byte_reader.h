#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace raykiln::io {

/// As much of the range as `bytes` has.
[[nodiscard]] inline std::string_view bytes_at(std::string_view bytes, std::size_t offset,
                                               std::size_t size = std::string_view::npos) {
    return bytes.substr(std::min(offset, bytes.size()), size);
}

/// What follows the NUL in a name's field is garbage.
[[nodiscard]] inline std::string_view until_nul(std::string_view field) {
    return field.substr(0, field.find('\0'));
}

/// A fault at a place in a file. `read_scene` adds the file's name.
class FormatError : public std::runtime_error {
public:
    FormatError(std::size_t offset, const std::string& cause) : std::runtime_error(cause), offset_(offset) {}

    [[nodiscard]] std::size_t offset() const { return offset_; }

private:
    std::size_t offset_;
};

/// Reads binary values one after another, and throws `FormatError` where they run out.
class ByteReader {
public:
    /// `bytes` starts at `offset` in its file.
    ByteReader(std::string_view bytes, std::endian order, std::size_t offset = 0)
        : rest_(bytes), order_(order), end_(offset + bytes.size()) {}

    [[nodiscard]] std::size_t offset() const { return end_ - rest_.size(); }
    [[nodiscard]] std::size_t remaining() const { return rest_.size(); }

    /// Names what is being read, such as "a polygon", for the message if it is cut off.
    void expect(std::string_view subject) { subject_ = subject; }

    void require(std::uint64_t size) const {
        if (size > rest_.size()) {
            throw_truncated(size);
        }
    }

    std::string_view take(std::size_t size) {
        require(size);
        const std::string_view bytes(rest_.data(), size);
        rest_.remove_prefix(size);
        return bytes;
    }

    template <class T>
    T read() {
        std::array<char, sizeof(T)> bytes{};
        std::copy_n(take(sizeof(T)).data(), sizeof(T), bytes.data());
        if (order_ != std::endian::native) {
            std::reverse(bytes.begin(), bytes.end());
        }
        return std::bit_cast<T>(bytes);
    }

    /// An Imath vector or colour.
    template <class Vector>
    Vector read_vector() {
        Vector vector;
        for (int i = 0; i < static_cast<int>(Vector::dimensions()); ++i) {
            vector[i] = read<typename Vector::BaseType>();
        }
        return vector;
    }

private:
    [[noreturn]] void throw_truncated(std::uint64_t size) const {
        throw FormatError(offset(), "truncated: " + std::string(subject_) + " needs " + std::to_string(size) +
                                        " more bytes, with " + std::to_string(rest_.size()) + " left");
    }

    std::string_view rest_;
    std::endian order_;
    std::size_t end_;
    std::string_view subject_ = "the header";
};

}  // namespace raykiln::io
