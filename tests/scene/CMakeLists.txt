raykiln_add_tests(scene
  SOURCES
    bsp_test.cpp
    placement_test.cpp
  LIBRARIES raykiln::scene
)
