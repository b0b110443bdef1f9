// Hands a render to Slurm, as an array of shards and a merge that waits for them.

#include <fmt/format.h>

#include <algorithm>

#include "advice.h"
#include "commands.h"
#include "raykiln/accel/isa.h"
#include "raykiln/engine/engine.h"
#include "raykiln/io/internal/checkpoint.h"
#include "raykiln/io/internal/input_guard.h"
#include "raykiln/renderer/denoise.h"
#include "shard_folder.h"
#include "signals.h"
#include "slurm.h"

namespace raykiln::cli {
namespace {

namespace fs = std::filesystem;

/// How often a shard that was killed outright, as for lack of memory, puts itself back in the queue.
constexpr int most_restarts = 3;

class Submission {
public:
    /// With fewer tasks than shards, each task renders several.
    Submission(const SubmitCommand& command, const ShardFolder& folder, std::uint32_t tasks)
        : command_(command), render_(command.render), folder_(folder), tasks_(tasks) {}

    [[nodiscard]] std::string submit_shards() const {
        try {
            if (!render_.options.resume) {
                folder_.propose_removal();
            }
            std::string job =
                sbatch({"--job-name=raykiln", log_option(folder_.path(), "%a.log"),
                        render_.options.output.threads
                            ? fmt::format("--cpus-per-task={}", *render_.options.output.threads)
                            : "--exclusive"},
                       command_.sbatch_options, fmt::format("--array=0-{}", tasks_ - 1), shard_script());
            if (!render_.options.resume) {
                folder_.confirm_removal();
            }
            return job;
        } catch (const Error&) {
            folder_.withdraw_removal();
            throw;
        }
    }

    /// A dependency of the user's holds back the shards, and so the merge too.
    [[nodiscard]] std::string submit_merge(const std::string& shards_job) const {
        return sbatch({"--job-name=raykiln-merge", "--kill-on-invalid-dep=yes",
                       log_option(folder_.path(), "merge.log")},
                      without_dependencies(command_.sbatch_options), "--dependency=afterok:" + shards_job,
                      merge_script());
    }

private:
    static std::string program() { return fs::read_symlink("/proc/self/exe"); }

    /// Paths keep the meaning that they had on the command line.
    static std::string enter_folder() { return shell_words({"cd", fs::current_path()}) + " || exit 1"; }

    [[nodiscard]] std::string shard_script() const {
        Words words{program(), fs::absolute(render_.scene), "--resume", "--require-spp"};
        words.insert(words.end(), command_.shard_options.begin(), command_.shard_options.end());
        words.push_back("--isa=" + isa());
        // Slurm may signal the shell alone. It passes that on, and keeps the job alive while render saves.
        return fmt::format(
            R"(trap 'trap "" TERM USR1 USR2 XCPU; kill $! 2>/dev/null; wait; exit 143' TERM USR1 USR2 XCPU
{enter}
for shard in $(seq "$SLURM_ARRAY_TASK_ID" {tasks} {last}); do
    part={part}
    {remove}
    {render} --shard="$shard"/{shards} -o "$part" &
    wait $!
    status=$?
    if [ $status = 137 ] && [ "${{SLURM_RESTART_COUNT:-0}}" -lt {restarts} ]; then
        scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID"
    fi
    [ $status = 0 ] || exit $status
done)",
            fmt::arg("enter", enter_folder()), fmt::arg("tasks", tasks_),
            fmt::arg("last", command_.shards - 1), fmt::arg("part", folder_.part_word()),
            fmt::arg("remove", ShardFolder::removal_command(!render_.options.resume)),
            fmt::arg("render", shell_words(words)), fmt::arg("shards", command_.shards),
            fmt::arg("restarts", most_restarts));
    }

