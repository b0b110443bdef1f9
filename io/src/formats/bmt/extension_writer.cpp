#include "formats/bmt/extension_writer.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "formats/bmt/byte_writer.h"
#include "formats/bmt/fields.h"
#include "formats/bmt/format.h"
#include "formats/bmt/words.h"

namespace raykiln::io::bmt {
namespace {

/// Numbers images in the order of their first use.
struct ImageNumbers {
    std::unordered_map<const Image*, std::uint32_t> numbers{};
    std::vector<const Image*> in_order{};

    std::uint32_t of(const Image* image) {
        if (image == nullptr) {
            return no_image;
        }
        const auto [entry, is_new] = numbers.try_emplace(image, static_cast<std::uint32_t>(in_order.size()));
        if (is_new) {
            in_order.push_back(image);
        }
        return entry->second;
    }
};

/// Cuts data into `x` records, and hands them to a sink in blocks.
class RecordStream {
public:
    RecordStream(const Sink& sink, std::uint32_t max_record_size)
        : sink_(sink), max_record_size_(max_record_size) {}

    void start(std::string_view name, std::uint64_t size) {
        room_ = std::min<std::uint64_t>(size, max_record_size_);
        beyond_ = size - room_;
        std::string header = static_cast<char>(Tag::extension) + std::string(name);
        put(header, static_cast<std::uint32_t>(room_));
        sink_(header);
    }

    template <std::size_t word>
    void write(const void* data, std::size_t size) {
        for (std::size_t done = 0; done < size;) {
            const std::size_t part = std::min(size - done, block_size);
            copy_words<word>(static_cast<const char*>(data) + done, part, &buffer_[used_]);
            done += part;
            used_ += part;
            if (used_ >= block_size) {
                flush();
            }
        }
    }

    void flush() {
        for (std::string_view rest(buffer_.data(), std::exchange(used_, 0)); !rest.empty();) {
            if (room_ == 0) {
                start(extension::more, beyond_);
            }
            const std::string_view part = rest.substr(0, room_);
            sink_(part);
            room_ -= part.size();
            rest.remove_prefix(part.size());
        }
    }

private:
    static constexpr std::size_t block_size = 1U << 14U;

    const Sink& sink_;
    std::uint32_t max_record_size_;
    /// How much of the data is still to come in this record, and after it.
    std::uint64_t room_ = 0;
    std::uint64_t beyond_ = 0;
    std::vector<char> buffer_ = std::vector<char>(2 * block_size);
    std::size_t used_ = 0;
};

template <class Field>
bool is_default(const Field& field, const Field& fallback) {
    return field == fallback;
}

bool is_default(const ExactPoint<const V3d>& field, const ExactPoint<const V3d>& /*fallback*/) {
    return !field.unless_floats();
}

/// Without the last fields, if they were added later and have their defaults. Earlier versions, which lack
/// those, then read the file without a warning.
template <Structure T, std::size_t count = std::tuple_size_v<decltype(fields<T>)>>
int needed_field_count(const T& structure) {
    if constexpr (count > original_field_count<T>) {
        static const T defaults{};
        constexpr auto last = std::get<count - 1>(fields<T>);
        if (is_default(field_of(structure, last), field_of(defaults, last))) {
            return needed_field_count<T, count - 1>(structure);
        }
    }
    return static_cast<int>(count);
}

/// Encodes values into a stream or, without one, only measures them.
class Encoder {
public:
    Encoder(ImageNumbers& images, RecordStream* stream) : images_(images), stream_(stream) {}

    /// The data of a record, whose length is the record's own.
    template <class T>
    std::uint64_t bare(const T& value) {
        if constexpr (Structure<T>) {
            for_each_field(value, [this, left = needed_field_count(value)](const auto& field) mutable {
                if (left-- > 0) {
                    this->add(field);
                }
            });
        } else {
            add(value);
        }
        return size_;
    }

private:
    template <Words T>
    void add_words(const T* values, std::size_t count) {
        size_ += count * sizeof(T);
        if (stream_ != nullptr) {
            stream_->write<word_size<T>>(values, count * sizeof(T));
        }
    }

