#include "raykiln/io/internal/input_guard.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <map>
#include <set>
#include <utility>

#include "checkpoint/hash.h"
#include "files/output_file.h"
#include "raykiln/io/internal/origin.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const std::filesystem::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
        return std::nullopt;
    }
    return FileIdentity(status.st_dev, status.st_ino);
}

/// What a write to `output` would replace. Like the write, it passes over a missing folder before "..".
std::filesystem::path replaced_by(const std::filesystem::path& output) {
    try {
        return io::destination_of(output);
    } catch (const std::system_error&) {
        return {};  // The write will fail, and say why.
    }
}

/// Empty for a missing file.
std::string hash_place(const std::filesystem::path& file) {
    std::error_code absent;
    const std::string place = std::filesystem::canonical(file, absent);
    return absent ? "" : fmt::format("{:016x}", io::hash_values(std::span(place)));
}

}  // namespace

std::optional<std::filesystem::path> file_holding(std::filesystem::path path) {
    std::error_code absent;
    while (path.has_relative_path() && !std::filesystem::exists(path, absent)) {
        path = path.parent_path();
    }
    return std::filesystem::is_regular_file(path, absent) ? std::optional(path) : std::nullopt;
}

void refuse_to_replace(std::span<const std::filesystem::path> inputs,
                       std::span<const std::filesystem::path> outputs) {
    std::map<FileIdentity, const std::filesystem::path*> existing;
    for (const std::filesystem::path& output : outputs) {
        if (const std::optional<FileIdentity> identity = identity_of(replaced_by(output))) {
            existing.emplace(*identity, &output);
        }
    }
    if (existing.empty()) {
        return;
    }
    for (const std::filesystem::path& input : inputs) {
        const std::optional<FileIdentity> identity = identity_of(file_holding(input).value_or(""));
        if (const auto output = identity ? existing.find(*identity) : existing.end();
            output != existing.end()) {
            throw Error(
                fmt::format("{}: will not overwrite the input {}", output->second->string(), input.string()));
        }
    }
}

std::string hash_places(std::span<const std::filesystem::path> inputs) {
    std::set<std::string> hashes;
    for (const std::filesystem::path& input : inputs) {
        hashes.insert(hash_place(file_holding(input).value_or("")));
    }
    hashes.erase("");
    return fmt::format("{}", fmt::join(hashes, " "));
}

void refuse_to_replace_scene_of(const Rendering& rendering, const std::filesystem::path& source,
                                std::span<const std::filesystem::path> outputs) {
    if (!rendering.origin) {
        return;
    }
    for (const std::filesystem::path& output : outputs) {
        if (const std::string hash = hash_place(replaced_by(output));
            !hash.empty() && rendering.origin->places.find(hash) != std::string::npos) {
            throw Error(fmt::format("{}: will not overwrite a file of the scene that {} shows",
                                    output.string(), source.string()));
        }
    }
}

}  // namespace raykiln
