// The hashes are stored in checkpoints, so whatever changes them makes those useless.

#include <OpenImageIO/hash.h>
#include <tbb/parallel_for.h>

#include <unordered_map>
#include <utility>

#include "bmt/byte_writer.h"
#include "bmt/extension_writer.h"
#include "raykiln/io/internal/checkpoint.h"
#include "report.h"

namespace raykiln {
namespace {

/// XXH64 over blocks of one size, each seeded by the one before, so that it does not matter how the bytes
/// arrive.
class BlockHash {
public:
    void add(std::string_view bytes) {
        while (block_.size() + bytes.size() >= block_size) {
            const std::size_t part = block_size - block_.size();
            block_.append(bytes.substr(0, part));
            bytes.remove_prefix(part);
            earlier_ = value();
            block_.clear();
        }
        block_.append(bytes);
    }

    void add(std::uint64_t number) {
        std::string bytes;
        io::bmt::put(bytes, number);
        add(bytes);
    }

    void add(const Scene& part) { io::bmt::write_whole(part, sink()); }

    [[nodiscard]] io::bmt::Sink sink() {
        return [this](std::string_view bytes) { add(bytes); };
    }

    [[nodiscard]] std::uint64_t value() const {
        return OIIO::xxhash::XXH64(block_.data(), block_.size(), earlier_);
    }

private:
    static constexpr std::size_t block_size = 1U << 14U;

    std::string block_;
    std::uint64_t earlier_ = 0;
};

/// Sorts a scene into the parts that a user would name. Meshes and images, the bulk, are hashed in parallel.
class ContentHasher {
public:
    explicit ContentHasher(const Scene& scene) {
        add_meshes(scene.meshes);
        add_groups(scene);
        parts_["the materials"].add(Scene{.materials = scene.materials});
        add_textures(scene.textures);
    }

    [[nodiscard]] ContentHashes hashes() const {
        ContentHashes result;
        for (const auto& [name, hash] : parts_) {
            result[name] = hash.value();
        }
        return result;
    }

private:
    static constexpr const char* geometry = "the geometry";

    template <class Write>
    static std::vector<std::uint64_t> hash_each(std::size_t count, const Write& write) {
        std::vector<std::uint64_t> values(count);
        tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
            BlockHash hash;
            write(i, hash);
            values[i] = hash.value();
        });
        return values;
    }

    void add_meshes(const std::vector<Mesh>& meshes) {
        const auto write = [&](std::size_t i, BlockHash& hash) {
            io::bmt::write_mesh(meshes[i], hash.sink());
        };
        for (const std::uint64_t value : hash_each(meshes.size(), write)) {
            parts_[geometry].add(value);
        }
    }

    void add_groups(const Scene& scene) {
        Scene layout{.groups = scene.groups, .root = scene.root};
        for (std::size_t i = 0; i < layout.groups.size(); ++i) {
            take_lights(layout.groups[i], i + 1);
        }
        take_lights(layout.root, 0);
        parts_[geometry].add(layout);
    }

    void take_lights(Group& group, std::size_t number) {
        for (Light& light : std::exchange(group.lights, {})) {
            auto* const environment = std::get_if<EnvironmentLight>(&light);
            if (environment != nullptr) {
                environment->path.clear();  // It may be as a user typed it, from any folder.
            }
            BlockHash& part = parts_[environment != nullptr ? "the environment" : "the lights"];
            part.add(number);
            part.add(Scene{.root = {.lights = {light}}});
        }
    }

    void add_textures(std::vector<Texture> textures) {
        std::unordered_map<const Image*, std::size_t> number_of_image;
        std::vector<std::shared_ptr<const Image>> images;
        std::vector<std::pair<std::string, std::size_t>> uses;
        for (Texture& texture : textures) {
            if (auto* use = std::get_if<ImageTexture>(&texture)) {
                const auto [entry, is_new] = number_of_image.try_emplace(use->image.get(), images.size());
                if (is_new) {
                    images.push_back(use->image);
                }
                uses.emplace_back("the texture " + io::quote(use->path), entry->second);
                use->image = nullptr;
            }
        }
        const std::vector<std::uint64_t> values =
            hash_each(images.size(), [&](std::size_t i, BlockHash& hash) {
                hash.add(Scene{.textures = {ImageTexture{.image = images[i]}}});
            });
        for (const auto& [name, image] : uses) {
            parts_[name].add(values[image]);
        }
        parts_["the materials"].add(Scene{.textures = std::move(textures)});
    }

    std::map<std::string, BlockHash> parts_;
};

}  // namespace

ContentHashes hash_content(const Scene& scene) { return ContentHasher(scene).hashes(); }

}  // namespace raykiln
