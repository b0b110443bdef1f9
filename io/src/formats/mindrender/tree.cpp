#include "formats/mindrender/tree.h"

#include <fmt/format.h>

#include "text/lower_case.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::mindrender {
namespace {

/// Line ends are blanks like any other, and `#` always begins a token.
class Tokens {
public:
    explicit Tokens(std::string_view bytes) : lines_(bytes) { advance(); }

    /// Empty at the end of the file.
    [[nodiscard]] std::string_view current() const { return current_; }
    [[nodiscard]] std::size_t line() const { return lines_.number(); }
    [[nodiscard]] bool is_at(std::string_view keyword) const {
        return lower_case(std::string(current_)) == lower_case(std::string(keyword));
    }

    void advance() {
        while ((rest_ = without_outer_blanks(rest_)).empty()) {
            const std::optional<std::string_view> line = lines_.next();
            if (!line) {
                current_ = {};
                return;
            }
            rest_ = *line;
        }
        current_ = rest_.substr(0, rest_.find_first_of(" \t#", 1));
        rest_.remove_prefix(current_.size());
    }

private:
    NumberedLines lines_;
    std::string_view rest_;
    std::string_view current_;
};

class TreeParser {
public:
    TreeParser(std::string_view bytes, const Report& report) : tokens_(bytes), report_(report) {}

    Tree parse() {
        const std::int64_t surfaces = number_after("#SURFACES", 0, "");
        const std::size_t root_line = tokens_.line();
        const std::int64_t root = number_after("#HEAD", -1, "");
        Tree tree;
        for (std::int64_t surface = 1; surface <= surfaces; ++surface) {
            const std::int64_t count =
                number_after("#POLYGONS", 0, fmt::format(" to start surface {} of {}", surface, surfaces));
            const std::string place = fmt::format(" in surface {}, which counts {} polygons", surface, count);
            for (std::int64_t i = 0; i < count; ++i) {
                tree.nodes.push_back(read_node(std::ssize(tree.nodes), place));
            }
        }
        if (!tokens_.current().empty()) {
            fail_expecting("the end of the file after the surfaces and polygons that it counts");
        }
        if (root < 0 || root >= std::ssize(tree.nodes)) {
            report_.fail_on_line(root_line,
                                 fmt::format("the root {} is out of range: the tree has {} polygons", root,
                                             tree.nodes.size()));
        }
        tree.root = static_cast<std::size_t>(root);
        check_tree_links(tree.nodes, tree.root, 0, report_);
        return tree;
    }

private:
    [[noreturn]] void fail_expecting(std::string_view expected) const {
        report_.fail_on_line(tokens_.line(),
                             expected_but_found(expected, tokens_.current(), "the end of the file"));
    }

    std::int64_t number_after(std::string_view keyword, std::int32_t least, std::string_view place) {
        if (!tokens_.is_at(keyword)) {
            fail_expecting(fmt::format("{}{}", keyword, place));
        }
        tokens_.advance();
        const std::optional<std::int32_t> number = word_as<std::int32_t>(tokens_.current());
        if (!number || *number < least) {
            fail_expecting(fmt::format("a whole number from {} up after {}", least, keyword));
        }
        tokens_.advance();
        return *number;
    }

    NodeLinks read_node(std::int64_t polygon, std::string_view place) {
        if (const std::optional<std::int64_t> label = word_as<std::int64_t>(tokens_.current())) {
            if (*label != polygon) {
                fail_expecting(fmt::format("the polygon number {}", polygon));
            }
            tokens_.advance();
        }
        return {tokens_.line(), {number_after("#IN", -1, place), number_after("#OUT", -1, place)}};
    }

    Tokens tokens_;
    const Report& report_;
};

}  // namespace

bool has_signature(std::string_view bytes) {
    constexpr std::size_t searched = 256;
    return Tokens(bytes.substr(0, searched)).is_at("#SURFACES");
}

Tree parse_tree(std::string_view bytes, const Report& report) { return TreeParser(bytes, report).parse(); }

}  // namespace raykiln::io::mindrender
