#include "formats/obj/materials.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "files/input_file.h"
#include "files/named_files.h"
#include "formats/obj/translation.h"
#include "image/udim/tile_names.h"
#include "text/text_lines.h"

namespace raykiln::io::obj {
namespace {

/// A `#` may also be part of a name, so this is for a name that does not lead anywhere as a whole.
std::string_view name_before_comment(std::string_view name) {
    return without_outer_blanks(name.substr(0, std::min(name.find(" #"), name.find("\t#"))));
}

/// The MTL files of one OBJ file. Of two materials with one name, the first counts.
class Libraries {
public:
    Libraries(const Document& document, Report& report)
        : model_blender_(document.blender), report_(report), files_(report) {
        for (const std::string& name : document.other_files) {
            files_.note(locate({}, name));
        }
        std::unordered_set<std::string_view> seen;
        for (const std::string& arguments : document.libraries) {
            if (!arguments.empty() && seen.insert(arguments).second) {
                load_all(arguments);
            }
        }
        // A model and its library are often renamed together, without a change to `mtllib`.
        const std::string own = report.path().stem().string() + ".mtl";
        const bool takes_own = libraries_.empty() && files_.find(own);
        if (takes_own) {
            load(own);
        }
        const std::string outcome = takes_own ? quote(own) + " is used" : "its materials are grey";
        for (const std::string& name : absent_) {
            report_.warn(fmt::format("the material library {} is {}, so {}", quote(name),
                                     files_.why_absent(name), outcome));
        }
    }

    /// Vertex colours multiply, so they get white where the material has no colour of its own.
    MappedMaterial material_named(std::string_view name, bool has_vertex_colors) {
        const Definition* const definition = find_definition(name);
        MappedMaterial mapped = definition != nullptr ? translated(*definition) : MappedMaterial{};
        if (definition == nullptr) {
            mapped.material.name = name;
            warn_of_undefined(name);
        }
        const bool has_own_color =
            definition != nullptr && (definition->material->diffuse || mapped.material.metallic.factor > 0);
        if (has_vertex_colors && !has_own_color) {
            mapped.material.base_color.factor = Rgb(1);
        }
        return mapped;
    }

    [[nodiscard]] bool is_principled(std::string_view name) const {
        const Definition* const definition = find_definition(name);
        return definition != nullptr && definition->exporter().has_value();
    }

private:
    struct LoadedLibrary {
        /// Relative to the scene's.
        std::filesystem::path folder;
        Report report;
        Library contents{};
        std::optional<BlenderExporter> blender{};
    };

    struct Definition {
        const LibraryMaterial* material;
        LoadedLibrary* library;

        [[nodiscard]] std::optional<BlenderExporter> exporter() const {
            return fits_principled(*material) ? library->blender : std::nullopt;
        }
    };

    std::string locate(const std::filesystem::path& folder, std::string_view name) {
        const std::string whole = locate_texture(files_, folder, std::string(without_quotes(name)));
        const std::string_view cut = name_before_comment(name);
        return cut == name || has_texture(files_, whole)
                   ? whole
                   : locate_texture(files_, folder, std::string(without_quotes(cut)));
    }

    /// `mtllib` takes several names, but one name with blanks is more common.
    void load_all(std::string_view arguments) {
        const auto exists = [&](const std::string& name) { return files_.find(name).has_value(); };
        const std::string whole = locate({}, arguments);
        std::vector<std::string> words;
        for (std::string_view rest = name_before_comment(arguments); !exists(whole) && !rest.empty();) {
            words.push_back(locate({}, take_word(rest)));
        }
        if (std::none_of(words.begin(), words.end(), exists)) {
            words = {whole};
        }
        for (const std::string& name : words) {
            load(name);
        }
    }

    /// A library that the scene may not read could name any of the files beside it.
    void note_neighbours(const std::string& library) {
        const std::filesystem::path folder = std::filesystem::path(library).parent_path();
        for (const std::string& neighbour : files_.names_beside(library)) {
            files_.note(folder / neighbour);
        }
    }

    void load(const std::string& name) {
        const std::optional<std::filesystem::path> path = files_.find(name);
        if (!path) {
            absent_.push_back(name);
            if (files_.exists(name)) {
                note_neighbours(name);
            }
            return;
        }
        const auto [entry, is_new] = libraries_.try_emplace(
            *path, LoadedLibrary{std::filesystem::path(name).parent_path(), report_.about(*path)});
        if (LoadedLibrary& library = entry->second; is_new) {
            library.contents = parse_library(read_whole_file(library.report), library.report);
            library.blender = principled_exporter_of(library.contents, model_blender_);
            for (const std::string& file :
                 std::set(library.contents.files.begin(), library.contents.files.end())) {
                files_.note(locate(library.folder, file));
            }
            for (const LibraryMaterial& material : library.contents.materials) {
                definitions_.try_emplace(material.name, Definition{&material, &library});
            }
        }
    }

    [[nodiscard]] const Definition* find_definition(std::string_view name) const {
        for (const std::string_view spelling : {name, name_before_comment(name)}) {
            if (const auto found = definitions_.find(spelling); found != definitions_.end()) {
                return &found->second;
            }
        }
        return nullptr;
    }

    void warn_of_undefined(std::string_view name) {
        const bool is_reported = !absent_.empty() && libraries_.empty();
        // Blender has two names for no material.
        if (!is_reported && !is_one_of(name, {"", "(null)", "None"})) {
            report_.warn(fmt::format("the material {} is in no library, so it is grey", quote(name)));
        }
    }

    MappedMaterial translated(const Definition& definition) {
        const auto& [material, library] = definition;
        MappedMaterial mapped = translate(*material, definition.exporter(), library->report);
        for (auto& [role, map] : mapped.maps) {
            map.source.name = locate(library->folder, map.source.name);
        }
        return mapped;
    }

    std::optional<BlenderVersion> model_blender_;
    Report& report_;
    NamedFiles files_;
    std::map<std::filesystem::path, LoadedLibrary> libraries_;
    std::unordered_map<std::string_view, Definition> definitions_;
    /// The libraries that the model names in vain.
    std::vector<std::string> absent_;
};

}  // namespace

void read_materials(const Document& document, Scene& scene, Report& report) {
    Libraries libraries(document, report);
    std::vector<MappedMaterial> materials;
    materials.reserve(document.material_names.size());
    for (const std::string& name : document.material_names) {
        materials.push_back(libraries.material_named(name, !document.colors.empty()));
    }
    const std::vector<std::size_t> originals = add_mapped_materials(materials, scene, report);
    for (std::size_t i = 0; i < originals.size(); ++i) {
        if (libraries.is_principled(document.material_names[originals[i]])) {
            ignore_alpha_of_color_map(materials[originals[i]], scene.materials[i]);
        }
    }
}

}  // namespace raykiln::io::obj
