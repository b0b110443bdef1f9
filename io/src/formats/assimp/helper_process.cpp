#include "formats/assimp/helper_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <new>
#include <system_error>

#include "files/companion.h"
#include "files/input_file.h"
#include "files/named_files.h"
#include "formats/assimp/protocol.h"
#include "mesh/node_tree.h"
#include "raykiln/io/internal/messages.h"
#include "text/utf16.h"

namespace raykiln::io::assimp {
namespace {

/// Starts the program with `socket` as its standard input and no output. Returns an `errno`.
int spawn_helper(pid_t& id, std::string program, std::string argument, int socket) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
    const int error = posix_spawn(&id, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

class HelperProcess {
public:
    HelperProcess(const std::string& scene_name, const Report& report) {
        const std::filesystem::path program = find_helper(report);
        std::array<int, 2> ends{-1, -1};
        const int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0
                              ? spawn_helper(id_, program, scene_name, ends[1])
                              : errno;
        close(ends[1]);
        socket_ = ends[0];
        if (error != 0) {
            close(socket_);
            report.fail(fmt::format("cannot start {}: {}", quote(program.native()),
                                    std::generic_category().message(error)));
        }
    }
    HelperProcess(const HelperProcess&) = delete;
    HelperProcess& operator=(const HelperProcess&) = delete;

    /// The helper ends when it finds its socket closed.
    ~HelperProcess() {
        close(socket_);
        wait_for_signal();
    }

    [[nodiscard]] MessageSocket socket() const { return MessageSocket(socket_); }

    /// The signal that ended the helper, or 0.
    int wait_for_signal() {
        int status = 0;
        while (id_ > 0 && waitpid(id_, &status, 0) < 0 && errno == EINTR) {
        }
        id_ = -1;
        return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }

private:
    static std::filesystem::path find_helper(const Report& report) {
        try {
            return find_companion("raykiln-assimp");
        } catch (const Error& error) {
            report.fail(error.what());
        }
    }

    pid_t id_ = -1;
    int socket_ = -1;
};

/// Assimp garbles UTF-16.
void send_file(MessageSocket socket, std::string_view bytes, const Report& report) {
    const std::optional<std::string> converted = utf8_of_utf16(bytes, report);
    socket.send(MessageKind::file, converted ? *converted : bytes);
}

/// Says in `refusal` why a file that exists is not given. Assimp also asks for files on a guess, so one that
/// is simply missing is for it to complain of.
void answer_request(const Message& request, MessageSocket socket, NamedFiles& files, std::string& refusal,
                    Report& report) {
    const std::optional<std::filesystem::path> path = files.find_data(request.text);
    if (!path) {
        if (files.exists(request.text)) {
            refusal = fmt::format("the file {} is {}", quote(request.text), files.why_absent(request.text));
            report.warn(refusal);
        }
        socket.send(MessageKind::no_file);
    } else if (request.kind == MessageKind::find_file) {
        socket.send(MessageKind::file, path->native());
    } else {
        send_file(socket, read_whole_file(report.about(*path)), report.about(*path));
    }
}

/// What the helper says may hold any text of the file.
std::string printable_remark(std::string_view text) {
    constexpr std::size_t longest = 300;
    return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

std::string cause_of_silence(int signal) {
    if (signal == SIGKILL) {
        return "the reader was killed, as happens when memory runs out";
    }
    return signal != 0
               ? fmt::format("it is damaged, or uses a feature that stops the reader ({})", strsignal(signal))
               : "the reader ended without an answer";
}

std::string cause_of_ending(const Message& last) {
    switch (last.kind) {
        case MessageKind::past_memory_limit:
            return fmt::format(
                "its counts or instances need more memory than the limit of {} MB plus {} times the size of "
                "its files",
                base_megabytes, memory_per_input_byte);
        case MessageKind::past_time_limit:
            return fmt::format("it takes longer than the limit of {} s plus {} s for each MB of its files",
                               base_seconds, seconds_per_input_megabyte);
        case MessageKind::out_of_stack:
            return fmt::format("its nodes form a cycle, or nest deeper than the limit of {}", max_node_depth);
        default:
            return printable_remark(last.text);
    }
}

}  // namespace

Imported import_in_helper(std::string_view bytes, const std::string& name, Report& report) {
    HelperProcess helper(name, report);
    const MessageSocket socket = helper.socket();
    send_file(socket, bytes, report);
    NamedFiles files(report);
    std::string refusal;
    std::optional<Message> message = socket.receive();
    while (message && (message->kind == MessageKind::find_file || message->kind == MessageKind::read_file)) {
        answer_request(*message, socket, files, refusal, report);
        message = socket.receive();
    }
    if (message && message->kind == MessageKind::imported) {
        Imported imported = unpack(message->text);
        if (imported.placements.empty() && !refusal.empty()) {
            report.fail("it has no faces of its own, and " + refusal);
        }
        for (const std::string& warning : imported.warnings) {
            report.warn(printable_remark(warning));
        }
        return imported;
    }
    if (message && message->kind == MessageKind::out_of_memory) {
        throw std::bad_alloc();
    }
    report.fail("Assimp cannot read it: " +
                (message ? cause_of_ending(*message) : cause_of_silence(helper.wait_for_signal())) +
                (refusal.empty() ? "" : "; " + refusal));
}

}  // namespace raykiln::io::assimp
