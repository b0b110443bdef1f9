#pragma once

// The limits of docs/limits.md.

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "report.h"

namespace raykiln::io::quake {

struct Limit {
    std::size_t most;
    /// What is counted.
    std::string_view unit;

    [[nodiscard]] std::string excess() const {
        return fmt::format("more than the limit of {} {}", most, unit);
    }

    void check(std::size_t count, std::string_view place, const Report& report) const {
        if (count > most) {
            report.fail(fmt::format("{}: {}", place, excess()));
        }
    }
};

inline constexpr Limit entity_text_limit{1 << 25, "bytes of text"};
inline constexpr Limit entity_limit{1 << 18, "entities"};
inline constexpr Limit light_limit{1 << 18, "lights; baked lighting needs none"};
inline constexpr Limit sun_limit{256, "suns; baked lighting needs none"};
inline constexpr Limit face_corner_limit{1024, "corners in a face"};
inline constexpr Limit texture_slot_limit{1 << 16, "textures"};
inline constexpr Limit listed_wad_limit{256, "WADs in the wad key"};
inline constexpr Limit pak_entry_limit{1 << 18, "files in an archive"};

// Records may point at the same data, so a small file could unfold to any size. These limit what that adds to
// the amount in the file.
inline constexpr Limit shared_edge_limit{1 << 16, "corners from edges that faces share"};
inline constexpr Limit shared_model_limit{1 << 19, "corners from models that are repeated"};
inline constexpr Limit shared_light_limit{1 << 22, "samples from lightmaps that overlap"};
inline constexpr Limit shared_texel_limit{1 << 24, "texels from textures that overlap"};
inline constexpr Limit shared_byte_limit{1 << 28, "bytes from files that overlap"};

/// Counts the uses of data that records may share.
class SharedData {
public:
    /// `place` and the report must outlive this.
    SharedData(std::size_t stored, Limit limit, std::string_view place, const Report& report)
        : stored_(stored), limit_(limit), place_(place), report_(report) {}

    /// Fails once the uses exceed what is stored by more than the limit.
    void use(std::size_t amount) {
        used_ += amount;
        limit_.check(used_ > stored_ ? used_ - stored_ : 0, place_, report_);
    }

private:
    std::size_t stored_;
    std::size_t used_ = 0;
    Limit limit_;
    std::string_view place_;
    const Report& report_;
};

}  // namespace raykiln::io::quake