    template <class T>
    void add(const T& value) {
        if constexpr (Words<T>) {
            add_words(&value, 1);
        } else if constexpr (Structure<T>) {
            add(stream_ != nullptr ? Encoder(images_, nullptr).bare(value) : 0);
            bare(value);
        } else if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>) {
            add(static_cast<std::uint8_t>(value));
        } else {
            add(std::uint64_t{value.size()});
            if constexpr (Words<typename T::value_type>) {
                add_words(value.data(), value.size());
            } else {
                std::for_each(value.begin(), value.end(),
                              [this](const auto& element) { this->add(element); });
            }
        }
    }

    template <class T>
    void add(const Textured<T>& value) {
        add(value.factor);
        add(value.texture);
    }

    template <class... T>
    void add(const std::variant<T...>& value) {
        add(static_cast<std::uint8_t>(value.index()));
        std::visit([this](const auto& kind) { this->add(kind); }, value);
    }

    void add(const V3d& point) { add(V3f(point)); }
    void add(const ExactPoint<const V3d>& exact) {
        const std::optional<V3d> point = exact.unless_floats();
        add(point ? std::optional(std::array{point->x, point->y, point->z}) : std::nullopt);
    }

    template <class T>
    void add(const std::optional<T>& value) {
        add(value.has_value());
        if (value) {
            add(*value);
        }
    }

    void add(const std::pair<std::string, std::string>& pair) {
        add(pair.first);
        add(pair.second);
    }

    void add(const std::shared_ptr<const Image>& image) { add(images_.of(image.get())); }

    template <class Matrix>
    void add_matrix(const Matrix& matrix) {
        for_each_stored_element(matrix, [this](float element) { this->add(element); });
    }

    void add(const M33f& matrix) { add_matrix(matrix); }
    void add(const M44f& matrix) { add_matrix(matrix); }

    ImageNumbers& images_;
    RecordStream* stream_;
    std::uint64_t size_ = 0;
};

class ExtensionWriter {
public:
    ExtensionWriter(const Sink& sink, std::uint32_t max_record_size) : stream_(sink, max_record_size) {}

    /// The images that it is the first to use go before it.
    template <class T>
    void record(std::string_view name, const T& value) {
        const std::size_t known_images = images_.in_order.size();
        const std::uint64_t size = Encoder(images_, nullptr).bare(value);
        for (std::size_t i = known_images; i < images_.in_order.size(); ++i) {
            const Image& image = *images_.in_order[i];
            write(extension::image, image, Encoder(images_, nullptr).bare(image));
        }
        write(name, value, size);
    }

    template <class T>
    void records(std::string_view name, const std::vector<T>& values) {
        for (const T& value : values) {
            record(name, value);
        }
    }

private:
    template <class T>
    void write(std::string_view name, const T& value, std::uint64_t size) {
        stream_.start(name, size);
        Encoder(images_, &stream_).bare(value);
        stream_.flush();
    }

    RecordStream stream_;
    ImageNumbers images_;
};

}  // namespace

void write_whole(const Scene& scene, const Sink& sink, std::uint32_t max_record_size) {
    sink(std::string(magic) + char{newest_version});
    ExtensionWriter writer(sink, max_record_size);
    writer.records(extension::texture, scene.textures);
    writer.records(extension::medium, scene.media);
    writer.records(extension::material, scene.materials);
    writer.records(extension::mesh, scene.meshes);
    writer.records(extension::group, scene.groups);
    writer.records(extension::camera, scene.cameras);
    if (scene.bsp) {
        writer.record(extension::bsp, *scene.bsp);
    }
    writer.record(extension::scene, scene);
}

}  // namespace raykiln::io::bmt
