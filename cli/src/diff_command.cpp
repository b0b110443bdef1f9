#include <fmt/format.h>

#include "commands.h"
#include "raykiln/io/image_file.h"
#include "raykiln/renderer/compare.h"

namespace raykiln::cli {
namespace {

Comparison compare_files(const DiffCommand& command) {
    const Rendering a = read_rendering(command.a);
    const Rendering b = read_rendering(command.b);
    try {
        const V2i& size_a = a.settings.size;
        const V2i& size_b = b.settings.size;
        if (size_a != size_b) {
            throw Error(
                fmt::format("their sizes are {}x{} and {}x{}", size_a.x, size_a.y, size_b.x, size_b.y));
        }
        return compare(a.film, b.film);
    } catch (const Error& error) {
        throw Error(fmt::format("cannot compare {} with {}: {}", command.a.string(), command.b.string(),
                                error.what()));
    }
}

}  // namespace

ExitCode run(const DiffCommand& command, const Console& console) {
    const Comparison comparison = compare_files(command);
    if (!command.quiet) {
        console.out << describe(comparison);
    }
    return comparison.differs() ? ExitCode::different : ExitCode::done;
}

}  // namespace raykiln::cli
