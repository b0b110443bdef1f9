#include "formats/viewbsp/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "mesh/polygon_limit.h"
#include "raykiln/scene/internal/limits.h"
#include "text/lower_case.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::viewbsp {
namespace {

NumberLine read_number_line(Record& record) {
    NumberLine line{.line = record.line(),
                    .has_decimal_point = record.rest().find('.') != std::string::npos,
                    .has_comma_between_digits = record.has_comma_between_digits()};
    while (!record.at_end()) {
        const std::optional<double> number = word_as<double>(record.word());
        if (!number || !(std::abs(*number) <= max_coordinate)) {
            return {.line = record.line()};
        }
        line.numbers.push_back(*number);
    }
    return line;
}

IndexList read_index_list(Record& record, std::string_view what) {
    IndexList list{.line = record.line()};
    const std::string expected = fmt::format("a {} number", what);
    while (!record.at_end()) {
        const std::int64_t number = record.integer(expected);
        if (number < 1) {
            record.fail(fmt::format("{} {} is out of range: numbers start at 1", what, number));
        }
        list.indices.push_back(static_cast<std::uint32_t>(number - 1));
    }
    return list;
}

IndexList read_polygon(Record& record) {
    IndexList polygon = read_index_list(record, "vertex");
    if (polygon.indices.size() < 3) {
        record.fail("a polygon needs three corners or more");
    }
    if (polygon.indices.size() > max_polygon_corners) {
        record.fail(fmt::format("a polygon has more corners than the limit of {}", max_polygon_corners));
    }
    return polygon;
}

class Parser {
public:
    Parser(std::string_view bytes, Report& report) : lines_(bytes), report_(report) {}

    Document parse() {
        read_signature();
        while (std::optional<Record> record = next_record()) {
            if (lower_case(std::string(record->peek())).starts_with("<end")) {
                break;
            }
            if (record->peek().starts_with('#')) {
                start_section(*record);
            } else if (!section_.empty()) {
                read_record(*record);
            }
        }
        if (document_.polygons.empty()) {
            report_.fail_on_line(lines_.number(), "the file ends without any polygon");
        }
        check_indices(document_.polygons, "vertex", document_.vertices.size());
        check_indices(document_.faces, "polygon", document_.polygons.size());
        check_each_polygon_has_one_face();
        check_placed_vertices();
        return std::move(document_);
    }

private:
    std::optional<Record> next_record() {
        while (const std::optional<std::string_view> line = lines_.next()) {
            if (const Record record(*line, lines_.number(), report_); !record.at_end()) {
                return record;
            }
        }
        return std::nullopt;
    }

    void read_signature() {
        std::optional<Record> record = next_record();
        const std::string kind = record ? record->keyword() : "";
        if (!record || (kind != "#aod" && kind != "#bsp")) {
            report_.fail_on_line(
                1, with_encoding_advice("not a ViewBSP file: it does not start with '#AOD V1.1 ascii'"));
        }
        document_.is_compiled = kind == "#bsp";
        const std::string_view version = record->rest();
        if (record->keyword() != "v1.1" || !record->keyword().starts_with("ascii")) {
            record->fail_expecting("the version 'V1.1 ascii'", version);
        }
    }

    void start_section(Record& record) {
        constexpr std::array<std::string_view, 15> sections{
            "#vertices",     "#polygons",  "#faces",   "#facenormals",   "#faceproperties",
            "#bsptree",      "#textures",  "#palette", "#camera",        "#correspondences",
            "#scalefactors", "#setorigin", "#xchange", "#worldlocation", "#comment"};
        const std::string_view spelling = record.peek();
        section_ = record.keyword();
        if (std::find(sections.begin(), sections.end(), section_) == sections.end()) {
            record.fail("unknown section " + quote(spelling));
        }
        if (!document_.is_compiled && (section_ == "#polygons" || section_ == "#bsptree")) {
            record.fail(fmt::format("the section {} belongs in a file that starts with '#BSP'", section_));
        }
    }

