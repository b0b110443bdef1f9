find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
raykiln_add_tests(accel
  SOURCES ${sources}
  LIBRARIES raykiln::accel TBB::tbb
)
