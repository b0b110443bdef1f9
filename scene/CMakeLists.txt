find_package(Imath REQUIRED)

raykiln_add_layer(scene
  src/aov.cpp
  src/bsp.cpp
  src/check_bsp.cpp
  src/diagnostics.cpp
  src/placed_area.cpp
  src/placed_bounds.cpp
  src/placement.cpp
)
target_link_libraries(raykiln_scene PUBLIC Imath::Imath)
