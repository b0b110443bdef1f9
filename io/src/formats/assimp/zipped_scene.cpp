#include "formats/assimp/zipped_scene.h"

#include <pugixml.hpp>

#include "files/file_names.h"
#include "files/zip_archive.h"
#include "formats/assimp/helper_process.h"
#include "text/text_lines.h"
#include "text/uri.h"

namespace raykiln::io::assimp {
namespace {

const ZipArchive::Entry& scene_entry(const ZipArchive& archive, const Report& report) {
    if (const ZipArchive::Entry* const manifest = archive.find("manifest.xml")) {
        pugi::xml_document document;
        document.load_string(archive.read(*manifest).c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
        const std::string_view uri = document.child_value("dae_root");
        if (const auto* const root = archive.find(percent_decoded(uri.substr(0, uri.find('#'))))) {
            return *root;
        }
    }
    for (const ZipArchive::Entry& entry : archive.entries()) {
        if (is_one_of(extension_of(entry.name), {"dae", "ifc", "amf", "xml"}) &&
            entry.name != "manifest.xml" && !entry.name.starts_with("__MACOSX/")) {
            return entry;
        }
    }
    report.fail("it is a zip archive without a Collada, IFC or AMF file");
}

}  // namespace

Imported import_zipped_scene(std::string_view bytes, Report& report) {
    const ZipArchive archive(bytes, report);
    const ZipArchive::Entry& scene = scene_entry(archive, report);
    Imported imported = import_in_helper(archive.read(scene), "scene." + extension_of(scene.name), report);
    for (ImportedImage& image : imported.images) {
        for (const std::filesystem::path& folder : {std::filesystem::path(scene.name).parent_path(), {}}) {
            const ZipArchive::Entry* const entry = archive.find((folder / image.name).native());
            if (entry != nullptr && image.embedded.empty()) {
                image.embedded = archive.read(*entry);
            }
        }
    }
    return imported;
}

}  // namespace raykiln::io::assimp
