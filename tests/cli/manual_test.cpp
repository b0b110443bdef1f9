#include <set>
#include <sstream>

#include "cli/run.h"

namespace raykiln::test {
namespace {

using Names = std::set<std::string>;

/// The man page's source, with plain hyphens.
std::string man_page() {
    std::string page = file_contents(RAYKILN_SOURCE_DIR "/cli/render.1.in");
    for (std::size_t at = 0; (at = page.find("\\-", at)) != std::string::npos;) {
        page.erase(at, 1);
    }
    return page;
}

/// From a heading to the next line that begins with `end`.
std::string section(const std::string& page, const std::string& heading, const std::string& end) {
    const std::size_t start = page.find(heading + '\n');
    REQUIRE(start != std::string::npos);
    return page.substr(start, page.find('\n' + end, start) - start);
}

/// The words that follow a mark.
Names words_after(const std::string& mark, const std::string& text) {
    Names words;
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) {
        const std::size_t start = at + mark.size();
        at = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", start);
        words.insert(text.substr(start, at - start));
    }
    words.erase("");
    return words;
}

/// Those that --help lists, without those that it only mentions.
Names options_of(const std::string& command) {
    constexpr std::size_t widest_indent =
        16;  // Versions of CLI11 differ, and descriptions lie further right.
    std::istringstream help(run(with_options({}, command + " --help")).out);
    Names options;
    for (std::string line; std::getline(help, line);) {
        const std::size_t indent = line.find_first_not_of(' ');
        if (indent < widest_indent && line[indent] == '-') {
            options.merge(words_after("--", line.substr(0, line.find(' ', line.find("--")))));
        }
    }
    return options;
}

TEST_CASE("The man page has just the commands and options of --help", "[manual]") {
    const std::string page = man_page();
    const Names render_options = options_of("");
    CHECK(words_after("\\fB--", section(page, ".SH OPTIONS", ".SH")) == render_options);

    const Names commands = words_after("\n  render ", section(run({"--help"}).out, "--help:", "Examples"));
    CHECK(commands.contains("info"));
    CHECK(words_after(".SS render ", page) == commands);
    for (const std::string& command : commands) {
        CAPTURE(command);
        Names described = words_after("\\fB--", section(page, ".SS render " + command, ".S"));
        described.insert("help");
        if (command == "submit") {
            described.insert(render_options.begin(), render_options.end());
            described.erase("shard");
        }
        CHECK(described == options_of(command));
    }
}

}  // namespace
}  // namespace raykiln::test
