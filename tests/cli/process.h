#pragma once

// For the tests that start the real program.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "cli/run.h"

namespace raykiln::test {

/// The program, started by a shell that first runs `setup`.
class Process {
public:
    explicit Process(const Arguments& arguments, const std::string& setup = "") {
        Arguments words{"sh", "-c", setup + "\nexec \"$@\"", "sh", RAYKILN_PROGRAM};
        words.insert(words.end(), arguments.begin(), arguments.end());
        std::vector<char*> argv;
        for (std::string& word : words) {
            argv.push_back(word.data());
        }
        argv.push_back(nullptr);

        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        for (const auto& [stream, name] : {std::pair{STDOUT_FILENO, "out"}, {STDERR_FILENO, "err"}}) {
            posix_spawn_file_actions_addopen(&actions, stream, (logs_ / name).c_str(), O_WRONLY | O_CREAT,
                                             S_IRWXU);
        }
        const int error = posix_spawnp(&id_, "sh", &actions, nullptr, argv.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        REQUIRE(error == 0);
    }

    /// Waits for the end. Death by a signal gives the code -1.
    Outcome finish() const {
        int status = 0;
        waitpid(id_, &status, 0);
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, file_contents(logs_ / "out"),
                file_contents(logs_ / "err")};
    }

    Outcome stop(int signal) const {
        kill(id_, signal);
        return finish();
    }

    /// Whether exactly this many threads have soon each worked for a tenth of a second.
    bool comes_to_work_on(int threads) const {
        for (int attempt = 0; attempt < 3000; ++attempt) {
            if (working_threads() == threads) {
                return true;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        return false;
    }

private:
    int working_threads() const {
        constexpr int user_time_field = 14;  // See proc(5).
        int count = 0;
        for (const auto& task :
             std::filesystem::directory_iterator("/proc/" + std::to_string(id_) + "/task")) {
            const Arguments fields = with_options({}, file_contents(task.path() / "stat"));
            if (fields.size() >= user_time_field &&
                std::stol(fields[user_time_field - 1]) >= sysconf(_SC_CLK_TCK) / 10) {
                ++count;
            }
        }
        return count;
    }

    TempFolder logs_;
    pid_t id_ = 0;
};

inline bool comes_to_change(const std::string& path, const std::string& contents) {
    for (int attempt = 0; attempt < 30000 && file_contents(path) == contents; ++attempt) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return file_contents(path) != contents;
}

}  // namespace raykiln::test
