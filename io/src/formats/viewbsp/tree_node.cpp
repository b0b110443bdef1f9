#include "formats/viewbsp/tree_node.h"

#include <algorithm>
#include <array>
#include <vector>

#include "text/text_lines.h"

namespace raykiln::io::viewbsp {
namespace {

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

}  // namespace

TreeNode read_tree_node(Record& record) {
    TreeNode node{.line = record.line()};
    if (const std::string_view label = record.word(); !label.ends_with(':')) {
        record.fail_expecting("a node's label, such as '1:'", label);
    }
    if (!record.at_end() && is_digit(record.peek()[0])) {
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

}  // namespace raykiln::io::viewbsp
