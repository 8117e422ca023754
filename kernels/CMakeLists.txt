add_library(litecheck_target INTERFACE)
add_library(litecheck::target ALIAS litecheck_target)
target_include_directories(litecheck_target INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

find_package(hwy REQUIRED)
litecheck_library(kernels
  SOURCES activation_range.cc arena_plan.cc broadcast.cc fixed_point.cc gather.cc interpreter.cc
          operands.cc plan.cc registry.cc weighted.cc window.cc
          ops/batch_matmul.cc ops/batch_space.cc ops/binary.cc ops/concatenation.cc ops/conv.cc
          ops/curve.cc ops/depthwise_conv.cc ops/fully_connected.cc ops/pool.cc ops/quantize.cc
          ops/rearrange.cc ops/reduce.cc ops/relu.cc ops/resize.cc ops/split.cc
          simd/kernels.cc simd/routine.cc
  USES litecheck_model litecheck_target hwy::hwy)

# Highway's own header includes the vector kernels, which makes them system headers too.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fcoverage-mapping")
  set_source_files_properties(simd/routine.cc PROPERTIES COMPILE_OPTIONS "-mllvm;-system-headers-coverage")
endif()

litecheck_test(kernels_test SOURCES fixed_point_test.cc interpreter_test.cc window_test.cc
  USES litecheck_kernels)
if(LITECHECK_TESTS)
  add_subdirectory(simd)
endif()
