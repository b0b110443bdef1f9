find_package(fmt REQUIRED)
find_package(Imath REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
raykiln_add_layer(scene ${sources})
target_link_libraries(raykiln_scene PUBLIC Imath::Imath PRIVATE fmt::fmt)
