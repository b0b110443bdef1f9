#include "report.h"

#include <fmt/format.h>

#include <utility>

#include "files/file_names.h"
#include "files/scene_files.h"
#include "raykiln/io/internal/messages.h"
#include "raykiln/io/scene_file.h"

namespace raykiln::io {

Report::Report(const std::filesystem::path& path, Warnings& warnings)
    : Report(path, warnings, ReadOptions{}) {}

Report::Report(const std::filesystem::path& path, Warnings& warnings, const ReadOptions& options)
    : Report(path, warnings,
             std::make_shared<SceneFiles>(AccessPolicy(path, options.allow), options.option_prefix)) {}

Report::Report(const std::filesystem::path& path, Warnings& warnings, std::shared_ptr<SceneFiles> files)
    : path_(path), name_(printable(path.native())), warnings_(warnings), files_(std::move(files)) {}

Report Report::about(const std::filesystem::path& path) const { return {path, warnings_, files_}; }

Report Report::unpacked() const {
    Report contents = *this;
    contents.path_ = without_gzip_extension(path_.native());
    return contents;
}

std::string Report::option(std::string_view name) const {
    return files_->option_prefix() + std::string(name);
}

void Report::fail(std::string_view cause) const { throw Error(fmt::format("{}: {}", name_, cause)); }

void Report::fail_at(std::size_t offset, std::string_view cause) const {
    fail(fmt::format("byte {}: {}", offset, cause));
}

void Report::fail_on_line(std::size_t line, std::string_view cause) const {
    fail(fmt::format("line {}: {}", line, cause));
}

void Report::warn(std::string_view cause, std::size_t count) {
    if (count > 0) {
        warnings_.add(name_, cause, count);
    }
}

void Report::warn_at(std::size_t offset, const std::string& cause) { warn_at_place("byte", offset, cause); }

void Report::warn_on_line(std::size_t line, const std::string& cause) { warn_at_place("line", line, cause); }

void Report::warn_at_place(std::string_view unit, std::size_t number, const std::string& cause) {
    const auto [entry, is_new] = first_place_of_cause_.try_emplace(cause);
    if (is_new) {
        entry->second = fmt::format("{}: {} {}", name_, unit, number);
    }
    warnings_.add(entry->second, cause, 1);
}

void fail_on_file(const std::filesystem::path& path, std::string_view cause) {
    throw Error(fmt::format("{}: {}", printable(path.native()), cause));
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 200;
    return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

}  // namespace raykiln::io
