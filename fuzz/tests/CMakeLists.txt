litecheck_test(fuzz_test SOURCES ../tool/signature.cc USES litecheck_built_in_sets litecheck_fuzz litecheck_harness_cli_tests)
target_compile_definitions(fuzz_test PRIVATE
  LITECHECK_HAS_LIBFUZZER=$<BOOL:${LITECHECK_FUZZ_ENGINE}${LITECHECK_FUZZ_PRESET}>)
add_dependencies(fuzz_test litecheck-fuzz)
if(TARGET planted_fuzzers)
  add_dependencies(fuzz_test planted_fuzzers)
endif()
