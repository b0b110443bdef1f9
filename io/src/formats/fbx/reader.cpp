#include "formats/fbx/reader.h"

#include "formats/fbx/binary.h"
#include "formats/fbx/cameras_and_lights.h"
#include "formats/fbx/document.h"
#include "formats/fbx/meshes.h"
#include "text/text_lines.h"

namespace raykiln::io::fbx {
namespace {

UpAxis read_up_axis(const Properties& settings, Report& report) {
    const double axis = settings.number("UpAxis", 1);
    if ((axis != 1 && axis != 2) || settings.number("UpAxisSign", 1) < 0) {
        report.warn("its up axis is neither +y nor +z, so the scene lies on its side or upside down");
    }
    return axis == 2 ? UpAxis::z : UpAxis::y;
}

Scene read_fbx_scene(std::string_view bytes, Report& report) {
    Document document(bytes, report);
    const Nodes nodes(document);
    Scene scene{.up_axis = read_up_axis(document.settings(), report)};
    add_meshes_and_materials(nodes, scene, document);
    add_cameras_and_lights(nodes, scene, document);
    return scene;
}

std::size_t line_at(std::string_view text, std::size_t offset) {
    NumberedLines lines(text);
    while (lines.next() && text.size() - lines.rest().size() <= offset) {
    }
    return lines.number();
}

}  // namespace

bool recognises(std::string_view bytes) {
    return bytes.starts_with(binary_signature) || without_byte_order_mark(bytes).starts_with("; FBX ") ||
           first_word_of(bytes) == "FBXHeaderExtension:";
}

Scene read(std::string_view bytes, Report& report) {
    try {
        return read_fbx_scene(bytes, report);
    } catch (const FormatError& error) {
        if (bytes.starts_with(binary_signature)) {
            throw;
        }
        report.fail_on_line(line_at(bytes, error.offset()), error.what());
    }
}

}  // namespace raykiln::io::fbx
