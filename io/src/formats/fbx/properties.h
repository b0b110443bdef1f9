#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "formats/fbx/record.h"
#include "raykiln/scene/vectors.h"

namespace raykiln::io::fbx {

/// The named settings of an object. What it leaves out comes from the file's template for its type.
class Properties {
public:
    Properties() = default;
    /// `defaults`, if any, must outlive this.
    explicit Properties(const Record& owner, const Properties* defaults = nullptr);

    /// Without the template.
    [[nodiscard]] bool has_own(std::string_view name) const { return own_.contains(name); }

    [[nodiscard]] double number(std::string_view name, double fallback) const;
    /// One number stands for all three.
    [[nodiscard]] V3d vector(std::string_view name, const V3d& fallback) const;
    [[nodiscard]] bool flag(std::string_view name, bool fallback) const {
        return number(name, fallback ? 1 : 0) != 0;
    }
    /// Empty if there is none.
    [[nodiscard]] std::string_view text(std::string_view name) const;

private:
    struct Property {
        std::optional<V3d> numbers{};
        std::string_view text{};
    };

    /// `labels` is how many texts, such as its type, stand between a property's name and its value.
    void add(const Record& record, int labels);
    [[nodiscard]] const Property* find(std::string_view name) const;

    std::map<std::string_view, Property> own_;
    const Properties* defaults_ = nullptr;
};

}  // namespace raykiln::io::fbx
