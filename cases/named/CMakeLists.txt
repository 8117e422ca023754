# Tests alone, so they may use the kernels.
litecheck_library(USES litecheck_cases_generate litecheck_kernels GTest::gmock)
litecheck_test(named_test USES "$<LINK_LIBRARY:WHOLE_ARCHIVE,litecheck_cases_named>")
# The others run one at a time, and this takes the whole suite.
add_test(NAME NamedCase.EveryOpHasOne COMMAND named_test --gtest_filter=Kernels/NamedCase.*)
