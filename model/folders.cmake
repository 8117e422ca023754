# How a folder becomes a library. Files are found by their place, so a new one needs no edit here.

# Compiles the target's files as a few large ones, on the precompiled header of `header_owner`.
function(litecheck_compile_quickly target header_owner)
  # Clang's analyzer looks into included sources only under a file of this name.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20
    UNITY_BUILD_FILENAME_PREFIX UnifiedSource_)
  if(NOT target STREQUAL header_owner AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${header_owner})
  endif()
endfunction()

# Defines litecheck_<path of this folder> from the .cc files here and in the folders of WITH, less
# the tests. Its include path holds a link to this folder alone, so a file can include only the
# folders that its target USES: the oracle cannot see the kernels, nor a target the judge.
function(litecheck_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "WITH;EXCEPT;SOURCES;USES;PRIVATE")
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  string(REPLACE / _ name litecheck/${folder})
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)

  list(TRANSFORM arg_WITH APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc ${arg_WITH})
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
  list(REMOVE_ITEM sources ${arg_EXCEPT})
  add_library(${name} STATIC ${sources} ${arg_SOURCES})
  target_include_directories(${name} PUBLIC ${root})
  target_link_libraries(${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  litecheck_compile_quickly(${name} litecheck_model)
endfunction()

# Writes <layer>_families.h, whose rows_of_all_families() calls <family>_ops::rows() for each
# <family>.cc in `folder`.
function(litecheck_list_families target layer row_type folder)
  file(GLOB families CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cc)
  list(FILTER families EXCLUDE REGEX "^registry\\.cc$|_test\\.cc$")
  list(TRANSFORM families REPLACE "\\.cc$" _ops)
  list(TRANSFORM families REPLACE ".+" "namespace \\0 { std::vector<${row_type}> rows()@end@ }" OUTPUT_VARIABLE declarations)
  list(TRANSFORM families REPLACE ".+" "  rows.append_range(\\0::rows())@end@" OUTPUT_VARIABLE calls)
  list(JOIN declarations "\n" declarations)
  list(JOIN calls "\n" calls)
  set(end ";")
  file(CONFIGURE OUTPUT families/${layer}_families.h @ONLY CONTENT "#pragma once
#include <vector>
namespace litecheck::${layer} {
${declarations}
inline std::vector<${row_type}> rows_of_all_families() {
  std::vector<${row_type}> rows;
${calls}
  return rows;
}
}
")
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/families)
endfunction()

# A GoogleTest program from SOURCES and every _test.cc here and in the folders of WITH.
function(litecheck_test name)
  if(NOT LITECHECK_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WITH;SOURCES;USES")
  list(TRANSFORM arg_WITH APPEND /*_test.cc)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cc ${arg_WITH})
  add_executable(${name} ${sources} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_USES} litecheck_test_headers GTest::gtest_main)
  litecheck_compile_quickly(${name} litecheck_test_headers)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT "LITECHECK_DATA_DIR=${LITECHECK_DATA_DIR}")
endfunction()

# GCC 16's libstdc++ is newer than the one that users have, so what is installed carries its own and
# shows it to no one: a plug-in or a user's test keeps the library that it was built for.
function(litecheck_carry_runtime target)
  if(NOT LITECHECK_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
  endif()
endfunction()
