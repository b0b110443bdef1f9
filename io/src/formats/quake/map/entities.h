#pragma once

#include <initializer_list>
#include <numbers>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

inline constexpr float radians_per_degree = std::numbers::pi_v<float> / 180;

/// Far beyond any position or strength in a map, and small enough for an int and for products of several.
inline constexpr float largest_entity_number = 1e9F;

/// The compilers give styles from this one up to lights that can be switched.
inline constexpr float first_switched_style = 32;

/// The games take every control character for a space.
[[nodiscard]] inline bool is_gap(char c) { return static_cast<unsigned char>(c) <= ' '; }

/// The leading numbers of a value, at most four. Like the games, it stops silently at anything else.
[[nodiscard]] std::vector<float> numbers_in(std::string_view text);

/// Whether a value is nothing but numbers, of which `numbers_in` cuts one short.
[[nodiscard]] bool has_comma_in_number(std::string_view text);

/// The values of an entity, which must outlive this. Keys are asked for in lower case and found in any. Of a
/// repeated key the last counts.
class Entity {
public:
    Entity() = default;
    explicit Entity(const BspEntity& pairs);

    [[nodiscard]] std::span<const BspEntity::value_type> pairs() const { return pairs_; }
    /// Empty if absent.
    [[nodiscard]] std::string_view text(std::string_view key) const;
    /// The first of several spellings that has a value, or else the first.
    [[nodiscard]] std::string_view spelling(std::initializer_list<std::string_view> keys) const;
    [[nodiscard]] bool has(std::string_view key) const { return !text(key).empty(); }
    [[nodiscard]] float number(std::string_view key, float fallback = 0) const;
    /// Missing components are 0.
    [[nodiscard]] V3f vector(std::string_view key) const;

    /// In lower case.
    [[nodiscard]] std::string_view classname() const { return classname_; }
    [[nodiscard]] V3f origin() const { return vector("origin"); }
    [[nodiscard]] bool has_flag(int flag) const {
        return (static_cast<int>(number("spawnflags")) & flag) != 0;
    }
    [[nodiscard]] bool is_light() const { return classname().starts_with("light"); }
    /// Whether a light waits for a switch.
    [[nodiscard]] bool starts_off() const {
        return has_flag(1) && (number("style") >= first_switched_style || has("targetname"));
    }

private:
    std::span<const BspEntity::value_type> pairs_;
    std::string classname_;
};

/// All the entities of a world, which must outlive this.
class Entities {
public:
    explicit Entities(const BspWorld& world);

    [[nodiscard]] const std::vector<Entity>& all() const { return all_; }
    [[nodiscard]] const Entity& worldspawn() const { return worldspawn_; }
    /// From an entity to the one that its `target` names; zero if there is none.
    [[nodiscard]] V3f toward_target(const Entity& entity) const;

private:
    std::vector<Entity> all_;
    Entity worldspawn_;
    std::unordered_map<std::string_view, V3f> origin_of_name_;
};

/// Yaw 0 is +X and 90 is +Y; pitch 90 is up.
[[nodiscard]] V3f direction_of(float yaw_degrees, float pitch_degrees);

/// The rotation of `angles`: roll about X, then pitch about Y, then yaw about Z.
[[nodiscard]] M44f rotation_of(const V3f& pitch_yaw_roll);

}  // namespace raykiln::io::quake
