#include "assimp/child_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <locale>
#include <new>
#include <system_error>
#include <utility>

#include "node_tree.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

constexpr rlim_t megabyte = 1'000'000;
// Far above what real files need, compressed ones included.
constexpr rlim_t base_seconds = 10;
constexpr rlim_t seconds_per_input_megabyte = 5;
constexpr rlim_t base_megabytes = 500;
constexpr rlim_t memory_per_input_byte = 500;

enum class Ending : std::uint64_t {
    answer,
    error,
    past_memory_limit,
    out_of_memory,
    past_time_limit,
    out_of_stack
};

/// Leads what the child sends: its answer, the text of its error, or nothing.
struct AnswerHeader {
    Ending ending = Ending::answer;
    std::uint64_t size = 0;
};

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

// ---- The child's side.

/// A limit that grows with the input, but never past the one that the caller had.
struct Allowance {
    decltype(RLIMIT_CPU) resource;
    rlimit inherited{};
    rlim_t amount = 0;

    void add(rlim_t more) {
        if (amount == 0) {
            getrlimit(resource, &inherited);
        }
        amount += more;
        const rlimit limit{std::min(amount, inherited.rlim_cur), inherited.rlim_max};
        setrlimit(resource, &limit);
    }
};

/// Global, since handlers of signals need it. Only a child changes its copy.
struct ChildState {
    int pipe = -1;
    Allowance seconds{RLIMIT_CPU};
    Allowance memory{RLIMIT_AS};
    std::uintptr_t stack_floor = 0;
    std::uintptr_t stack_top = 0;
} this_child;

/// Safe in a handler of a signal.
[[noreturn]] void end_child(Ending ending, std::string_view text = {}) {
    const AnswerHeader header{ending, text.size()};
    if (move_all(write, this_child.pipe, reinterpret_cast<const char*>(&header), sizeof header)) {
        move_all(write, this_child.pipe, text.data(), text.size());
    }
    _exit(0);  // The caller's exit handlers and buffers are not the child's.
}

[[noreturn]] void end_child_for_memory() {
    const Allowance& memory = this_child.memory;
    end_child(memory.amount <= memory.inherited.rlim_cur ? Ending::past_memory_limit : Ending::out_of_memory);
}

/// For a fault away from the stack it returns, and the fault recurs with the default action.
void on_memory_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
    const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
    if (address >= this_child.stack_floor && address < this_child.stack_top) {
        end_child(Ending::out_of_stack);
    }
}

/// Assimp recurses through a file's nodes, however deep or circular they are.
void catch_stack_overflow() {
    constexpr std::size_t largest_frame = 1 << 16;
    pthread_attr_t thread;
    void* lowest = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &thread) == 0 &&
        pthread_attr_getstack(&thread, &lowest, &size) == 0) {
        this_child.stack_floor = reinterpret_cast<std::uintptr_t>(lowest) - largest_frame;
        this_child.stack_top = reinterpret_cast<std::uintptr_t>(lowest) + size;
    }
    static std::array<char, largest_frame> spare;
    stack_t spare_stack{};
    spare_stack.ss_sp = spare.data();
    spare_stack.ss_size = spare.size();
    sigaltstack(&spare_stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = on_memory_fault;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
    sigaction(SIGSEGV, &action, nullptr);
}

/// Drops what the child inherits that would change how it reads, or how it ends.
void detach_child() {
    std::locale::global(std::locale::classic());  // Assimp's XML parser reads numbers with `strtod`.
    uselocale(LC_GLOBAL_LOCALE);
    for (const int signal : {SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM}) {
        std::signal(signal, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
}

void confine_child() {
    catch_stack_overflow();
    std::signal(SIGXCPU, [](int /*signal*/) { end_child(Ending::past_time_limit); });
    std::set_new_handler(end_child_for_memory);  // At once, since Assimp would catch an exception.
    this_child.seconds.add(base_seconds);
    rlim_t pages = rlim_t{1} << 32;  // Without /proc there is in effect no limit.
    std::ifstream("/proc/self/statm") >> pages;
    this_child.memory.add(pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + base_megabytes * megabyte);
}

[[noreturn]] void be_child(const std::function<std::string()>& work, int pipe) noexcept {
    this_child.pipe = pipe;
    detach_child();
    confine_child();
    try {
        end_child(Ending::answer, work());
    } catch (const std::bad_alloc&) {
        end_child_for_memory();
    } catch (const std::exception& error) {
        end_child(Ending::error, error.what());
    }
}

// ---- The caller's side.

class ChildProcess {
public:
    explicit ChildProcess(const std::function<std::string()>& work) {
        std::array<int, 2> ends{-1, -1};
        id_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
        const int start_error = errno;
        if (id_ == 0) {
            close(ends[0]);
            be_child(work, ends[1]);
        }
        close(ends[1]);
        pipe_ = ends[0];
        if (id_ < 0) {
            close(pipe_);
            throw Error("no process could be started: " + std::generic_category().message(start_error));
        }
    }
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess() {
        close(pipe_);
        wait_for_signal();
    }

    /// Throws `Error` if the child dies first.
    void receive(void* data, std::size_t size) {
        if (move_all(read, pipe_, static_cast<char*>(data), size)) {
            return;
        }
        const int signal = wait_for_signal();
        throw Error(signal == SIGKILL
                        ? "the reader was killed, as happens when memory runs out"
                        : fmt::format("it is damaged, or uses a feature that stops the reader ({})",
                                      signal != 0 ? strsignal(signal) : "no answer"));
    }

private:
    /// The one that ended the child, or 0.
    int wait_for_signal() {
        int status = 0;
        while (id_ > 0 && waitpid(id_, &status, 0) < 0 && errno == EINTR) {
        }
        id_ = -1;
        return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }

    pid_t id_ = -1;
    int pipe_ = -1;
};

}  // namespace

std::string run_in_child_process(const std::function<std::string()>& work) {
    ChildProcess child(work);
    AnswerHeader header;
    child.receive(&header, sizeof header);
    std::string text(header.size, 0);
    child.receive(text.data(), text.size());
    switch (header.ending) {
        case Ending::answer:
            return text;
        case Ending::past_memory_limit:
            throw Error(fmt::format(
                "its counts or instances need more memory than the limit of {} MB plus {} times the "
                "size of its files",
                base_megabytes, memory_per_input_byte));
        case Ending::out_of_memory:
            throw std::bad_alloc();
        case Ending::past_time_limit:
            throw Error(
                fmt::format("it takes longer than the limit of {} s plus {} s for each MB of its files",
                            base_seconds, seconds_per_input_megabyte));
        case Ending::out_of_stack:
            throw Error(
                fmt::format("its nodes form a cycle, or nest deeper than the limit of {}", max_node_depth));
        default:
            throw Error(text);
    }
}

void allow_for_input(std::size_t bytes) {
    this_child.seconds.add(bytes * seconds_per_input_megabyte / megabyte);
    this_child.memory.add(bytes * memory_per_input_byte);
}

}  // namespace raykiln::io
