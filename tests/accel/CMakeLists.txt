find_package(TBB REQUIRED)

raykiln_add_tests(accel
  SOURCES
    build_lvr2_test.cpp
    build_structure_test.cpp
    harness.cpp
    oracle.cpp
    query_bundle_test.cpp
    query_hard_cases_test.cpp
    query_instance_test.cpp
    query_interface_test.cpp
    query_range_test.cpp
    query_results_test.cpp
    query_visibility_test.cpp
    query_watertight_test.cpp
    samples.cpp
    world.cpp
  LIBRARIES raykiln::accel TBB::tbb
)