    /// One for all shards, whatever their machines: the user's, that of the shards so far, or this machine's.
    [[nodiscard]] std::string isa() const {
        if (!render_.options.settings.isa.empty()) {
            return render_.options.settings.isa;
        }
        return (render_.options.resume ? folder_.isa() : std::nullopt)
            .value_or(std::string(accel::name(accel::best_isa())));
    }

    [[nodiscard]] std::string merge_script() const {
        Words words{program(), "merge"};
        words.insert(words.end(), command_.merge_options.begin(), command_.merge_options.end());
        if (render_.options.output.denoise) {
            words.emplace_back("--denoise");
        }
        return fmt::format(R"({}
for shard in $(seq 0 {}); do set -- "$@" {}; done
exec {} "$@")",
                           enter_folder(), command_.shards - 1, folder_.part_word(), shell_words(words));
    }

    /// Returns the job's number. Of two options for one thing sbatch takes the later, so the user's override
    /// the defaults, and nothing overrides the vital one.
    [[nodiscard]] std::string sbatch(const Words& defaults, const Words& given, const std::string& vital,
                                     const std::string& script) const {
        Words words{"--nodes=1", "--ntasks=1", "--requeue", "--open-mode=append"};
        words.insert(words.end(), defaults.begin(), defaults.end());
        words.insert(words.end(), given.begin(), given.end());
        // A last option of the user's that lacks its value takes the next word, which can therefore be
        // spared.
        words.insert(words.end(), {"--parsable", vital, "--wrap=" + script});
        return run_sbatch(words);
    }

    const SubmitCommand& command_;
    const RenderCommand& render_;
    const ShardFolder& folder_;
    std::uint32_t tasks_;
};

/// The jobs read these again, which rules out a pipe.
void check_inputs_are_files(const RenderCommand& render) {
    for (const fs::path& input :
         {render.scene, render.loading.environment.value_or(""), render.loading.reading.palette}) {
        if (!input.empty() && !file_holding(input)) {
            throw Error(input.string() + ": there is no such file");
        }
    }
}

/// Finds what faults it can before the jobs wait in a queue. It leaves the outputs for the merge to claim.
void check_submission(const RenderCommand& render, const ShardFolder& folder, const Console& console) {
    check_inputs_are_files(render);
    const RenderFiles files = without_signals([&] { return RenderFiles(render.options.output.files); });
    if (render.options.output.denoise) {
        check_denoiser();
    }
    Engine engine(render.scene, render.loading);
    const Scene& scene = engine.scene();
    files.refuse_to_replace(scene.files);
    refuse_to_replace(scene.files, folder.files());
    refuse_to_replace(folder.files(), files.paths());
    advising(use_force, [&] { return engine.window(render.options); });
    console.warn(engine.load_warnings(), render.scene, render.options.output.strict);
    if (!render.options.output.force) {
        advising(use_force, [&] { files.refuse_to_lose_work(); });
    }
    if (!render.options.output.force && !render.options.resume) {
        advising(resume_or_force, [&] { folder.refuse_to_lose_work(); });
    }
}

std::uint32_t choose_tasks(std::uint32_t shards) {
    const std::uint32_t largest = largest_job_array();
    if (largest == 0) {
        throw Error(
            "this Slurm cluster allows no job arrays; queue render --shard and render merge yourself");
    }
    return std::min(shards, largest);
}

}  // namespace

ExitCode run(const SubmitCommand& command, const Console& console) {
    const ShardFolder folder(command.render.options.output.files.front(), command.shards);
    check_submission(command.render, folder, console);
    const std::uint32_t tasks = choose_tasks(command.shards);
    fs::create_directory(folder.path());

    const Submission submission(command, folder, tasks);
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
                        command.shards, shards_job, merge_job, folder.path().string()));
        if (tasks < command.shards) {
            console.say(
                fmt::format("The cluster's largest array has {} tasks, so each renders up to {} shards.",
                            tasks, (command.shards + tasks - 1) / tasks));
        }
    }
    return ExitCode::done;
}

}  // namespace raykiln::cli
