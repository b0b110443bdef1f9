#include "output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

/// The file that a write to `path` replaces: a link stays, and its target changes.
fs::path checked_destination(const fs::path& path) {
    fs::path destination = fs::weakly_canonical(fs::absolute(path));
    if (fs::exists(destination)) {
        if (!fs::is_regular_file(destination)) {
            throw Error(fmt::format("{}: cannot write: it is not a regular file", path.string()));
        }
        if (access(destination.c_str(), W_OK) != 0) {
            throw_errno();
        }
    }
    return destination;
}

/// A new file beside a destination, which is removed again unless it is committed.
class Draft {
public:
    explicit Draft(const fs::path& path)
        : destination_(checked_destination(path)),
          path_(destination_.parent_path() /
                fmt::format(".raykiln-{}-{:08x}.tmp", getpid(), std::random_device()())),
          descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
        if (descriptor_ < 0) {
            throw_errno();
        }
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        close(descriptor_);
        unlink(path_.c_str());
    }

    [[nodiscard]] const fs::path& path() const { return path_; }

    void commit() {
        if (fs::exists(destination_)) {
            std::error_code ignored;  // Some file systems have no permissions.
            fs::permissions(path_, fs::status(destination_).permissions(), ignored);
        }
        if (fsync(descriptor_) != 0) {
            throw_errno();
        }
        fs::rename(path_, destination_);
    }

private:
    fs::path destination_;
    fs::path path_;
    int descriptor_;
};

void with_draft(const fs::path& path, const std::function<void(Draft&)>& use) {
    try {
        Draft draft(path);
        use(draft);
    } catch (const std::system_error& error) {
        throw Error(fmt::format("{}: cannot write: {}", path.string(), error.code().message()));
    }
}

}  // namespace

void check_replaceable(const fs::path& path) {
    with_draft(path, [](Draft&) {});
}

void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    with_draft(path, [&](Draft& draft) {
        std::ofstream stream(draft.path(), std::ios::binary);
        write(stream);
        stream.close();
        if (!stream) {
            throw_errno();
        }
        draft.commit();
    });
}

}  // namespace raykiln::io
