#include "quake/entities.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "quake/lumps.h"

namespace raykiln::io::quake {
namespace {

bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

class EntityTokens {
public:
    struct Token {
        std::string_view text;
        /// '{', '}', or 0 for a key or a value.
        char brace = 0;
    };

    explicit EntityTokens(std::string_view text) : text_(text) {}

    [[nodiscard]] std::size_t line() const { return 1 + std::count(text_.data(), text_.data() + at_, '\n'); }

    std::optional<Token> next() {
        skip_blanks_and_comments();
        if (at_ == text_.size()) {
            return std::nullopt;
        }
        const char first = text_[at_];
        if (first == '{' || first == '}') {
            return Token{text_.substr(at_++, 1), first};
        }
        const std::size_t start = first == '"' ? at_ + 1 : at_;
        const std::size_t end =
            std::min(text_.find_first_of(first == '"' ? "\"" : " \t\r\n{}\"", start), text_.size());
        at_ = std::min(first == '"' ? end + 1 : end, text_.size());
        return Token{text_.substr(start, end - start)};
    }

private:
    void skip_blanks_and_comments() {
        while (at_ < text_.size()) {
            if (is_blank(text_[at_])) {
                ++at_;
            } else if (text_.substr(at_).starts_with("//")) {
                at_ = std::min(text_.find('\n', at_), text_.size());
            } else {
                return;
            }
        }
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

/// Reads up to the closing brace. Returns the syntax error, if there is one.
std::string_view parse_pairs(EntityTokens& tokens, BspEntity& entity) {
    while (true) {
        const auto key = tokens.next();
        if (!key || key->brace == '{') {
            return "a closing brace is missing";
        }
        if (key->brace == '}') {
            return {};
        }
        const auto value = tokens.next();
        if (!value || value->brace != 0) {
            return "a key has no value";
        }
        entity.emplace_back(key->text, value->text);
    }
}

}  // namespace

std::vector<BspEntity> parse_entities(std::string_view text, Report& report) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    EntityTokens tokens(
        until_nul(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)));
    std::vector<BspEntity> entities;
    while (const auto opening = tokens.next()) {
        BspEntity entity;
        const std::string_view error =
            opening->brace == '{' ? parse_pairs(tokens, entity) : "an opening brace is missing";
        if (!error.empty()) {
            report.warn(fmt::format("lump entities: line {}: {}, so only the first {} entities are used",
                                    tokens.line(), error, entities.size()));
            break;
        }
        entities.push_back(std::move(entity));
    }
    return entities;
}

std::vector<float> numbers_in(std::string_view text) {
    std::vector<float> numbers;
    const char* at = text.data();
    const char* const end = at + text.size();
    while (numbers.size() < 4) {
        at = std::find_if(at, end, [](char c) { return !is_blank(c) && c != '+'; });
        float number = 0;
        const auto [stop, error] = std::from_chars(at, end, number);
        if (error != std::errc{} || !(std::abs(number) <= largest_entity_number)) {
            break;
        }
        numbers.push_back(number);
        at = std::find_if(stop, end, is_blank);
    }
    return numbers;
}

std::string_view Entity::text(std::string_view key) const {
    const auto found =
        std::find_if(pairs_.rbegin(), pairs_.rend(), [&](const auto& pair) { return pair.first == key; });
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
