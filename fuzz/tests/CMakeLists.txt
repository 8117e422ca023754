litecheck_test(fuzz_test SOURCES loop_test.cc mutator_test.cc signature_test.cc ../tool/signature.cc
  USES litecheck_built_in_sets litecheck_fuzz cli_fixture)
target_compile_definitions(fuzz_test PRIVATE
  LITECHECK_HAS_LIBFUZZER=$<BOOL:${LITECHECK_FUZZ_ENGINE}>)
add_dependencies(fuzz_test litecheck-fuzz)

add_library(planted_sets OBJECT planted_sets.cc)
target_link_libraries(planted_sets PRIVATE litecheck_fuzz)
foreach(target conformance model_bytes)
  litecheck_fuzzer(planted_${target} ${target} planted_sets)
  set_target_properties(planted_${target} PROPERTIES
    OUTPUT_NAME fuzz_${target} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/planted)
  add_dependencies(fuzz_test planted_${target})
endforeach()
