#include "slurm.h"

#include <fmt/format.h>

#include <cstdio>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::cli {
namespace {

std::string replaced(const std::string& text, char special, std::string_view escape) {
    std::string result;
    for (const char& c : text) {
        result += c == special ? escape : std::string_view(&c, 1);
    }
    return result;
}

}  // namespace

std::string shell_words(const Words& words) {
    std::string line;
    for (const std::string& word : words) {
        line += fmt::format("{}'{}'", line.empty() ? "" : " ", replaced(word, '\'', R"('\'')"));
    }
    return line;
}

std::string log_option(const std::filesystem::path& folder, std::string_view name_pattern) {
    return fmt::format("--output={}/{}", replaced(folder, '%', "%%"), name_pattern);
}

std::string run_sbatch(const Words& options) {
    std::FILE* const pipe = popen(("sbatch --parsable " + shell_words(options)).c_str(), "r");
    if (pipe == nullptr) {
        throw Error("cannot start sbatch");
    }
    std::string reply;
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) {
        reply += static_cast<char>(c);
    }
    std::string job = reply.substr(0, reply.find_first_not_of("0123456789"));
    if (pclose(pipe) != 0 || job.empty()) {
        throw Error("Slurm's sbatch did not queue the job");
    }
    return job;
}

}  // namespace raykiln::cli