    void read_record(Record& record) {
        if (section_ == "#vertices") {
            document_.vertices.push_back(record.vector());
            vertex_lines_.push_back(record.line());
            record.finish();
        } else if (section_ == "#polygons") {
            document_.polygons.push_back(read_polygon(record));
        } else if (section_ == "#faces" && document_.is_compiled) {
            document_.faces.push_back(read_index_list(record, "polygon"));
        } else if (section_ == "#faces") {
            document_.faces.push_back(
                {record.line(), {static_cast<std::uint32_t>(document_.polygons.size())}});
            document_.polygons.push_back(read_polygon(record));
        } else if (section_ == "#faceproperties") {
            document_.properties.push_back(read_face_properties(record));
        } else if (section_ == "#correspondences") {
            document_.correspondences.push_back(read_number_line(record));
        } else if (section_ == "#bsptree") {
            document_.tree.push_back(read_tree_node(record));
        } else if (section_ == "#textures") {
            read_texture(record);
        } else if (section_ != "#comment" && section_ != "#facenormals") {
            read_setting(record);
        }
    }

    void read_texture(Record& record) {
        const std::int32_t width = word_as<std::int32_t>(record.word()).value_or(0);
        const std::int32_t height = word_as<std::int32_t>(record.word()).value_or(0);
        const std::optional<std::string_view> name = record.name();
        if (width > 0 && height > 0 && name && !record.at_end()) {
            document_.textures.push_back({Imath::V2d(width, height), *name, record.rest()});
        } else {
            report_.warn_on_line(record.line(), "skipped a texture that is not 'width height \"name\" file'");
        }
    }

    void read_setting(Record& record) {
        if (!settings_seen_.insert(section_).second) {
            record.fail(fmt::format("the section {} takes only one record", section_));
        }
        if (section_ == "#palette") {
            document_.palette = record.rest();
        } else if (section_ == "#setorigin") {
            document_.origin = record.vector();
            record.finish();
        } else if (section_ == "#scalefactors") {
            document_.scale = record.vector();
            record.finish();
            if (document_.scale.x == 0 || document_.scale.y == 0 || document_.scale.z == 0) {
                record.fail("a scale factor is zero");
            }
        } else if (section_ == "#xchange") {
            const std::string letters = record.keyword();
            if (letters.size() != 3 || !std::is_permutation(letters.begin(), letters.end(), "xyz")) {
                record.fail_expecting("x, y and z in any order", letters);
            }
            document_.axes = {letters[0] - 'x', letters[1] - 'x', letters[2] - 'x'};
        } else if (read_number_line(record).numbers.size() < 16) {
            // Neither matrix is used, for the order of their elements is not known.
            report_.warn_on_line(record.line(), section_ + " does not hold 16 numbers");
        }
    }

    void check_indices(const std::vector<IndexList>& lists, std::string_view what, std::size_t count) const {
        for (const IndexList& list : lists) {
            if (const std::uint32_t last = *std::max_element(list.indices.begin(), list.indices.end());
                last >= count) {
                report_.fail_on_line(
                    list.line, fmt::format("{} {} is out of range: the file has {}", what, last + 1, count));
            }
        }
    }

    void check_each_polygon_has_one_face() const {
        std::vector<bool> has_face(document_.polygons.size());
        for (const IndexList& face : document_.faces) {
            for (const std::uint32_t polygon : face.indices) {
                if (has_face[polygon]) {
                    report_.fail_on_line(face.line, fmt::format("polygon {} is listed twice", polygon + 1));
                }
                has_face[polygon] = true;
            }
        }
        for (std::size_t polygon = 0; polygon < has_face.size(); ++polygon) {
            if (!has_face[polygon]) {
                report_.fail_on_line(document_.polygons[polygon].line,
                                     fmt::format("polygon {} belongs to no face", polygon + 1));
            }
        }
    }

    void check_placed_vertices() const {
        for (std::size_t i = 0; i < document_.vertices.size(); ++i) {
            if (!is_within_range(document_.placed(document_.vertices[i]))) {
                report_.fail_on_line(vertex_lines_[i], "the placement moves this vertex beyond 1e18");
            }
        }
    }

    NumberedLines lines_;
    Report& report_;
    Document document_;
    /// Empty before the first.
    std::string section_;
    std::set<std::string> settings_seen_;
    std::vector<std::size_t> vertex_lines_;
};

}  // namespace

Document parse(std::string_view bytes, Report& report) { return Parser(bytes, report).parse(); }

}  // namespace raykiln::io::viewbsp
