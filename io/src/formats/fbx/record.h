#pragma once

// Binary and ASCII files spell the same tree of records. A record's values are decoded only on demand, since
// most of a file may be animation. Damage throws `FormatError`.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "formats/fbx/budget.h"

namespace raykiln::io::fbx {

/// Real files nest about six deep.
inline constexpr int max_record_depth = 64;

struct Record {
    std::string_view name{};
    /// Its values as the file spells them, and where they start.
    std::string_view data{};
    std::size_t offset = 0;
    bool is_binary = false;
    /// Sorted by name. Namesakes are in the order of the file.
    std::vector<Record> children{};

    [[nodiscard]] std::span<const Record> all(std::string_view child_name) const;
    /// The first of that name, or an empty record without a name.
    [[nodiscard]] const Record& operator[](std::string_view child_name) const;
    [[nodiscard]] bool exists() const { return !name.empty(); }
};

/// For the parsers, once a record has all its children.
void sort_children(Record& record);

/// An array in a binary file.
struct PackedArray {
    /// The letter of its elements' type, as a single value would have it.
    char type = 0;
    std::uint32_t count = 0;
    bool is_compressed = false;
    std::string_view bytes{};
};

using Value = std::variant<std::int64_t, double, std::string_view, PackedArray>;

/// A record's values, one after another.
class Values {
public:
    explicit Values(const Record& record) : record_(record), rest_(record.data) {}

    /// None after the last.
    std::optional<Value> next();
    /// Empty if the next value is no text.
    std::string_view next_text();
    /// None if the next value is no number.
    std::optional<double> next_number();

    /// Of what follows the value that was read last.
    [[nodiscard]] std::size_t offset() const { return record_.offset + record_.data.size() - rest_.size(); }

private:
    const Record& record_;
    std::string_view rest_;
};

/// The record's first value, if that is a text.
[[nodiscard]] inline std::string_view text_of(const Record& record) { return Values(record).next_text(); }

/// All the numbers of a record, in whichever way it holds them. `T` is `double` or `std::int32_t`.
template <class T>
[[nodiscard]] std::vector<T> read_array(const Record& record, Budget& budget);

}  // namespace raykiln::io::fbx
