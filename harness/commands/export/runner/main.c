/* The part of an exported test that runs its cases. `litecheck export` joins <litecheck/target.h>,
 * cases.h, the cases, the other headers and this file into one. */
#include "kernel_calls.h"
#include "runtime_calls.h"

#define LCT_RUNTIME ((size_t)-1)

/* Aligned and moved, among three kinds of bytes. Those bytes must change no result. A refusal does
 * not end it, as a stray write shows only on a guard of other bytes than it wrote. */
static lct_verdict lct_run_on(const lct_case* test, size_t kernel) {
  static const uint8_t kFills[] = {0x5A, 0xFF, 0x00};
  lct_verdict overall = LCT_PASSED;
  lct_was_refused = 0;
  for (int is_moved = 0; is_moved < 2; ++is_moved) {
    uint32_t first_digest = 0;
    for (size_t i = 0; i < sizeof kFills; ++i) {
      lct_digest = 1;
      const lct_verdict verdict = kernel == LCT_RUNTIME
                                      ? lct_call_runtime(test, kFills[i])
                                      : lct_call_kernel(test, kernel, is_moved, kFills[i]);
      if (verdict == LCT_FAILED) return verdict;
      if (verdict == LCT_NOT_RUN) overall = verdict;
      if (i == 0) first_digest = lct_digest;
      if (lct_digest != first_digest) return lct_fail(test, "its results change from call to call");
    }
  }
  return overall;
}

/* What has become of each named kernel. A file asks only for those that may take it. */
enum { LCT_MAX_KERNELS = 1000, LCT_WAS_DUE = 1, LCT_WAS_JUDGED = 2, LCT_WAS_UNKNOWN = 4 };
static uint8_t lct_kernel_fates[LCT_MAX_KERNELS];

/* On every kernel that takes it. */
static lct_verdict lct_run(const lct_case* test) {
  if (litecheck_plugin.run_model != NULL && test->model.size > 0)
    return lct_run_on(test, LCT_RUNTIME);
  lct_verdict overall = LCT_NOT_RUN;
  int is_taken = 0;
  for (size_t i = 0; i < litecheck_plugin.kernel_count; ++i) {
    const litecheck_named_kernel entry = lct_kernel_at(i);
    const lct_fit fit = lct_fit_of(test, &entry);
    if (fit == LCT_UNKNOWN) lct_kernel_fates[i] |= LCT_WAS_UNKNOWN;
    if (fit > (test->is_named ? LCT_MISSES : LCT_OTHER_OP)) lct_kernel_fates[i] |= LCT_WAS_DUE;
    if (fit != LCT_MEETS) continue;
    is_taken = 1;
    lct_kernel_name = entry.name;
    const lct_verdict verdict = lct_run_on(test, i);
    lct_kernel_name = NULL;
    if (verdict == LCT_NOT_RUN) continue;
    lct_kernel_fates[i] |= LCT_WAS_JUDGED;
    if (overall != LCT_FAILED) overall = verdict;
  }
  lct_was_refused = 0;
  return is_taken || !test->is_named ? overall
                                     : lct_refused(test, "the plug-in has nothing that takes it");
}

/* Names each kernel that was due a case and had none judged. Returns whether there is any. */
static int lct_report_missed_kernels(void) {
  int has_any = 0;
  for (size_t i = 0; i < litecheck_plugin.kernel_count; ++i) {
    const litecheck_named_kernel entry = lct_kernel_at(i);
    const uint8_t fate = lct_kernel_fates[i];
    if (entry.name == NULL || (fate & (LCT_WAS_DUE | LCT_WAS_JUDGED)) != LCT_WAS_DUE) continue;
    has_any = 1;
    LITECHECK_PRINTF("not run %s: %s\n", entry.name,
                     fate & LCT_WAS_UNKNOWN
                         ? "its preconditions are new to this test; export it with --target"
                         : "it took none of the cases");
  }
  return has_any;
}

static int lct_has_values(const lct_case* test) {
  for (size_t i = 0; i < test->output_count; ++i) {
    if (test->outputs[i].count > 0) return 1;
  }
  return 0;
}

/* Returns 1 if a case fails, else 2 if the passes do not cover what was asked for, else 0. */
int LITECHECK_MAIN(void) {
  unsigned long counts[3] = {0, 0, 0};
  int has_values = 0, has_judged_values = 0, has_missed_a_file = 0;
  uint32_t last_group = 0, last_passed_group = 0;
  unsigned long missed_groups = 0;
  if (litecheck_plugin.abi_version != LITECHECK_ABI_VERSION &&
      litecheck_plugin.abi_version != LITECHECK_ABI_VERSION_NAMED) {
    LITECHECK_PRINTF("the plug-in was built for another version of <litecheck/target.h>\n");
    return 2;
  }
  if (litecheck_plugin.kernel_count > LCT_MAX_KERNELS) {
    LITECHECK_PRINTF("the plug-in lists over %d kernels\n", LCT_MAX_KERNELS);
    return 2;
  }
  for (size_t i = 0; i < sizeof lct_cases / sizeof lct_cases[0]; ++i) {
    const lct_case* test = lct_cases[i];
    const lct_verdict verdict = lct_run(test);
    has_values |= lct_has_values(test);
    has_judged_values |= lct_has_values(test) && verdict == LCT_PASSED;
    has_missed_a_file |= test->is_named && verdict == LCT_NOT_RUN;
    missed_groups += test->group != last_group;
    last_group = test->group;
    if (verdict == LCT_PASSED && last_passed_group != last_group) {
      last_passed_group = last_group;
      --missed_groups;
    }
    ++counts[verdict];
  }
  const int has_missed_a_kernel = lct_report_missed_kernels();
  LITECHECK_PRINTF("%lu passed, %lu failed, %lu not run\n", counts[LCT_PASSED], counts[LCT_FAILED],
                   counts[LCT_NOT_RUN]);
  if (counts[LCT_FAILED] > 0) return 1;
  const char* gap = NULL;
  if (has_missed_a_kernel) gap = "a named kernel had no case run";
  if (lct_has_missed_a_sequence) gap = "the state of a named op was not tested";
  if (missed_groups > 0) gap = "an op or type that was named had no case run";
  if (has_values && !has_judged_values) gap = "no value was judged";
  if (counts[LCT_PASSED] == 0) gap = "no case was run";
  if (has_missed_a_file) gap = "a case that was exported from a file was not run";
  if (gap == NULL) return 0;
  LITECHECK_PRINTF("PARTLY CHECKED: %s\n", gap);
  return 2;
}
