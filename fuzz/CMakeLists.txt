set(fuzz_targets model_bytes structured quantization conformance graphs parsers)

litecheck_library(WITH targets EXCEPT built_in_sets.cc entry.cc plain_driver.cc
  USES litecheck_cases_graphs litecheck_harness_commands)
set_target_properties(litecheck_fuzz PROPERTIES EXCLUDE_FROM_ALL ON UNITY_BUILD OFF)
add_library(litecheck_built_in_sets OBJECT EXCLUDE_FROM_ALL built_in_sets.cc)
target_link_libraries(litecheck_built_in_sets PRIVATE litecheck_fuzz)
litecheck_compile_quickly(litecheck_built_in_sets litecheck_model)

if(LITECHECK_FUZZ_PRESET)
  # libFuzzer needs Clang, so a second build puts the fuzzers and their tool beside our programs.
  include(ExternalProject)
  ExternalProject_Add(litecheck-fuzz
    SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${PROJECT_BINARY_DIR}/clang
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -S <SOURCE_DIR> -B <BINARY_DIR> --preset ${LITECHECK_FUZZ_PRESET}
                      -DLITECHECK_BIN_DIR=${LITECHECK_BIN_DIR}
    BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> --target litecheck-fuzz planted_fuzzers
    BUILD_ALWAYS ON INSTALL_COMMAND "")
elseif(LITECHECK_FUZZERS)
  include(fuzzers.cmake)
else()
  return()
endif()
if(LITECHECK_TESTS)
  add_subdirectory(tests)
endif()
