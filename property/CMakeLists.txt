if(NOT LITECHECK_TESTS)
  return()
endif()
find_package(hwy REQUIRED)
find_package(rapidcheck REQUIRED)

litecheck_library(USES litecheck_cases_graphs litecheck_kernels hwy::hwy rapidcheck GTest::gtest)
# RapidCheck's templates use std::aligned_storage, which C++23 deprecates.
target_compile_options(litecheck_property PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
litecheck_test(property_test USES litecheck_property)
