find_package(TBB REQUIRED)
find_package(hwy REQUIRED)

raykiln_add_layer(accel
  src/build/binary_tree.cpp
  src/build/builder.cpp
  src/build/clip.cpp
  src/build/collapse.cpp
  src/build/lvr2.cpp
  src/build/object_split.cpp
  src/build/records.cpp
  src/build/references.cpp
  src/build/reinsertion.cpp
  src/build/spatial_split.cpp
  src/build/sweep.cpp
  src/build/wide_node.cpp
  src/bvh.cpp
  src/huge_array.cpp
  src/instancing.cpp
  src/isa.cpp
  src/mesh_view.cpp
  src/statistics.cpp
  src/trace/exact_triangle.cpp
  src/trace/kernels.cpp
  src/trace/precise_boxes.cpp
  src/trace/query.cpp
  src/trace/results.cpp
  src/trace/settle.cpp
  src/tree.cpp
)
raykiln_simd_sources(src/isa.cpp src/trace/kernels.cpp)
target_link_libraries(raykiln_accel PRIVATE TBB::tbb hwy::hwy)
