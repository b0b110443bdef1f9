#include "raykiln/scene/diagnostics.h"

namespace raykiln {

void Warnings::add(const std::string& message, std::size_t count) {
    if (count == 0) {
        return;
    }
    const auto [entry, is_new] = counts_.try_emplace(message, 0);
    entry->second += count;
    if (is_new) {
        messages_.push_back(message);
    }
}

std::vector<std::string> Warnings::lines() const {
    std::vector<std::string> lines = messages_;
    for (std::string& line : lines) {
        if (const std::size_t count = counts_.at(line); count > 1) {
            line += " (" + std::to_string(count) + " times)";
        }
    }
    return lines;
}

}  // namespace raykiln
