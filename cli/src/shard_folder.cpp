#include "shard_folder.h"

#include <fmt/format.h>

#include <fstream>

#include "raykiln/io/internal/checkpoint.h"
#include "slurm.h"

namespace raykiln::cli {
namespace {

constexpr const char* proposed_mark = ".replacing";
constexpr const char* confirmed_mark = ".replaced";

std::filesystem::path mark_of(std::filesystem::path part, const char* mark) { return part += mark; }

}  // namespace

ShardFolder::ShardFolder(const std::filesystem::path& output, std::uint32_t shards)
    : path_(std::filesystem::absolute(output).string() + ".shards"),
      part_suffix_(fmt::format("-of-{}.exr", shards)) {
    if (path_.string().find('\\') != std::string::npos) {
        throw Error(path_.string() + ": Slurm cannot number the logs in a path with a backslash");
    }
    for (std::uint32_t index = 0; index < shards; ++index) {
        parts_.push_back(path_ / (std::to_string(index) + part_suffix_));
    }
}

std::vector<std::filesystem::path> ShardFolder::files() const {
    std::vector<std::filesystem::path> all{path_ / "merge.log"};
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        const std::filesystem::path& part = parts_[index];
        all.insert(all.end(), {part, checkpoint_beside(part), mark_of(part, proposed_mark),
                               mark_of(part, confirmed_mark), path_ / fmt::format("{}.log", index)});
    }
    return all;
}

std::vector<std::filesystem::path> ShardFolder::current_files_of(const std::filesystem::path& part) {
    std::vector<std::filesystem::path> found;
    for (const std::filesystem::path& file : {part, checkpoint_beside(part)}) {
        if (std::filesystem::exists(file) && !std::filesystem::exists(mark_of(part, confirmed_mark))) {
            found.push_back(file);
        }
    }
    return found;
}

void ShardFolder::refuse_to_lose_work() const {
    const auto count = static_cast<std::uint32_t>(parts_.size());
    std::uint32_t found = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
        const std::vector<std::filesystem::path> current = current_files_of(parts_[index]);
        for (const std::filesystem::path& file : current) {
            refuse_to_lose(work_stored_in(file), file, {index, count});
        }
        found += current.empty() ? 0 : 1;
    }
    if (found > 0 && found < count) {
        throw WorkInTheWay(
            fmt::format("{}: holds an unfinished render, with {} of {} shards", path_.string(), found, count),
            true);
    }
}

std::optional<std::string> ShardFolder::isa() const {
    for (const std::filesystem::path& part : parts_) {
        if (const std::vector<std::filesystem::path> current = current_files_of(part); !current.empty()) {
            return read_render_header(current.back()).rendering.settings.isa;
        }
    }
    return std::nullopt;
}

void ShardFolder::propose_removal() const {
    for (const std::filesystem::path& part : parts_) {
        if (!current_files_of(part).empty() && !std::ofstream(mark_of(part, proposed_mark))) {
            throw Error(path_.string() + ": cannot write to this folder");
        }
    }
}

void ShardFolder::confirm_removal() const {
    for (const std::filesystem::path& part : parts_) {
        std::error_code absent;  // Its job has begun, or there was no part.
        std::filesystem::rename(mark_of(part, proposed_mark), mark_of(part, confirmed_mark), absent);
    }
}

void ShardFolder::withdraw_removal() const {
    for (const std::filesystem::path& part : parts_) {
        std::error_code ignored;  // A mark that stays harms no resume.
        std::filesystem::remove(mark_of(part, proposed_mark), ignored);
    }
}

std::string ShardFolder::part_word() const {
    return fmt::format(R"({}/"$shard"{})", shell_words({path_}), part_suffix_);
}

std::string ShardFolder::removal_command(bool is_new_render) {
    // The marks are tested and removed in the order of their renaming, which may come at any moment.
    return fmt::format(R"(if {0}[ -e "$part"{3} ]; then
        rm -f "$part" "$part"{1} "$part"{2} "$part"{3} || exit 1
    fi)",
                       is_new_render ? fmt::format(R"([ -e "$part"{} ] || )", proposed_mark) : "",
                       checkpoint_beside("").string(), proposed_mark, confirmed_mark);
}

}  // namespace raykiln::cli
