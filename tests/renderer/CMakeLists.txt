raykiln_add_tests(renderer
  SOURCES
    compare_test.cpp
    studio_test.cpp
    view_test.cpp
  LIBRARIES raykiln::renderer
)
