find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()

add_library(bench_plugin MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/starter/plugin.c)
target_link_libraries(bench_plugin PRIVATE litecheck_target)

add_executable(litecheck-bench EXCLUDE_FROM_ALL
  check_bench.cc command_bench.cc fuzzer_bench.cc kernel_bench.cc layers.cc main.cc measurements.cc
  program.cc)
target_link_libraries(litecheck-bench
  PRIVATE litecheck_harness benchmark::benchmark nlohmann_json::nlohmann_json)
target_compile_definitions(litecheck-bench PRIVATE
  LITECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LITECHECK_PROGRAM="$<TARGET_FILE:litecheck>"
  LITECHECK_STARTER_PLUGIN="$<TARGET_FILE:bench_plugin>")
add_dependencies(litecheck-bench litecheck bench_plugin)
