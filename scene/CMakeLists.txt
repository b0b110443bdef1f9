find_package(fmt REQUIRED)
find_package(Imath REQUIRED)

raykiln_add_layer(scene
  src/aov_names.cpp
  src/bsp.cpp
  src/check.cpp
  src/check_bsp.cpp
  src/check_reach.cpp
  src/diagnostics.cpp
  src/film.cpp
  src/origin.cpp
  src/placed_area.cpp
  src/placed_bounds.cpp
  src/placement.cpp
  src/totals.cpp
  src/walk.cpp
)
target_link_libraries(raykiln_scene PUBLIC Imath::Imath PRIVATE fmt::fmt)
