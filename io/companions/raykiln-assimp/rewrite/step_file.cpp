#include "rewrite/step_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "text/lower_case.h"
#include "text/text_lines.h"

namespace raykiln::io::assimp {
namespace {

/// Up to its semicolon, without comments or the blanks outside of strings.
std::string take_statement(std::string_view& text) {
    std::string statement;
    bool is_in_string = false;
    while (!text.empty() && (is_in_string || text.front() != ';')) {
        const char c = text.front();
        if (!is_in_string && text.starts_with("/*")) {
            text.remove_prefix(std::min(text.find("*/", 2), text.size() - 2) + 2);
            continue;
        }
        is_in_string = is_in_string != (c == '\'');
        if (!is_line_end(c) && (is_in_string || !is_blank(c))) {
            statement += c;
        }
        text.remove_prefix(1);
    }
    text.remove_prefix(text.empty() ? 0 : 1);
    return statement;
}

}  // namespace

std::vector<std::string_view> StepEntity::arguments() const {
    std::vector<std::string_view> list;
    bool is_in_string = false;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        is_in_string = is_in_string != (text[i] == '\'');
        depth += is_in_string ? 0 : text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
        if (i == text.size() || (text[i] == ',' && depth == 0 && !is_in_string)) {
            list.push_back(std::string_view(text).substr(start, i - start));
            start = i + 1;
        }
    }
    return list;
}

std::string_view StepEntity::argument(std::size_t number) const {
    const std::vector<std::string_view> list = arguments();
    return number < list.size() ? list[number] : "";
}

void StepEntity::set_argument(std::size_t number, std::string_view value) {
    const std::string_view old = arguments().at(number);
    text.replace(static_cast<std::size_t>(old.data() - text.data()), old.size(), value);
}

std::vector<std::uint64_t> references_in(std::string_view text) {
    std::vector<std::uint64_t> ids;
    bool is_in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        is_in_string = is_in_string != (text[i] == '\'');
        if (text[i] == '#' && !is_in_string) {
            std::from_chars(text.data() + i + 1, text.data() + text.size(), ids.emplace_back());
        }
    }
    return ids;
}

StepFile::StepFile(std::string_view text) {
    for (text = without_byte_order_mark(text); !text.empty();) {
        const std::string statement = take_statement(text);
        const std::size_t equals = statement.find('=');
        const std::size_t open = statement.find('(');
        if (statement.starts_with('#') && statement.ends_with(')') && equals < open &&
            open != std::string::npos) {
            entities[references_in(statement.substr(0, equals)).front()] = {
                lower_case(statement.substr(equals + 1, open - equals - 1)),
                statement.substr(open + 1, statement.size() - open - 2)};
        } else if (entities.empty()) {
            header += statement + ";\n";
        }
    }
}

const StepEntity& StepFile::at(std::string_view reference) const {
    static const StepEntity none;
    const std::vector<std::uint64_t> ids = references_in(reference);
    const auto found = ids.empty() ? entities.end() : entities.find(ids.front());
    return found != entities.end() ? found->second : none;
}

std::string StepFile::add(std::string type, std::string text) {
    const std::uint64_t id = entities.empty() ? 1 : entities.rbegin()->first + 1;
    entities[id] = {std::move(type), std::move(text)};
    return fmt::format("#{}", id);
}

std::string StepFile::to_text() const {
    std::string text = header;
    for (const auto& [id, entity] : entities) {
        fmt::format_to(std::back_inserter(text), "#{}={}({});\n", id, entity.type, entity.text);
    }
    return text + "ENDSEC;\nEND-ISO-10303-21;\n";
}

}  // namespace raykiln::io::assimp
