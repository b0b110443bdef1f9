#include "formats/dxf/records.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "text/syntax_errors.h"

namespace raykiln::io::dxf {
namespace {

enum class BinaryType { text, real, int8, int16, int32, int64, data };

/// From "Group Code Value Types" in Autodesk's DXF Reference.
BinaryType binary_type_of(int code) {
    using enum BinaryType;
    // Each type holds from its code up to the next.
    constexpr auto ranges = std::to_array<std::pair<int, BinaryType>>(
        {{0, text},    {10, real},  {60, int16},  {90, int32},  {100, text},  {110, real},   {160, int64},
         {170, int16}, {210, real}, {270, int16}, {290, int8},  {300, text},  {310, data},   {320, text},
         {370, int16}, {390, text}, {400, int16}, {410, text},  {420, int32}, {430, text},   {440, int32},
         {460, real},  {470, text}, {1004, data}, {1005, text}, {1010, real}, {1060, int16}, {1071, int32}});
    return std::prev(std::ranges::upper_bound(ranges, code, {}, &std::pair<int, BinaryType>::first))->second;
}

}  // namespace

Records::Records(std::string_view bytes, const Report& report)
    : report_(report), bytes_(bytes), lines_(bytes) {
    if (bytes.starts_with(binary_signature)) {
        binary_.emplace(bytes.substr(binary_signature.size()), std::endian::little, binary_signature.size());
        binary_->expect("a group");
    }
    ahead_.emplace();  // Takes the comments before the first record.
    next();
}

bool Records::next() {
    if (!ahead_) {
        return false;
    }
    first_ = *std::exchange(ahead_, std::nullopt);
    values_.clear();
    while (first_.text != "EOF" && (ahead_ = binary_ ? read_binary_group() : read_text_group()) &&
           ahead_->code != 0) {
        values_.push_back(*ahead_);
    }
    return true;
}

std::optional<CodedValue> Records::read_text_group() {
    std::optional<std::string_view> line = lines_.next();
    while (line && without_outer_blanks(*line).empty()) {
        line = lines_.next();
    }
    if (!line) {
        return std::nullopt;
    }
    const std::optional<int> code = word_as<int>(without_outer_blanks(*line));
    if (!code) {
        const std::string cause = expected_but_found("a group code", *line);
        fail_at(lines_.number(), lines_.number() == 1 ? with_encoding_advice(cause) : cause);
    }
    const std::string_view text = without_outer_blanks(lines_.next().value_or(""));
    return CodedValue{*code, text, word_as_mesh_value(text), lines_.number()};
}

std::optional<CodedValue> Records::read_binary_group() {
    ByteReader& in = *binary_;
    if (in.remaining() == 0) {
        return std::nullopt;
    }
    CodedValue value{.place = in.offset()};
    // Up to Release 12 a code has one byte, and 255 announces a longer one.
    const bool has_short_codes = bytes_.substr(binary_signature.size() + 1).starts_with('S');
    value.code = has_short_codes ? in.read<std::uint8_t>() : 255;
    value.code = value.code == 255 ? in.read<std::uint16_t>() : value.code;
    switch (binary_type_of(value.code)) {
        case BinaryType::text:
            value.text = in.take(std::min(bytes_.find('\0', in.offset()), bytes_.size()) - in.offset());
            in.take(1);
            break;
        case BinaryType::real:
            value.number = in.read<double>();
            break;
        case BinaryType::int8:
            value.number = in.read<std::uint8_t>();
            break;
        case BinaryType::int16:
            value.number = in.read<std::int16_t>();
            break;
        case BinaryType::int32:
            value.number = in.read<std::int32_t>();
            break;
        case BinaryType::int64:
            value.number = static_cast<double>(in.read<std::int64_t>());
            break;
        case BinaryType::data:
            in.take(in.read<std::uint8_t>());
            break;
    }
    return value;
}

void Records::fail_at(std::size_t place, std::string_view cause) const {
    if (binary_) {
        report_.fail_at(place, cause);
    }
    report_.fail_on_line(place, cause);
}

const CodedValue* Records::find(int code) const {
    const auto found = std::ranges::find(values_, code, &CodedValue::code);
    return found != values_.end() ? &*found : nullptr;
}

double Records::number_of(const CodedValue& value) const {
    if (!value.number) {
        fail_at(value.place, not_a_number(value.text));
    }
    return *value.number;
}

std::int32_t Records::integer_of(const CodedValue& value) const {
    const double number = number_of(value);
    // Some writers give colours without a sign, and others with one.
    if (!(std::abs(number) < 0x1p32)) {
        fail_at(value.place, expected_but_found("an integer of 32 bits", value.text, "another number"));
    }
    return static_cast<std::int32_t>(static_cast<std::int64_t>(number));
}

std::string_view Records::text(int code, std::string_view fallback) const {
    const CodedValue* const value = find(code);
    return value != nullptr ? value->text : fallback;
}

double Records::number(int code, double fallback) const {
    const CodedValue* const value = find(code);
    return value != nullptr ? number_of(*value) : fallback;
}

std::int32_t Records::integer(int code, std::int32_t fallback) const {
    const CodedValue* const value = find(code);
    return value != nullptr ? integer_of(*value) : fallback;
}

V3d Records::point(int code, const V3d& fallback) const {
    return {number(code, fallback.x), number(code + 10, fallback.y), number(code + 20, fallback.z)};
}

}  // namespace raykiln::io::dxf
