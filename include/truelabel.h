/*
 * truelabel: the true labels behind noisy ones.  MIT OR Apache-2.0.
 * Generated from src/ffi; `UPDATE_HEADER=1 cargo test --test header` rewrites it.
 *
 * Conventions
 *  - A function that can fail takes a context first and returns a tl_status. After a failure,
 *    tl_context_error() names the cause and the place, output arrays are untouched and *out is NULL.
 *  - A usable but doubtful result is TL_OK, with tl_context_warnings() set.
 *  - A NULL context or NULL options means the defaults.
 *  - The context's index base applies to every index passed in or out. Its layout gives the storage
 *    order of every matrix: in column-major, the first index of [a][b][c] runs fastest.
 *  - You own every array, and no pointer is kept after a call. `len` is the exact number of
 *    elements. Of several outputs, any may be NULL. An output must not overlap an input.
 *  - Every _free accepts NULL, and a getter returns 0 for a NULL handle. A setter without a status
 *    only stores; the call that uses the value checks it.
 *  - The library keeps no global state, and never prints, exits or aborts. Its threads end before
 *    a call returns. Callbacks run on the calling thread.
 */

#ifndef TRUELABEL_H
#define TRUELABEL_H

#include <stddef.h>
#include <stdint.h>

/** No label given; also R's NA. */
#define TL_MISSING INT32_MIN

/**
 * Layout: the last index runs fastest, as in C. The default.
 */
#define TL_ROW_MAJOR 0

/**
 * Layout: the first index runs fastest, as in R, Julia and Fortran.
 */
#define TL_COLUMN_MAJOR 1

/**
 * Warning: an iteration reached its limit first.
 */
#define TL_WARN_NOT_CONVERGED 1

/**
 * Warning: a class has no votes, labels or counts.
 */
#define TL_WARN_UNSEEN_CLASS 2

/**
 * Warning: a matrix is singular, so its pseudoinverse was used.
 */
#define TL_WARN_SINGULAR_MATRIX 4

/**
 * Warning: a matrix is nearly singular.
 */
#define TL_WARN_ILL_CONDITIONED 8

/**
 * Warning: no valid prior explains the label shares.
 */
#define TL_WARN_PRIOR_CLAMPED 16

/**
 * Warning: a confident joint's row sums are unlike the label counts.
 */
#define TL_WARN_UNCALIBRATED 32

/**
 * Warning: some ids matched nothing.
 */
#define TL_WARN_UNKNOWN_IDS 64

/**
 * Warning: the votes cannot identify the model's parameters.
 */
#define TL_WARN_NOT_IDENTIFIABLE 128

/**
 * Warning: some workers are near-copies of each other.
 */
#define TL_WARN_NEAR_COPIES 256

/**
 * Warning: part of the input was left out or looks odd.
 */
#define TL_WARN_ODD_INPUT 512

/**
 * The host's habits, and the last call's error and warnings. It serves one thread at a time.
 */
typedef struct tl_context tl_context;

/**
 * Told that `done` of at most `total` steps of `stage` are over (`total` is 0 if unknown). It is called
 * after each EM iteration and about every 20 ms of long work, so a step may be reported again. Return
 * non-zero to cancel. It must return normally: no longjmp, and no exception.
 */
typedef int32_t (*tl_progress_fn)(void *user, const char *stage, uint64_t done, uint64_t total);

/**
 * The outcome of a call: TL_OK, or why it failed.
 */
typedef int32_t tl_status;

/**
 * Success, perhaps with warnings.
 */
#define TL_OK 0

/**
 * A required pointer is NULL.
 */
#define TL_NULL_POINTER 1

/**
 * An argument or an option has a value that makes no sense.
 */
#define TL_INVALID_ARGUMENT 2

/**
 * Memory ran out; nothing is leaked.
 */
#define TL_OUT_OF_MEMORY 3

/**
 * The progress callback returned non-zero.
 */
#define TL_CANCELLED 4

/**
 * A bug in truelabel. The process is unharmed.
 */
#define TL_INTERNAL_ERROR 5

/**
 * A file could not be read or written.
 */
#define TL_IO_ERROR 6

/**
 * A table, an array file or a saved model is malformed or ambiguous.
 */
#define TL_FORMAT_ERROR 7

/**
 * Another rank of a sharded call failed, or the exchange with it did.
 */
#define TL_PEER_ERROR 8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "0.1.0".
 */
const char *tl_version(void);

/**
 * A context with all threads, index base 0 and row-major layout; NULL if memory ran out.
 */
struct tl_context *tl_context_new(void);

/**
 * Frees a context.
 */
void tl_context_free(struct tl_context *context);

/**
 * The most threads that a call may use; 0, the default, means all available. Small inputs use one.
 */
void tl_context_set_threads(struct tl_context *context, size_t threads);

/**
 * The first index of tasks, workers, classes and rows, in arrays and in messages: 0 (default) or 1.
 */
void tl_context_set_index_base(struct tl_context *context, int32_t base);

/**
 * The storage order of every matrix passed in or out: TL_ROW_MAJOR or TL_COLUMN_MAJOR.
 */
void tl_context_set_layout(struct tl_context *context, int32_t layout);

/**
 * Sets the progress callback, or removes it with NULL. `user` is passed back to it.
 */
void tl_context_set_progress(struct tl_context *context, tl_progress_fn callback, void *user);

/**
 * Why the last call failed, or "". Never NULL; valid until the next call with this context.
 */
const char *tl_context_error(const struct tl_context *context);

/**
 * The last call's TL_WARN_ flags, or 0.
 */
uint32_t tl_context_warnings(const struct tl_context *context);

/**
 * The last call's warnings, one on each line, or "". Never NULL; valid until the next call.
 */
const char *tl_context_warning_text(const struct tl_context *context);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TRUELABEL_H */
