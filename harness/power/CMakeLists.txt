# Planted faults. Nothing here is installed, or linked into anything that is.
set(planted_kernels plain_kernel.cc families/elementwise.cc families/gather.cc families/pool.cc
                    families/weighted.cc)
add_library(litecheck_power STATIC EXCLUDE_FROM_ALL ${planted_kernels} diagnosis.cc fault.cc search.cc)
target_link_libraries(litecheck_power PUBLIC litecheck_harness)
set_source_files_properties(fault.cc PROPERTIES
  COMPILE_DEFINITIONS LITECHECK_SANITIZE=$<BOOL:${LITECHECK_SANITIZE}>)

add_executable(litecheck-power EXCLUDE_FROM_ALL main.cc)
target_link_libraries(litecheck-power PRIVATE litecheck_power)

# The fuzzer baseline calls libFuzzer as a library, steered by the edges of the planted kernels.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
  OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE "${libfuzzer}")
  set(fuzz ${PROJECT_SOURCE_DIR}/fuzz)
  add_library(fuzzed_generator OBJECT EXCLUDE_FROM_ALL ${fuzz}/byte_choices.cc
    ${fuzz}/features.cc ${fuzz}/targets/conformance.cc)
  target_include_directories(fuzzed_generator PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzzed_generator PUBLIC litecheck_cases litecheck_kernels)
  set_target_properties(fuzzed_generator PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set_source_files_properties(${planted_kernels} PROPERTIES
    COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table)
  target_link_libraries(litecheck_power PUBLIC ${libfuzzer})
  target_sources(litecheck-power PRIVATE fuzzer_search.cc)
  target_link_libraries(litecheck-power PRIVATE fuzzed_generator)
  target_compile_definitions(litecheck-power PRIVATE LITECHECK_HAS_LIBFUZZER=1)
endif()

litecheck_test(power_test SOURCES power_test.cc USES litecheck_power)
if(LITECHECK_TESTS)
  target_compile_definitions(power_test PRIVATE LITECHECK_POWER="$<TARGET_FILE:litecheck-power>")
  add_dependencies(power_test litecheck-power)
endif()
