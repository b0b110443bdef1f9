// The grammar is that of ISO/IEC 14772-1, annex A. A field's value shows where it ends, so no node needs to
// be known here.

#include <algorithm>
#include <utility>

#include "formats/x3d/document.h"
#include "text/syntax_errors.h"
#include "text/text_lines.h"

namespace raykiln::io::x3d {
namespace {

class VrmlParser {
public:
    VrmlParser(std::string_view text, Document& document)
        : rest_(without_end_mark(without_byte_order_mark(text))), document_(document) {
        take();
    }

    void parse() {
        Node& root = document_.start_node("Group", "", 1, 0);
        while (!token_.empty()) {
            if (token_ == "UNIT") {
                parse_unit();
            } else if (!skip_declaration()) {
                add_child(root, "children", 1);
            }
        }
    }

private:
    static bool is_space(char c) { return is_blank(c) || is_line_end(c) || c == ','; }
    static bool is_bracket(char c) { return c == '{' || c == '}' || c == '[' || c == ']'; }

    void skip(std::size_t size) {
        for (std::size_t i = 0; i < size; ++i) {
            line_ += rest_[i] == '\n' || (rest_[i] == '\r' && rest_.substr(i, 2) != "\r\n") ? 1 : 0;
        }
        rest_.remove_prefix(size);
    }

    [[nodiscard]] std::size_t size_of_token() const {
        std::size_t size = 1;
        if (rest_.front() == '"') {
            for (; size < rest_.size() && rest_[size] != '"'; ++size) {
                size += rest_[size] == '\\' ? 1 : 0;
            }
            return std::min(size + 1, rest_.size());
        }
        while (!is_bracket(rest_.front()) && size < rest_.size() && !is_space(rest_[size]) &&
               !is_bracket(rest_[size]) && rest_[size] != '#' && rest_[size] != '"') {
            ++size;
        }
        return size;
    }

    /// Returns the token, and moves to the next. They are empty at the end of the file.
    std::string_view take() {
        while (!rest_.empty() && (is_space(rest_.front()) || rest_.front() == '#')) {
            skip(rest_.front() == '#' ? std::min(rest_.find_first_of("\r\n"), rest_.size()) : 1);
        }
        const std::string_view next = rest_.substr(0, rest_.empty() ? 0 : size_of_token());
        skip(next.size());
        return std::exchange(token_, next);
    }

    [[noreturn]] void fail_expecting(std::string_view what) const {
        document_.report.fail_on_line(line_, expected_but_found(what, token_, "the end of the file"));
    }

    void expect(std::string_view bracket) {
        if (token_ != bracket) {
            fail_expecting(quote(bracket));
        }
        take();
    }

    [[nodiscard]] bool is_at_value() const {
        return !token_.empty() &&
               (is_digit(token_[0]) || is_one_of(token_, {"TRUE", "FALSE", "nan", "inf"}) ||
                std::string_view("\"+-.").find(token_[0]) != std::string_view::npos);
    }

    std::string_view take_name(std::string_view what) {
        if (token_.empty() || is_bracket(token_[0])) {
            fail_expecting(what);
        }
        return take();
    }

    /// One token, or all between a bracket and its match.
    void skip_item() {
        std::size_t depth = 0;
        do {
            if (token_.empty() || (depth == 0 && (token_ == "}" || token_ == "]"))) {
                fail_expecting("more of a declaration");
            }
            depth += token_ == "{" || token_ == "[" ? 1 : 0;
            depth -= token_ == "}" || token_ == "]" ? 1 : 0;
            take();
        } while (depth > 0);
    }

    /// False if the token starts none.
    bool skip_declaration() {
        const int items = is_one_of(token_, {"PROTO", "EXTERNPROTO", "ROUTE"}) ? 4
                          : token_ == "META"                                   ? 3
                          : is_one_of(token_, {"PROFILE", "COMPONENT"})        ? 2
                                                                               : 0;
        for (int i = 0; i < items; ++i) {
            skip_item();
        }
        return items > 0;
    }

    void parse_unit() {
        const std::size_t line = line_;
        take();
        const std::string_view category = take_name("the category of a unit");
        take_name("the name of a unit");
        document_.set_unit(category, take(), line);
    }

    void add_child(Node& parent, std::string_view field, int depth) {
        if (const Node* const child = parse_node(depth)) {
            parent.children.emplace_back(field, child);
        }
    }

    const Node* parse_node(int depth) {
        const std::size_t line = line_;
        std::string_view type = take_name("a node");
        if (type == "NULL" || type == "USE") {
            return type == "USE" ? document_.use(take_name("a name"), line) : nullptr;
        }
        const std::string_view name = type == "DEF" ? take_name("a name") : "";
        type = type == "DEF" ? take_name("a node") : type;
        Node& node = document_.start_node(type, name, line, depth);
        if (type == "Script") {
            skip_item();
        } else {
            expect("{");
            while (token_ != "}") {
                if (!skip_declaration()) {
                    parse_field(node, depth);
                }
            }
            take();
        }
        document_.finish_node(node);
        return &node;
    }

    void parse_field(Node& node, int depth) {
        if (is_at_value()) {
            fail_expecting("the name of a field");
        }
        const std::string_view field = take_name("the name of a field, or '}'");
        const bool is_list = token_ == "[";
        if (is_list) {
            take();
        }
        if (is_at_value()) {
            std::string& text = node.fields[std::string(field)] = "";
            while (is_at_value()) {
                text.append(take()) += ' ';
            }
        } else if (!is_list) {
            add_child(node, field, depth + 1);
        } else {
            while (token_ != "]") {
                if (!skip_declaration()) {
                    add_child(node, field, depth + 1);
                }
            }
        }
        if (is_list) {
            expect("]");
        }
    }

    std::string_view rest_;
    std::string_view token_;
    std::size_t line_ = 1;
    Document& document_;
};

}  // namespace

void parse_vrml(std::string_view text, Document& document) {
    if (without_byte_order_mark(text).starts_with("#VRML V1")) {
        document.report.fail_on_line(1, "VRML 1.0 is not supported, so save it as VRML 2.0 (97) or X3D");
    }
    VrmlParser(text, document).parse();
}

}  // namespace raykiln::io::x3d
