#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "raykiln/io/image_file.h"
#include "support/catch.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

/// The message of a write for which only so many more bytes of address space are to be had.
std::string failure_of_write(const Rendering& rendering, const std::filesystem::path& path,
                             rlim_t spare_bytes) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    rlimit usual{};
    getrlimit(RLIMIT_AS, &usual);
    const rlimit tight{pages * sysconf(_SC_PAGESIZE) + spare_bytes, usual.rlim_max};
    std::string message;
    setrlimit(RLIMIT_AS, &tight);
    try {
        write_image(rendering, path);
    } catch (const std::exception& error) {
        message = error.what();
    }
    setrlimit(RLIMIT_AS, &usual);
    return message;
}

TEST_CASE("A write that runs out of memory says so, and leaves the old file", "[image][memory-cap]") {
    const TempFolder folder;
    const std::filesystem::path path = folder / GENERATE("a.exr", "a.jpg");
    // So wide that OpenEXR's buffers for it are larger than any heap that a thread has in reserve.
    const Rendering wide{Film({0, 0, 32768, 80}), {.size = {32768, 80}}};
    write_image(Rendering{Film({0, 0, 64, 64}), {.size = {64, 64}}}, path);  // Loads the codecs.
    const std::string old = file_contents(path);
    CHECK(failure_of_write(wide, path, 12 << 20) == path.string() + ": cannot write: out of memory");
    CHECK(file_contents(path) == old);
}

}  // namespace
}  // namespace raykiln::test
