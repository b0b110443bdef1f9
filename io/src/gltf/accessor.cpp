#include "gltf/accessor.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace raykiln::io::gltf {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's numbers are copied as they are");

template <class T>
double load_component(const char* element, int i, bool normalized) {
    T value{};
    std::memcpy(&value, element + i * sizeof(T), sizeof(T));
    return std::is_integral_v<T> && normalized ? std::max(value / double{std::numeric_limits<T>::max()}, -1.0)
                                               : value;
}

/// Fills in the data and the stride of `layout`. `owner` is the accessor to blame.
Accessor::Layout located(Accessor::Layout layout, const Document& document, int view, std::size_t offset,
                         int owner) {
    const int component_size = tinygltf::GetComponentSizeInBytes(layout.component_type);
    if (component_size < 0 || component_size > 4) {
        document.fail("accessors", owner, fmt::format("unknown component type {}", layout.component_type));
    }
    if (view < 0) {
        if (layout.count > max_elements_without_data) {
            document.fail("accessors", owner,
                          fmt::format("it has no data, and more elements than the limit of {}",
                                      max_elements_without_data));
        }
        return layout;
    }
    const std::size_t size = static_cast<std::size_t>(component_size) * layout.components;
    const std::size_t view_stride = document.model().bufferViews[view].byteStride;
    layout.stride = view_stride != 0 ? view_stride : size;
    if (layout.stride < size) {
        document.fail("accessors", owner,
                      fmt::format("its elements of {} bytes overlap at a stride of {}", size, layout.stride));
    }
    const std::string_view bytes = document.view_bytes(view);
    const std::size_t end = offset + (layout.count == 0 ? 0 : (layout.count - 1) * layout.stride + size);
    if (end > bytes.size()) {
        document.fail(
            "accessors", owner,
            fmt::format("it ends at byte {} of /bufferViews/{}, which has {}", end, view, bytes.size()));
    }
    layout.data = bytes.data() + offset;
    return layout;
}

}  // namespace

Accessor::Accessor(const Document& document, int index) {
    const tinygltf::Accessor& source = document.model().accessors[index];
    layout_ = located({.count = source.count,
                       .components = tinygltf::GetNumComponentsInType(source.type),
                       .component_type = source.componentType,
                       .normalized = source.normalized},
                      document, source.bufferView, source.byteOffset, index);
    if (source.sparse.isSparse) {
        read_sparse_part(document, index);
    }
}

void Accessor::read_sparse_part(const Document& document, int index) {
    const auto& sparse = document.model().accessors[index].sparse;
    replacements_ = layout_;
    replacements_.count = sparse.count;
    replacements_ =
        located(replacements_, document, sparse.values.bufferView, sparse.values.byteOffset, index);
    const Accessor indices(
        located({.count = replacements_.count, .component_type = sparse.indices.componentType}, document,
                sparse.indices.bufferView, sparse.indices.byteOffset, index));
    if (!indices.holds_indices()) {
        document.fail("accessors", index, "its sparse indices are not unsigned integers");
    }
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const std::uint32_t replaced = indices.index(i);
        if (replaced >= size() || (i > 0 && replaced <= replaced_.back())) {
            document.fail("accessors", index,
                          fmt::format("its sparse index {} is out of range or out of order", replaced));
        }
        replaced_.push_back(replaced);
    }
}

double sparse_index_size(const Document& document, int accessor) {
    const auto& sparse = document.model().accessors[accessor].sparse;
    return sparse.isSparse ? static_cast<double>(sparse.count) * sizeof(std::uint32_t) : 0;
}

bool Accessor::holds_indices() const {
    const int type = layout_.component_type;
    return !layout_.normalized &&
           (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE || type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
            type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT);
}

V4f Accessor::vector(std::size_t i) const {
    const char* data = element(i);
    V4f value(0);
    for (int c = 0; c < std::min(layout_.components, 4); ++c) {
        value[c] = static_cast<float>(component(data, c));
    }
    return value;
}

std::uint32_t Accessor::index(std::size_t i) const {
    return static_cast<std::uint32_t>(component(element(i), 0));
}

M44d Accessor::matrix(std::size_t i) const {
    const char* data = element(i);
    M44d value;  // glTF's columns are Imath's rows.
    for (int c = 0; c < 16; ++c) {
        value[c / 4][c % 4] = component(data, c);
    }
    return value;
}

const char* Accessor::element(std::size_t i) const {
    const auto found = std::lower_bound(replaced_.begin(), replaced_.end(), i);
    if (found != replaced_.end() && *found == i) {
        return replacements_.data + (found - replaced_.begin()) * replacements_.stride;
    }
    return layout_.data + i * layout_.stride;
}

double Accessor::component(const char* element, int i) const {
    if (element == nullptr) {
        return 0;
    }
    switch (layout_.component_type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
            return load_component<std::int8_t>(element, i, layout_.normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return load_component<std::uint8_t>(element, i, layout_.normalized);
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return load_component<std::int16_t>(element, i, layout_.normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return load_component<std::uint16_t>(element, i, layout_.normalized);
        case TINYGLTF_COMPONENT_TYPE_INT:
            return load_component<std::int32_t>(element, i, layout_.normalized);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return load_component<std::uint32_t>(element, i, layout_.normalized);
        default:
            return load_component<float>(element, i, false);
    }
}

}  // namespace raykiln::io::gltf
