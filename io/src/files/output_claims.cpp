// A claim is a lock on one byte of the file's folder, numbered by the file's name. The file itself will not
// do, because each checkpoint replaces it, and a lock file would outlast a killed render.

#include "raykiln/io/internal/output_claims.h"

#include <fcntl.h>
#include <unistd.h>

#include <limits>

#include "files/output_file.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln {

class OutputClaims::Folder {
public:
    explicit Folder(const std::filesystem::path& path)
        : descriptor_(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() { close(descriptor_); }

    /// A folder takes only shared locks, so this takes one and then asks whether anybody else has. Where the
    /// file system has no locks, nobody has.
    [[nodiscard]] bool claim(const std::filesystem::path& name) const {
        struct flock lock {};
        lock.l_start =
            static_cast<off_t>(std::filesystem::hash_value(name) % std::numeric_limits<off_t>::max());
        lock.l_len = 1;
        lock.l_type = F_RDLCK;
        fcntl(descriptor_, F_OFD_SETLK, &lock);
        lock.l_type = F_WRLCK;
        return fcntl(descriptor_, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK;
    }

private:
    int descriptor_;
};

void OutputClaims::add(const std::filesystem::path& output) {
    const std::filesystem::path file = io::destination_of(output);
    std::shared_ptr<const Folder>& folder = folders_[file.parent_path()];
    if (!folder) {
        folder = std::make_shared<const Folder>(file.parent_path());
    }
    if (!folder->claim(file.filename())) {
        throw Error(output.string() + ": cannot write: another render is writing to it");
    }
}

}  // namespace raykiln
