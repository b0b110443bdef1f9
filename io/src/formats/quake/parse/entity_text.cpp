#include "formats/quake/parse/entity_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "formats/quake/files/bytes.h"
#include "formats/quake/limits.h"
#include "formats/quake/map/entities.h"
#include "text/text_lines.h"

namespace raykiln::io::quake {
namespace {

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
            if (is_gap(text_[at_])) {
                ++at_;
            } else if (text_.substr(at_).starts_with("//")) {
                at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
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

/// Editors have written them in such locales. "1,2,3" could be a vector too, so nothing is guessed.
void warn_of_decimal_commas(const std::vector<BspEntity>& entities, Report& report) {
    const BspEntity::value_type* first = nullptr;
    std::size_t count = 0;
    for (const BspEntity& entity : entities) {
        for (const auto& pair : entity) {
            if (has_comma_in_number(pair.second) && count++ == 0) {
                first = &pair;
            }
        }
    }
    if (first != nullptr) {
        report.warn(fmt::format("lump entities: as in the games, a number ends at a comma, such as in {} {}",
                                quote(first->first), quote(first->second)),
                    count);
    }
}

}  // namespace

std::vector<BspEntity> parse_entities(std::string_view text, Report& report) {
    text = until_nul(without_byte_order_mark(text));
    entity_text_limit.check(text.size(), "lump entities", report);
    EntityTokens tokens(text);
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
        entity_limit.check(entities.size(), "lump entities", report);
    }
    warn_of_decimal_commas(entities, report);
    return entities;
}

}  // namespace raykiln::io::quake
