#pragma once

// What the library and the helper program that runs Assimp say to each other, over a socket that is the
// helper's standard input. The library sends the scene. The helper asks for the files that it names, and ends
// with one last message.

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace raykiln::io::assimp {

/// The helper's limits, far above what real files need, compressed ones included.
inline constexpr std::uint64_t base_seconds = 10;
inline constexpr std::uint64_t seconds_per_input_megabyte = 5;
inline constexpr std::uint64_t base_megabytes = 500;
inline constexpr std::uint64_t memory_per_input_byte = 500;

enum class MessageKind : std::uint64_t {
    /// From the library, with the contents or the path that was asked for.
    file,
    no_file,
    /// From the helper, with a name. Every name of one file finds the same path.
    find_file,
    read_file,
    /// Its last message: a packed `Imported`, the cause of an error, or one of the rest.
    imported,
    error,
    past_memory_limit,
    out_of_memory,
    past_time_limit,
    out_of_stack
};

struct Message {
    MessageKind kind = MessageKind::no_file;
    std::string text{};
};

/// One end of the socket, which it does not own.
class MessageSocket {
public:
    explicit constexpr MessageSocket(int descriptor) : descriptor_(descriptor) {}

    /// Does nothing if the other end is gone. Safe in a handler of a signal.
    void send(MessageKind kind, std::string_view text = {}) const {
        const auto put = [](int to, const char* data, std::size_t size) {
            return ::send(to, data, size, MSG_NOSIGNAL);
        };
        const Header header{kind, text.size()};
        if (move_all(put, reinterpret_cast<const char*>(&header), sizeof header)) {
            move_all(put, text.data(), text.size());
        }
    }

    /// None if the other end is gone. `make_room` learns the size before the memory is taken.
    [[nodiscard]] std::optional<Message> receive(void (*make_room)(std::size_t) = nullptr) const {
        Header header;
        if (!move_all(read, reinterpret_cast<char*>(&header), sizeof header)) {
            return std::nullopt;
        }
        if (make_room != nullptr) {
            make_room(header.size);
        }
        Message message{header.kind, std::string(header.size, 0)};
        if (!move_all(read, message.text.data(), message.text.size())) {
            return std::nullopt;
        }
        return message;
    }

private:
    struct Header {
        MessageKind kind{};
        std::uint64_t size = 0;
    };

    template <class Move, class Byte>
    bool move_all(Move move, Byte* data, std::size_t size) const {
        while (size > 0) {
            const ssize_t moved = move(descriptor_, data, size);
            if (moved > 0) {
                data += moved;
                size -= static_cast<std::size_t>(moved);
            } else if (moved == 0 || errno != EINTR) {
                return false;
            }
        }
        return true;
    }

    int descriptor_;
};

}  // namespace raykiln::io::assimp
