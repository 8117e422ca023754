add_library(litecheck_target INTERFACE)
add_library(litecheck::target ALIAS litecheck_target)
target_include_directories(litecheck_target INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

find_package(hwy REQUIRED)
litecheck_library(WITH ops sets SOURCES simd/kernels.cc simd/routine.cc
  USES litecheck_model litecheck_target PRIVATE hwy::hwy)
litecheck_list_families(litecheck_kernels kernels Kernel ${CMAKE_CURRENT_SOURCE_DIR}/ops)

# Highway includes this file again for each instruction set.
set_source_files_properties(simd/routine.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its own header includes the vector kernels, which makes them system headers too.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fcoverage-mapping")
  set_source_files_properties(simd/routine.cc PROPERTIES COMPILE_OPTIONS "-mllvm;-system-headers-coverage")
endif()

litecheck_test(kernels_test WITH sets USES litecheck_kernels)
if(LITECHECK_TESTS)
  add_subdirectory(simd)
endif()
