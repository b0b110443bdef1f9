#include "obj/document.h"

#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <istream>
#include <map>
#include <set>
#include <span>

#include "obj/statements.h"

namespace raykiln::io::obj {
namespace {

/// One of the three lists that faces point into. A face may come before what it points to.
struct IndexRange {
    const char* what;
    std::int64_t largest = 0;
    std::size_t line_of_largest = 0;
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// tinyobjloader reads a damaged number as 0, checks no index and counts no lines for its callbacks. So it
/// reads from this buffer, which hands it the geometry one checked statement at a time.
class CheckedInput : public std::streambuf {
public:
    CheckedInput(std::string_view bytes, Report& report) : statements_(bytes), report_(report) {}

    Document parse() {
        tinyobj::callback_t callbacks;
        callbacks.vertex_cb = [](void* input, float x, float y, float z, float /*weight*/) {
            static_cast<CheckedInput*>(input)->document_.positions.emplace_back(x, y, z);
        };
        callbacks.normal_cb = [](void* input, float x, float y, float z) {
            static_cast<CheckedInput*>(input)->document_.normals.emplace_back(x, y, z);
        };
        callbacks.texcoord_cb = [](void* input, float u, float v, float /*w*/) {
            static_cast<CheckedInput*>(input)->document_.uvs.emplace_back(u, v);
        };
        callbacks.index_cb = [](void* input, tinyobj::index_t* corners, int count) {
            static_cast<CheckedInput*>(input)->add_face({corners, static_cast<std::size_t>(count)});
        };
        std::istream stream(this);
        stream.exceptions(std::ios::badbit);  // Lets our errors through.
        if (std::string error;
            !tinyobj::LoadObjWithCallback(stream, callbacks, this, nullptr, nullptr, &error)) {
            fail("tinyobjloader cannot read it: " + error);
        }
        if (document_.faces.empty()) {
            report_.fail(document_.positions.empty() ? "the file has no faces"
                                                     : "the file has vertices, but no faces to render");
        }
        check_range(position_range_, document_.positions.size(), nullptr);
        check_range(uv_range_, document_.uvs.size(), &Corner::uv);
        check_range(normal_range_, document_.normals.size(), &Corner::normal);
        return std::move(document_);
    }

private:
    int_type underflow() override {
        while (statements_.next()) {
            statement_ = statements_.keyword();
            if (statement_ == "v") {
                copy_vertex();
            } else if (statement_ == "vt") {
                copy_numbers(1);
            } else if (statement_ == "vn") {
                copy_numbers(3);
            } else if (statement_ == "f" || statement_ == "fo") {
                copy_face();
            } else {
                read_other_statement();
                continue;
            }
            statement_ += '\n';
            setg(statement_.data(), statement_.data(), statement_.data() + statement_.size());
            return traits_type::to_int_type(statement_[0]);
        }
        return traits_type::eof();
    }

    [[noreturn]] void fail(std::string_view cause) const { report_.fail_on_line(statements_.line(), cause); }

    void copy_numbers(std::size_t least) {
        numbers_.clear();
        std::string_view rest = statements_.name();
        for (std::string_view word = take_word(rest); !word.empty() && word[0] != '#';
             word = take_word(rest)) {
            const bool is_windows_nan = word.find("1.#") <= 1;  // Such as -1.#IND00.
            if (const std::size_t comment = word.find('#');
                comment != std::string_view::npos && !is_windows_nan) {
                word = word.substr(0, comment);
                rest = {};
            }
            const std::optional<double> number = is_windows_nan ? NAN : word_as<double>(word);
            if (!number) {
                fail(not_a_number(word));
            }
            numbers_.push_back(*number);
            // tinyobjloader knows no NaN, but this overflows, and is then repaired like one.
            statement_ += ' ';
            statement_ += std::isfinite(*number) ? word : "1e99";
        }
        if (numbers_.size() < least) {
            fail(fmt::format("'{}' has {} of its {} numbers", statements_.keyword(), numbers_.size(), least));
        }
    }

    /// The callback gets no colour.
    void copy_vertex() {
        copy_numbers(3);
        if (numbers_.size() == 6 || numbers_.size() == 7) {
            document_.colors.resize(document_.positions.size(), Rgb(-1));
            document_.colors.emplace_back(V3f(V3d(numbers_[3], numbers_[4], numbers_[5])));
        } else if (numbers_.size() > 4) {
            fail(fmt::format("a vertex has {} numbers: expected x y z, and perhaps w or r g b",
                             numbers_.size()));
        }
    }

    void copy_face() {
        std::string_view rest = statements_.arguments();
        if (rest.empty()) {
            fail("a face has no corners");
        }
        statement_ = "f ";
        statement_ += rest;
        for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
            std::string_view fields = word;
            for (int field = 0; field < 3 && !fields.empty(); ++field) {
                const std::string_view index = field < 2 ? fields.substr(0, fields.find('/')) : fields;
                if ((field == 0 || !index.empty()) && !word_as<std::int32_t>(index)) {
                    fail(quote(word) +
                         " is not a corner: expected whole numbers as in 1, 1/2, 1//3 or 1/2/3");
                }
                fields.remove_prefix(std::min(fields.size(), index.size() + 1));
            }
        }
    }

