#include "raykiln/scene/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>

namespace raykiln {
namespace {

constexpr std::size_t most_lines_of_a_kind = 8;
/// Past this many lines in all, each further kind gets only one.
constexpr std::size_t most_lines_with_repeats = 50;
constexpr std::size_t most_warning_lines = 90;

bool starts_with_quote(std::string_view text) { return text.starts_with('\'') || text.starts_with('"'); }

/// Quoted text is one word, whatever blanks and apostrophes it holds.
std::size_t first_word_size(std::string_view text) {
    std::size_t end = 0;
    if (starts_with_quote(text)) {
        constexpr std::string_view after_quote = " ,:;)";
        do {
            end = text.find(text.front(), end + 1);
        } while (end < text.size() - 1 && after_quote.find(text[end + 1]) == std::string_view::npos);
    }
    return std::min(text.find(' ', end), text.size());
}

/// The text without the words that name its subject.
std::string kind_of_warning(std::string_view text) {
    std::string kind;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, first_word_size(text));
        if (!starts_with_quote(word) && word.find_first_of("0123456789/") == std::string_view::npos) {
            kind += word;
        }
        kind += ' ';
        text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
    return kind;
}

}  // namespace

void Warnings::add(const std::string& message, std::size_t count) { add_of_kind(message, message, count); }

void Warnings::add(std::string_view place, std::string_view cause, std::size_t count) {
    add_of_kind(fmt::format("{}: {}", place, cause), cause, count);
}

void Warnings::add_of_kind(const std::string& message, std::string_view cause, std::size_t count) {
    if (count == 0) {
        return;
    }
    const std::string kind = kind_of_warning(cause);
    if (lines_.size() == most_warning_lines && !lines_of_kind_.contains(kind)) {
        unlisted_count_ += count;
        return;
    }
    std::vector<std::size_t>& own = lines_of_kind_[kind];
    const auto same =
        std::ranges::find_if(own, [&](std::size_t line) { return lines_[line].message == message; });
    if (same != own.end()) {
        lines_[*same].count += count;
    } else if (own.empty() ||
               (own.size() < most_lines_of_a_kind && lines_.size() < most_lines_with_repeats)) {
        own.push_back(lines_.size());
        lines_.push_back({message, count});
    } else {
        lines_[own.back()].similar_count += count;
    }
}

std::vector<std::string> Warnings::lines() const {
    std::vector<std::string> texts;
    for (const Line& line : lines_) {
        std::string& text = texts.emplace_back(line.message);
        if (line.count > 1) {
            text += fmt::format(" ({} times)", line.count);
        }
        if (line.similar_count > 0) {
            text += fmt::format(" (and {} more like it)", line.similar_count);
        }
    }
    if (unlisted_count_ > 0) {
        texts.back() += fmt::format(" (and {} more of other kinds)", unlisted_count_);
    }
    return texts;
}

}  // namespace raykiln
