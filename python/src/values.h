#pragma once

// Small values, to and from Python.

#include <nanobind/ndarray.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bindings.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/vectors.h"

namespace raykiln::python {

/// Names from files need not be UTF-8, and come back as the same bytes.
inline nb::object text_of(std::string_view bytes) {
    return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "surrogateescape");
}

inline std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

inline std::string string_of(const nb::str& text) {
    return string_of(nb::bytes(text.attr("encode")("utf-8", "surrogateescape")));
}

inline std::vector<std::string> strings_of(const std::vector<nb::bytes>& words) {
    std::vector<std::string> strings;
    strings.reserve(words.size());
    for (const nb::bytes& word : words) {
        strings.push_back(string_of(word));
    }
    return strings;
}

template <class T>
nb::tuple tuple_of(const Imath::Vec3<T>& v) {
    return nb::make_tuple(v.x, v.y, v.z);
}

inline V3d vector_of(nb::handle numbers) {
    return {nb::cast<double>(numbers[0]), nb::cast<double>(numbers[1]), nb::cast<double>(numbers[2])};
}

/// Python's matrices take column vectors, and Imath's take rows.
inline M44d matrix_of(const double* rows) {
    M44d matrix;
    std::copy_n(rows, 16, matrix.getValue());
    return matrix.transposed();
}

using Matrix = nb::ndarray<const double, nb::shape<4, 4>, nb::c_contig, nb::device::cpu>;

/// What the libraries refuse in a scene is, when the caller has just given it, a wrong value.
template <class Step>
auto blaming_the_caller(const Step& step) {
    try {
        return step();
    } catch (const Error& error) {
        throw std::invalid_argument(error.what());
    }
}

inline void warn(const std::string& line) {
    nb::module_::import_("raykiln._errors").attr("warn")(text_of(line));
}

inline void warn(const Warnings& warnings) {
    for (const std::string& line : warnings.lines()) {
        warn(line);
    }
}

}  // namespace raykiln::python
