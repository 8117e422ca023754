add_executable(planted_target planted_target.cc)
target_link_libraries(planted_target PRIVATE litecheck_harness_targets litecheck_oracle)
litecheck_compile_quickly(planted_target litecheck_model)

# The fixture that runs the real programs.
litecheck_library(EXCEPT planted_target.cc USES litecheck_harness_commands nlohmann_json::nlohmann_json GTest::gmock)
target_compile_definitions(litecheck_harness_cli_tests PUBLIC
  LITECHECK_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" LITECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

litecheck_test(harness_test USES litecheck_harness_cli_tests pugixml::pugixml)
add_dependencies(harness_test litecheck planted_target)
