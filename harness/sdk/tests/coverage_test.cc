#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

constexpr const char* kCounted = "harness/sdk/tests/plugins/counted_kernel.c";

struct CoverageTools {
  std::string name;
  std::string compiler;
  // Prints the source, with a count beside each line.
  std::string show;
};

class Coverage : public PluginFixture {
 protected:
  void compile(const CoverageTools& tools, std::string_view flags = "") {
    must_run(std::format("{} -shared -fPIC {} {} {} -o plugin.so", tools.compiler, flags, include(),
                         source(kCounted)));
  }

  void expect_every_call_counted(const CoverageTools& tools, const std::string& fault,
                                 const std::string& variables = "") {
    SCOPED_TRACE(tools.name + ' ' + fault);
    must_run("rm -f calls.log *.gcda *.profraw");
    const CliResult run = shell(std::format(
        "{} PLANTED_FAULT={} litecheck check --target plugin:plugin.so --cases 3 --jobs 1 "
        "--no-shrink --timeout {}",
        variables, fault, fault == "hangs" ? 0.5 : 60));
    EXPECT_EQ(run.status, fault == "none" ? 0 : 1) << run.out << run.errors;
    const size_t calls = folder_.read("calls.log").size();
    EXPECT_GE(calls, 5U);
    const CliResult shown = shell("(" + tools.show + ")");
    EXPECT_THAT(shown.out, testing::ContainsRegex(std::format(" {}[:|][ 0-9:]*  fclose", calls)))
        << shown.errors;
  }

  const CoverageTools gcov_{"gcov", "gcc --coverage", "gcov --stdout *.gcda"};
  const CoverageTools clang_gcov_{"Clang's gcov", "clang-22 --coverage",
                                  "llvm-cov-22 gcov --stdout *.gcda"};
  const CoverageTools llvm_{"llvm-cov", "clang-22 -fprofile-instr-generate -fcoverage-mapping",
                            "llvm-profdata-22 merge *.profraw -o run.profdata && "
                            "llvm-cov-22 show plugin.so -instr-profile run.profdata"};
};

TEST_F(Coverage, CountsSurviveEveryEndOfAWorker) {
  for (const CoverageTools& tools : {gcov_, llvm_}) {
    compile(tools);
    for (const char* fault :
         {"none", "aborts", "traps", "strays", "stores-tail", "recurses", "hangs"})
      expect_every_call_counted(tools, fault);
  }
  compile(clang_gcov_);
  expect_every_call_counted(clang_gcov_, "aborts");
}

TEST_F(Coverage, CountsSurviveASanitizersReport) {
  compile(gcov_, "-fsanitize=undefined");
  expect_every_call_counted(gcov_, "overflows");
  compile(gcov_, "-fsanitize=address");
  expect_every_call_counted(
      gcov_, "reads-past-a-local",
      "LD_PRELOAD=$(gcc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0");
}

TEST_F(Coverage, AChosenProfileNameIsKeptAndNotOverwritten) {
  compile(llvm_, "-fprofile-instr-generate=built.profraw");
  expect_every_call_counted(llvm_, "aborts");
  must_run("ls built-*.profraw");
  expect_every_call_counted(llvm_, "aborts", "LLVM_PROFILE_FILE=chosen.profraw");
  must_run("ls chosen-*.profraw");
  expect_every_call_counted(llvm_, "aborts", "LLVM_PROFILE_FILE=process%p.profraw");
  must_run("ls process*[0-9].profraw");
}

TEST_F(Coverage, ALibraryThatThePluginLinksIsCountedToo) {
  compile(gcov_);
  folder_.write("empty.c", "int nothing;");
  must_run(
      "mv plugin.so libkernels.so && "
      "gcc -shared empty.c -Wl,--no-as-needed ./libkernels.so -o plugin.so");
  expect_every_call_counted(gcov_, "traps");
}

}  // namespace
}  // namespace litecheck::harness
