raykiln_add_tests(engine SOURCES engine_test.cpp LIBRARIES raykiln::engine)
target_compile_definitions(engine_tests PRIVATE RAYKILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
