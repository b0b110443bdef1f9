find_package(Imath REQUIRED)

raykiln_add_layer(scene
  src/diagnostics.cpp
)
target_link_libraries(raykiln_scene PUBLIC Imath::Imath)
