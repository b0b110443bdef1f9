add_executable(lidar lidar.cpp)
raykiln_configure(lidar)
target_link_libraries(lidar PRIVATE raykiln::accel)

if(NOT RAYKILN_ACCEL_ONLY)
  add_executable(thumbnail thumbnail.cpp)
  raykiln_configure(thumbnail)
  target_link_libraries(thumbnail PRIVATE raykiln::engine)
endif()

if(RAYKILN_TESTS)
  add_test(NAME lidar COMMAND lidar)
  # The crate's near corner is then at (-2.5, 1.5), straight ahead at 1.5, and at (2.5, 1.5).
  set_tests_properties(lidar PROPERTIES PASS_REGULAR_EXPRESSION
    "0 s: 57600 returns.* 2\\.92 m.*2 s: 57600 returns.* 1\\.50 m.*4 s: 57600 returns.* 2\\.92 m")
endif()
