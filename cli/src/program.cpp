#include "program.h"

#include <exception>
#include <ostream>
#include <utility>

#include "arguments.h"
#include "failures.h"

namespace raykiln::cli {

ExitCode run_program(std::vector<std::string> arguments, const Console& console) {
    try {
        const ExitCode code = std::visit([&](const auto& command) { return run(command, console); },
                                         parse_arguments(std::move(arguments)));
        if (!console.out.flush()) {
            throw Error("cannot write to standard output");
        }
        return code;
    } catch (const std::exception&) {
        return report_failure(console);
    }
}

}  // namespace raykiln::cli
