// A .blend file is a dump of Blender's memory, in blocks, with a catalogue of its structures called SDNA.
// Blender takes a pointer to a block that was not saved for null, where Assimp fails or follows it astray.
// Assimp also shades every face smooth.

#include <algorithm>
#include <cstdint>

#include "byte_reader.h"
#include "raykiln/scene/diagnostics.h"
#include "source.h"
#include "text/text_lines.h"

namespace raykiln::io::assimp {
namespace {

struct BlendField {
    /// As declared in C, such as `*mat[4]`.
    std::string_view declaration{};
    std::string_view type{};
    std::size_t offset = 0;
    std::size_t count = 1;
    bool is_pointer = false;
};

struct BlendStructure {
    std::string_view name{};
    std::size_t size = 0;
    std::vector<BlendField> fields{};

    [[nodiscard]] const BlendField* field(std::string_view start) const {
        const auto found = std::ranges::find_if(
            fields, [&](const BlendField& f) { return f.declaration.starts_with(start); });
        return found != fields.end() ? &*found : nullptr;
    }
};

struct BlendBlock {
    /// In the file.
    std::size_t offset = 0;
    std::size_t size = 0;
    /// 0 stands for plain data.
    std::uint32_t structure = 0;
};

std::size_t elements_of_declaration(std::string_view declaration) {
    std::size_t count = 1;
    for (std::size_t at = declaration.find('['); at != std::string_view::npos;
         at = declaration.find('[', at + 1)) {
        count *= word_as<std::uint16_t>(declaration.substr(at + 1, declaration.find(']', at) - at - 1))
                     .value_or(1);
    }
    return count;
}

class BlendFile {
public:
    explicit BlendFile(std::string& bytes)
        : bytes_(bytes),
          pointer_size_(bytes[7] == '_' ? 4 : 8),
          order_(bytes[8] == 'v' ? std::endian::little : std::endian::big) {
        ByteReader in(bytes, order_);
        in.take(12);
        in.expect("a block");
        while (in.remaining() > 0) {
            const std::string_view code = in.take(4);
            if (code == "ENDB") {
                break;
            }
            const auto size = in.read<std::uint32_t>();
            const std::uint64_t address = read_pointer(in);
            const auto structure = in.read<std::uint32_t>();
            in.take(4);
            const std::size_t offset = in.offset();
            const std::string_view data = in.take(size);
            if (code == "DNA1") {
                read_catalogue(data);
            } else {
                block_at_[address] = {offset, size, structure};
            }
        }
    }

    void clear_dangling_pointers() {
        for (const auto& [address, block] : block_at_) {
            for_each_element(block, [&](const BlendStructure& structure, std::size_t offset) {
                clear_dangling_pointers(structure, offset);
            });
        }
    }

    void gather_facts(Source& source) const {
        for (const auto& [address, block] : block_at_) {
            for_each_element(block, [&](const BlendStructure& structure, std::size_t offset) {
                if (structure.name == "Mesh") {
                    const std::string name = name_of_datablock(offset);
                    source.meshes[name] = {.name = name, .is_flat = is_mostly_flat(structure, offset)};
                } else if (const BlendField* const path =
                               structure.name == "Image" ? structure.field("name[") : nullptr) {
                    source.named_files.push_back(text_at(offset + path->offset));
                }
            });
        }
    }

private:
    std::uint64_t read_pointer(ByteReader& in) const {
        return pointer_size_ == 4 ? in.read<std::uint32_t>() : in.read<std::uint64_t>();
    }

    [[nodiscard]] std::uint64_t pointer_at(std::size_t offset) const {
        ByteReader in(std::string_view(bytes_).substr(offset), order_, offset);
        return read_pointer(in);
    }

    [[nodiscard]] std::string text_at(std::size_t offset) const { return &bytes_.at(offset); }

