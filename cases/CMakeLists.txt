litecheck_library(cases
  SOURCES build.cc case_text.cc causes.cc choices.cc condition.cc coverage.cc damage.cc data.cc evidence.cc
          generator.cc pair_spec.cc quantization_spec.cc registry.cc shape_spec.cc shrink.cc spec.cc
          ties.cc weights_spec.cc window_spec.cc
          ops/binary.cc ops/blocks.cc ops/concatenation.cc ops/conv.cc ops/curve.cc ops/matmul.cc
          ops/pool.cc ops/quantize.cc ops/rearrange.cc ops/reduce.cc ops/relu.cc ops/resize.cc
          ops/split.cc
  USES litecheck_model litecheck_oracle)

litecheck_test(cases_test
  SOURCES causes_test.cc choices_test.cc condition_test.cc generator_test.cc
          named/arithmetic_test.cc named/weighted_test.cc
          named/depthwise_conv_test.cc named/elementwise_test.cc named/named_case.cc
          named/pool_test.cc named/tensor_list_test.cc
  USES litecheck_cases litecheck_kernels)
