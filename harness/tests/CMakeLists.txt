add_executable(planted_target planted_target.cc)
target_link_libraries(planted_target PRIVATE litecheck_harness)

add_library(cli_fixture STATIC cli.cc)
target_link_libraries(cli_fixture PUBLIC litecheck_harness nlohmann_json::nlohmann_json GTest::gmock)
target_compile_definitions(cli_fixture PUBLIC
  LITECHECK_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" LITECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

litecheck_test(harness_test
  SOURCES check_test.cc known_failures_test.cc misbehaviour_test.cc model_test.cc protocol_test.cc replay_test.cc
          runtimes_test.cc usage_test.cc
  USES cli_fixture pugixml::pugixml)
add_dependencies(harness_test litecheck planted_target)
