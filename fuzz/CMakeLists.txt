set(fuzz_targets model_bytes structured quantization conformance parsers)

litecheck_library(fuzz
  SOURCES byte_choices.cc check_model.cc features.cc file_mutations.cc graft.cc mutator.cc registry.cc
          targets/conformance.cc targets/model_bytes.cc targets/parsers.cc targets/quantization.cc
          targets/utilities.cc
  USES litecheck_harness)
add_library(litecheck_built_in_sets OBJECT built_in_sets.cc)
target_link_libraries(litecheck_built_in_sets PRIVATE litecheck_fuzz)

if(NOT LITECHECK_FUZZERS)
  return()
endif()

# A second, instrumented build of the code under test. Its objects come first on the link line, so
# they stand in for the libraries' own. The oracle and the generator neither slow the fuzzer nor
# steer it.
if(LITECHECK_FUZZ_ENGINE STREQUAL "-fsanitize=fuzzer" AND NOT CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  set(under_test ../cases/condition.cc ../harness/case_loader.cc ../harness/known_failures.cc
                 ../harness/layers/model_rules.cc ../harness/layers/npy.cc
                 ../harness/serve.cc ../harness/targets/protocol.cc targets/utilities.cc)
  foreach(folder model kernels)
    get_target_property(sources litecheck_${folder} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cc$")
    list(TRANSFORM sources PREPEND ../${folder}/)
    list(APPEND under_test ${sources})
  endforeach()
  add_library(instrumented OBJECT ${under_test})
  target_compile_options(instrumented PRIVATE -fsanitize=fuzzer-no-link)
  target_link_libraries(instrumented PRIVATE litecheck_fuzz ${LITECHECK_TOML})
  set_target_properties(instrumented PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(instrumented instrumented)
endif()

# `kernel_sets` is the object library that says which kernels are fuzzed.
function(litecheck_fuzzer name target kernel_sets)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/fuzz/entry.cc)
  target_compile_definitions(${name} PRIVATE LITECHECK_FUZZ_TARGET="${target}"
    LITECHECK_FUZZ_MUTATES=$<STREQUAL:${target},structured>)
  target_link_libraries(${name} PRIVATE ${instrumented} ${kernel_sets} litecheck_fuzz)
  if(LITECHECK_FUZZ_ENGINE)
    target_link_libraries(${name} PRIVATE ${LITECHECK_FUZZ_ENGINE})
  else()
    target_link_libraries(${name} PRIVATE plain_driver)
  endif()
  if(NOT name STREQUAL "fuzz_structured")
    set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

add_library(plain_driver OBJECT plain_driver.cc)
target_link_libraries(plain_driver PRIVATE litecheck_fuzz)

add_custom_target(fuzzers)
foreach(target ${fuzz_targets})
  litecheck_fuzzer(fuzz_${target} ${target} litecheck_built_in_sets)
  add_dependencies(fuzzers fuzz_${target})
endforeach()

if(LITECHECK_SELF_CONTAINED)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(LITECHECK_LIBZIP zip REQUIRED)
add_executable(litecheck-fuzz
  tool/execute.cc tool/inputs.cc tool/main.cc tool/minimize.cc tool/nightly.cc tool/report.cc
  tool/repro.cc tool/signature.cc)
target_link_libraries(litecheck-fuzz
  PRIVATE litecheck_built_in_sets litecheck_fuzz CLI11::CLI11 nlohmann_json::nlohmann_json ${LITECHECK_LIBZIP})
target_compile_definitions(litecheck-fuzz PRIVATE LITECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(litecheck-fuzz fuzzers)

if(LITECHECK_TESTS)
  add_subdirectory(tests)
endif()
