#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace raykiln::cli {

/// Where the jobs of a submission keep their parts and logs: `out.exr.shards`.
///
/// A job always resumes its part, since Slurm may requeue it. So a new render must be rid of the parts of an
/// earlier one, though not before Slurm has accepted its jobs, which may then start at once. Each such part
/// therefore gets an empty file beside it as a mark, and the job itself removes both when it first runs.
class ShardFolder {
public:
    ShardFolder(const std::filesystem::path& output, std::uint32_t shards);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// All that the jobs may write or remove.
    [[nodiscard]] std::vector<std::filesystem::path> files() const;

    /// Throws `WorkInTheWay` unless there are no parts, or a whole set of finished ones.
    void refuse_to_lose_work() const;

    /// The instruction set of the parts that a resume would continue.
    [[nodiscard]] std::optional<std::string> isa() const;

    /// Marks the parts so far for the jobs of a new render alone.
    void propose_removal() const;
    /// Once Slurm has accepted those jobs. Any later job then heeds the marks that are left.
    void confirm_removal() const;
    void withdraw_removal() const;

    /// A shell word for the part of the shard that the variable `shard` numbers.
    [[nodiscard]] std::string part_word() const;

    /// A shell command that removes the part in the variable `part`, if it is marked.
    [[nodiscard]] static std::string removal_command(bool is_new_render);

private:
    /// The part and the checkpoint beside it, as far as they exist and are not marked.
    [[nodiscard]] static std::vector<std::filesystem::path> current_files_of(
        const std::filesystem::path& part);

    std::filesystem::path path_;
    std::string part_suffix_;
    std::vector<std::filesystem::path> parts_;
};

}  // namespace raykiln::cli
