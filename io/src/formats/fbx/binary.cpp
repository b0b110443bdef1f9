#include "formats/fbx/binary.h"

#include <fmt/format.h>
#include <zlib.h>

#include <new>

namespace raykiln::io::fbx {
namespace {

class BinaryParser {
public:
    BinaryParser(std::string_view bytes, std::uint32_t version) : bytes_(bytes), is_wide_(version >= 7500) {}

    /// Reads the records from `begin` up to `end`, or up to the record of zeros that closes a list.
    void read_children(Record& parent, std::size_t begin, std::size_t end, int depth) const {
        while (begin < end) {
            ByteReader reader(bytes_.substr(begin, end - begin), std::endian::little, begin);
            reader.expect("a record");
            const std::uint64_t record_end = read_size(reader);
            if (record_end == 0) {
                break;
            }
            if (depth > max_record_depth) {
                throw FormatError(begin,
                                  fmt::format("records nest deeper than the limit of {}", max_record_depth));
            }
            read_size(reader);  // The number of values, which their bytes tell too.
            const std::uint64_t data_size = read_size(reader);
            Record& record = parent.children.emplace_back();
            record.is_binary = true;
            record.name = reader.take(reader.read<std::uint8_t>());
            record.offset = reader.offset();
            record.data = reader.take(data_size);
            if (record_end < reader.offset() || record_end > end) {
                throw FormatError(
                    begin, fmt::format("truncated or damaged: the record {} says that it ends at byte {}",
                                       quote(record.name), record_end));
            }
            read_children(record, reader.offset(), record_end, depth + 1);
            begin = record_end;
        }
        sort_children(parent);
    }

private:
    std::uint64_t read_size(ByteReader& reader) const {
        return is_wide_ ? reader.read<std::uint64_t>() : reader.read<std::uint32_t>();
    }

    std::string_view bytes_;
    bool is_wide_;
};

PackedArray read_packed_array(char type, ByteReader& reader) {
    PackedArray array{static_cast<char>(type - 'a' + 'A')};
    array.count = reader.read<std::uint32_t>();
    array.is_compressed = reader.read<std::uint32_t>() != 0;
    array.bytes = reader.take(reader.read<std::uint32_t>());
    return array;
}

std::size_t element_size(char type) {
    return type == 'D' || type == 'L' ? 8 : type == 'F' || type == 'I' ? 4 : 1;
}

}  // namespace

Record parse_binary(std::string_view bytes) {
    constexpr std::string_view end_of_signature("  \0\x1A\0", 5);
    ByteReader reader(bytes, std::endian::little);
    reader.take(binary_signature.size());
    if (reader.take(end_of_signature.size()) != end_of_signature) {
        throw FormatError(binary_signature.size(),
                          "the header is damaged, as when a binary file is saved as text");
    }
    const auto version = reader.read<std::uint32_t>();
    Record top;
    BinaryParser(bytes, version).read_children(top, reader.offset(), bytes.size(), 1);
    return top;
}

Value read_binary_number(char type, ByteReader& reader) {
    switch (type) {
        case 'B':
        case 'C':
        case 'Z':
            return std::int64_t{reader.read<std::uint8_t>()};
        case 'Y':
            return std::int64_t{reader.read<std::int16_t>()};
        case 'I':
            return std::int64_t{reader.read<std::int32_t>()};
        case 'L':
            return reader.read<std::int64_t>();
        case 'F':
            return double{reader.read<float>()};
        case 'D':
            return reader.read<double>();
        default:
            throw FormatError(reader.offset() - 1, quote({&type, 1}) + " is not the type of a value");
    }
}

std::optional<Value> take_binary_value(std::string_view& data, std::size_t offset) {
    if (data.empty()) {
        return std::nullopt;
    }
    ByteReader reader(data, std::endian::little, offset);
    reader.expect("a value");
    const char type = reader.read<char>();
    Value value;
    if (type == 'S' || type == 'R') {
        value = reader.take(reader.read<std::uint32_t>());
    } else if (std::string_view("bcdfil").find(type) != std::string_view::npos) {
        value = read_packed_array(type, reader);
    } else {
        value = read_binary_number(type, reader);
    }
    data.remove_prefix(data.size() - reader.remaining());
    return value;
}

std::string unpack(const PackedArray& array, std::size_t offset) {
    constexpr std::size_t deflate_ratio = 1032;  // The most that it can gain.
    const std::size_t size = array.count * element_size(array.type);
    if (size == 0 || (!array.is_compressed && array.bytes.size() == size)) {
        return std::string(array.bytes.substr(0, size));
    }
    if (array.is_compressed && size <= deflate_ratio * array.bytes.size()) {
        std::string bytes(size, '\0');
        uLongf written = size;
        const int result = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &written,
                                      reinterpret_cast<const Bytef*>(array.bytes.data()), array.bytes.size());
        if (result == Z_MEM_ERROR) {
            throw std::bad_alloc();
        }
        if (result == Z_OK && written == size) {
            return bytes;
        }
    }
    throw FormatError(
        offset,
        fmt::format("an array is damaged: it does not hold the {} numbers that it declares", array.count));
}

}  // namespace raykiln::io::fbx
