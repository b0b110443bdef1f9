#include "exr_header.h"

#include <OpenEXR/openexr.h>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

void read_exr_from_memory(std::string_view& file, exr_context_initializer_t& options) {
    options.user_data = &file;
    options.size_fn = [](exr_const_context_t, void* data) -> std::int64_t {
        return std::ssize(*static_cast<std::string_view*>(data));
    };
    options.read_fn = [](exr_const_context_t, void* data, void* buffer, std::uint64_t size,
                         std::uint64_t offset, exr_stream_error_func_ptr_t) {
        const std::string_view bytes = *static_cast<std::string_view*>(data);
        return static_cast<std::int64_t>(
            offset < bytes.size() ? bytes.copy(static_cast<char*>(buffer), size, offset) : 0);
    };
}

}  // namespace

void check_exr_header(const EncodedImage& encoded) {
    // Far past our limits. The older reader takes memory for each row and column as it opens a file.
    constexpr int longest_side = 1 << 20;
    exr_context_initializer_t options{};
    options.size = sizeof options;
    options.max_image_width = options.max_image_height = longest_side;
    options.max_tile_width = options.max_tile_height = longest_side;
    options.flags = EXR_CONTEXT_FLAG_STRICT_HEADER;
    options.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};  // Instead of printing.
    const auto* const path = std::get_if<std::filesystem::path>(&encoded);
    std::string_view bytes;
    if (path == nullptr) {
        bytes = std::get<std::string_view>(encoded);
        read_exr_from_memory(bytes, options);
    }
    exr_context_t file = nullptr;
    const exr_result_t result = exr_start_read(&file, path != nullptr ? path->c_str() : "memory", &options);
    exr_finish(&file);
    if (result != EXR_ERR_SUCCESS) {
        throw Error(std::string("damaged or truncated in its header: ") +
                    exr_get_default_error_message(result));
    }
}

}  // namespace raykiln::io
