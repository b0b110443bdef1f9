#include "checkpoint/identity.h"

#include <fmt/format.h>

#include <span>

#include "image/exr_metadata.h"

namespace raykiln::io {
namespace {

std::vector<Setting> describe_film(const ExrHeader& header) {
    const V2i& size = header.rendering.settings.size;
    const PixelWindow& window = header.window;
    const bool is_whole = window == PixelWindow{0, 0, size.x, size.y};
    std::vector<Setting> settings = describe_settings(header.rendering);
    settings.insert(
        settings.begin(),
        {{"size", fmt::format("{}x{}", size.x, size.y)},
         {"crop",
          is_whole ? "none" : fmt::format("{},{},{},{}", window.x0, window.y0, window.x1, window.y1)}});
    return settings;
}

}  // namespace

std::vector<std::string> differences(const ExrHeader& a, const ExrHeader& b) {
    std::vector<std::string> found;
    const std::vector<Setting> settings_a = describe_film(a);
    const std::vector<Setting> settings_b = describe_film(b);
    for (std::size_t i = 0; i < settings_a.size(); ++i) {
        if (settings_a[i].value != settings_b[i].value) {
            found.push_back(fmt::format("{} ({} against {})", settings_a[i].name, settings_a[i].value,
                                        settings_b[i].value));
        }
    }
    const ContentHashes& content_a = a.rendering.content;
    const ContentHashes& content_b = b.rendering.content;
    if (content_a.empty() != content_b.empty()) {
        found.emplace_back("the scene, of which one holds no hash");
        return found;
    }
    for (const auto& [part, hash] : content_a) {
        if (const auto other = content_b.find(part); other == content_b.end() || other->second != hash) {
            found.push_back(part);
        }
    }
    for (const auto& [part, hash] : content_b) {
        if (!content_a.contains(part)) {
            found.push_back(part);
        }
    }
    return found;
}

std::string short_list(const std::vector<std::string>& items) {
    constexpr std::size_t most = 12;
    const auto shown = std::span(items).first(std::min(items.size(), most));
    return fmt::format("{}{}", fmt::join(shown, ", "),
                       items.size() > most ? fmt::format(" and {} more", items.size() - most) : "");
}

}  // namespace raykiln::io
