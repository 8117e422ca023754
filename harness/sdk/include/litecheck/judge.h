/* The oracle, for your own tests. Link with litecheck::sdk. C99, or any C++. */
#ifndef LITECHECK_JUDGE_H
#define LITECHECK_JUDGE_H

#include <litecheck/target.h>

#ifdef __cplusplus
extern "C" {
#endif

enum litecheck_verdict { LITECHECK_RIGHT = 0, LITECHECK_WRONG = 1, LITECHECK_NOT_JUDGED = 2 };

/* Judges the bytes of one output of a .tflite model of one operator. With no inputs, the model must
 * be a case file, which carries its own, and is held to its `litecheck/wanted` answer if it has
 * one. `message` gets what is wrong, or why nothing was judged. */
LITECHECK_EXPORT enum litecheck_verdict litecheck_judge(litecheck_bytes model,
                                                        const litecheck_bytes* inputs,
                                                        size_t input_count, size_t output_index,
                                                        litecheck_bytes output, char* message,
                                                        size_t message_size);

#ifdef __cplusplus
}
#endif

#endif /* LITECHECK_JUDGE_H */
