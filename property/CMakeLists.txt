if(NOT LITECHECK_TESTS)
  return()
endif()
find_package(rapidcheck REQUIRED)

litecheck_library(property SOURCES property.cc
  USES litecheck_cases litecheck_kernels rapidcheck GTest::gtest)

litecheck_test(property_test
  SOURCES arithmetic_test.cc kernel_test.cc relation_test.cc shape_test.cc simd_test.cc
  USES litecheck_property)
