#include "viewbsp/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "mesh/repair.h"
#include "text.h"
#include "text_lines.h"

namespace raykiln::io::viewbsp {
namespace {

std::string_view without_comment(std::string_view line) {
    bool is_quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        is_quoted = is_quoted != (line[i] == '"');
        if (line[i] == ';' && !is_quoted) {
            return line.substr(0, i);
        }
    }
    return line;
}

/// The words of one line.
class Record {
public:
    Record(std::string_view text, std::size_t line, Report& report)
        : text_(text), rest_(text), line_(line), report_(report) {}

    [[nodiscard]] std::size_t line() const { return line_; }
    [[nodiscard]] std::string_view peek() const {
        std::string_view rest = rest_;
        return take_word(rest, is_separator);
    }
    [[nodiscard]] bool at_end() const { return peek().empty(); }
    [[nodiscard]] std::string_view rest() const {
        return without_outer_blanks({peek().data(), rest_.data() + rest_.size()});
    }

    std::string_view word() {
        ++taken_;
        return take_word(rest_, is_separator);
    }
    std::string keyword() { return lower_case(std::string(word())); }

    [[noreturn]] void fail(std::string_view cause) const { report_.fail_on_line(line_, cause); }
    [[noreturn]] void fail_expecting(std::string_view expected, std::string_view found) const {
        fail(fmt::format("expected {}, but found {}", expected, found.empty() ? "nothing" : quote(found)));
    }

    std::int64_t integer(std::string_view what) {
        const std::string_view text = word();
        const std::optional<std::int32_t> value = word_as<std::int32_t>(text);
        if (!value) {
            fail_expecting(what, text);
        }
        return *value;
    }

    double real() {
        const std::string_view text = word();
        const std::optional<double> value = word_as<double>(text);
        if (!value || !(std::abs(*value) <= max_coordinate)) {
            fail_expecting(value ? "a finite number up to 1e18" : "a number", text);
        }
        return *value;
    }

    V3d vector() { return {real(), real(), real()}; }

    float fraction() {
        const double value = real();
        if (value < 0 || value > 1) {
            report_.warn_on_line(line_, "clamped a colour or material value to the range from 0 to 1");
        }
        return static_cast<float>(std::clamp(value, 0.0, 1.0));
    }

    /// None if there is no text in double quotes.
    std::optional<std::string_view> name() {
        constexpr std::size_t kept_length = 31;
        const std::string_view text = rest();
        const std::size_t end = text.find('"', 1);
        if (!text.starts_with('"') || end == std::string_view::npos) {
            return std::nullopt;
        }
        rest_ = text.substr(end + 1);
        ++taken_;
        return text.substr(1, std::min(end - 1, kept_length));
    }

