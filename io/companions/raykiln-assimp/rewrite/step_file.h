#pragma once

// The text form of IFC: ISO 10303-21, whose entities read `#12=IFCWALL('name',#3,(1.,2.));`.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace raykiln::io::assimp {

struct StepEntity {
    /// In lower case.
    std::string type{};
    /// Without the outer parentheses.
    std::string text{};

    [[nodiscard]] std::vector<std::string_view> arguments() const;
    /// Empty if there are too few.
    [[nodiscard]] std::string_view argument(std::size_t number) const;
    void set_argument(std::size_t number, std::string_view value);
};

/// The entities that a text refers to, at any depth of lists.
[[nodiscard]] std::vector<std::uint64_t> references_in(std::string_view text);

struct StepFile {
    /// Up to the first entity.
    std::string header{};
    std::map<std::uint64_t, StepEntity> entities{};

    explicit StepFile(std::string_view text);

    /// The first entity that `reference` refers to. One without a type if there is none.
    [[nodiscard]] const StepEntity& at(std::string_view reference) const;
    /// Returns a reference to it.
    std::string add(std::string type, std::string text);
    [[nodiscard]] std::string to_text() const;
};

}  // namespace raykiln::io::assimp
