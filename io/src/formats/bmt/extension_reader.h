#pragma once

#include "byte_reader.h"
#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::bmt {

/// Reads the `x` records at the start of a file, up to the one that closes the scene or the first other
/// record, and returns the scene that they hold, which may be empty. Throws `FormatError`.
[[nodiscard]] Scene read_extensions(ByteReader& in, Report& report);

/// For an `x` record after those, whose tag has been read.
void skip_extension(ByteReader& in, Report& report);

}  // namespace raykiln::io::bmt
