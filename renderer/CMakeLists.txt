find_package(fmt REQUIRED)

raykiln_add_layer(renderer
  src/compare.cpp
  src/framing.cpp
  src/studio.cpp
  src/view.cpp
)
target_link_libraries(raykiln_renderer PUBLIC raykiln::scene raykiln::accel PRIVATE fmt::fmt)
