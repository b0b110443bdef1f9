#include "formats/off/contents.h"

#include <fmt/format.h>

#include <algorithm>

#include "byte_reader.h"
#include "mesh/polygon_limit.h"
#include "text/lower_case.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::off {
namespace {

/// A run of numbers, some of which may be a colour.
struct NumberRun {
    std::vector<double> values{};
    /// Whether each is written as an integer.
    std::vector<bool> are_integers{};
};

/// The numbers of a text file, in which only the end of its line ends a colour.
class TextNumbers {
public:
    TextNumbers(std::string_view text, const Report& report) : lines_(text), report_(report) {}

    [[noreturn]] void fail(std::string_view cause) const { report_.fail_on_line(lines_.number(), cause); }

    /// What is left of the line, or else the next that is not blank. Empty at the end of the file.
    std::string_view& line() {
        while ((line_ = without_outer_blanks(line_)).empty()) {
            const std::optional<std::string_view> next = lines_.next();
            if (!next) {
                break;
            }
            line_ = next->substr(0, next->find('#'));
        }
        return line_;
    }

    [[nodiscard]] std::string_view later_lines() const { return lines_.rest(); }

    std::uint32_t count(std::string_view what) {
        const std::string_view word = take_word(line());
        const std::optional<std::uint32_t> value = word_as<std::uint32_t>(word);
        if (!value) {
            fail(expected_but_found(what, word, "the end of the file"));
        }
        return *value;
    }

    void skip_edge_count() { static_cast<void>(take_word(line_)); }

    /// All the numbers of one line, which must have `least` or more.
    void read_vertex(std::size_t least, std::size_t /*most*/, NumberRun& run) {
        if (is_at_end()) {
            fail("the file ends before its last vertex");
        }
        read_face_color(run);
        if (run.values.size() < least) {
            fail(fmt::format("a vertex has {} numbers in place of {}", run.values.size(), least));
        }
    }

    void read_face_color(NumberRun& run) {
        run.values.clear();
        run.are_integers.clear();
        for (std::string_view word = take_word(line_); !word.empty(); word = take_word(line_)) {
            const std::optional<double> value = word_as_mesh_value(word);
            if (!value) {
                fail(not_a_number(word));
            }
            run.values.push_back(*value);
            run.are_integers.push_back(std::ranges::all_of(word, is_digit));
        }
    }

    [[nodiscard]] bool is_at_end() { return line().empty(); }

private:
    NumberedLines lines_;
    std::string_view line_;
    const Report& report_;
};

/// The same of a binary file, whose numbers have 32 bits and are big-endian.
class BinaryNumbers {
public:
    BinaryNumbers(std::string_view bytes, std::size_t start, const Report& report)
        : in_(bytes, std::endian::big), report_(report) {
        static_cast<void>(in_.take(start));
    }

    [[noreturn]] void fail(std::string_view cause) const { report_.fail_at(in_.offset(), cause); }
    std::uint32_t count(std::string_view /*what*/) { return in_.read<std::uint32_t>(); }
    void skip_edge_count() { count(""); }
    void read_face_color(NumberRun& run) { read_vertex(0, count(""), run); }

    void read_vertex(std::size_t /*least*/, std::size_t most, NumberRun& run) {
        run.values.clear();
        while (run.values.size() < most) {
            run.values.push_back(in_.read<float>());
        }
        run.are_integers.assign(most, false);
    }

