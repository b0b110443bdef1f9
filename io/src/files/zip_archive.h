#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "files/unpack_limit.h"
#include "report.h"

struct zip;

namespace raykiln::io {

[[nodiscard]] bool is_zip(std::string_view bytes);

/// A zip archive in memory, of which only what is asked for is unpacked.
class ZipArchive {
public:
    struct Entry {
        /// With forward slashes, and without `.`, `..` or a leading slash. Old archives hold it in a code
        /// page that they do not state.
        std::string name;
        /// Unpacked, as the archive declares it.
        std::uint64_t size = 0;
        std::uint64_t index = 0;
    };

    /// `bytes` are those of the file that `report` is about, and must outlive this. Fails if they are
    /// damaged.
    ZipArchive(std::string_view bytes, const Report& report);

    /// The regular files, in the archive's order.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

    /// The file at a path from the archive's root, in any letter case or Unicode form. Null if there is none.
    [[nodiscard]] const Entry* find(std::string_view name) const;

    /// Fails if the file is damaged or encrypted, or would take the scene past its limit on unpacked bytes.
    [[nodiscard]] std::string read(const Entry& entry) const;

private:
    std::filesystem::path path_;
    std::shared_ptr<UnpackLimit> limit_;
    std::unique_ptr<zip, void (*)(zip*)> archive_;
    std::vector<Entry> entries_;
    /// By exact and by folded name.
    std::unordered_map<std::string, std::size_t> position_of_name_;
};

}  // namespace raykiln::io
