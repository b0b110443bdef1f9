// Hands a render to Slurm, as an array of shards and a merge that waits for them.

#include <fmt/format.h>

#include <algorithm>

#include "commands.h"
#include "outputs.h"
#include "raykiln/accel/isa.h"
#include "raykiln/renderer/denoise.h"
#include "slurm.h"

namespace raykiln::cli {
namespace {

namespace fs = std::filesystem;

/// How often a shard that was killed outright, as for lack of memory, puts itself back in the queue.
constexpr int most_restarts = 3;

bool is_there(const fs::path& path) { return fs::exists(path); }

class Submission {
public:
    explicit Submission(const SubmitCommand& command)
        : command_(command),
          render_(command.render),
          folder_(fs::absolute(render_.outputs.front()).string() + ".shards") {
        for (std::uint32_t index = 0; index < command_.shards; ++index) {
            parts_.push_back(folder_ / fmt::format("{}{}", index, part_suffix()));
        }
    }

    [[nodiscard]] const fs::path& folder() const { return folder_; }

    /// Shards always resume, since any may be requeued. So a new render must find none from before.
    void prepare_folder() const {
        if (folder_.string().find('\\') != std::string::npos) {
            throw Error(folder_.string() + ": Slurm cannot number the logs in a path with a backslash");
        }
        fs::create_directory(folder_);
        if (render_.resume) {
            return;
        }
        if (!render_.force) {
            constexpr std::string_view ways_on = "--resume continues it, and --force starts again";
            refuse_to_lose_work(parts_, ways_on);
            const auto found = static_cast<std::size_t>(std::ranges::count_if(parts_, is_there));
            if (found > 0 && found < parts_.size()) {
                throw Error(fmt::format("{}: holds an unfinished render, with {} of {} shards; {}",
                                        folder_.string(), found, parts_.size(), ways_on));
            }
        }
        for (const fs::path& part : parts_) {
            fs::remove(part);
        }
    }

    [[nodiscard]] std::string submit_shards() const {
        Words options{"--job-name=raykiln", fmt::format("--array=0-{}", command_.shards - 1),
                      log_option(folder_, "%a.log"),
                      render_.threads ? fmt::format("--cpus-per-task={}", *render_.threads) : "--exclusive"};
        return sbatch(options, shard_script());
    }

    [[nodiscard]] std::string submit_merge(const std::string& shards_job) const {
        return sbatch({"--job-name=raykiln-merge", "--dependency=afterok:" + shards_job,
                       "--kill-on-invalid-dep=yes", log_option(folder_, "merge.log")},
                      merge_script());
    }

private:
    [[nodiscard]] std::string part_suffix() const { return fmt::format("-of-{}.exr", command_.shards); }

    /// The file of the shard that a shell variable numbers.
    [[nodiscard]] std::string part_of(std::string_view variable) const {
        return fmt::format("{}/\"${}\"{}", shell_words({folder_}), variable, part_suffix());
    }

    static std::string program() { return fs::read_symlink("/proc/self/exe"); }

    /// Paths keep the meaning that they had on the command line.
    static std::string enter_folder() { return shell_words({"cd", fs::current_path()}) + " || exit 1"; }

    [[nodiscard]] std::string shard_script() const {
        Words words{program(), fs::absolute(render_.scene), "--resume"};
        words.insert(words.end(), command_.shard_options.begin(), command_.shard_options.end());
        words.push_back("--isa=" + isa());
        // The trap keeps the shell, and so the job, alive while render saves its work.
        return fmt::format(R"(trap : TERM
{}
{} --shard="$SLURM_ARRAY_TASK_ID"/{} -o {}
status=$?
if [ $status = 137 ] && [ "${{SLURM_RESTART_COUNT:-0}}" -lt {} ]; then
    scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID"
fi
exit $status)",
                           enter_folder(), shell_words(words), command_.shards,
                           part_of("SLURM_ARRAY_TASK_ID"), most_restarts);
    }

    /// One for all shards, whatever their machines: the user's, that of the shards so far, or this machine's.
    [[nodiscard]] std::string isa() const {
        if (!render_.settings.isa.empty()) {
            return render_.settings.isa;
        }
        const auto part = std::ranges::find_if(parts_, is_there);
        return part != parts_.end() ? read_render_header(*part).rendering.settings.isa
                                    : std::string(accel::name(accel::best_isa()));
    }

    [[nodiscard]] std::string merge_script() const {
        Words words{program(), "merge"};
        words.insert(words.end(), command_.merge_options.begin(), command_.merge_options.end());
        if (render_.denoise) {
            words.emplace_back("--denoise");
        }
        return fmt::format(R"({}
for shard in $(seq 0 {}); do set -- "$@" {}; done
exec {} "$@")",
                           enter_folder(), command_.shards - 1, part_of("shard"), shell_words(words));
    }

    /// Returns the job's number. The user's options come last, so that they win.
    [[nodiscard]] std::string sbatch(const Words& options, const std::string& script) const {
        Words words{"--nodes=1", "--ntasks=1", "--requeue", "--open-mode=append", "--wrap=" + script};
        words.insert(words.end(), options.begin(), options.end());
        words.insert(words.end(), command_.sbatch_options.begin(), command_.sbatch_options.end());
        return run_sbatch(words);
    }

    const SubmitCommand& command_;
    const RenderCommand& render_;
    fs::path folder_;
    std::vector<fs::path> parts_;
};

/// Finds what faults it can before the jobs wait in a queue. It leaves the outputs for the merge to claim.
void check_submission(const RenderCommand& render) {
    const auto check_input = [&](const fs::path& input) {
        if (!file_holding(input)) {
            throw Error(input.string() + ": there is no such file");
        }
        refuse_to_overwrite(input, render.outputs);
    };
    check_input(render.scene);
    if (render.environment) {
        check_input(*render.environment);
    }
    if (!render.reading.palette.empty()) {
        check_input(render.reading.palette);
    }
    const RenderFiles files = open_outputs(render.outputs, render.exposure_stops);
    if (!render.force) {
        refuse_to_lose_work(files.checkpoints(), "--force overwrites it");
    }
    if (render.denoise) {
        check_denoiser();
    }
}

}  // namespace

ExitCode run(const SubmitCommand& command, const Console& console) {
    check_submission(command.render);
    const Submission submission(command);
    submission.prepare_folder();
    const std::string shards_job = submission.submit_shards();
    console.out << shards_job << '\n' << std::flush;
    std::string merge_job;
    try {
        merge_job = submission.submit_merge(shards_job);
    } catch (const Error& error) {
        throw Error(fmt::format("{} of merging. The shards are queued as job {}; join them with render merge",
                                error.what(), shards_job));
    }
    console.out << merge_job << '\n';
    if (!command.render.quiet) {
        console.say(
            fmt::format("Queued {} shards as job {}, and their merge as job {}. Parts and logs go to {}",
                        command.shards, shards_job, merge_job, submission.folder().string()));
    }
    return ExitCode::done;
}

}  // namespace raykiln::cli
