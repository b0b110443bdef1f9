#include "assimp/import.h"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <algorithm>
#include <array>
#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <cerrno>
#include <map>
#include <new>
#include <set>

#include "assimp/child_process.h"
#include "assimp/extract.h"
#include "input_file.h"
#include "named_files.h"
#include "text_lines.h"

namespace raykiln::io::assimp {
namespace {

/// The scene from memory, and the regular files that it names.
class LocalFiles : public Assimp::IOSystem {
public:
    LocalFiles(std::string name, std::string_view bytes, const std::filesystem::path& path)
        : name_(std::move(name)), bytes_(bytes), files_(Report(path, unused_)) {
        allow_for_input(bytes.size());
    }

    bool Exists(const char* name) const override { return name == name_ || files_.find(name); }
    char getOsSeparator() const override { return '/'; }
    void Close(Assimp::IOStream* stream) override { delete stream; }

    Assimp::IOStream* Open(const char* name, const char* mode) override {
        const std::optional<std::string_view> contents = mode[0] == 'r' ? contents_of(name) : std::nullopt;
        return contents ? new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(contents->data()),
                                                     contents->size())
                        : nullptr;
    }

private:
    std::optional<std::string_view> contents_of(const std::string& name) {
        if (name == name_) {
            return bytes_;
        }
        const std::optional<std::filesystem::path> file = files_.find(name);
        if (!file) {
            return std::nullopt;
        }
        const auto [entry, is_new] = others_.try_emplace(*file);
        if (is_new) {
            allow_for_input(std::filesystem::file_size(*file));
            Warnings none;
            entry->second = read_whole_file(Report(*file, none));
        }
        return entry->second;
    }

    std::string name_;
    std::string_view bytes_;
    Warnings unused_;
    mutable NamedFiles files_;
    std::map<std::filesystem::path, std::string> others_;
};

/// Parts of what Assimp says about sound files, or about things that a still picture does not use.
constexpr auto harmless_complaints = std::to_array<std::string_view>(
    {"Skipping one or more lines", "newer format version", "animation", "MD5ANIM", "ENVL", "SPAN",
     "Bone index", "Ignored file of", "No hierarchy information", "No material specified",
     "no material assigned", "shading mode not recognized", "unable to determine UV channel",
     "UVs are declared to be 3D", "additional binormal", "additional tangent", "Did not find a field",
     "<add reason>"});

/// Assimp reads on past much damage, and says so only in its log.
class Complaints : public Assimp::LogStream {
public:
    explicit Complaints(std::vector<std::string>& warnings) : warnings_(warnings) {}

    void write(const char* line) override {
        constexpr std::size_t most_kinds = 8;
        std::string_view text(line);
        text = text.substr(std::min(text.find(": ") + 2, text.size()));  // After "Warn,  T0: ".
        const std::string warning =
            "Assimp says " + quote(without_outer_blanks(text.substr(0, text.find('\n'))));
        if (std::any_of(harmless_complaints.begin(), harmless_complaints.end(),
                        [&](std::string_view part) { return text.find(part) != std::string_view::npos; })) {
            return;
        }
        const bool is_listed = kinds_.contains(warning) || kinds_.size() < most_kinds;
        warnings_.push_back(is_listed ? *kinds_.insert(warning).first : "Assimp has another complaint");
    }

private:
    std::vector<std::string>& warnings_;
    std::set<std::string> kinds_;
};

}  // namespace

Imported import_file(std::string_view bytes, const std::filesystem::path& path, std::string_view format) {
    // The process ends with this import, and a damaged scene may crash as it is freed, so these stay.
    static std::vector<std::string>& complaints = *new std::vector<std::string>;
    static Assimp::Importer& importer = *new Assimp::Importer;
    Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)
        ->attachStream(new Complaints(complaints), Assimp::Logger::Warn | Assimp::Logger::Err);

    const std::string name = path.stem().string() + "." + std::string(format);
    importer.SetIOHandler(new LocalFiles(name, bytes, path));
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    errno = 0;
    const aiScene* const scene = importer.ReadFile(name, aiProcess_GenUVCoords | aiProcess_TransformUVCoords);
    if (scene == nullptr) {
        // The XML parser and zlib use `malloc`, and their failure is reported as damage.
        if (errno == ENOMEM) {
            throw std::bad_alloc();
        }
        throw Error(quote(importer.GetErrorString()));
    }
    Imported imported = extract(*scene, format);
    imported.warnings.insert(imported.warnings.begin(), complaints.begin(), complaints.end());
    return imported;
}

}  // namespace raykiln::io::assimp
