#include "slurm.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <optional>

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

/// What a shell command prints, if it succeeds.
std::optional<std::string> output_of(const std::string& command) {
    std::FILE* const pipe = popen(command.c_str(), "r");
    if (pipe == nullptr) {
        return std::nullopt;
    }
    std::string reply;
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) {
        reply += static_cast<char>(c);
    }
    return pclose(pipe) == 0 ? std::optional(reply) : std::nullopt;
}

/// Of "name = 12" or "name=12".
std::optional<std::uint32_t> configured_number(std::string_view configuration, std::string_view name) {
    const std::size_t found = configuration.find(name);
    if (found == std::string_view::npos) {
        return std::nullopt;
    }
    std::string_view value = configuration.substr(found + name.size());
    value.remove_prefix(std::min(value.find_first_not_of(" \t="), value.size()));
    std::uint32_t number = 0;
    const bool is_number =
        std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc{};
    return is_number ? std::optional(number) : std::nullopt;
}

enum class OptionMatch { none, with_value, value_follows };

/// Whether sbatch takes a word for an option, whose long name may be cut down to `shortest`.
OptionMatch match_option(std::string_view word, std::string_view name, std::string_view shortest,
                         char letter) {
    if (word.starts_with("--")) {
        const std::string_view given = word.substr(0, word.find('='));
        if (!given.starts_with(shortest) || !name.starts_with(given)) {
            return OptionMatch::none;
        }
        return given == word ? OptionMatch::value_follows : OptionMatch::with_value;
    }
    // Short options may be joined, as long as those in front take no value.
    const std::size_t place = word.find_first_not_of("hHIOQsvVW", 1);
    if (!word.starts_with('-') || place == std::string_view::npos || word[place] != letter) {
        return OptionMatch::none;
    }
    return place + 1 == word.size() ? OptionMatch::value_follows : OptionMatch::with_value;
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

bool is_array_option(std::string_view word) {
    return match_option(word, "--array", "--ar", 'a') != OptionMatch::none;
}

Words without_dependencies(const Words& options) {
    Words kept;
    for (auto word = options.begin(); word != options.end(); ++word) {
        const OptionMatch match = match_option(*word, "--dependency", "--dep", 'd');
        if (match == OptionMatch::none) {
            kept.push_back(*word);
        } else if (match == OptionMatch::value_follows && word + 1 != options.end()) {
            ++word;
        }
    }
    return kept;
}

std::uint32_t largest_job_array() {
    constexpr std::uint32_t slurm_default = 1001;
    const std::string configuration = output_of("scontrol show config 2>/dev/null").value_or("");
    const std::uint32_t indices = configured_number(configuration, "MaxArraySize").value_or(slurm_default);
    return std::min(indices, configured_number(configuration, "max_array_tasks").value_or(indices));
}

std::string run_sbatch(const Words& options) {
    // That variable would make an array of any job.
    const std::string reply =
        output_of("unset SBATCH_ARRAY_INX; sbatch --parsable " + shell_words(options)).value_or("");
    std::string job = reply.substr(0, reply.find_first_not_of("0123456789"));
    if (job.empty()) {
        throw Error("Slurm's sbatch did not queue the job");
    }
    return job;
}

}  // namespace raykiln::cli
