file(GLOB planted_kernels CONFIGURE_DEPENDS plain_kernel.cc families/*.cc)
litecheck_library(WITH families EXCEPT main.cc fuzzer_search.cc USES litecheck_harness_commands)
set_target_properties(litecheck_harness_measure_power PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_definitions(litecheck_harness_measure_power PRIVATE LITECHECK_SANITIZE=$<BOOL:${LITECHECK_SANITIZE}>)
# The families name their faults apart from each other.
set_source_files_properties(${planted_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(litecheck-power EXCLUDE_FROM_ALL main.cc)
target_link_libraries(litecheck-power PRIVATE litecheck_harness_measure_power)
litecheck_compile_quickly(litecheck-power litecheck_model)

# The fuzzer baseline calls libFuzzer as a library, steered by the edges of the planted kernels.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
  OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE "${libfuzzer}")
  set_source_files_properties(${planted_kernels} PROPERTIES
    COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table)
  target_link_libraries(litecheck_harness_measure_power PUBLIC ${libfuzzer})
  target_sources(litecheck-power PRIVATE fuzzer_search.cc)
  target_compile_definitions(litecheck-power PRIVATE LITECHECK_HAS_LIBFUZZER=1)
endif()

litecheck_test(power_test USES litecheck_harness_measure_power)
if(LITECHECK_TESTS)
  target_compile_definitions(power_test PRIVATE LITECHECK_POWER="$<TARGET_FILE:litecheck-power>")
  add_dependencies(power_test litecheck-power)
endif()
