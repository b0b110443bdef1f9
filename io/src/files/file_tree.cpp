#include "files/file_tree.h"

#include <algorithm>

#include "files/file_names.h"

namespace raykiln::io {

std::filesystem::path FileTree::file_above(std::filesystem::path path) const {
    while (path.has_relative_path()) {
        path = path.parent_path();
        if (is_file(path)) {
            return path;
        }
    }
    return {};
}

const std::vector<std::string>& FileTree::names_in(const std::filesystem::path& folder) {
    return listing_of(folder).names;
}

std::vector<std::filesystem::path> FileTree::matches(const std::filesystem::path& folder,
                                                     std::string_view name) {
    return entries_called(folders_holding(folder, name), name.substr(name.rfind('/') + 1));
}

const std::vector<std::filesystem::path>& FileTree::folders_holding(const std::filesystem::path& folder,
                                                                    std::string_view name) {
    const std::string_view way = name.substr(0, name.rfind('/') + 1);
    const auto [entry, is_new] = folders_of_name_.try_emplace({folder.native(), std::string(way)});
    std::vector<std::filesystem::path>& folders = entry->second;
    if (is_new) {
        folders = {way.starts_with('/') ? "/" : folder};
        for (const std::filesystem::path& part : std::filesystem::path(way).relative_path()) {
            if (!part.empty()) {
                folders = entries_called(folders, part.native());
            }
        }
    }
    return folders;
}

void FileTree::forget_listings() {
    listing_of_folder_.clear();
    folders_of_name_.clear();
}

const FileTree::Listing& FileTree::listing_of(const std::filesystem::path& folder) {
    const auto [entry, is_new] = listing_of_folder_.try_emplace(folder.native());
    Listing& listing = entry->second;
    if (!is_new) {
        return listing;
    }
    listing.names = list(folder);
    std::ranges::sort(listing.names);
    const auto add = [&](std::string_view name, std::size_t position) {
        for (const std::string& reading : folded_readings(name)) {
            listing.positions_of_reading[reading].push_back(position);
        }
    };
    for (std::size_t position = 0; position < listing.names.size(); ++position) {
        add(listing.names[position], position);
    }
    for (std::size_t position = 0; position < listing.names.size(); ++position) {
        if (const std::string& name = listing.names[position]; without_gzip_extension(name) != name) {
            add(without_gzip_extension(name), position);
        }
    }
    return listing;
}

std::vector<std::filesystem::path> FileTree::entries_called(const std::vector<std::filesystem::path>& folders,
                                                            std::string_view name) {
    // An archive can hold thousands of spellings of one name, and a scene can ask for each.
    constexpr std::size_t most_matches = 64;
    std::vector<std::filesystem::path> entries;
    const auto add = [&](const std::filesystem::path& folder, std::string_view entry) {
        std::filesystem::path path = real_path(folder / entry);
        if (!path.empty() && entries.size() < most_matches &&
            std::ranges::find(entries, path) == entries.end()) {
            entries.push_back(std::move(path));
        }
    };
    for (const std::filesystem::path& folder : folders) {
        if (name == "." || name == "..") {
            add(folder, name);
            continue;
        }
        const Listing& listing = listing_of(folder);
        // A folder that may not be listed can still be entered.
        if (listing.names.empty() || std::binary_search(listing.names.begin(), listing.names.end(), name)) {
            add(folder, name);
        }
        for (const std::string& reading : folded_readings(name)) {
            const auto found = listing.positions_of_reading.find(reading);
            if (found == listing.positions_of_reading.end()) {
                continue;
            }
            for (std::size_t i = 0; i < std::min(found->second.size(), most_matches); ++i) {
                add(folder, listing.names[found->second[i]]);
            }
        }
    }
    return entries;
}

}  // namespace raykiln::io
