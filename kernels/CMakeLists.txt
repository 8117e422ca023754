litecheck_library(kernels
  SOURCES activation_range.cc arena_plan.cc broadcast.cc fixed_point.cc interpreter.cc operands.cc
          registry.cc window.cc
          ops/concatenation.cc ops/depthwise_conv.cc ops/div.cc ops/pool.cc ops/relu.cc ops/split.cc
  USES litecheck_model)

litecheck_test(kernels_test SOURCES fixed_point_test.cc interpreter_test.cc window_test.cc
  USES litecheck_kernels)
