#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "formats/gltf/document.h"
#include "raykiln/scene/vectors.h"

namespace raykiln::io::gltf {

/// Such zeros take no room in a file. Real ones are the base of a sparse morph target.
inline constexpr std::size_t max_elements_without_data = 1U << 24U;

/// An array of numbers, vectors or matrices in any of glTF's encodings (glTF 2.0, section 3.6.2).
class Accessor {
public:
    struct Layout {
        /// From the first element on; null for zeros.
        const char* data = nullptr;
        std::size_t count = 0;
        std::size_t stride = 0;
        int components = 1;
        ComponentType component_type = ComponentType::float32;
        bool normalized = false;
    };

    explicit Accessor(const Layout& layout) : layout_(layout) {}
    /// Fails unless all its elements lie within their buffer views.
    Accessor(const Document& document, int index);

    [[nodiscard]] std::size_t size() const { return layout_.count; }
    [[nodiscard]] int components() const { return layout_.components; }
    /// Whether its values are whole numbers that cannot be negative.
    [[nodiscard]] bool holds_indices() const;

    /// Components beyond the element's own are 0.
    [[nodiscard]] V4f vector(std::size_t i) const;
    [[nodiscard]] std::uint32_t index(std::size_t i) const;
    [[nodiscard]] M44d matrix(std::size_t i) const;

private:
    void read_sparse_part(const Document& document, const StoredAccessor::Sparse& sparse, int owner);
    [[nodiscard]] const char* element(std::size_t i) const;
    [[nodiscard]] double component(const char* element, int i) const;

    Layout layout_;
    /// The elements that `replacements_` replaces, in rising order.
    std::vector<std::uint32_t> replaced_;
    Layout replacements_;
};

/// The bytes that an `Accessor` for it takes, each time that one is made.
[[nodiscard]] double sparse_index_size(const Document& document, int accessor);

[[nodiscard]] inline V3f xyz(const V4f& v) { return {v.x, v.y, v.z}; }

}  // namespace raykiln::io::gltf
