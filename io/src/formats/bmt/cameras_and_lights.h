#pragma once

// The fields of the BMT records that set the stage: cameras, lights and matrices. Values that have no meaning
// throw `FormatError`.

#include "byte_reader.h"
#include "raykiln/scene/camera.h"
#include "raykiln/scene/light.h"
#include "report.h"

namespace raykiln::io::bmt {

[[nodiscard]] Camera read_camera(ByteReader& in, const M44d& world_from_record);
[[nodiscard]] Light read_light(ByteReader& in, Report& report);
[[nodiscard]] M44f read_matrix(ByteReader& in);

}  // namespace raykiln::io::bmt
