#include "files/companion.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <string>
#include <system_error>
#include <vector>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

/// The loader's record of the program or shared library that holds this code.
link_map* own_binary() {
    static const char anchor = 0;
    Dl_info unused;
    void* binary = nullptr;
    dladdr1(&anchor, &unused, &binary, RTLD_DL_LINKMAP);
    return static_cast<link_map*>(binary);
}

std::filesystem::path folder_of_binary(const link_map& binary) {
    const bool is_program = *binary.l_name == '\0';
    std::error_code ignored;
    return std::filesystem::canonical(is_program ? "/proc/self/exe" : binary.l_name, ignored).parent_path();
}

/// Where the loader looks for the binary's libraries.
std::vector<std::filesystem::path> library_folders(link_map& binary) {
    Dl_serinfo size{};
    dlinfo(&binary, RTLD_DI_SERINFOSIZE, &size);
    std::vector<Dl_serinfo> storage(size.dls_size / sizeof size + 1, size);
    dlinfo(&binary, RTLD_DI_SERINFO, storage.data());
    const Dl_serpath* const entries = storage.front().dls_serpath;
    std::vector<std::filesystem::path> folders;
    for (unsigned i = 0; i < size.dls_cnt; ++i) {
        folders.emplace_back(entries[i].dls_name);
    }
    return folders;
}

}  // namespace

std::filesystem::path find_companion(std::string_view file_name) {
    link_map& binary = *own_binary();
    const std::filesystem::path beside = folder_of_binary(binary);
    const std::filesystem::path installed = (beside / RAYKILN_COMPANIONS_FROM_BIN).lexically_normal();
    std::vector<std::filesystem::path> folders = library_folders(binary);
    folders.insert(folders.end(), {beside, installed});
    for (const std::filesystem::path& folder : folders) {
        // A relative folder would run code from the working folder, which may be a stranger's download.
        if (std::error_code absent;
            folder.is_absolute() && std::filesystem::is_regular_file(folder / file_name, absent)) {
            return folder / file_name;
        }
    }
    throw Error(fmt::format("raykiln is not fully installed: {} is not in {}, in {} or on the library path",
                            file_name, installed.string(), beside.string()));
}

}  // namespace raykiln::io
