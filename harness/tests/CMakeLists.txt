add_executable(planted_target planted_target.cc)
target_link_libraries(planted_target PRIVATE litecheck_harness)

litecheck_test(harness_test
  SOURCES check_test.cc cli.cc known_failures_test.cc misbehaviour_test.cc protocol_test.cc
          replay_test.cc runtimes_test.cc usage_test.cc
  USES litecheck_harness nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_definitions(harness_test PRIVATE
  LITECHECK_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" LITECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(harness_test litecheck planted_target)
