cmake_minimum_required(VERSION 3.25)
project(litecheck VERSION 0.1.0 LANGUAGES CXX)

option(LITECHECK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LITECHECK_SANITIZE "Build with ASan and UBSan, without recovery" OFF)
set(LITECHECK_DATA_DIR "" CACHE PATH "Real models and recorded cases; their tests skip without it")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds would make a seed's cases differ between platforms.
add_compile_options(-Wall -Wextra -Wconversion -Werror -ffp-contract=off)
if(LITECHECK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

find_package(fmt REQUIRED)
if(LITECHECK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

# Defines litecheck_<folder>. Its include path holds a link to this folder alone, so a file can
# include only the folders that its target uses: the oracle cannot see the kernels.
function(litecheck_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  add_library(litecheck_${folder} STATIC ${arg_SOURCES})
  target_include_directories(litecheck_${folder} PUBLIC ${root})
  target_link_libraries(litecheck_${folder} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

function(litecheck_test name)
  if(NOT LITECHECK_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES ENVIRONMENT "LITECHECK_DATA_DIR=${LITECHECK_DATA_DIR}")
endfunction()

add_subdirectory(model)
add_subdirectory(kernels)
add_subdirectory(oracle)
add_subdirectory(cases)
add_subdirectory(property)
add_subdirectory(harness)
