litecheck_library(cases
  SOURCES build.cc case_text.cc causes.cc choices.cc condition.cc damage.cc data.cc evidence.cc generator.cc
          quantization_spec.cc registry.cc shape_spec.cc shrink.cc spec.cc window_spec.cc
          ops/concatenation.cc ops/depthwise_conv.cc ops/div.cc ops/pool.cc ops/relu.cc ops/split.cc
  USES litecheck_model litecheck_oracle)

litecheck_test(cases_test
  SOURCES causes_test.cc condition_test.cc generator_test.cc
          named/depthwise_conv_test.cc named/elementwise_test.cc named/named_case.cc
          named/pool_test.cc named/tensor_list_test.cc
  USES litecheck_cases litecheck_kernels)
