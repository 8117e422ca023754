litecheck_library(oracle
  SOURCES bounds.cc coordinates.cc expectation.cc judge.cc registry.cc rounding.cc tier.cc
          validity.cc values.cc weighted.cc window.cc
          ops/binary.cc ops/concatenation.cc ops/conv.cc ops/curve.cc ops/matmul.cc ops/pool.cc
          ops/quantize.cc ops/rearrange.cc ops/reduce.cc ops/relu.cc ops/resize.cc ops/split.cc
  USES litecheck_model)

litecheck_test(oracle_test SOURCES expectation_test.cc USES litecheck_oracle)
