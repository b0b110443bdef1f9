#include "gltf/checked_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "gltf/schema.h"

namespace raykiln::io::gltf {
namespace {

using Json = nlohmann::json;

/// The parser has no such limit, and takes about a hundred bytes for each open bracket.
void check_json_depth(std::string_view text, const Report& report) {
    std::ptrdiff_t depth = 0;
    bool is_in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') {
            is_in_string = !is_in_string;
        } else if (is_in_string) {
            i += c == '\\' ? 1 : 0;
        } else if (c == ']' || c == '}') {
            --depth;
        } else if ((c == '[' || c == '{') && ++depth > max_json_depth) {
            report.fail_on_line(1 + std::count(text.begin(), text.begin() + i, '\n'),
                                fmt::format("its JSON nests deeper than the limit of {}", max_json_depth));
        }
    }
}

/// A JSON pointer, which is spelled out only for a message.
struct Place {
    /// Null for the root.
    const Place* parent = nullptr;
    /// Null for an element of an array.
    const char* key = nullptr;
    std::size_t index = 0;

    [[nodiscard]] std::string pointer() const {
        return parent == nullptr ? ""
                                 : parent->pointer() + "/" + (key != nullptr ? key : std::to_string(index));
    }
};

/// Checks a file against the schema, and removes from it what the schema does not know.
class SchemaChecker {
public:
    SchemaChecker(Json& file, Report& report) : file_(file), report_(report) {}

    void check() {
        check_version();
        for (const std::string& name : extension_list("extensionsRequired")) {
            if (!schema_.supported_extensions.contains(name)) {
                report_.fail(
                    fmt::format("it requires the extension {}, which is not supported", quote(name)));
            }
        }
        met_extensions_ = extension_list("extensionsUsed");
        check_object(file_, schema_.types.at("file"), {});
        for (const std::string& name : met_extensions_) {
            if (!schema_.supported_extensions.contains(name)) {
                report_.warn(fmt::format("ignored the extension {}, which is not supported", quote(name)));
            }
        }
    }

private:
    [[noreturn]] void fail(const Place& place, std::string_view cause) const {
        report_.fail(fmt::format("{}: {}", place.pointer(), cause));
    }

    void require(bool holds, const Place& place, std::string_view cause) const {
        if (!holds) {
            fail(place, cause);
        }
    }

    void check_version() {
        const Json::json_pointer place("/asset/version");
        if (!file_.contains(place)) {
            report_.fail("not a glTF file: it has no /asset/version");
        }
        const Json& version = file_[place];
        const std::string text = version.is_string()   ? version.get<std::string>()
                                 : version.is_number() ? version.dump()
                                                       : "";
        if (text != "2" && !text.starts_with("2.")) {
            report_.fail(fmt::format("glTF version {} is not supported, only version 2", quote(text)));
        }
    }

    std::set<std::string> extension_list(const char* key) {
        if (!file_.contains(key)) {
            return {};
        }
        const Place root;
        check_member(file_[key], {Kind::text, {}, any_length}, {&root, key});
        return file_[key].get<std::set<std::string>>();
    }

    void check_object(Json& value, const ObjectType& type, const Place& place) {
        check_members(value, type.members, place, &type.extensions);
        for (const std::string& key : type.required) {
            if (!value.contains(key)) {
                fail(place, fmt::format("{} is missing", quote(key)));
            }
        }
    }

    /// `extensions` is null where `value` cannot have any.
    void check_members(Json& value, const Members& known, const Place& place, const Members* extensions) {
        require(value.is_object(), place, "must be an object");
        auto& members = value.get_ref<Json::object_t&>();
        for (auto entry = members.begin(); entry != members.end();) {
            const auto next = std::next(entry);
            auto& [key, member] = *entry;
            if (member.is_null() || !check_if_known(key, member, known, place, extensions)) {
                members.erase(entry);
            }
            entry = next;
        }
    }

    bool check_if_known(const std::string& key, Json& value, const Members& known, const Place& owner,
                        const Members* extensions) {
        if (const auto named = known.find(key); named != known.end() && key != "*") {
            check_member(value, named->second, {&owner, key.c_str()});
        } else if (const auto any = known.find("*"); any != known.end()) {
            check_member(value, any->second, {&owner, quote(key).c_str()});
        } else if (key == "extensions" && extensions != nullptr) {
            for (const auto& extension : value.items()) {
                met_extensions_.insert(extension.key());
            }
            check_members(value, *extensions, {&owner, key.c_str()}, nullptr);
        } else {
            return false;
        }
        return true;
    }

    void check_member(Json& value, const Member& member, const Place& place) {
        if (member.length == no_array) {
            check_element(value, member, place);
            return;
        }
        require(value.is_array(), place, "must be an array");
        if (member.length != any_length && std::ssize(value) != member.length) {
            fail(place, fmt::format("must have {} elements, not {}", member.length, value.size()));
        }
        for (std::size_t i = 0; i < value.size(); ++i) {
            check_element(value[i], member, {&place, nullptr, i});
        }
    }

    void check_element(Json& value, const Member& member, const Place& place) {
        constexpr std::uint64_t largest_int = std::numeric_limits<int>::max();
        constexpr std::uint64_t largest_byte_count = std::uint64_t{1} << 48;  // Sums cannot overflow.
        constexpr double largest_float = std::numeric_limits<float>::max();
        switch (member.kind) {
            case Kind::object:
                return check_object(value, schema_.types.at(member.target), place);
            case Kind::index:
                if (const std::uint64_t index = make_whole(value, largest_int, place);
                    index >= array_size(member.target)) {
                    fail(place, fmt::format("{}/{} does not exist", member.target, index));
                }
                return;
            case Kind::whole:
            case Kind::byte_count:
                make_whole(value, member.kind == Kind::whole ? largest_int : largest_byte_count, place);
                return;
            case Kind::number:
                require(value.is_number(), place, "must be a number");
                value = std::clamp(value.get<double>(), -largest_float, largest_float);
                return;
            case Kind::flag:
                return require(value.is_boolean(), place, "must be true or false");
            case Kind::text:
                return require(value.is_string(), place, "must be a string");
        }
    }

    /// glTF allows 3.0 for 3.
    std::uint64_t make_whole(Json& value, std::uint64_t largest, const Place& place) const {
        const double number = value.is_number() ? value.get<double>() : -1;
        if (number < 0 || number > static_cast<double>(largest) || number != std::floor(number)) {
            fail(place, fmt::format("must be a whole number from 0 to {}", largest));
        }
        const auto whole = static_cast<std::uint64_t>(number);
        value = whole;
        return whole;
    }

    /// What is no array fails in its own turn.
    std::size_t array_size(std::string_view pointer) {
        const auto [entry, is_new] = array_sizes_.try_emplace(pointer);
        if (is_new) {
            const Json::json_pointer array{std::string(pointer)};
            entry->second = file_.contains(array) ? file_[array].size() : 0;
        }
        return entry->second;
    }

    Json& file_;
    Report& report_;
    Schema schema_ = make_schema();
    std::map<std::string_view, std::size_t> array_sizes_;
    std::set<std::string> met_extensions_;
};

}  // namespace

Json checked_json(std::string_view text, Report& report) {
    check_json_depth(text, report);
    Json file;
    try {
        file = Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();  // It starts with "[the library's name for it] ".
        report.fail("its JSON is damaged: " + quote(message.substr(message.find(' ') + 1)));
    }
    SchemaChecker(file, report).check();
    return file;
}

}  // namespace raykiln::io::gltf
