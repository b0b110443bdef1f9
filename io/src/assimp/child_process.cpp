#include "assimp/child_process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <system_error>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

constexpr rlim_t base_seconds = 10;
constexpr rlim_t base_memory = rlim_t{1} << 30;
// Far above what real files need, compressed ones included.
constexpr rlim_t input_bytes_per_second = 200'000;
constexpr rlim_t memory_per_input_byte = 500;

/// Leads the child's answer.
struct AnswerHeader {
    std::uint64_t size = 0;
    std::uint64_t is_error = 0;
};

using Resource = decltype(RLIMIT_CPU);

rlim_t soft_limit(Resource resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

void set_soft_limit(Resource resource, rlim_t value) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(value, limit.rlim_max);
    setrlimit(resource, &limit);
}

void confine_child() {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU, SIGINT, SIGTERM}) {
        std::signal(signal, SIG_DFL);
    }
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    set_soft_limit(RLIMIT_CORE, 0);
    set_soft_limit(RLIMIT_CPU, base_seconds);
    if (rlim_t pages = 0; std::ifstream("/proc/self/statm") >> pages) {
        set_soft_limit(RLIMIT_AS, pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + base_memory);
    }
}

/// `move` is `read` or `write`. False if the pipe closes early.
template <class Move, class Byte>
bool move_all(Move move, int pipe, Byte* data, std::size_t size) {
    while (size > 0) {
        const ssize_t moved = move(pipe, data, size);
        if (moved > 0) {
            data += moved;
            size -= static_cast<std::size_t>(moved);
        } else if (moved == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

[[noreturn]] void answer_and_exit(const std::function<std::string()>& work, int pipe) noexcept {
    confine_child();
    AnswerHeader header{.is_error = 1};
    std::string answer;
    try {
        answer = work();
        header.is_error = 0;
    } catch (const std::exception& error) {
        answer = error.what();
    }
    header.size = answer.size();
    if (move_all(write, pipe, reinterpret_cast<const char*>(&header), sizeof header)) {
        move_all(write, pipe, answer.data(), answer.size());
    }
    _exit(0);  // The caller's exit handlers and buffers are not the child's.
}

}  // namespace

std::string run_in_child_process(const std::function<std::string()>& work) {
    std::array<int, 2> ends{-1, -1};
    const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    const int start_error = errno;
    if (child == 0) {
        close(ends[0]);
        answer_and_exit(work, ends[1]);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        throw Error("no process could be started: " + std::generic_category().message(start_error));
    }

    AnswerHeader header;
    std::string answer;
    bool is_whole = move_all(read, ends[0], reinterpret_cast<char*>(&header), sizeof header);
    if (is_whole) {
        answer.resize(header.size);
        is_whole = move_all(read, ends[0], answer.data(), answer.size());
    }
    close(ends[0]);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!is_whole) {
        const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        throw Error(signal == SIGXCPU ? "it takes far too long for its size, so it is probably damaged"
                                      : "it is damaged, or uses a feature that stops the reader (" +
                                            std::string(signal != 0 ? strsignal(signal) : "no answer") + ")");
    }
    if (header.is_error != 0) {
        throw Error(answer);
    }
    return answer;
}

void allow_for_input(std::size_t bytes) {
    set_soft_limit(RLIMIT_CPU, soft_limit(RLIMIT_CPU) + bytes / input_bytes_per_second);
    if (const rlim_t memory = soft_limit(RLIMIT_AS); memory != RLIM_INFINITY) {
        set_soft_limit(RLIMIT_AS, memory + bytes * memory_per_input_byte);
    }
}

}  // namespace raykiln::io
