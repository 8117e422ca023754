find_package(benchmark QUIET)
find_package(hwy REQUIRED)
if(NOT benchmark_FOUND)
  return()
endif()

add_library(bench_plugin MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/starter/plugin.c)
set_target_properties(bench_plugin PROPERTIES C_STANDARD 99)
target_link_libraries(bench_plugin PRIVATE litecheck_target)

litecheck_library(EXCEPT main.cc USES litecheck_harness_commands benchmark::benchmark hwy::hwy nlohmann_json::nlohmann_json)
set_target_properties(litecheck_harness_measure_bench PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_definitions(litecheck_harness_measure_bench PRIVATE
  LITECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LITECHECK_PROGRAM="$<TARGET_FILE:litecheck>"
  LITECHECK_STARTER_PLUGIN="$<TARGET_FILE:bench_plugin>")

add_executable(litecheck-bench EXCLUDE_FROM_ALL main.cc)
target_link_libraries(litecheck-bench PRIVATE litecheck_harness_measure_bench)
add_dependencies(litecheck-bench litecheck bench_plugin)
# Alone, so that its note to the analyzer about who owns a benchmark holds for every caller.
set_source_files_properties(measurements.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
