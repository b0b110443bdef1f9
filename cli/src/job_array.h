#pragma once

// Slurm jobs that run this program on the shards of a submission.

#include <cstdint>
#include <string>

#include "commands.h"
#include "slurm.h"

namespace raykiln::cli {

/// The words that run this program with these arguments.
[[nodiscard]] Words own_command(const Words& arguments);

/// A shell command after which paths have the meaning that they had on the command line.
[[nodiscard]] std::string enter_folder();

/// Returns the job's number. Of two options for one thing sbatch takes the later, so the user's override the
/// defaults, and nothing overrides the vital one.
[[nodiscard]] std::string queue_job(const Words& defaults, const Words& given, const std::string& vital,
                                    const std::string& script);

/// With fewer tasks than shards, each task renders several.
class JobArray {
public:
    /// Throws `Error` if the cluster allows no arrays.
    JobArray(const SubmitCommand& command, std::uint32_t shards);

    /// For each value of the variable `shard`, a task runs `prelude` and then `render`, which is given the
    /// option `--shard`. It ends at an exit code above `tolerated`. Returns the job's number.
    [[nodiscard]] std::string queue(const Words& defaults, const std::string& prelude,
                                    const std::string& render, int tolerated) const;

    void say_if_crowded(const Console& console) const;

private:
    const SubmitCommand& command_;
    std::uint32_t shards_;
    std::uint32_t tasks_;
};

}  // namespace raykiln::cli
