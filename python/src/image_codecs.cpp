#include "image_codecs.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstring>
#include <optional>

#include "arrays.h"
#include "gil.h"
#include "memory_file.h"
#include "oiio_codecs.h"
#include "values.h"

namespace raykiln::python {
namespace {

using io::ImageAttribute;
using io::ImageHeader;
using io::ImageRegion;
using io::SampleType;

/// In the order of `SampleType`, by OpenImageIO's names.
constexpr std::array sample_names{"uint8", "uint16", "half", "float"};
constexpr std::array<std::size_t, 4> sample_sizes{1, 2, 2, 4};

/// Runs a step with the GIL. No object of Python leaves it, not even in an exception.
template <class Step>
void in_python(const Step& step) {
    with_gil([&] {
        try {
            step();
        } catch (const nb::python_error& error) {
            if (error.matches(PyExc_MemoryError)) {
                throw std::bad_alloc();
            }
            // Ctrl-C, to be raised again once the libraries have returned.
            if (!error.matches(PyExc_Exception)) {
                PyErr_SetInterrupt();
            }
            throw Error(string_of(nb::str(error.value())));
        }
    });
}

nb::module_ codecs_module() { return nb::module_::import_("raykiln._codecs"); }

/// An open file of `_codecs`, for threads that do not hold the GIL.
class OpenFile {
public:
    explicit OpenFile(nb::object file) : file_(file.release()) {}
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() {
        with_gil([this] { file_.dec_ref(); });
    }

    [[nodiscard]] auto operator[](const char* name) const { return file_.attr(name); }

private:
    nb::handle file_;
};

nb::tuple region_for_python(const ImageRegion& r) { return nb::make_tuple(r.x, r.y, r.width, r.height); }

ImageRegion region_of(nb::handle r) {
    return {nb::cast<int>(r[0]), nb::cast<int>(r[1]), nb::cast<int>(r[2]), nb::cast<int>(r[3])};
}

ImageAttribute attribute_of(const std::string& type, nb::handle value) {
    if (type == "int") {
        return nb::cast<std::vector<int>>(value);
    }
    if (type == "float") {
        return nb::cast<std::vector<float>>(value);
    }
    if (type == "double") {
        return nb::cast<std::vector<double>>(value);
    }
    return type == "string" ? ImageAttribute(string_of(nb::str(value))) : ImageAttribute();
}

ImageHeader header_of(nb::handle given) {
    ImageHeader header{
        .data_window = region_of(given.attr("data_window")),
        .display_window = region_of(given.attr("display_window")),
        .tile_size = {nb::cast<int>(given.attr("tile_size")[0]), nb::cast<int>(given.attr("tile_size")[1])},
        .alpha_channel = nb::cast<int>(given.attr("alpha_channel")),
        .is_flat = nb::cast<bool>(given.attr("is_flat"))};
    for (const nb::handle channel : given.attr("channels")) {
        const auto type =
            std::ranges::find(sample_names, nb::cast<std::string>(channel[1])) - sample_names.begin();
        header.channels.push_back({string_of(nb::str(channel[0])), static_cast<SampleType>(type)});
    }
    for (const auto [name, typed] : nb::dict(given.attr("attributes"))) {
        header.attributes[string_of(nb::str(name))] = attribute_of(nb::cast<std::string>(typed[0]), typed[1]);
    }
    return header;
}

nb::object header_for_python(const ImageHeader& header) {
    nb::list channels;
    for (const auto& [name, type] : header.channels) {
        channels.append(nb::make_tuple(name, sample_names.at(static_cast<std::size_t>(type))));
    }
    nb::dict attributes;
    for (const auto& named : header.attributes) {
        constexpr std::array types{"", "int", "float", "double", "string"};
        std::visit(
            [&]<class Value>(const Value& value) {
                if constexpr (!std::is_same_v<Value, std::monostate>) {
                    attributes[named.first.c_str()] = nb::make_tuple(types.at(named.second.index()), value);
                }
            },
            named.second);
    }
    return codecs_module().attr("Header")(region_for_python(header.data_window),
                                          region_for_python(header.display_window),
                                          nb::make_tuple(header.tile_size.x, header.tile_size.y), channels,
                                          header.alpha_channel, header.is_flat, attributes);
}

class PythonReader : public io::ImageReader {
public:
    PythonReader(const std::string& format, const io::EncodedImage& encoded) {
        const auto* const bytes = std::get_if<std::string_view>(&encoded);
        const std::string path = bytes != nullptr ? copy_.emplace(*bytes).path()
                                                  : std::get<std::filesystem::path>(encoded).string();
        in_python([&] {
            file_.emplace(codecs_module().attr("Reader")(format, nb::bytes(path.c_str())));
            header_ = header_of((*file_)["header"]());
        });
    }

    [[nodiscard]] const ImageHeader& header() const override { return header_; }

    void read(const ImageRegion& region, int channels, SampleType type, void* samples) override {
        const auto kind = static_cast<std::size_t>(type);
        in_python([&] {
            const nb::object read =
                (*file_)["read"](region_for_python(region), channels, sample_names.at(kind));
            const auto array = nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(read);
            if (array.nbytes() != region.area() * channels * sample_sizes.at(kind)) {
                throw Error("damaged or truncated");
            }
            std::memcpy(samples, array.data(), array.nbytes());
        });
    }

private:
    std::optional<io::MemoryFile> copy_;
    std::optional<OpenFile> file_;
    ImageHeader header_;
};

/// OpenImageIO's Python interface writes only to a path, so the image is first made in a file in memory.
class PythonWriter : public io::ImageWriter {
public:
    PythonWriter(const std::string& format, const ImageHeader& header, std::ostream& stream)
        : stream_(stream),
          row_bytes_(header.data_window.width * header.channels.size() *
                     sample_sizes.at(static_cast<std::size_t>(header.channels.front().type))) {
        in_python([&] {
            file_.emplace(codecs_module().attr("Writer")(format, encoded_.path(), header_for_python(header)));
        });
    }

    void write(int rows, const void* samples) override {
        in_python([&] { (*file_)["write"](rows, nb::bytes(samples, rows * row_bytes_)); });
    }

    void finish() override {
        in_python([&] { (*file_)["finish"](); });
        std::ifstream source(encoded_.path(), std::ios::binary);
        // The copy ends early, but without a failure, where the stream takes only a part.
        if (!(stream_ << source.rdbuf()) || source.peek() != std::ifstream::traits_type::eof()) {
            throw std::system_error(errno, std::generic_category());
        }
    }

private:
    std::ostream& stream_;
    std::size_t row_bytes_;
    io::MemoryFile encoded_{""};
    std::optional<OpenFile> file_;
};

class PythonCodecs : public io::OiioCodecs {
    [[nodiscard]] std::unique_ptr<io::ImageReader> open_with_oiio(
        const std::string& format, const io::EncodedImage& encoded) const override {
        return std::make_unique<PythonReader>(format, encoded);
    }

    [[nodiscard]] std::unique_ptr<io::ImageWriter> create(const std::string& format,
                                                          const ImageHeader& header,
                                                          std::ostream& stream) const override {
        return std::make_unique<PythonWriter>(format, header, stream);
    }
};

const io::ImageCodecs& load_python_codecs() {
    static const PythonCodecs codecs;
    try {
        in_python([] { codecs_module(); });
    } catch (const Error& error) {
        throw Error(std::string("cannot load the image codecs: ") + error.what());
    }
    return codecs;
}

}  // namespace

void use_python_image_codecs() { io::use_image_codecs(load_python_codecs); }

}  // namespace raykiln::python
