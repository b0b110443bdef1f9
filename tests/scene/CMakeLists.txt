raykiln_add_tests(scene
  SOURCES
    placement_test.cpp
  LIBRARIES raykiln::scene
)
