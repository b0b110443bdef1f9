find_package(assimp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
raykiln_add_companion(raykiln-assimp PROGRAM
  SOURCES ${sources} ${PROJECT_SOURCE_DIR}/io/src/formats/assimp/imported.cpp
    ${PROJECT_SOURCE_DIR}/io/src/mesh/primitives.cpp
  LIBRARIES assimp::assimp fmt::fmt pugixml::pugixml raykiln::scene
)
raykiln_optimize_less(raykiln-assimp -O1)
target_include_directories(raykiln-assimp PRIVATE .)
# This one check of the sanitizers opens a pipe, which the program forbids itself.
target_compile_options(raykiln-assimp PRIVATE $<$<BOOL:${RAYKILN_SANITIZE}>:-fno-sanitize=vptr>)
