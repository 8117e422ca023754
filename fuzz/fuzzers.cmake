# The code under test is instrumented, and nothing else: the oracle and the generator neither slow
# the fuzzer nor steer it.
if(LITECHECK_FUZZ_ENGINE STREQUAL "-fsanitize=fuzzer" AND NOT CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  set(edges -fsanitize-coverage=inline-8bit-counters,indirect-calls,pc-table)
  # Comparisons help to get past a parser. In the kernels nearly all are of loop counters.
  set(coverage ${edges},trace-cmp)
  target_compile_options(litecheck_model PRIVATE ${coverage})
  target_compile_options(litecheck_kernels PRIVATE ${edges})
  foreach(source cases/spec/condition.cc harness/commands/case_loader.cc harness/commands/npy.cc
                 harness/judge/model_rules.cc harness/targets/protocol.cc harness/targets/serve.cc
                 harness/triage/known_failures.cc)
    cmake_path(GET source PARENT_PATH folder)
    set_property(SOURCE ../${source} DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} APPEND PROPERTY COMPILE_OPTIONS ${coverage})
  endforeach()
  set_source_files_properties(targets/utilities.cc PROPERTIES COMPILE_OPTIONS ${coverage})
endif()

add_library(plain_driver OBJECT EXCLUDE_FROM_ALL plain_driver.cc)
target_link_libraries(plain_driver PRIVATE litecheck_fuzz)

# `kernel_sets` is the object library that says which kernels are fuzzed.
function(litecheck_fuzzer name target kernel_sets)
  add_executable(${name} EXCLUDE_FROM_ALL entry.cc)
  target_compile_definitions(${name} PRIVATE LITECHECK_FUZZ_TARGET="${target}"
    LITECHECK_FUZZ_MUTATES=$<STREQUAL:${target},structured>
    LITECHECK_HAS_LIBFUZZER=$<STREQUAL:${LITECHECK_FUZZ_ENGINE},-fsanitize=fuzzer>)
  target_link_libraries(${name} PRIVATE ${kernel_sets} litecheck_fuzz)
  if(LITECHECK_FUZZ_ENGINE)
    target_link_libraries(${name} PRIVATE ${LITECHECK_FUZZ_ENGINE})
  else()
    target_link_libraries(${name} PRIVATE plain_driver)
  endif()
  litecheck_compile_quickly(${name} litecheck_model)
  if(NOT name STREQUAL "fuzz_structured")
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

add_custom_target(fuzzers ALL)
foreach(target ${fuzz_targets})
  litecheck_fuzzer(fuzz_${target} ${target} litecheck_built_in_sets)
  add_dependencies(fuzzers fuzz_${target})
endforeach()
if(LITECHECK_SELF_CONTAINED)
  return()
endif()

# For the tests.
add_library(planted_sets OBJECT EXCLUDE_FROM_ALL tests/planted_sets.cc)
target_link_libraries(planted_sets PRIVATE litecheck_fuzz)
litecheck_compile_quickly(planted_sets litecheck_model)
add_custom_target(planted_fuzzers)
foreach(target conformance model_bytes)
  litecheck_fuzzer(planted_${target} ${target} planted_sets)
  set_target_properties(planted_${target} PROPERTIES
    OUTPUT_NAME fuzz_${target} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/planted)
  add_dependencies(planted_fuzzers planted_${target})
endforeach()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
file(GLOB tool_sources CONFIGURE_DEPENDS tool/*.cc)
add_executable(litecheck-fuzz ${tool_sources})
target_link_libraries(litecheck-fuzz
  PRIVATE litecheck_built_in_sets litecheck_fuzz CLI11::CLI11 nlohmann_json::nlohmann_json litecheck_zip)
target_compile_definitions(litecheck-fuzz PRIVATE LITECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
litecheck_compile_quickly(litecheck-fuzz litecheck_model)
add_dependencies(litecheck-fuzz fuzzers)
