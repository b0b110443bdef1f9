#include "scene_files.h"

#include <utility>

#include "sandbox.h"

namespace raykiln::io::assimp {
namespace {

std::optional<std::string> receive_answer() {
    std::optional<Message> answer = library_socket.receive(allow_for_input);
    if (!answer) {
        _exit(1);
    }
    return answer->kind == MessageKind::file ? std::optional(std::move(answer->text)) : std::nullopt;
}

}  // namespace

const Source& SceneFiles::receive_scene(const std::string& name) {
    path_of_name_[name] = "";
    return source_of_path_[""] = prepare_source(receive_answer().value_or(""), format_of_name(name));
}

const std::optional<std::string>& SceneFiles::path_of(const std::string& name) {
    const auto [entry, is_new] = path_of_name_.try_emplace(name);
    if (is_new) {
        library_socket.send(MessageKind::find_file, name);
        entry->second = receive_answer();
    }
    return entry->second;
}

const Source* SceneFiles::read(const std::string& name) {
    const std::optional<std::string>& path = path_of(name);
    if (!path) {
        return nullptr;
    }
    const auto [entry, is_new] = source_of_path_.try_emplace(*path);
    if (is_new) {
        library_socket.send(MessageKind::read_file, name);
        entry->second = prepare_source(receive_answer().value_or(""), format_of_name(name));
    }
    return &entry->second;
}

}  // namespace raykiln::io::assimp