    void read_other_statement() {
        const std::string_view keyword = statements_.keyword();
        if (keyword == "usemtl") {
            material_name_ = statements_.name();
            material_ = absent;
        } else if (keyword == "mtllib") {
            document_.libraries.emplace_back(statements_.name());
        } else if (keyword == "s") {
            const std::string group = lower_case(std::string(statements_.arguments()));
            const bool is_off = is_one_of(group, {"", "off", "0", "null"});
            smoothing_group_ =
                is_off ? 0 : smoothing_groups_.try_emplace(group, smoothing_groups_.size() + 1).first->second;
        } else if (is_one_of(keyword, {"l", "p"})) {
            report_.warn_on_line(statements_.line(), "dropped a line or point, which has no surface");
        } else if (is_one_of(keyword, {"curv", "curv2", "surf"})) {
            report_.warn_on_line(statements_.line(), "dropped a free-form curve or surface");
        } else if (!is_one_of(keyword,
                              {"g", "o", "vp", "cstype", "deg", "bmat", "step", "parm", "trim", "hole",
                               "scrv", "sp", "end", "con", "mg", "ctech", "stech", "lod", "\x1A"})) {
            skip_unknown_statement(keyword);
        }
    }

    void skip_unknown_statement(std::string_view keyword) {
        constexpr std::size_t most_unknown = 16;
        unknown_.emplace(keyword);
        if (keyword.starts_with("\xFF\xFE") || keyword.starts_with("\xFE\xFF")) {
            fail("the file is UTF-16; save it as UTF-8");
        }
        if (keyword.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string_view::npos ||
            unknown_.size() > most_unknown) {
            fail(quote(keyword) + " is not a statement of an OBJ file");
        }
        report_.warn_on_line(statements_.line(), "skipped the unknown statement " + quote(keyword));
    }

    void add_face(std::span<const tinyobj::index_t> corners) {
        for (const tinyobj::index_t& corner : corners) {
            if (corner.vertex_index == 0) {
                fail("vertex 0 is out of range: numbers start at 1");
            }
            document_.corners.push_back(
                {resolve(corner.vertex_index, document_.positions.size(), position_range_),
                 resolve(corner.texcoord_index, document_.uvs.size(), uv_range_),
                 resolve(corner.normal_index, document_.normals.size(), normal_range_)});
        }
        if (material_ == absent) {
            const auto [entry, is_new] =
                material_of_name_.try_emplace(material_name_, material_of_name_.size());
            if (is_new) {
                document_.material_names.push_back(material_name_);
            }
            material_ = entry->second;
        }
        document_.faces.push_back({static_cast<std::uint32_t>(corners.size()), material_, smoothing_group_});
    }

    /// A negative number counts back from the `count` elements so far, and 0 is none.
    std::uint32_t resolve(std::int64_t number, std::size_t count, IndexRange& range) const {
        const std::int64_t index = number < 0 ? static_cast<std::int64_t>(count) + number : number - 1;
        if (number < 0 && index < 0) {
            fail(fmt::format("{} {} is out of range: {} come before it", range.what, number, count));
        }
        if (number > range.largest) {
            range.largest = number;
            range.line_of_largest = statements_.line();
        }
        return static_cast<std::uint32_t>(index);
    }

    /// Some programs write `1/1/1` whatever the mesh has.
    void check_range(const IndexRange& range, std::size_t count, std::uint32_t Corner::*optional_index) {
        if (static_cast<std::size_t>(range.largest) <= count) {
            return;
        }
        if (count > 0 || optional_index == nullptr) {
            report_.fail_on_line(range.line_of_largest, fmt::format("{} {} is out of range: the file has {}",
                                                                    range.what, range.largest, count));
        }
        report_.warn(fmt::format("ignored the faces' {} numbers, since the file has none", range.what));
        for (Corner& corner : document_.corners) {
            corner.*optional_index = absent;
        }
    }

    Statements statements_;
    Report& report_;
    Document document_;
    /// What tinyobjloader is reading.
    std::string statement_;
    std::vector<double> numbers_;
    IndexRange position_range_{"vertex"};
    IndexRange uv_range_{"texture vertex"};
    IndexRange normal_range_{"normal"};
    std::string material_name_;
    /// Absent until a face uses the name.
    std::uint32_t material_ = absent;
    std::map<std::string, std::uint32_t> material_of_name_;
    std::uint32_t smoothing_group_ = 0;
    std::map<std::string, std::uint32_t> smoothing_groups_;
    std::set<std::string> unknown_;
};

}  // namespace

Document parse(std::string_view bytes, Report& report) { return CheckedInput(bytes, report).parse(); }

}  // namespace raykiln::io::obj
