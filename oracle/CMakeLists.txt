litecheck_library(oracle
  SOURCES bounds.cc expectation.cc judge.cc registry.cc tier.cc validity.cc values.cc window.cc
          ops/concatenation.cc ops/depthwise_conv.cc ops/div.cc ops/pool.cc ops/relu.cc ops/split.cc
  USES litecheck_model)

litecheck_test(oracle_test SOURCES expectation_test.cc USES litecheck_oracle)
