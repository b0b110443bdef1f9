#pragma once

#include "trace/query.h"

namespace raykiln::accel {

/// Answers a query with the kernel that suits it, on the instruction set that it names.
void trace(const Query& query);

}  // namespace raykiln::accel
