cmake_minimum_required(VERSION 4.4)
project(my_kernels C)

set(LITECHECK_GIT_URL "" CACHE STRING "Build litecheck from here, instead of using an installed one")
if(LITECHECK_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(litecheck GIT_REPOSITORY ${LITECHECK_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(litecheck)
else()
  find_package(litecheck 0.2 REQUIRED)
endif()

add_library(my_kernels MODULE plugin.c)
target_link_libraries(my_kernels PRIVATE litecheck::target)

enable_testing()
litecheck_add_tests(my_kernels)
litecheck_add_fuzzers(my_kernels)
