# A user's project with planted plug-ins, for package_test.sh.
cmake_minimum_required(VERSION 3.25)
project(planted C CXX)
find_package(litecheck REQUIRED)
find_package(GTest REQUIRED)
enable_testing()

# The faulty code is in a library of its own, which the fuzzer must instrument too.
add_library(planted_library STATIC ../plugins/planted_kernels.c)
target_link_libraries(planted_library PUBLIC litecheck::target)
set_target_properties(planted_library PROPERTIES POSITION_INDEPENDENT_CODE ON)
file(GENERATE OUTPUT glue.c CONTENT
  "#include <litecheck/target.h>\nconst void* glue(void) { return &litecheck_plugin; }\n")
add_library(planted MODULE glue.c)
target_link_libraries(planted PRIVATE $<BUILD_INTERFACE:planted_library>)
litecheck_add_tests(planted CASES 100
  ARGS --ops=RELU --where "elements < 500" --jobs 2 --time 600 --junit planted.xml)
litecheck_add_fuzzers(planted)

add_library(runtime MODULE ../plugins/example_runtime.c)
target_link_libraries(runtime PRIVATE litecheck::target m)
target_compile_options(runtime PRIVATE -fsanitize=address)
target_link_options(runtime PRIVATE -fsanitize=address)
litecheck_add_tests(runtime CASES 100 ARGS --seed 7)
litecheck_add_fuzzers(runtime RUNTIME CORRUPT_STRUCTURE)
litecheck_add_board_tests(runtime CORE rv32imac CASES 20 ARGS --ops RELU --types int8)

file(GENERATE OUTPUT matcher.cc CONTENT "#include <litecheck/gtest.h>
TEST(Installed, Matcher) { EXPECT_THAT(std::string(), litecheck::IsAllowedOutputOf(std::string())); }\n")
add_executable(matcher matcher.cc)
set_target_properties(matcher PROPERTIES CXX_STANDARD 14)
target_link_libraries(matcher PRIVATE litecheck::sdk GTest::gmock GTest::gtest_main)
