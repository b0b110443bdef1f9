#pragma once

// Talking to Slurm, and to the shell that runs its jobs.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace raykiln::cli {

using Words = std::vector<std::string>;

/// Each word stays one word to a POSIX shell, whatever it holds.
[[nodiscard]] std::string shell_words(const Words& words);

/// The option that sends a job's messages to a folder. Only the name is one of Slurm's patterns.
[[nodiscard]] std::string log_option(const std::filesystem::path& folder, std::string_view name_pattern);

/// Whether sbatch takes the word for `--array`, in any of its spellings.
[[nodiscard]] bool is_array_option(std::string_view word);

/// The options of sbatch, less any `--dependency` in any of its spellings.
[[nodiscard]] Words without_dependencies(const Words& options);

/// The most tasks that the cluster allows in a job array, or Slurm's default if it does not say.
[[nodiscard]] std::uint32_t largest_job_array();

/// Returns the number of the job that it queued. Throws `Error`.
[[nodiscard]] std::string run_sbatch(const Words& options);

}  // namespace raykiln::cli
