#pragma once

// The long part of a render: samples, checkpoints, and what is said when it stops short.

#include <functional>

#include "commands.h"
#include "raykiln/io/internal/checkpoint.h"
#include "raykiln/renderer/internal/progressive.h"

namespace raykiln::cli {

/// Which samples to take, for a new rendering or one that is resumed.
[[nodiscard]] RenderPlan plan_samples(const RenderCommand& command, const Rendering& rendering,
                                      Warnings& warnings);

/// Carries out the plan, with checkpoints, until its end or a deferred signal. Then `rendering` says how far
/// it came, and is left for the caller to save.
[[nodiscard]] RenderProgress take_samples(const Renderer& renderer, RenderPlan plan, Rendering& rendering,
                                          RenderFiles& files, const RenderCommand& command,
                                          const Console& console);

/// Under `--strict` it throws, so it comes after the samples are saved.
void warn_of_bad_samples(const RenderStatistics& work, const RenderCommand& command, const Console& console);

/// Runs a save, and adds to its error where the last checkpoint is.
SavedFiles naming_the_last_checkpoint(const RenderFiles& files, const RenderCommand& command,
                                      const std::function<SavedFiles()>& save);

void say_how_to_go_on(const Rendering& rendering, const RenderFiles& files, const RenderCommand& command,
                      const Console& console);

}  // namespace raykiln::cli
