find_package(TBB REQUIRED)

raykiln_add_tests(accel
  SOURCES
    build_structure.cpp
  LIBRARIES raykiln::accel TBB::tbb
)
