find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

raykiln_add_tests(renderer
  SOURCES
    compare_test.cpp
    hard_pictures_test.cpp
    light_transport_test.cpp
    pictures.cpp
    renderer_test.cpp
    same_pixels_test.cpp
    shapes.cpp
    studio_test.cpp
    view_test.cpp
  LIBRARIES raykiln::renderer hwy::hwy TBB::tbb
)
