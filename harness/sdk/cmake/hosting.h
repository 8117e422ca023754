/* What liblitecheck.so offers to the programs that LitecheckFunctions.cmake builds. */
#ifndef LITECHECK_HOSTING_H
#define LITECHECK_HOSTING_H

#include <litecheck/target.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Loads the plug-in, and speaks the exec: protocol for it. Returns the exit status. */
LITECHECK_EXPORT int litecheck_serve_plugin(const char* path);

/* Exits with status 2 if the plug-in, the mode or the known-failures file (if not "") is unfit. */
LITECHECK_EXPORT void litecheck_fuzz_start(const litecheck_target* plugin, const char* mode,
                                           const char* known_failures, const char* replay_target,
                                           uint8_t* counters, size_t counter_count);
/* Aborts on a finding. */
LITECHECK_EXPORT void litecheck_fuzz_one(const uint8_t* data, size_t size);
/* Saves the running input as a case file, if it stands for one. */
LITECHECK_EXPORT void litecheck_fuzz_save_case(void);
LITECHECK_EXPORT size_t litecheck_fuzz_mutate(uint8_t* data, size_t size, size_t room,
                                              unsigned seed);

#ifdef __cplusplus
}
#endif

#endif /* LITECHECK_HOSTING_H */
