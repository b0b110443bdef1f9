#pragma once

#include <vector>

#include "advice.h"
#include "arguments.h"
#include "values.h"

namespace raykiln::python {

/// As in advice.h, but in Python's words.
inline constexpr cli::Advice use_force{"force=True overwrites it", "force=True overwrites it"};
inline constexpr cli::Advice resume_or_force{"resume=True continues it, and force=True starts again",
                                             use_force.otherwise};

/// Keywords come as the words of a command line, so that they mean just what the program's options do.
inline cli::RenderCommand parse_options(const std::vector<nb::bytes>& words) {
    cli::RenderCommand command = cli::parse_render_options(strings_of(words));
    command.batch.render.output.option_prefix = OutputOptions{}.option_prefix;
    command.loading.reading.option_prefix = ReadOptions{}.option_prefix;
    return command;
}

}  // namespace raykiln::python
