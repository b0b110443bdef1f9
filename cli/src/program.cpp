#include "program.h"

#include <new>
#include <ostream>
#include <utility>

#include "arguments.h"

namespace raykiln::cli {

ExitCode run_program(std::vector<std::string> arguments, const Console& console) {
    try {
        const ExitCode code = std::visit([&](const auto& command) { return run(command, console); },
                                         parse_arguments(std::move(arguments)));
        if (!console.out.flush()) {
            throw Error("cannot write to standard output");
        }
        return code;
    } catch (const UsageError& error) {
        console.err << "render: error: " << error.what() << "\nSee render --help.\n";
        return ExitCode::wrong_usage;
    } catch (const std::bad_alloc&) {
        console.err
            << "render: error: out of memory. A smaller --size, a --crop or fewer --threads need less, "
               "unless the scene itself is too large.\n";
    } catch (const std::exception& error) {
        console.err << "render: error: " << error.what() << '\n';
    }
    return ExitCode::failed;
}

}  // namespace raykiln::cli