    void read_catalogue(std::string_view data) {
        ByteReader in(data, order_);
        in.expect("the catalogue of structures");
        const auto start_section = [&] { in.take((4 - in.offset() % 4) % 4 + 4); };
        const auto read_names = [&] {
            start_section();
            std::vector<std::string_view> names;
            for (auto count = in.read<std::uint32_t>(); count > 0; --count) {
                names.push_back(in.take(data.substr(in.offset()).find('\0')));
                in.take(1);
            }
            return names;
        };
        in.take(4);
        const std::vector<std::string_view> declarations = read_names();
        const std::vector<std::string_view> types = read_names();
        start_section();
        std::vector<std::size_t> sizes(types.size());
        std::ranges::generate(sizes, [&] { return in.read<std::uint16_t>(); });
        start_section();
        for (auto count = in.read<std::uint32_t>(); count > 0; --count) {
            const auto own_type = in.read<std::uint16_t>();
            BlendStructure structure{types.at(own_type), sizes[own_type]};
            std::size_t offset = 0;
            for (auto fields = in.read<std::uint16_t>(); fields > 0; --fields) {
                const auto type = in.read<std::uint16_t>();
                const std::string_view declaration = declarations.at(in.read<std::uint16_t>());
                const BlendField field{declaration, types.at(type), offset,
                                       elements_of_declaration(declaration),
                                       declaration.find('*') != std::string_view::npos};
                offset += field.count * (field.is_pointer ? pointer_size_ : sizes[type]);
                structure.fields.push_back(field);
            }
            structure_named_[structure.name] = structures_.size();
            structures_.push_back(std::move(structure));
        }
    }

    template <class Visit>
    void for_each_element(const BlendBlock& block, Visit visit) const {
        if (block.structure == 0 || block.structure >= structures_.size()) {
            return;
        }
        const BlendStructure& structure = structures_[block.structure];
        for (std::size_t at = 0; structure.size > 0 && at + structure.size <= block.size;
             at += structure.size) {
            visit(structure, block.offset + at);
        }
    }

    [[nodiscard]] bool is_saved(std::uint64_t address) const {
        const auto after = block_at_.upper_bound(address);
        return after != block_at_.begin() &&
               address - std::prev(after)->first < std::prev(after)->second.size;
    }

    void clear_dangling_pointers(const BlendStructure& structure, std::size_t offset) {
        for (const BlendField& field : structure.fields) {
            const auto inner = field.is_pointer ? structure_named_.end() : structure_named_.find(field.type);
            for (std::size_t i = 0; i < field.count && (field.is_pointer || inner != structure_named_.end());
                 ++i) {
                if (!field.is_pointer) {
                    const BlendStructure& member = structures_[inner->second];
                    clear_dangling_pointers(member, offset + field.offset + i * member.size);
                } else if (const std::size_t at = offset + field.offset + i * pointer_size_;
                           !is_saved(pointer_at(at))) {
                    std::fill_n(&bytes_[at], pointer_size_, '\0');
                }
            }
        }
    }

    /// It starts with an ID, whose name has two letters for its kind.
    [[nodiscard]] std::string name_of_datablock(std::size_t offset) const {
        const BlendField* const name = structures_[structure_named_.at("ID")].field("name[");
        return name != nullptr ? text_at(offset + name->offset + 2) : "";
    }

    [[nodiscard]] bool is_mostly_flat(const BlendStructure& mesh, std::size_t offset) const {
        constexpr char smooth_flag = 1;
        std::int64_t lead_of_flat = 0;
        for (const std::string_view list : {"*mpoly", "*mface"}) {
            const BlendField* const pointer = mesh.field(list);
            const auto faces =
                pointer != nullptr ? block_at_.find(pointer_at(offset + pointer->offset)) : block_at_.end();
            if (faces != block_at_.end()) {
                for_each_element(faces->second, [&](const BlendStructure& face, std::size_t at) {
                    const BlendField* const flags = face.field("flag");
                    lead_of_flat +=
                        flags != nullptr && (bytes_.at(at + flags->offset) & smooth_flag) == 0 ? 1 : -1;
                });
            }
        }
        return lead_of_flat > 0;
    }

    std::string& bytes_;
    std::size_t pointer_size_;
    std::endian order_;
    std::map<std::uint64_t, BlendBlock> block_at_;
    std::vector<BlendStructure> structures_;
    std::map<std::string_view, std::size_t> structure_named_;
};

}  // namespace

void rewrite_blend(Source& source) {
    const std::string_view start = std::string_view(source.bytes).substr(0, 12);
    const bool is_zstandard = start.starts_with("\x28\xB5\x2F\xFD");
    const bool has_header = start.size() == 12 && start.starts_with("BLENDER");
    if (is_zstandard || (has_header && (is_digit(start[7]) || start.substr(9) >= "400"))) {
        throw Error("it is from Blender 4 or later, or compressed by Blender 3, so export it as glTF");
    }
    if (has_header) {
        BlendFile file(source.bytes);
        file.clear_dangling_pointers();
        file.gather_facts(source);
    }
}

}  // namespace raykiln::io::assimp
