#include "formats/gltf/accessor.h"

#include <fmt/format.h>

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

std::size_t size_of(ComponentType type) {
    return type <= ComponentType::uint8 ? 1 : type <= ComponentType::uint16 ? 2 : 4;
}

/// Fills in the data, the stride and the type of `layout`. `owner` is the accessor to blame.
Accessor::Layout located(Accessor::Layout layout, const Document& document, const StoredArray& array,
                         int owner) {
    const auto& [view, offset, component_type, own_stride] = array;
    layout.component_type = component_type;
    if (view < 0) {
        if (layout.count > max_elements_without_data) {
            document.fail("accessors", owner,
                          fmt::format("it has no data, and more elements than the limit of {}",
                                      max_elements_without_data));
        }
        return layout;
    }
    const std::size_t size = size_of(component_type) * layout.components;
    const std::size_t stated_stride = own_stride != 0 ? own_stride : document.model().views[view].stride;
    layout.stride = stated_stride != 0 ? stated_stride : size;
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
    const StoredAccessor& source = document.model().accessors[index];
    layout_ =
        located({.count = source.count, .components = source.components, .normalized = source.normalized},
                document, source.values, index);
    if (source.sparse) {
        read_sparse_part(document, *source.sparse, index);
    }
}

void Accessor::read_sparse_part(const Document& document, const StoredAccessor::Sparse& sparse, int owner) {
    replacements_ = layout_;
    replacements_.count = sparse.count;
    replacements_ = located(replacements_, document, sparse.values, owner);
    const Accessor indices(located({.count = sparse.count}, document, sparse.indices, owner));
    if (!indices.holds_indices()) {
        document.fail("accessors", owner, "its sparse indices are not unsigned integers");
    }
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const std::uint32_t replaced = indices.index(i);
        if (replaced >= size() || (i > 0 && replaced <= replaced_.back())) {
            document.fail("accessors", owner,
                          fmt::format("its sparse index {} is out of range or out of order", replaced));
        }
        replaced_.push_back(replaced);
    }
}

double sparse_index_size(const Document& document, int accessor) {
    const auto& sparse = document.model().accessors[accessor].sparse;
    return sparse ? static_cast<double>(sparse->count) * sizeof(std::uint32_t) : 0;
}

bool Accessor::holds_indices() const {
    using enum ComponentType;
    const ComponentType type = layout_.component_type;
    return !layout_.normalized && (type == uint8 || type == uint16 || type == uint32);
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
        case ComponentType::int8:
            return load_component<std::int8_t>(element, i, layout_.normalized);
        case ComponentType::uint8:
            return load_component<std::uint8_t>(element, i, layout_.normalized);
        case ComponentType::int16:
            return load_component<std::int16_t>(element, i, layout_.normalized);
        case ComponentType::uint16:
            return load_component<std::uint16_t>(element, i, layout_.normalized);
        case ComponentType::int32:
            return load_component<std::int32_t>(element, i, layout_.normalized);
        case ComponentType::uint32:
            return load_component<std::uint32_t>(element, i, layout_.normalized);
        default:
            return load_component<float>(element, i, false);
    }
}

}  // namespace raykiln::io::gltf
