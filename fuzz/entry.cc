// Built once for each fuzz target, which LITECHECK_FUZZ_TARGET names.

#include "cases/graphs/mutator.h"
#include "fuzz/target.h"

namespace cases = litecheck::cases;
namespace fuzz = litecheck::fuzz;

// Whole stacks of allocations, and freed memory that has left the caches, would halve the rate. A
// failing input is run again with both.
extern "C" [[gnu::visibility("default")]] const char*
__asan_default_options() {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  return "malloc_context_size=2:quarantine_size_mb=1:thread_local_quarantine_size_kb=64";
}

#if LITECHECK_HAS_LIBFUZZER
// With so many features, libFuzzer's search for the rare ones takes up to half of the time. The
// user's own flags come later, and win.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  static std::string flag = "-entropic=0";
  static std::vector<char*> longer(*words, *words + *count + 1);
  longer.insert(longer.begin() + 1, flag.data());
  ++*count;
  *words = longer.data();
  return 0;
}
#endif

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const fuzz::FuzzTarget& target = *fuzz::find_target(LITECHECK_FUZZ_TARGET);
  target.run({data, size});
  return 0;
}

#if LITECHECK_FUZZ_MUTATES
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  return cases::hand_over(cases::mutate({data, size}, seed), {data, room});
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size,
                                            uint8_t* into, size_t room, unsigned seed) {
  return cases::hand_over(cases::cross_over({first, first_size}, {second, second_size}, seed),
                          {into, room});
}
#endif
