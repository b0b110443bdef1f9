#include <unistd.h>

#include <iostream>

#include "failures.h"
#include "program.h"
#include "signals.h"

int main(int argc, char** argv) {
    raykiln::cli::handle_signals();
    raykiln::cli::handle_uncaught_failures();
    const raykiln::cli::Console console{std::cout, std::cerr, isatty(STDERR_FILENO) == 1};
    return static_cast<int>(raykiln::cli::run_program({argv + 1, argv + argc}, console));
}
