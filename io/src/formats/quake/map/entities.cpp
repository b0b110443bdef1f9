#include "formats/quake/map/entities.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "text/lower_case.h"

namespace raykiln::io::quake {

std::vector<float> numbers_in(std::string_view text) {
    std::vector<float> numbers;
    const char* at = text.data();
    const char* const end = at + text.size();
    while (numbers.size() < 4) {
        at = std::find_if(at, end, [](char c) { return !is_gap(c) && c != '+'; });
        float number = 0;
        const auto [hit, error] = std::from_chars(at, end, number);
        if (error != std::errc{} || !(std::abs(number) <= largest_entity_number)) {
            break;
        }
        numbers.push_back(number);
        at = std::find_if(hit, end, is_gap);
    }
    return numbers;
}

bool has_comma_in_number(std::string_view text) {
    return text.find(',') != std::string_view::npos &&
           text.find_first_not_of("0123456789+-., \t") == std::string_view::npos && !numbers_in(text).empty();
}

Entity::Entity(const BspEntity& pairs)
    : pairs_(pairs), classname_(lower_case(std::string(text("classname")))) {}

std::string_view Entity::text(std::string_view key) const {
    const auto found = std::find_if(pairs_.rbegin(), pairs_.rend(), [&](const auto& pair) {
        return pair.first.size() == key.size() && lower_case(pair.first) == key;
    });
    return found == pairs_.rend() ? std::string_view() : std::string_view(found->second);
}

std::string_view Entity::spelling(std::initializer_list<std::string_view> keys) const {
    const auto* found =
        std::find_if(keys.begin(), keys.end(), [&](std::string_view key) { return has(key); });
    return found == keys.end() ? *keys.begin() : *found;
}

float Entity::number(std::string_view key, float fallback) const {
    const std::vector<float> numbers = numbers_in(text(key));
    return numbers.empty() ? fallback : numbers[0];
}

V3f Entity::vector(std::string_view key) const {
    std::vector<float> numbers = numbers_in(text(key));
    numbers.resize(3);
    return {numbers[0], numbers[1], numbers[2]};
}

Entities::Entities(const BspWorld& world) : all_(world.entities.begin(), world.entities.end()) {
    for (const Entity& entity : all_) {
        if (entity.has("targetname")) {
            origin_of_name_.try_emplace(entity.text("targetname"), entity.origin());
        }
    }
    if (!all_.empty() && all_[0].classname() == "worldspawn") {
        worldspawn_ = all_[0];
    }
}

V3f Entities::toward_target(const Entity& entity) const {
    const auto found = origin_of_name_.find(entity.text("target"));
    return found == origin_of_name_.end() ? V3f(0) : found->second - entity.origin();
}

V3f direction_of(float yaw_degrees, float pitch_degrees) {
    const float yaw = yaw_degrees * radians_per_degree;
    const float pitch = pitch_degrees * radians_per_degree;
    return {std::cos(pitch) * std::cos(yaw), std::cos(pitch) * std::sin(yaw), std::sin(pitch)};
}

M44f rotation_of(const V3f& pitch_yaw_roll) {
    const V3f radians = pitch_yaw_roll * radians_per_degree;
    return M44f().setEulerAngles(V3f(radians[2], radians[0], radians[1]));
}

}  // namespace raykiln::io::quake
