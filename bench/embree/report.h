#pragma once

#include <iosfwd>

#include "comparison.h"

namespace raykiln::bench {

/// Prints a table for people to standard output.
void print_report(const Workload& workload, const Rules& rules, const Results& results);

void write_json(const Workload& workload, const Rules& rules, const Results& results, std::ostream& stream);

}  // namespace raykiln::bench
