#include "source.h"

#include <filesystem>
#include <utility>

#include "text/lower_case.h"

namespace raykiln::io::assimp {

std::string format_of_name(const std::string& name) {
    return lower_case(std::filesystem::path(name).extension().string()).erase(0, 1);
}

Source prepare_source(std::string bytes, std::string_view format) {
    static const std::map<std::string_view, void (*)(Source&)> rewrites{
        {"ac", rewrite_ac3d},       {"ac3d", rewrite_ac3d},   {"acc", rewrite_ac3d},
        {"amf", rewrite_amf},       {"blend", rewrite_blend}, {"cob", rewrite_cob},
        {"dae", rewrite_collada},   {"enff", rewrite_nff},    {"ifc", rewrite_ifc},
        {"lwo", rewrite_lightwave}, {"nff", rewrite_nff},     {"ogex", rewrite_opengex},
        {"scn", rewrite_cob}};
    Source source{std::move(bytes)};
    constexpr std::size_t searched = 1024;
    const bool is_collada = format == "xml" && source.bytes.find("<COLLADA") < searched;
    if (const auto rewrite = rewrites.find(is_collada ? "dae" : format); rewrite != rewrites.end()) {
        rewrite->second(source);
    }
    return source;
}

}  // namespace raykiln::io::assimp
