#include "files/zip_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "files/file_names.h"

namespace raykiln::io {
namespace {

constexpr std::size_t max_inner_archives = 64;
constexpr std::size_t max_archived_files = 1 << 18;

/// What macOS adds to hold a file's attributes. It has the file's name and extension, but not its contents.
bool is_apple_double(const std::string& name) {
    const std::string path = "/" + name;
    return path.find("/__MACOSX/") != std::string::npos || path.substr(path.rfind('/')).starts_with("/._");
}

/// Some sites rename .jpg files to .jpeg, and leave the model as it is.
std::vector<std::string> file_name_keys(std::string_view name) {
    std::vector<std::string> keys = folded_readings(name.substr(name.rfind('/') + 1));
    for (std::string& key : keys) {
        if (key.ends_with(".jpeg")) {
            key.replace(key.size() - 2, 2, "g");
        }
    }
    return keys;
}

std::string as_folder_prefix(const std::string& name) { return name.empty() ? name : name + '/'; }

}  // namespace

ZipTree::ZipTree(std::string_view bytes, const Report& report) : root_(report.path()) {
    add_archive(bytes, report, "");
}

void ZipTree::open_inner(const Report& report) {
    if (archives_.size() > max_inner_archives) {
        report.fail(fmt::format("more than the limit of {} archives within an archive", max_inner_archives));
    }
    const std::string name = name_of(report.path()).value_or("");
    add_archive(kept_contents(file_at(report.path())), report, as_folder_prefix(name));
    file_of_name_.erase(name);
    forget_listings();
}

void ZipTree::add_archive(std::string_view bytes, const Report& report, const std::string& prefix) {
    const ZipArchive& archive = archives_.emplace_back(bytes, report);
    if (file_of_name_.size() + archive.entries().size() > max_archived_files) {
        report.fail(fmt::format("more than the limit of {} files in an archive", max_archived_files));
    }
    for (const ZipArchive::Entry& entry : archive.entries()) {
        const std::string name = prefix + entry.name;
        if (entry.name.empty() || name.size() > PATH_MAX || is_apple_double(entry.name)) {
            continue;
        }
        file_of_name_.try_emplace(name, File{&archive, &entry});
        for (const std::string& key : file_name_keys(name)) {
            if (std::string& only = name_of_file_name_.try_emplace(key, name).first->second; only != name) {
                only.clear();
            }
        }
    }
}

std::vector<std::filesystem::path> ZipTree::files_below(const std::filesystem::path& folder) const {
    std::vector<std::filesystem::path> files;
    if (const std::optional<std::string> name = name_of(folder)) {
        const std::string prefix = as_folder_prefix(*name);
        for (auto file = file_of_name_.lower_bound(prefix);
             file != file_of_name_.end() && file->first.starts_with(prefix); ++file) {
            files.push_back(root_ / file->first);
        }
    }
    return files;
}

std::filesystem::path ZipTree::only_file_called(std::string_view name) const {
    for (const std::string& key : file_name_keys(name)) {
        const auto found = name_of_file_name_.find(key);
        if (found != name_of_file_name_.end() && !found->second.empty()) {
            return root_ / found->second;
        }
    }
    return {};
}

std::optional<std::string> ZipTree::name_of(const std::filesystem::path& path) const {
    const std::string prefix = root_.native() + '/';
    const std::string whole = path.native() + '/';
    if (!whole.starts_with(prefix)) {
        return std::nullopt;
    }
    const std::string rest = whole.substr(prefix.size());
    if (std::filesystem::path("./" + rest + "x").lexically_normal().native().starts_with("../")) {
        return std::nullopt;
    }
    return path_in_archive(rest);
}

std::filesystem::path ZipTree::real_path(const std::filesystem::path& path) const {
    const std::optional<std::string> name = name_of(path);
    if (!name || name->empty()) {
        return name ? root_ : std::filesystem::path();
    }
    const auto next = file_of_name_.lower_bound(*name + '/');
    const bool is_folder = next != file_of_name_.end() && next->first.starts_with(*name + '/');
    return is_folder || file_of_name_.contains(*name) ? root_ / *name : std::filesystem::path();
}

bool ZipTree::is_file(const std::filesystem::path& path) const {
    return file_of_name_.contains(name_of(path).value_or(""));
}

const ZipTree::File& ZipTree::file_at(const std::filesystem::path& path) const {
    const auto found = file_of_name_.find(name_of(path).value_or(""));
    if (found == file_of_name_.end()) {
        fail_on_file(path, "cannot read: the archive has no such file");
    }
    return found->second;
}

std::uint64_t ZipTree::size(const std::filesystem::path& file) const { return file_at(file).entry->size; }

std::string ZipTree::read(const std::filesystem::path& file, std::uint64_t offset, std::uint64_t size) const {
    const File& found = file_at(file);
    const std::lock_guard lock(mutex_);
    if (offset == 0 && size >= found.entry->size && !contents_of_entry_.contains(found.entry)) {
        return found.archive->read(*found.entry);
    }
    const std::string_view contents = kept_contents(found);
    return std::string(contents.substr(std::min<std::uint64_t>(offset, contents.size()), size));
}

std::string_view ZipTree::kept_contents(const File& file) const {
    auto kept = contents_of_entry_.find(file.entry);
    if (kept == contents_of_entry_.end()) {
        kept = contents_of_entry_.emplace(file.entry, file.archive->read(*file.entry)).first;
    }
    return kept->second;
}

std::vector<std::string> ZipTree::list(const std::filesystem::path& folder) const {
    const std::optional<std::string> name = name_of(folder);
    if (!name) {
        return {};
    }
    const std::string prefix = as_folder_prefix(*name);
    std::vector<std::string> names;
    auto file = file_of_name_.lower_bound(prefix);
    while (file != file_of_name_.end() && file->first.starts_with(prefix)) {
        const std::size_t slash = file->first.find('/', prefix.size());
        const std::string path = file->first.substr(0, slash);
        names.push_back(path.substr(prefix.size()));
        // '0' follows '/', so this passes over all that is below a folder.
        file = slash == std::string::npos ? std::next(file) : file_of_name_.lower_bound(path + '0');
    }
    return names;
}

}  // namespace raykiln::io
