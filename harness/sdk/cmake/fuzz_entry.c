/* libFuzzer's entry points for a plug-in, in the mode that LITECHECK_FUZZ_MODE names. */
#include "hosting.h"

#ifdef __cplusplus
extern "C" {
#endif

/* libFuzzer looks for these in the program alone, and not in its libraries. */
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t counters[1 << 14];

int LLVMFuzzerInitialize(int* count, char*** words) {
  (void)count;
  (void)words;
  litecheck_fuzz_start(&litecheck_plugin, LITECHECK_FUZZ_MODE, LITECHECK_FUZZ_KNOWN,
                       LITECHECK_FUZZ_REPLAY_TARGET, counters, sizeof counters);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  litecheck_fuzz_one(data, size);
  return 0;
}

#if LITECHECK_FUZZ_MUTATES
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  return litecheck_fuzz_mutate(data, size, room, seed);
}
#endif

/* The sanitizers call these before they report. */
void __asan_on_error(void) { litecheck_fuzz_save_case(); }
void __ubsan_on_report(void) { litecheck_fuzz_save_case(); }

#ifdef __cplusplus
}
#endif
