#include "formats/viewbsp/face_properties.h"

#include "text/text_lines.h"

namespace raykiln::io::viewbsp {
namespace {

Rgb read_rgb(Record& record) { return {record.fraction(), record.fraction(), record.fraction()}; }

void read_material_key(Record& record, std::string_view key) {
    if (const std::string found = record.keyword(); found != key) {
        record.fail_expecting(key, found);
    }
}

Rgb read_material_color(Record& record, std::string_view key) {
    read_material_key(record, key);
    const Rgb color = read_rgb(record);
    record.real();
    return color;
}

void read_color(Record& record, FaceProperties& face) {
    const std::string form = word_as<std::int64_t>(record.peek()) ? "indexed_col" : record.keyword();
    if (form == "indexed_col") {
        face.color = record.integer("a palette index");
    } else if (form == "rgb_col") {
        face.color = read_rgb(record);
    } else if (form == "material_col") {
        read_material_color(record, "ambient_col");
        face.color = read_material_color(record, "diffuse_col");
        face.specular = read_material_color(record, "specular_col");
        face.emissive = read_material_color(record, "emissive_col");
        read_material_key(record, "shininess");
        face.shininess = record.fraction();
        read_material_key(record, "transparency");
        face.transparency = record.fraction();
    } else {
        record.fail_expecting("a palette index, indexed_col, rgb_col or material_col", form);
    }
}

}  // namespace

FaceProperties read_face_properties(Record& record) {
    FaceProperties face{.line = record.line()};
    const std::string kind = record.keyword();
    if (is_one_of(kind, {"no_shad", "flat_shad", "gouraud_shad", "material_shad"})) {
        face.shade = kind == "no_shad"        ? Shade::constant
                     : kind == "gouraud_shad" ? Shade::smooth
                                              : Shade::flat;
        read_color(record, face);
    } else if (is_one_of(kind,
                         {"afftex_shad", "ipol1tex_shad", "ipol2tex_shad", "persptex_shad", "texmat_shad"})) {
        // The format's own writer drops the colour.
        if (kind == "texmat_shad" && !record.peek().starts_with('"')) {
            read_color(record, face);
        }
        face.texture = record.name();
        if (!face.texture) {
            record.fail_expecting("a texture's name in double quotes", record.rest());
        }
    } else {
        record.fail_expecting("a shading keyword, such as flat_shad", kind);
    }
    record.finish();
    return face;
}

}  // namespace raykiln::io::viewbsp
