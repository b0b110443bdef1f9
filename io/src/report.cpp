#include "report.h"

#include <fmt/format.h>

#include <utility>

#include "raykiln/io/internal/messages.h"

namespace raykiln::io {

Report::Report(std::filesystem::path path, Warnings& warnings)
    : path_(std::move(path)), warnings_(warnings) {}

void Report::fail(std::string_view cause) const {
    throw Error(fmt::format("{}: {}", printable(path_.native()), cause));
}

void Report::fail_at(std::size_t offset, std::string_view cause) const {
    fail(fmt::format("byte {}: {}", offset, cause));
}

void Report::fail_on_line(std::size_t line, std::string_view cause) const {
    fail(fmt::format("line {}: {}", line, cause));
}

void Report::warn(std::string_view cause, std::size_t count) {
    if (count > 0) {
        warnings_.add(fmt::format("{}: {}", printable(path_.native()), cause), count);
    }
}

void Report::warn_at(std::size_t offset, const std::string& cause) { warn_at_place("byte", offset, cause); }

void Report::warn_on_line(std::size_t line, const std::string& cause) { warn_at_place("line", line, cause); }

void Report::warn_at_place(std::string_view unit, std::size_t number, const std::string& cause) {
    const auto [entry, is_new] = message_of_cause_.try_emplace(cause);
    if (is_new) {
        entry->second = fmt::format("{}: {} {}: {}", printable(path_.native()), unit, number, cause);
    }
    warnings_.add(entry->second);
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 200;
    return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

}  // namespace raykiln::io
