#include "formats/fbx/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "byte_reader.h"
#include "formats/fbx/ascii.h"
#include "formats/fbx/binary.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::fbx {
namespace {

std::optional<double> number_in(const Value& value) {
    if (const auto* const integer = std::get_if<std::int64_t>(&value)) {
        return static_cast<double>(*integer);
    }
    const auto* const real = std::get_if<double>(&value);
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

template <class T>
T array_element(const Value& value, std::size_t offset) {
    const std::optional<double> number = number_in(value);
    if (!number) {
        throw FormatError(offset, not_a_number(std::get<std::string_view>(value)));
    }
    if constexpr (std::is_integral_v<T>) {
        // Masks of 32 bits are written with or without a sign.
        if (!(*number >= INT32_MIN && *number <= UINT32_MAX) || *number != std::floor(*number)) {
            throw FormatError(offset, fmt::format("{} is not a whole number of 32 bits", *number));
        }
        return static_cast<T>(static_cast<std::int64_t>(*number));
    } else {
        return *number;
    }
}

template <class T>
void append_packed(const PackedArray& array, std::size_t offset, std::vector<T>& numbers, Budget& budget) {
    budget.spend(std::uint64_t{array.count} * sizeof(double));
    const std::string bytes = unpack(array, offset);
    if (numbers.empty()) {
        numbers.reserve(array.count);
    }
    ByteReader reader(bytes, std::endian::little);
    while (reader.remaining() > 0) {
        numbers.push_back(array_element<T>(read_binary_number(array.type, reader), offset));
    }
}

}  // namespace

std::span<const Record> Record::all(std::string_view child_name) const {
    return {std::ranges::lower_bound(children, child_name, {}, &Record::name),
            std::ranges::upper_bound(children, child_name, {}, &Record::name)};
}

const Record& Record::operator[](std::string_view child_name) const {
    static const Record none;
    const std::span<const Record> found = all(child_name);
    return found.empty() ? none : found.front();
}

void sort_children(Record& record) { std::ranges::stable_sort(record.children, {}, &Record::name); }

std::optional<Value> Values::next() {
    return record_.is_binary ? take_binary_value(rest_, offset()) : take_ascii_value(rest_);
}

std::string_view Values::next_text() {
    const std::optional<Value> value = next();
    const auto* const text = value ? std::get_if<std::string_view>(&*value) : nullptr;
    return text != nullptr ? *text : std::string_view();
}

std::optional<double> Values::next_number() {
    const std::optional<Value> value = next();
    return value ? number_in(*value) : std::nullopt;
}

template <class T>
std::vector<T> read_array(const Record& record, Budget& budget) {
    // From version 7 an ASCII array is spelled `Name: *3 { a: 1,2,3 }`.
    const Record& holder = record["a"].exists() ? record["a"] : record;
    budget.spend(record.data.size() + holder.data.size());
    const std::string_view declared = record.is_binary ? "" : text_of(record);
    std::vector<T> numbers;
    if (declared == "*0" && &holder == &record) {
        return numbers;
    }
    Values values(holder);
    while (const std::optional<Value> value = values.next()) {
        if (const auto* const array = std::get_if<PackedArray>(&*value)) {
            append_packed(*array, record.offset, numbers, budget);
        } else {
            numbers.push_back(array_element<T>(*value, values.offset()));
        }
    }
    if (declared.starts_with('*') && word_as<std::size_t>(declared.substr(1)) != numbers.size()) {
        throw FormatError(record.offset, fmt::format("{} declares {} numbers, but has {}", quote(record.name),
                                                     quote(declared.substr(1)), numbers.size()));
    }
    return numbers;
}

template std::vector<double> read_array(const Record& record, Budget& budget);
template std::vector<std::int32_t> read_array(const Record& record, Budget& budget);

}  // namespace raykiln::io::fbx
