find_package(TBB REQUIRED)
find_package(hwy REQUIRED)

raykiln_add_layer(accel
  src/huge_array.cpp
  src/isa.cpp
)
target_link_libraries(raykiln_accel PRIVATE TBB::tbb hwy::hwy)