    /// The format ignores further words, but they may be the decimals of numbers that were cut at a comma.
    void finish() const {
        std::size_t blank_separated = 0;
        for (std::string_view text = text_; !take_word(text).empty();) {
            ++blank_separated;
        }
        if (!at_end() && blank_separated == taken_ && taken_ > 1) {
            fail("the numbers seem to have decimal commas; a comma separates numbers, so write 0.5");
        }
    }

private:
    std::string_view text_;
    std::string_view rest_;
    std::size_t line_;
    std::size_t taken_ = 0;
    Report& report_;
};

Rgb read_rgb(Record& record) { return {record.fraction(), record.fraction(), record.fraction()}; }

void read_material_key(Record& record, std::string_view key) {
    if (const std::string found = record.keyword(); found != key) {
        record.fail_expecting(key, found);
    }
}

Rgb read_material_color(Record& record, std::string_view key) {
    read_material_key(record, key);
    const Rgb color = read_rgb(record);
    record.real();
    return color;
}

void read_color(Record& record, FaceProperties& face) {
    const std::string form = word_as<std::int64_t>(record.peek()) ? "indexed_col" : record.keyword();
    if (form == "indexed_col") {
        face.color = record.integer("a palette index");
    } else if (form == "rgb_col") {
        face.color = read_rgb(record);
    } else if (form == "material_col") {
        read_material_color(record, "ambient_col");
        face.color = read_material_color(record, "diffuse_col");
        face.specular = read_material_color(record, "specular_col");
        face.emissive = read_material_color(record, "emissive_col");
        read_material_key(record, "shininess");
        face.shininess = record.fraction();
        read_material_key(record, "transparency");
        face.transparency = record.fraction();
    } else {
        record.fail_expecting("a palette index, indexed_col, rgb_col or material_col", form);
    }
}

FaceProperties read_face_properties(Record& record) {
    FaceProperties face{.line = record.line()};
    const std::string kind = record.keyword();
    const auto is_one_of = [&](std::initializer_list<std::string_view> kinds) {
        return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
    };
    if (is_one_of({"no_shad", "flat_shad", "gouraud_shad", "material_shad"})) {
        face.shade = kind == "no_shad"        ? Shade::constant
                     : kind == "gouraud_shad" ? Shade::smooth
                                              : Shade::flat;
        read_color(record, face);
    } else if (is_one_of({"afftex_shad", "ipol1tex_shad", "ipol2tex_shad", "persptex_shad", "texmat_shad"})) {
        // The format's own writer drops the colour.
        if (kind == "texmat_shad" && !record.peek().starts_with('"')) {
            read_color(record, face);
        }
        face.texture = record.name();
        if (!face.texture) {
            record.fail_expecting("a texture's name in double quotes", record.rest());
        }
    } else {
        record.fail_expecting("a shading keyword, such as flat_shad", kind);
    }
    record.finish();
    return face;
}

/// `polygon |frontlist|backlist|fronttree-backtree|`, or without the last field.
void read_positional_node(const Record& record, TreeNode& node) {
    const std::array fields{&node.polygon, &node.front_list, &node.back_list, &node.front_tree,
                            &node.back_tree};
    const auto is_bar = [](char c) { return c == '|' || is_separator(c); };
    std::string_view rest = record.rest();
    std::vector<std::string_view> words;
    while (words.size() < 3) {
        words.push_back(take_word(rest, is_bar));
    }
    if (const std::size_t dash = rest.find('-'); dash != std::string_view::npos) {
        for (std::string_view half : {rest.substr(0, dash), rest.substr(dash + 1)}) {
            words.push_back(take_word(half, is_bar));
        }
    } else if (const std::string_view extra = take_word(rest, is_bar); !extra.empty()) {
        record.fail_expecting("two links in the form front-back", extra);
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::optional<std::int32_t> number = word_as<std::int32_t>(words[i]);
        if (!number) {
            record.fail_expecting(i == 0 ? "a polygon number" : "a node number", words[i]);
        }
        *fields[i] = *number;
    }
}

TreeNode read_node(Record& record) {
    TreeNode node{.line = record.line()};
    if (const std::string_view label = record.word(); !label.ends_with(':')) {
        record.fail_expecting("a node's label, such as '1:'", label);
    }
    if (!record.at_end() && record.peek()[0] >= '0' && record.peek()[0] <= '9') {
        read_positional_node(record, node);
        return node;
    }
    const std::array<std::pair<std::string_view, std::int64_t*>, 5> numbers{{{"polygon", &node.polygon},
                                                                             {"frontlist", &node.front_list},
                                                                             {"backlist", &node.back_list},
                                                                             {"fronttree", &node.front_tree},
                                                                             {"backtree", &node.back_tree}}};
    while (!record.at_end()) {
        const std::string key = record.keyword();
        const auto* const number = std::find_if(numbers.begin(), numbers.end(),
                                                [&](const auto& entry) { return entry.first == key; });
        if (number != numbers.end()) {
            *number->second = record.integer("a whole number after " + key);
        } else if (key == "plane") {
            node.plane = Imath::V4d{record.real(), record.real(), record.real(), record.real()};
        } else if (key == "boundingbox") {
            record.vector();
            record.vector();
        } else {
            record.fail_expecting("a key of a tree node, such as polygon", key);
        }
    }
    return node;
}

NumberLine read_number_line(Record& record) {
    NumberLine line{.line = record.line(), .has_decimal_point = record.rest().find('.') != std::string::npos};
    while (!record.at_end()) {
        const std::optional<double> number = word_as<double>(record.word());
        if (!number || !(std::abs(*number) <= max_coordinate)) {
            return {.line = record.line()};
        }
        line.numbers.push_back(*number);
    }
    return line;
}

IndexList read_index_list(Record& record, std::string_view what, std::size_t least) {
    IndexList list{.line = record.line()};
    while (!record.at_end()) {
        const std::int64_t number = record.integer(fmt::format("a {} number", what));
        if (number < 1) {
            record.fail(fmt::format("{} {} is out of range: numbers start at 1", what, number));
        }
        list.indices.push_back(static_cast<std::uint32_t>(number - 1));
    }
    if (list.indices.size() < least) {
        record.fail("a polygon needs three corners or more");
    }
    return list;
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
            if (const Record record(without_comment(*line), lines_.number(), report_); !record.at_end()) {
                return record;
            }
        }
        return std::nullopt;
    }

    void read_signature() {
        std::optional<Record> record = next_record();
        const std::string kind = record ? record->keyword() : "";
        if (!record || (kind != "#aod" && kind != "#bsp")) {
            report_.fail_on_line(1, "not a ViewBSP file: it does not start with '#AOD V1.1 ascii'");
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
            document_.polygons.push_back(read_index_list(record, "vertex", 3));
        } else if (section_ == "#faces" && document_.is_compiled) {
            document_.faces.push_back(read_index_list(record, "polygon", 1));
        } else if (section_ == "#faces") {
            document_.faces.push_back(
                {record.line(), {static_cast<std::uint32_t>(document_.polygons.size())}});
            document_.polygons.push_back(read_index_list(record, "vertex", 3));
        } else if (section_ == "#faceproperties") {
            document_.properties.push_back(read_face_properties(record));
        } else if (section_ == "#correspondences") {
            document_.correspondences.push_back(read_number_line(record));
        } else if (section_ == "#bsptree") {
            document_.tree.push_back(read_node(record));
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

std::string signature_of(std::string_view bytes) {
    constexpr std::size_t searched = 256;
    std::string_view start = without_byte_order_mark(bytes).substr(0, searched);
    return lower_case(
        std::string(take_word(start, [](char c) { return is_blank(c) || c == '\r' || c == '\n'; })));
}

Document parse(std::string_view bytes, Report& report) { return Parser(bytes, report).parse(); }

}  // namespace raykiln::io::viewbsp
