#pragma once

#include "mesh_view.h"
#include "tree.h"

namespace raykiln::accel::builder {

/// Fills the leaf blocks of a tree with the records of its `faces`.
void write_records(const MeshView& mesh, Tree& tree);

}  // namespace raykiln::accel::builder
