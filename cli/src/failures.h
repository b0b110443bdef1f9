#pragma once

// Exceptions as messages and exit codes.

#include "console.h"

namespace raykiln::cli {

/// Reports the exception that is being handled.
[[nodiscard]] ExitCode report_failure(const Console& console);

/// Makes a lack of memory or threads a message and exit code 1 also where nothing can catch it, as when one
/// of TBB's workers starts the next.
void handle_uncaught_failures();

}  // namespace raykiln::cli
