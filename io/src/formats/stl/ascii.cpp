#include "formats/stl/ascii.h"

#include <string>

#include "text/lower_case.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::stl {
namespace {

class AsciiParser {
public:
    AsciiParser(std::string_view bytes, const Report& report) : lines_(bytes), report_(report) {}

    AsciiSolids parse() {
        for (std::string word = next_keyword(); !word.empty(); word = next_keyword()) {
            if (!word.starts_with("solid")) {
                fail_expecting("'solid'", word);
            }
            read_solid();
        }
        return std::move(solids_);
    }

private:
    std::string_view next_word() {
        std::string_view word = take_word(rest_);
        for (std::optional<std::string_view> line; word.empty() && (line = lines_.next());) {
            rest_ = *line;
            word = take_word(rest_);
        }
        return word;
    }

    /// Some programs write `end loop` for `endloop`.
    std::string next_keyword() {
        const std::string word = lower_case(std::string(next_word()));
        return word == "end" ? word + lower_case(std::string(take_word(rest_))) : word;
    }

    [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const {
        report_.fail_on_line(lines_.number(), expected_but_found(expected, found, "the end of the file"));
    }

    void expect(std::string_view keyword) {
        if (const std::string word = next_keyword(); word != keyword) {
            fail_expecting(quote(keyword), word);
        }
    }

    /// A name ends with its line, unless the facets are on that line too.
    std::string_view take_name() {
        const std::string_view name = rest_.substr(0, rest_.find("facet normal"));
        rest_.remove_prefix(name.size());
        return without_outer_blanks(name);
    }

    void read_solid() {
        if (const std::string_view name = take_name(); solids_.name.empty()) {
            solids_.name = name;
        }
        for (std::string word = next_keyword(); !word.starts_with("endsolid"); word = next_keyword()) {
            if (word != "facet") {
                fail_expecting("'facet' or 'endsolid'", word);
            }
            read_facet();
        }
        take_name();
    }

    /// It is not used, so it may be absent or damaged.
    void skip_normal() {
        constexpr int most_words = 4;
        int skipped = 0;
        for (std::string word = next_keyword(); word != "outer"; word = next_keyword()) {
            if (++skipped > most_words) {
                fail_expecting("'outer'", word);
            }
        }
    }

    void read_facet() {
        skip_normal();
        expect("loop");
        for (int corner = 0; corner < 3; ++corner) {
            expect("vertex");
            const V3d position{read_number(), read_number(), read_number()};
            solids_.corners.push_back(position);
        }
        expect("endloop");
        expect("endfacet");
    }

    double read_number() {
        const std::string_view word = next_word();
        if (word.empty()) {
            fail_expecting("a number", word);
        }
        const std::optional<double> number = word_as_mesh_value(word);
        if (!number) {
            report_.fail_on_line(lines_.number(), not_a_number(word));
        }
        return *number;
    }

    NumberedLines lines_;
    /// Of the current line.
    std::string_view rest_;
    const Report& report_;
    AsciiSolids solids_;
};

}  // namespace

bool is_ascii(std::string_view bytes) {
    // A binary file's title may start with "solid" too, but its count soon brings a zero byte.
    constexpr std::size_t searched = 512;
    return lower_case(std::string(first_word_of(bytes))).starts_with("solid") &&
           without_end_mark(bytes).substr(0, searched).find('\0') == std::string_view::npos;
}

AsciiSolids read_ascii(std::string_view bytes, const Report& report) {
    return AsciiParser(bytes, report).parse();
}

}  // namespace raykiln::io::stl