    [[nodiscard]] bool is_at_end() const { return in_.remaining() <= 1; }

private:
    ByteReader in_;
    const Report& report_;
};

/// Of `count` numbers from `first`. An alpha is ignored, since writers disagree on what 0 means.
std::optional<WrittenColor> written_color(const NumberRun& run, std::size_t first, std::size_t count,
                                          Report& report) {
    if (count == 3 || count == 4) {
        return WrittenColor{
            {run.values[first], run.values[first + 1], run.values[first + 2]},
            run.are_integers[first] && run.are_integers[first + 1] && run.are_integers[first + 2]};
    }
    if (count > 0) {
        report.warn(count == 1 ? "ignored an index into a colour map, which the file does not hold"
                               : "ignored a colour that has neither three numbers nor four");
    }
    return std::nullopt;
}

template <class Numbers>
void read_vertices(Numbers& in, const Keyword& keyword, std::size_t dimension, std::uint32_t count,
                   Contents& contents, Report& report) {
    const std::size_t normal_at = dimension + (keyword.is_homogeneous ? 1 : 0);
    const std::size_t color_at = normal_at + (keyword.has_normal ? 3 : 0);
    const std::size_t least = color_at + (keyword.has_uv ? 2 : 0);
    NumberRun run;
    for (std::uint32_t i = 0; i < count; ++i) {
        in.read_vertex(least, least + (keyword.has_color ? 4 : 0), run);
        const std::vector<double>& v = run.values;
        const std::size_t spare = v.size() - least;
        contents.points.push_back(V3d(v[0], v[1], dimension == 3 ? v[2] : 0) /
                                  (keyword.is_homogeneous ? v[dimension] : 1));
        if (keyword.has_normal) {
            contents.normals.emplace_back(V3d(v[normal_at], v[normal_at + 1], v[normal_at + 2]));
        }
        if (keyword.has_color) {
            contents.point_colors.push_back(written_color(run, color_at, spare, report));
        } else if (spare > 0) {
            report.warn("ignored numbers of a vertex that the file's keyword does not announce");
        }
        if (keyword.has_uv) {
            const std::size_t uv_at = color_at + (keyword.has_color ? spare : 0);
            contents.uvs.emplace_back(Imath::V2d(v[uv_at], v[uv_at + 1]));
        }
    }
}

template <class Numbers>
void read_faces(Numbers& in, std::uint32_t count, Contents& contents, Report& report) {
    NumberRun run;
    for (std::uint32_t face = 0; face < count; ++face) {
        const std::uint32_t size = in.count("the number of a face's corners");
        if (size > max_polygon_corners) {
            in.fail(fmt::format("a face has more corners than the limit of {}", max_polygon_corners));
        }
        contents.face_sizes.push_back(size);
        for (std::uint32_t i = 0; i < size; ++i) {
            const std::uint32_t corner = in.count("the index of a vertex");
            if (corner >= contents.points.size()) {
                in.fail(fmt::format("vertex index {} is out of range: there are {}", corner,
                                    contents.points.size()));
            }
            contents.corners.push_back(corner);
        }
        in.read_face_color(run);
        if (const std::optional<WrittenColor> color = written_color(run, 0, run.values.size(), report)) {
            contents.face_colors.resize(face);
            contents.face_colors.push_back(color);
        }
    }
}

/// Nothing is reserved by the counts, so a false one costs no memory.
template <class Numbers>
Contents read_after_keyword(Numbers& in, const Keyword& keyword, Report& report) {
    const std::uint32_t dimension = keyword.states_dimension ? in.count("the number of dimensions") : 3;
    if (dimension != 2 && dimension != 3) {
        in.fail(fmt::format("its points have {} dimensions, but only 2 or 3 can be shown", dimension));
    }
    const std::uint32_t vertex_count = in.count("the number of vertices");
    const std::uint32_t face_count = in.count("the number of faces");
    in.skip_edge_count();
    Contents contents;
    read_vertices(in, keyword, dimension, vertex_count, contents, report);
    read_faces(in, face_count, contents, report);
    if (!in.is_at_end()) {
        report.warn("ignored what follows the last face that the header counts");
    }
    return contents;
}

}  // namespace

std::optional<Keyword> take_keyword(std::string_view& line) {
    const std::size_t length = std::min(line.find_first_not_of("STCN4n"), line.size());
    // The counts may follow without a blank, as in much of the ModelNet collection.
    const std::string_view rest = line.substr(std::min(length + 3, line.size()));
    if (lower_case(std::string(line.substr(length, 3))) != "off" ||
        !(rest.empty() || is_blank(rest[0]) || is_digit(rest[0]) || rest[0] == '#')) {
        return std::nullopt;
    }
    const auto has = [letters = line.substr(0, length)](char letter) {
        return letters.find(letter) != std::string_view::npos;
    };
    line = rest;
    return Keyword{has('T'), has('C'), has('N'), has('4'), has('n')};
}

Contents read_contents(std::string_view bytes, Report& report) {
    TextNumbers text(bytes, report);
    const std::optional<Keyword> keyword = take_keyword(text.line());
    if (!keyword && !text.is_at_end() && !is_digit(text.line().front())) {
        text.fail(with_encoding_advice(expected_but_found("the keyword OFF", take_word(text.line()))));
    }
    if (keyword && text.line() == "BINARY") {
        const auto start = static_cast<std::size_t>(text.later_lines().data() - bytes.data());
        BinaryNumbers binary(bytes, start, report);
        return read_after_keyword(binary, *keyword, report);
    }
    return read_after_keyword(text, keyword.value_or(Keyword{}), report);
}

}  // namespace raykiln::io::off
