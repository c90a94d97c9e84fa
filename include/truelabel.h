/*
 * truelabel: the true labels behind noisy ones.  MIT OR Apache-2.0.
 * Generated from src/ffi; `UPDATE_HEADER=1 cargo test --test header` rewrites it.
 *
 * Where to start
 *  - Votes to labels in one call: tl_dawid_skene_fit_predict (section 6).
 *  - A model to keep: tl_annotations_from_ids or its kin (4), tl_dawid_skene_fit, then
 *    tl_dawid_skene_labels and _probas (6), _predict and _save (7), and _worker_report (8).
 *  - One label for each example, and a classifier: tl_find_label_issues and
 *    tl_estimate_py_and_noise_matrices (9).
 *
 * Conventions
 *  - A function that can fail takes a context first and returns a tl_status. After a failure,
 *    tl_context_error() names the cause and the place, output arrays are untouched and *out is NULL.
 *  - A usable but doubtful result is TL_OK, with tl_context_warnings() set.
 *  - A NULL context or NULL options means the defaults.
 *  - The context's index base applies to every index passed in or out. Its layout gives the storage
 *    order of every matrix: in column-major, the first index of [a][b][c] runs fastest.
 *  - You own every array, and no pointer is kept after a call. `len` is the exact number of
 *    elements. Of several output arrays, any may be NULL. An output must not overlap an input.
 *  - Every _free accepts NULL, and a getter returns 0 for a NULL handle. A setter without a status
 *    only stores; the call that uses the value checks it.
 *  - The library keeps no global state, and never prints, exits or aborts. Its threads end before
 *    a call returns. Callbacks run on the calling thread.
 */

#ifndef TRUELABEL_H
#define TRUELABEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** No label given; also R's NA. */
#define TL_MISSING INT32_MIN

/* ==== 1. Statuses and warnings ============================================================================ */

/** Warning: an iteration reached its limit first. */
#define TL_WARN_NOT_CONVERGED 1

/** Warning: a class has no votes, labels or counts. */
#define TL_WARN_UNSEEN_CLASS 2

/** Warning: a matrix is singular, so its pseudoinverse was used. */
#define TL_WARN_SINGULAR_MATRIX 4

/** Warning: a matrix is nearly singular. */
#define TL_WARN_ILL_CONDITIONED 8

/** Warning: no valid prior explains the label shares. */
#define TL_WARN_PRIOR_CLAMPED 16

/** Warning: a confident joint's row sums are unlike the label counts. */
#define TL_WARN_UNCALIBRATED 32

/** Warning: some ids matched nothing. */
#define TL_WARN_UNKNOWN_IDS 64

/** Warning: the votes cannot identify the model's parameters. */
#define TL_WARN_NOT_IDENTIFIABLE 128

/** Warning: some workers are near-copies of each other. */
#define TL_WARN_NEAR_COPIES 256

/** Warning: part of the input was left out or looks odd. */
#define TL_WARN_ODD_INPUT 512

/** The outcome of a call: TL_OK, or why it failed. */
typedef int32_t tl_status;

/** Success, perhaps with warnings. */
#define TL_OK 0

/** A required pointer is NULL. */
#define TL_NULL_POINTER 1

/** An argument or an option has a value that makes no sense. */
#define TL_INVALID_ARGUMENT 2

/** Memory ran out; nothing is leaked. */
#define TL_OUT_OF_MEMORY 3

/** The progress callback returned non-zero. */
#define TL_CANCELLED 4

/** A bug in truelabel. The process is unharmed. */
#define TL_INTERNAL_ERROR 5

/** A file could not be read or written. */
#define TL_IO_ERROR 6

/** A table, an array file or a saved model is malformed or ambiguous. */
#define TL_FORMAT_ERROR 7

/** Another rank of a sharded call failed, or the exchange with it did. */
#define TL_PEER_ERROR 8

/* ==== 2. The context ====================================================================================== */

/** Layout: the last index runs fastest, as in C. The default. */
#define TL_ROW_MAJOR 0

/** Layout: the first index runs fastest, as in R, Julia and Fortran. */
#define TL_COLUMN_MAJOR 1

/** The host's habits, and the last call's error and warnings. It serves one thread at a time. */
typedef struct tl_context tl_context;

/** Told that `done` of at most `total` steps of `stage` are over (`total` is 0 if unknown). It is called
 * after each EM iteration and about every 20 ms of long work, so a step may be reported again. Return
 * non-zero to cancel. It must return normally: no longjmp, and no exception. */
typedef int32_t (*tl_progress_fn)(void *user, const char *stage, uint64_t done, uint64_t total);

/** Replaces each of `len` values by its sum over all ranks, as MPI_Allreduce does with MPI_IN_PLACE and MPI_SUM,
 * and returns 0; or non-zero if that failed. `len` is at most 2^27. */
typedef int32_t (*tl_allreduce_fn)(void *user, double *values, size_t len);

/** The library's version, such as "0.1.0". */
const char *tl_version(void);

/** A context with all threads, index base 0 and row-major layout; NULL if memory ran out. */
tl_context *tl_context_new(void);

/** Frees a context. */
void tl_context_free(tl_context *context);

/** The most threads that a call may use; 0, the default, means all available. Small inputs use one. */
void tl_context_set_threads(tl_context *context, size_t threads);

/** The first index of tasks, workers, classes and rows, in arrays and in messages: 0 (default) or 1. */
void tl_context_set_index_base(tl_context *context, int32_t base);

/** The storage order of every matrix passed in or out: TL_ROW_MAJOR or TL_COLUMN_MAJOR. */
void tl_context_set_layout(tl_context *context, int32_t layout);

/** Sets the progress callback, or removes it with NULL. `user` is passed back to it. */
void tl_context_set_progress(tl_context *context, tl_progress_fn callback, void *user);

/** Shards this context's work by task, or stops that with NULL. Every rank must then call tl_dawid_skene_fit,
 * _update, the one-call tier and tl_compute_confident_joint together, with the same workers, classes and options.
 * Each gets the whole model and its own tasks' results. Its annotations may be empty if it declares the sizes.
 * If a rank fails or is cancelled, or the ranks disagree, the others get TL_PEER_ERROR; so a rank that could not
 * build its annotations still makes the call, with NULL. */
void tl_context_set_allreduce(tl_context *context,
                              tl_allreduce_fn callback,
                              void *user);

/** Why the last call failed, or "". Never NULL; valid until the next call with this context. */
const char *tl_context_error(const tl_context *context);

/** The last call's TL_WARN_ flags, or 0. */
uint32_t tl_context_warnings(const tl_context *context);

/** The last call's warnings, one on each line, or "". Never NULL; valid until the next call. */
const char *tl_context_warning_text(const tl_context *context);

/* ==== 3. Ids and columns ================================================================================== */

/** Axis: the tasks. */
#define TL_TASKS 0

/** Axis: the workers. */
#define TL_WORKERS 1

/** Axis: the classes. */
#define TL_CLASSES 2

/** Kind of id: dense indices, which stand for themselves. */
#define TL_IDS_INDICES 0

/** Kind of id: integers. */
#define TL_IDS_INTEGERS 1

/** Kind of id: strings. */
#define TL_IDS_STRINGS 2

/** What the indices along one axis stand for, in increasing order. It is borrowed from annotations or from
 * a model, and is never freed. Immutable, so threads may share it. */
typedef struct tl_ids tl_ids;

/** How many ids there are. */
size_t tl_ids_len(const tl_ids *ids);

/** TL_IDS_INDICES, TL_IDS_INTEGERS or TL_IDS_STRINGS. */
int32_t tl_ids_kind(const tl_ids *ids);

/** Copies out ids that are integers or indices. */
tl_status tl_ids_integers(tl_context *context, const tl_ids *ids, int64_t *out, size_t len);

/** Points `out` at ids that are strings. The strings live as long as `ids`. */
tl_status tl_ids_strings(tl_context *context, const tl_ids *ids, const char **out, size_t len);

/** The index of an integer id, or TL_MISSING if it is not one of these. */
int32_t tl_ids_find_integer(const tl_context *context, const tl_ids *ids, int64_t id);

/** The index of a string id, or TL_MISSING if it is not one of these. */
int32_t tl_ids_find_string(const tl_context *context, const tl_ids *ids, const char *id);

/** One column of a table, with its values numbered. It is for tables that mix kinds of id, and for factors.
 * Immutable, so threads may share it. */
typedef struct tl_column tl_column;

/** From indices below `count` (0: infer it), or TL_MISSING. */
tl_status tl_column_from_indices(tl_context *context,
                                 const int32_t *values,
                                 size_t n,
                                 size_t count,
                                 tl_column **out);

/** From arbitrary integers, of which TL_MISSING and INT64_MIN are missing. */
tl_status tl_column_from_ids(tl_context *context, const int64_t *values, size_t n, tl_column **out);

/** As tl_column_from_ids, from 32-bit integers. */
tl_status tl_column_from_ids_i32(tl_context *context, const int32_t *values, size_t n, tl_column **out);

/** From C strings, of which NULL is missing. */
tl_status tl_column_from_strings(tl_context *context, const char *const *values, size_t n, tl_column **out);

/** From a factor: each of `codes` is TL_MISSING or the index of a row of `levels`. Unused levels stay ids,
 * which declares a class that nobody chose. As always, the ids are numbered in sorted order. */
tl_status tl_column_from_levels(tl_context *context,
                                const int32_t *codes,
                                size_t n,
                                const tl_column *levels,
                                tl_column **out);

/** The number of rows. */
size_t tl_column_len(const tl_column *column);

/** Frees a column. What was made from it stays valid. */
void tl_column_free(tl_column *column);

/* ==== 4. Annotations ====================================================================================== */

/** Workers' votes on tasks, grouped for fitting. Immutable, so threads may share it.
 *
 * A row whose label is missing is no vote, but its task and its worker exist. A worker may rate a task
 * more than once. The limits are 2^32 - 1 rows, 2^31 - 1 tasks, as many workers, and 65,536 classes. */
typedef struct tl_annotations tl_annotations;

/** From `n` rows of dense indices; a label may be TL_MISSING. A count that is 0 is inferred from the largest
 * index, and is then refused if it is over 2^20 + 16 n. */
tl_status tl_annotations_from_indices(tl_context *context,
                                      const int32_t *tasks,
                                      const int32_t *workers,
                                      const int32_t *labels,
                                      size_t n,
                                      size_t n_tasks,
                                      size_t n_workers,
                                      size_t n_classes,
                                      tl_annotations **out);

/** From `n` rows of arbitrary integers, which are numbered in increasing order. A label of TL_MISSING or
 * INT64_MIN is missing. */
tl_status tl_annotations_from_ids(tl_context *context,
                                  const int64_t *tasks,
                                  const int64_t *workers,
                                  const int64_t *labels,
                                  size_t n,
                                  tl_annotations **out);

/** From `n` rows of C strings, which are numbered in `strcmp` order. A NULL label is missing; all other
 * text, the empty string included, is an id. */
tl_status tl_annotations_from_strings(tl_context *context,
                                      const char *const *tasks,
                                      const char *const *workers,
                                      const char *const *labels,
                                      size_t n,
                                      tl_annotations **out);

/** From a [task][worker] matrix of class indices, with TL_MISSING where a worker gave no label. `n_classes`
 * may be 0, to infer it. */
tl_status tl_annotations_from_matrix(tl_context *context,
                                     const int32_t *labels,
                                     size_t n_tasks,
                                     size_t n_workers,
                                     size_t n_classes,
                                     tl_annotations **out);

/** From three columns of equal length, each with its own kind of id. */
tl_status tl_annotations_from_columns(tl_context *context,
                                      const tl_column *tasks,
                                      const tl_column *workers,
                                      const tl_column *labels,
                                      tl_annotations **out);

/** Frees annotations. Models fitted to them stay valid. */
void tl_annotations_free(tl_annotations *annotations);

/** The number of rows that have a label. */
size_t tl_annotations_n_votes(const tl_annotations *annotations);

/** The number of tasks. */
size_t tl_annotations_n_tasks(const tl_annotations *annotations);

/** The number of workers. */
size_t tl_annotations_n_workers(const tl_annotations *annotations);

/** The number of classes. */
size_t tl_annotations_n_classes(const tl_annotations *annotations);

/** The ids of TL_TASKS, TL_WORKERS or TL_CLASSES, which live as long as the annotations; NULL for another axis. */
const tl_ids *tl_annotations_ids(const tl_annotations *annotations,
                                 int32_t axis);

/* ==== 5. Options of a fit ================================================================================= */

/** Estimator: maximum likelihood, with a full matrix for each worker. */
#define TL_ESTIMATOR_CLASSIC 1

/** Estimator: one accuracy for each worker. */
#define TL_ESTIMATOR_ONE_COIN 2

/** Estimator: vote shares, with no iteration. */
#define TL_ESTIMATOR_MAJORITY 3

/** Estimator: shrunk matrices and calibrated probabilities. The default. */
#define TL_ESTIMATOR_ROBUST 0

/** Stop rule: the log-likelihood for each vote. The default. */
#define TL_STOP_LIKELIHOOD 0

/** Stop rule: crowd-kit's objective, which can fall and so end a fit early. It gives crowd-kit's numbers. */
#define TL_STOP_CROWD_KIT 1

/** The settings of a fit, and what you already know. Threads may share it while none changes it. */
typedef struct tl_fit_options tl_fit_options;

/** The default options; NULL if memory ran out. */
tl_fit_options *tl_fit_options_new(void);

/** Frees options. */
void tl_fit_options_free(tl_fit_options *options);

/** One of TL_ESTIMATOR_. */
void tl_fit_options_set_estimator(tl_fit_options *options, int32_t estimator);

/** One of TL_STOP_, for the classic and one-coin estimators. */
void tl_fit_options_set_stop(tl_fit_options *options, int32_t stop);

/** The most iterations; 100 by default. */
void tl_fit_options_set_n_iter(tl_fit_options *options, size_t n_iter);

/** The fit ends when an iteration gains less than this; 1e-5 by default. -INFINITY runs all n_iter. */
void tl_fit_options_set_tol(tl_fit_options *options, double tol);

/** Gold labels: `n` tasks whose class is known, as indices into the annotations that will be fitted. The fit
 * warns of tasks that they lack, and fails on a class that they lack. `n` = 0 removes the gold. */
tl_status tl_fit_options_set_gold(tl_context *context,
                                  tl_fit_options *options,
                                  const int32_t *tasks,
                                  const int32_t *labels,
                                  size_t n);

/** Gold labels, matched to the annotations by id. */
tl_status tl_fit_options_set_gold_columns(tl_context *context,
                                          tl_fit_options *options,
                                          const tl_column *tasks,
                                          const tl_column *labels);

/** Class shares that are known, and so held fixed. They sum to 1. NULL removes them. */
tl_status tl_fit_options_set_prior(tl_context *context,
                                   tl_fit_options *options,
                                   const double *prior,
                                   size_t n_classes);

/** How many times each task counts, for tables of vote patterns with a count. NULL removes the weights. */
tl_status tl_fit_options_set_weights(tl_context *context,
                                     tl_fit_options *options,
                                     const double *weights,
                                     size_t n_tasks);

/** Workers' histories: [worker][observed][true] counts of earlier answers, added in every iteration. NULL
 * removes them. */
tl_status tl_fit_options_set_history(tl_context *context,
                                     tl_fit_options *options,
                                     const double *history,
                                     size_t n_workers,
                                     size_t n_classes);

/** The [worker][observed][true] matrices for the first iteration. They are only a starting point. NULL
 * removes them. */
tl_status tl_fit_options_set_initial_errors(tl_context *context,
                                            tl_fit_options *options,
                                            const double *errors,
                                            size_t n_workers,
                                            size_t n_classes);

/** A classifier's [task][class] probabilities, made without seeing these tasks' votes. The fit learns how far to
 * trust them, and then labels tasks without votes too. NULL removes them. */
tl_status tl_fit_options_set_classifier(tl_context *context,
                                        tl_fit_options *options,
                                        const double *pred_probs,
                                        size_t n_tasks,
                                        size_t n_classes);

/** As tl_fit_options_set_classifier, from floats. */
tl_status tl_fit_options_set_classifier_f32(tl_context *context,
                                            tl_fit_options *options,
                                            const float *pred_probs,
                                            size_t n_tasks,
                                            size_t n_classes);

/* ==== 6. Fitting, and reading a model ===================================================================== */

/** A fitted model: a class prior, a confusion matrix for each worker, and each task's posterior.
 * Immutable, so threads may share it. */
typedef struct tl_dawid_skene tl_dawid_skene;

/** From `n` rows of indices to each task's label in one call. `len` is the number of tasks; the other
 * arguments are as for tl_annotations_from_indices, tl_dawid_skene_fit and tl_dawid_skene_labels. */
tl_status tl_dawid_skene_fit_predict(tl_context *context,
                                     const int32_t *tasks,
                                     const int32_t *workers,
                                     const int32_t *labels,
                                     size_t n,
                                     size_t n_tasks,
                                     size_t n_workers,
                                     size_t n_classes,
                                     const tl_fit_options *options,
                                     int32_t *out,
                                     size_t len);

/** As tl_dawid_skene_fit_predict, to the [task][class] probabilities. */
tl_status tl_dawid_skene_fit_predict_proba(tl_context *context,
                                           const int32_t *tasks,
                                           const int32_t *workers,
                                           const int32_t *labels,
                                           size_t n,
                                           size_t n_tasks,
                                           size_t n_workers,
                                           size_t n_classes,
                                           const tl_fit_options *options,
                                           double *out,
                                           size_t len);

/** Fits a model. The result depends on the rows, and not on their order. */
tl_status tl_dawid_skene_fit(tl_context *context,
                             const tl_annotations *annotations,
                             const tl_fit_options *options,
                             tl_dawid_skene **out);

/** Frees a model. */
void tl_dawid_skene_free(tl_dawid_skene *model);

/** The index of each task's most probable class, or TL_MISSING for a task with no votes, gold or classifier. A tie
 * (within 1e-12) goes to the lowest class. If you gave ids, tl_dawid_skene_ids says which task and class are which. */
tl_status tl_dawid_skene_labels(tl_context *context,
                                const tl_dawid_skene *model,
                                int32_t *out,
                                size_t len);

/** For each task, 1 if its label won a tie, else 0. */
tl_status tl_dawid_skene_ties(tl_context *context, const tl_dawid_skene *model, uint8_t *out, size_t len);

/** The [task][class] probabilities. A task without votes has the prior. */
tl_status tl_dawid_skene_probas(tl_context *context, const tl_dawid_skene *model, double *out, size_t len);

/** The share of each class. */
tl_status tl_dawid_skene_priors(tl_context *context, const tl_dawid_skene *model, double *out, size_t len);

/** The [worker][observed][true] probabilities of each answer, which sum to 1 over `observed`. All but the
 * robust estimator give 0 to a label that the worker never gave. */
tl_status tl_dawid_skene_errors(tl_context *context, const tl_dawid_skene *model, double *out, size_t len);

/** One worker's [observed][true] matrix. */
tl_status tl_dawid_skene_worker_errors(tl_context *context,
                                       const tl_dawid_skene *model,
                                       int32_t worker,
                                       double *out,
                                       size_t len);

/** Each iteration's value under the stop rule; higher is better. `len` is the number of iterations. */
tl_status tl_dawid_skene_loss_history(tl_context *context,
                                      const tl_dawid_skene *model,
                                      double *out,
                                      size_t len);

/** Raises the warnings of the model's fit in the context again. */
tl_status tl_dawid_skene_warnings(tl_context *context, const tl_dawid_skene *model);

/** The number of tasks. */
size_t tl_dawid_skene_n_tasks(const tl_dawid_skene *model);

/** The number of workers. */
size_t tl_dawid_skene_n_workers(const tl_dawid_skene *model);

/** The number of classes. */
size_t tl_dawid_skene_n_classes(const tl_dawid_skene *model);

/** How many iterations ran. */
size_t tl_dawid_skene_n_iterations(const tl_dawid_skene *model);

/** 1 if the fit ended because it gained less than tol, or had nothing to iterate; else 0. */
int32_t tl_dawid_skene_converged(const tl_dawid_skene *model);

/** The log-likelihood of all the votes, as the last E-step saw it. */
double tl_dawid_skene_log_likelihood(const tl_dawid_skene *model);

/** The TL_ESTIMATOR_ that was fitted. */
int32_t tl_dawid_skene_estimator(const tl_dawid_skene *model);

/** The ids of TL_TASKS, TL_WORKERS or TL_CLASSES, which live as long as the model; NULL for another axis. */
const tl_ids *tl_dawid_skene_ids(const tl_dawid_skene *model, int32_t axis);

/** About the most bytes that tl_annotations_from_indices and tl_dawid_skene_fit take together for these sizes,
 * beyond your own arrays. No size can be inferred, so none may be 0. Of the options, only the estimator is read. */
tl_status tl_dawid_skene_estimate_memory(tl_context *context,
                                         size_t n,
                                         size_t n_tasks,
                                         size_t n_workers,
                                         size_t n_classes,
                                         const tl_fit_options *options,
                                         uint64_t *bytes);

/** How far the fit believed its classifier, from 0 (ignored, or none was given) to 1. */
double tl_dawid_skene_classifier_trust(const tl_dawid_skene *model);

/* ==== 7. Predicting, updating and saving ================================================================== */

/** Labels new tasks without refitting. Workers and classes are matched by id, and a new worker is taken as
 * typical of the crowd. `n_tasks` is the annotations' and `n_classes` the model's. The outputs are as for
 * tl_dawid_skene_labels, _ties and _probas, with the model's classes. */
tl_status tl_dawid_skene_predict(tl_context *context,
                                 const tl_dawid_skene *model,
                                 const tl_annotations *annotations,
                                 size_t n_tasks,
                                 size_t n_classes,
                                 int32_t *labels,
                                 uint8_t *ties,
                                 double *probas);

/** Labels one task of `n` votes, and allocates nothing. `workers` and `labels` are the model's indices
 * (tl_ids_find_ gives them); a worker that is TL_MISSING or beyond the model's is new. `probas` is required,
 * and `len` is the number of classes. `label` may be NULL. For thousands of votes, tl_dawid_skene_predict is faster. */
tl_status tl_dawid_skene_predict_task(tl_context *context,
                                      const tl_dawid_skene *model,
                                      const int32_t *workers,
                                      const int32_t *labels,
                                      size_t n,
                                      double *probas,
                                      size_t len,
                                      int32_t *label);

/** A new model that has also seen a batch of new tasks, without the old rows. Workers and classes are matched
 * by id, and new ones are added in sorted order; its tasks are the batch's. It keeps the model's estimator and
 * a fixed prior. Of the options, history and initial errors are refused. */
tl_status tl_dawid_skene_update(tl_context *context,
                                const tl_dawid_skene *model,
                                const tl_annotations *batch,
                                const tl_fit_options *options,
                                tl_dawid_skene **out);

/** For each worker, the lowest worker of its group of near-copies, which is itself if it has none. Workers who
 * voted on under a sixteenth of the tasks are not compared. Of the options, only the weights matter. */
tl_status tl_annotations_near_copies(tl_context *context,
                                     const tl_annotations *annotations,
                                     const tl_fit_options *options,
                                     int32_t *out,
                                     size_t len);

/** How many bytes tl_dawid_skene_to_bytes writes. */
size_t tl_dawid_skene_n_bytes(const tl_dawid_skene *model);

/** Writes the whole model, in a format that is versioned, checksummed and the same on every CPU. */
tl_status tl_dawid_skene_to_bytes(tl_context *context, const tl_dawid_skene *model, uint8_t *out, size_t len);

/** Reads a saved model, which gives the same results bit for bit. Bytes that are truncated, altered or from a
 * newer release get TL_FORMAT_ERROR. */
tl_status tl_dawid_skene_from_bytes(tl_context *context,
                                    const uint8_t *bytes,
                                    size_t len,
                                    tl_dawid_skene **out);

/** As tl_dawid_skene_to_bytes, to a file with this UTF-8 path. After a failure, what was there is still there. */
tl_status tl_dawid_skene_save(tl_context *context, const tl_dawid_skene *model, const char *path);

/** As tl_dawid_skene_from_bytes, from a file. */
tl_status tl_dawid_skene_load(tl_context *context, const char *path, tl_dawid_skene **out);

/* ==== 8. Workers, tasks and agreement ===================================================================== */

/** For tl_dawid_skene_noise_matrices: all the workers, pooled. */
#define TL_POOLED -1

/** Each worker's record, judged by the posterior. `len` is the number of workers. A worker without answers
 * has NaN in all but `answers`.
 *  - `answers`: how many, with the tasks' weights and the worker's history counted in.
 *  - `accuracy`: the expected share of them that are right.
 *  - `informedness`, from -1 to 1: 1 is always right, 0 is answering without regard to the class, and below
 *    0 is inverting. With two classes it is sensitivity + specificity - 1.
 *  - `information`, from 0 to 1: the share of the doubt about a task that an answer removes. A worker who
 *    always swaps classes has 1, and is worth keeping; one who guesses has 0.
 *  - `sensitivity` and `specificity` are [worker][class] matrices, of `len` × classes elements. An entry is
 *    NaN if the worker saw next to no task of that class (for specificity: of the other classes). */
tl_status tl_dawid_skene_worker_report(tl_context *context,
                                       const tl_dawid_skene *model,
                                       double *answers,
                                       double *accuracy,
                                       double *informedness,
                                       double *information,
                                       double *sensitivity,
                                       double *specificity,
                                       size_t len);

/** Confidence intervals for each worker's accuracy and each class's prior. They hold the figures that a fit of
 * these annotations with these options gives. `level` is their coverage (0 means 0.95). Each of the two kinds
 * that is asked for costs `resamples` more fits (0 means 100), on the threads, with random weights that are
 * the same in every call. */
tl_status tl_dawid_skene_intervals(tl_context *context,
                                   const tl_annotations *annotations,
                                   const tl_fit_options *options,
                                   double level,
                                   size_t resamples,
                                   double *accuracy_low,
                                   double *accuracy_high,
                                   size_t n_workers,
                                   double *prior_low,
                                   double *prior_high,
                                   size_t n_classes);

/** How settled each task is. `len` is the number of tasks.
 *  - `confidence`: the probability of its most probable class.
 *  - `entropy`: that of its probabilities, in nats.
 *  - `gain`: how much one more vote from a typical worker is expected to lower its Brier score.
 *  - `ranking`: the tasks by falling gain, which is the order in which to buy votes. */
tl_status tl_dawid_skene_task_report(tl_context *context,
                                     const tl_dawid_skene *model,
                                     double *confidence,
                                     double *entropy,
                                     double *gain,
                                     int32_t *ranking,
                                     size_t len);

/** One worker's noise, or with TL_POOLED that of all the votes, ready for tl_compute_py and the other noise
 * functions. `k` is the number of classes. `py` is the model's prior, and `ps` the share of each label that
 * follows from it. noise_matrix[given][true] and inverse_noise_matrix[true][given] have columns that sum to
 * 1; a column that nothing is known of is the identity's. */
tl_status tl_dawid_skene_noise_matrices(tl_context *context,
                                        const tl_dawid_skene *model,
                                        int32_t worker,
                                        size_t k,
                                        double *ps,
                                        double *py,
                                        double *noise_matrix,
                                        double *inverse_noise_matrix);

/** Agreement: Krippendorff's alpha, for classes without an order. */
#define TL_ALPHA_NOMINAL 0

/** Agreement: Krippendorff's alpha, for classes that are ranks. */
#define TL_ALPHA_ORDINAL 1

/** Agreement: Krippendorff's alpha, for classes that are numbers. */
#define TL_ALPHA_INTERVAL 2

/** Agreement: Fleiss' kappa. Where tasks have unequal numbers of votes, each still counts the same. */
#define TL_FLEISS_KAPPA 3

/** How far the votes agree on the tasks that have two or more: 1 is perfect and 0 is chance. It fails if
 * there is no such task, or if all their votes are the same.
 *
 * `class_values` are the numbers that the classes stand for in the ordinal and interval alpha. NULL means
 * their ids, which must then be numbers, unless there are only two. `weights` count each task so many
 * times; NULL means once. */
tl_status tl_annotations_agreement(tl_context *context,
                                   const tl_annotations *annotations,
                                   int32_t measure,
                                   const double *class_values,
                                   size_t n_classes,
                                   const double *weights,
                                   size_t n_tasks,
                                   double *out);

/** Scores a model against the known classes of `n` tasks, which its fit should not have been told. Tasks that
 * it lacks or has no label for are left out, with a warning; `*n_scored` are left.
 *  - `*accuracy`: the share with the right label. `*macro_f1`: the mean F1 of the classes that occur.
 *  - `*log_loss`: the mean of -ln p for the true class, with p taken as at least 1e-10.
 *  - `*brier`: the mean squared distance from the probabilities to the truth, from 0 to 2.
 *  - `*calibration_error`: the mean gap between confidence and accuracy, in ten equal ranges of confidence.
 *  - `confusion`: the [label][true] counts. `len` is classes × classes, unless it is NULL. */
tl_status tl_dawid_skene_score(tl_context *context,
                               const tl_dawid_skene *model,
                               const int32_t *tasks,
                               const int32_t *labels,
                               size_t n,
                               size_t *n_scored,
                               double *accuracy,
                               double *macro_f1,
                               double *log_loss,
                               double *brier,
                               double *calibration_error,
                               double *confusion,
                               size_t len);

/** As tl_dawid_skene_score, with the gold matched to the model by id. */
tl_status tl_dawid_skene_score_columns(tl_context *context,
                                       const tl_dawid_skene *model,
                                       const tl_column *tasks,
                                       const tl_column *labels,
                                       size_t *n_scored,
                                       double *accuracy,
                                       double *macro_f1,
                                       double *log_loss,
                                       double *brier,
                                       double *calibration_error,
                                       double *confusion,
                                       size_t len);

/* ==== 9. Label noise ====================================================================================== */

/** Prior: ps[k] * inverse_noise_matrix[k][k] / noise_matrix[k][k]. The default. */
#define TL_PY_CNT 0

/** Prior: the solution of noise_matrix * py = ps. */
#define TL_PY_EQN 1

/** Prior: the counts of the true classes, over their sum. */
#define TL_PY_MARGINAL 2

/** Prior: inverse_noise_matrix * ps. */
#define TL_PY_MARGINAL_PS 3

/** Prior: the valid one under which ps is likeliest. It is TL_PY_EQN's wherever that is valid. */
#define TL_PY_MLE 4

/** Settings for priors and noise matrices. Threads may share it while none changes it.
 *
 * With k classes, these names mean the same in every function:
 *  - ps[given] is P(given label), and py[true] is P(true label); each sums to 1.
 *  - noise_matrix[given][true] is P(given | true); each column sums to 1.
 *  - inverse_noise_matrix[true][given] is P(true | given); each column sums to 1. It is the Bayes
 *    reversal of the noise matrix, not its matrix inverse.
 *  - confident_joint[given][true] counts examples, and joint[given][true] is that over its sum. */
typedef struct tl_latent_options tl_latent_options;

/** The default settings; NULL if memory ran out. */
tl_latent_options *tl_latent_options_new(void);

/** Frees the settings. */
void tl_latent_options_free(tl_latent_options *options);

/** How the prior is computed: a TL_PY_ value. */
void tl_latent_options_set_py_method(tl_latent_options *options, int32_t py_method);

/** If non-zero, estimates from a confident joint go through tl_converge_estimates. The default is 0. */
void tl_latent_options_set_converge(tl_latent_options *options, int32_t converge);

/** The floor on each entry of a prior, before it is rescaled to sum to 1: in [0, 1), and 1e-6 by default. */
void tl_latent_options_set_min_prior(tl_latent_options *options, double min_prior);

/** Converging takes `outer` rounds (3) of `inner` updates of the prior (5); each is from 1 to 10000. */
void tl_latent_options_set_iterations(tl_latent_options *options, size_t inner, size_t outer);

/** The prior that explains the label shares `ps`, and the inverse noise matrix. The prior is found by
 * TL_PY_MLE if the options ask for it, and otherwise by TL_PY_EQN. It may warn with
 * TL_WARN_SINGULAR_MATRIX, TL_WARN_ILL_CONDITIONED or TL_WARN_PRIOR_CLAMPED. */
tl_status tl_compute_py_inv_noise_matrix(tl_context *context,
                                         size_t k,
                                         const double *ps,
                                         const double *noise_matrix,
                                         const tl_latent_options *options,
                                         double *py,
                                         double *inverse_noise_matrix);

/** tl_compute_py_inv_noise_matrix from `n` labels, whose shares it also returns in `ps`. */
tl_status tl_compute_ps_py_inv_noise_matrix(tl_context *context,
                                            size_t k,
                                            const int32_t *labels,
                                            size_t n,
                                            const double *noise_matrix,
                                            const tl_latent_options *options,
                                            double *ps,
                                            double *py,
                                            double *inverse_noise_matrix);

/** The prior, by the options' method. `y_count`, the number of examples in each true class, is needed by
 * TL_PY_MARGINAL and may otherwise be NULL. */
tl_status tl_compute_py(tl_context *context,
                        size_t k,
                        const double *ps,
                        const double *noise_matrix,
                        const double *inverse_noise_matrix,
                        const double *y_count,
                        const tl_latent_options *options,
                        double *py);

/** The prior and both matrices, from a confident joint and the `n` labels that it was counted from. It
 * warns with TL_WARN_UNCALIBRATED if the joint should go through tl_calibrate_confident_joint first. */
tl_status tl_estimate_latent(tl_context *context,
                             size_t k,
                             const double *confident_joint,
                             const int32_t *labels,
                             size_t n,
                             const tl_latent_options *options,
                             double *py,
                             double *noise_matrix,
                             double *inverse_noise_matrix);

/** The inverse noise matrix, by Bayes' rule. `ps` may be NULL, for noise_matrix * py. */
tl_status tl_compute_inv_noise_matrix(tl_context *context,
                                      size_t k,
                                      const double *py,
                                      const double *noise_matrix,
                                      const double *ps,
                                      double *inverse_noise_matrix);

/** The noise matrix, by Bayes' rule. `py` may be NULL, for inverse_noise_matrix * ps. */
tl_status tl_compute_noise_matrix_from_inverse(tl_context *context,
                                               size_t k,
                                               const double *ps,
                                               const double *inverse_noise_matrix,
                                               const double *py,
                                               double *noise_matrix);

/** Iterates Bayes' rule in both directions from a first prior and noise matrix, which brings them closer
 * to agreeing with `ps`. Estimates that agree already stay as they are. */
tl_status tl_converge_estimates(tl_context *context,
                                size_t k,
                                const double *ps,
                                const double *first_py,
                                const double *first_noise_matrix,
                                const tl_latent_options *options,
                                double *py,
                                double *noise_matrix,
                                double *inverse_noise_matrix);

/** Filter: for each count off the confident joint's diagonal, that many examples with the largest margin
 * towards the true class. The default. It and the next four never flag a label that is the prediction. */
#define TL_FILTER_PRUNE_BY_NOISE_RATE 0

/** Filter: in each class, as many of the least self-confident examples as the confident joint calls wrong. */
#define TL_FILTER_PRUNE_BY_CLASS 1

/** Filter: the examples that both of the above choose. */
#define TL_FILTER_BOTH 2

/** Filter: the examples that are counted off the confident joint's diagonal. */
#define TL_FILTER_CONFIDENT_LEARNING 3

/** Filter: the examples whose most probable class is not their label. */
#define TL_FILTER_PREDICTED_NEQ_GIVEN 4

/** Filter: as many examples as TL_FILTER_CONFIDENT_LEARNING finds, with the lowest self-confidence. */
#define TL_FILTER_LOW_SELF_CONFIDENCE 5

/** Filter: as many examples as TL_FILTER_CONFIDENT_LEARNING finds, with the lowest normalised margin. */
#define TL_FILTER_LOW_NORMALIZED_MARGIN 6

/** Filter: the examples whose label is more likely wrong than right, by tl_label_posterior. They are ranked
 * by the probability that the label is right, whatever the options' score. */
#define TL_FILTER_POSTERIOR 7

/** Score: the probability of the label. The default. */
#define TL_SCORE_SELF_CONFIDENCE 0

/** Score: (the probability of the label - that of the best other class + 1) / 2. */
#define TL_SCORE_NORMALIZED_MARGIN 1

/** Score: ln(1 + x) / x, where x is the row's normalised entropy over the probability of the label. */
#define TL_SCORE_CONFIDENCE_WEIGHTED_ENTROPY 2

/** Count: as many issues as TL_FILTER_CONFIDENT_LEARNING finds. The default. */
#define TL_COUNT_OFF_DIAGONAL 0

/** Count: the sum off the diagonal of the confident joint, or of the supplied one, once calibrated. */
#define TL_COUNT_CALIBRATED 1

/** Settings for label issues. Threads may share it while none changes it.
 *
 * The functions that take it start from `n` labels and pred_probs[example][class], a classifier's
 * out-of-sample probabilities for `k` classes. Each row must sum to within 0.05 of 1. The matrix is read
 * in place, in either layout, and each such function has a twin ending in _f32 that reads floats. */
typedef struct tl_issue_options tl_issue_options;

/** The default settings; NULL if memory ran out. */
tl_issue_options *tl_issue_options_new(void);

/** Frees the settings. */
void tl_issue_options_free(tl_issue_options *options);

/** How issues are chosen: a TL_FILTER_ value. */
void tl_issue_options_set_filter_by(tl_issue_options *options, int32_t filter_by);

/** The share of the estimated issues that the first three filters flag: in (0, 1], and 1 by default. */
void tl_issue_options_set_frac_noise(tl_issue_options *options, double frac_noise);

/** The first three filters leave at least this many examples of each class unflagged. The default is 1. */
void tl_issue_options_set_min_examples_per_class(tl_issue_options *options, size_t examples);

/** What scores and ranks labels: a TL_SCORE_ value. */
void tl_issue_options_set_score(tl_issue_options *options, int32_t score);

/** If non-zero, scores first even out the classes: each probability is lowered by its class's mean
 * self-confidence and raised by the largest such mean, and the row is rescaled. Not for the entropy score. */
void tl_issue_options_set_adjust_pred_probs(tl_issue_options *options, int32_t adjust);

/** How issues are counted: a TL_COUNT_ value. */
void tl_issue_options_set_count_method(tl_issue_options *options, int32_t count_method);

/** Copies `k` thresholds, to decide the guesses in place of the computed ones. NULL removes them. */
tl_status tl_issue_options_set_thresholds(tl_context *context,
                                          tl_issue_options *options,
                                          const double *thresholds,
                                          size_t k);

/** Copies a `k` by `k` confident_joint[given][true], for the first three filters (which take its counts as
 * they are) and TL_COUNT_CALIBRATED to use in place of the computed one. NULL removes it. */
tl_status tl_issue_options_set_confident_joint(tl_context *context,
                                               tl_issue_options *options,
                                               const double *confident_joint,
                                               size_t k);

/** Confident learning, with each of its steps as an optional output:
 *  - thresholds[class]: the class's mean probability among its own examples (2 if it has none), unless
 *    the options hold thresholds.
 *  - guesses[example]: the one class that reaches its threshold, the most probable class if several do,
 *    and TL_MISSING if none does.
 *  - raw_counts[given][true]: how many examples have that label and guess; at least 1 on the diagonal.
 *  - confident_joint[given][true]: those counts calibrated, so that each row sums to its label's count.
 *  - joint[given][true]: the confident joint over `n`.
 *
 * With tl_context_set_allreduce, each rank gives its own examples, which may be none, and gets their guesses;
 * the other outputs are of all ranks together. */
tl_status tl_compute_confident_joint(tl_context *context,
                                     const int32_t *labels,
                                     const double *pred_probs,
                                     size_t n,
                                     size_t k,
                                     const tl_issue_options *options,
                                     double *thresholds,
                                     int32_t *guesses,
                                     double *raw_counts,
                                     double *confident_joint,
                                     double *joint);

/** tl_compute_confident_joint for floats. */
tl_status tl_compute_confident_joint_f32(tl_context *context,
                                         const int32_t *labels,
                                         const float *pred_probs,
                                         size_t n,
                                         size_t k,
                                         const tl_issue_options *options,
                                         double *thresholds,
                                         int32_t *guesses,
                                         double *raw_counts,
                                         double *confident_joint,
                                         double *joint);

/** Scales each row of counts[given][true] to the number of the `n` labels in that class, in whole numbers,
 * and gives that `confident_joint` and the `joint`. If `labels` is NULL the counts are taken as they are. */
tl_status tl_calibrate_confident_joint(tl_context *context,
                                       size_t k,
                                       const double *counts,
                                       const int32_t *labels,
                                       size_t n,
                                       double *confident_joint,
                                       double *joint);

/** From labels and probabilities to the prior, both matrices and the calibrated confident joint: that is,
 * tl_compute_confident_joint and then tl_estimate_latent. */
tl_status tl_estimate_py_and_noise_matrices(tl_context *context,
                                            const int32_t *labels,
                                            const double *pred_probs,
                                            size_t n,
                                            size_t k,
                                            const tl_latent_options *options,
                                            double *py,
                                            double *noise_matrix,
                                            double *inverse_noise_matrix,
                                            double *confident_joint);

/** tl_estimate_py_and_noise_matrices for floats. */
tl_status tl_estimate_py_and_noise_matrices_f32(tl_context *context,
                                                const int32_t *labels,
                                                const float *pred_probs,
                                                size_t n,
                                                size_t k,
                                                const tl_latent_options *options,
                                                double *py,
                                                double *noise_matrix,
                                                double *inverse_noise_matrix,
                                                double *confident_joint);

/** Sets is_issue[example] to 1 where the label is probably wrong, and to 0 elsewhere. */
tl_status tl_find_label_issues(tl_context *context,
                               const int32_t *labels,
                               const double *pred_probs,
                               size_t n,
                               size_t k,
                               const tl_issue_options *options,
                               uint8_t *is_issue);

/** tl_find_label_issues for floats. */
tl_status tl_find_label_issues_f32(tl_context *context,
                                   const int32_t *labels,
                                   const float *pred_probs,
                                   size_t n,
                                   size_t k,
                                   const tl_issue_options *options,
                                   uint8_t *is_issue);

/** The label issues, worst first by the options' score. `*count` is how many there are. `rows`, `suggested`
 * (the likeliest other class) and `scores` each need room for `n`, and their first `*count` are written. */
tl_status tl_rank_label_issues(tl_context *context,
                               const int32_t *labels,
                               const double *pred_probs,
                               size_t n,
                               size_t k,
                               const tl_issue_options *options,
                               size_t *count,
                               int64_t *rows,
                               int32_t *suggested,
                               double *scores);

/** tl_rank_label_issues for floats. */
tl_status tl_rank_label_issues_f32(tl_context *context,
                                   const int32_t *labels,
                                   const float *pred_probs,
                                   size_t n,
                                   size_t k,
                                   const tl_issue_options *options,
                                   size_t *count,
                                   int64_t *rows,
                                   int32_t *suggested,
                                   double *scores);

/** The options' score of each of the `n` labels, from 0 to 1; lower means more suspect. */
tl_status tl_label_quality_scores(tl_context *context,
                                  const int32_t *labels,
                                  const double *pred_probs,
                                  size_t n,
                                  size_t k,
                                  const tl_issue_options *options,
                                  double *scores);

/** tl_label_quality_scores for floats. */
tl_status tl_label_quality_scores_f32(tl_context *context,
                                      const int32_t *labels,
                                      const float *pred_probs,
                                      size_t n,
                                      size_t k,
                                      const tl_issue_options *options,
                                      double *scores);

/** An estimate of how many labels are wrong, by the options' count method, and the data set's health
 * score, 1 - count / n. */
tl_status tl_num_label_issues(tl_context *context,
                              const int32_t *labels,
                              const double *pred_probs,
                              size_t n,
                              size_t k,
                              const tl_issue_options *options,
                              size_t *count,
                              double *health);

/** tl_num_label_issues for floats. */
tl_status tl_num_label_issues_f32(tl_context *context,
                                  const int32_t *labels,
                                  const float *pred_probs,
                                  size_t n,
                                  size_t k,
                                  const tl_issue_options *options,
                                  size_t *count,
                                  double *health);

/** Estimates the noise by EM, with the classifier as evidence about each example's true class:
 *  - mislabelled[example]: the probability that the label is wrong.
 *  - suggested[example]: the likeliest class other than the label.
 *  - joint[given][true]: the joint distribution, ready for tl_estimate_latent and tl_class_noise.
 *
 * It warns with TL_WARN_NOT_IDENTIFIABLE if the classifier agrees with the labels no better than chance. */
tl_status tl_label_posterior(tl_context *context,
                             const int32_t *labels,
                             const double *pred_probs,
                             size_t n,
                             size_t k,
                             double *mislabelled,
                             int32_t *suggested,
                             double *joint);

/** tl_label_posterior for floats. */
tl_status tl_label_posterior_f32(tl_context *context,
                                 const int32_t *labels,
                                 const float *pred_probs,
                                 size_t n,
                                 size_t k,
                                 double *mislabelled,
                                 int32_t *suggested,
                                 double *joint);

/** The `k` classes, noisiest first, from a joint[given][true] or a confident joint of `n` examples (0 means
 * the matrix's sum, which suits counts and not shares). At each position, for the class in `classes`:
 *  - `issues` examples have its label and belong elsewhere; `noise` is their share of those with its label.
 *  - `inverse_issues` belong to it and have another label; `inverse_noise` is their share of the class.
 *
 * `*health` is the share of all labels that are right: the joint's trace. */
tl_status tl_class_noise(tl_context *context,
                         size_t k,
                         const double *joint,
                         size_t n,
                         int32_t *classes,
                         uint64_t *issues,
                         uint64_t *inverse_issues,
                         double *noise,
                         double *inverse_noise,
                         double *health);

/** The `len` most confused pairs of classes, from `joint` and `n` as in tl_class_noise: each pair's number
 * of examples, and their share of all. If `asymmetric` is 0, first < second, a pair counts confusion both
 * ways, and there are k(k-1)/2 pairs. Otherwise `first` is the given class and `second` the true one, and
 * there are k(k-1). */
tl_status tl_overlapping_classes(tl_context *context,
                                 size_t k,
                                 const double *joint,
                                 size_t n,
                                 int32_t asymmetric,
                                 int32_t *first,
                                 int32_t *second,
                                 uint64_t *counts,
                                 double *shares,
                                 size_t len);

/* ==== 10. CROWDLAB ======================================================================================== */

/** Consensus: the most probable class in the mean of the classifier and the votes. */
#define TL_CONSENSUS_BEST_QUALITY 0

/** Consensus: the class of tl_majority_vote. */
#define TL_CONSENSUS_MAJORITY_VOTE 1

/** What CROWDLAB found. Immutable, so threads may share it. */
typedef struct tl_crowdlab tl_crowdlab;

/** CROWDLAB, as cleanlab computes it: a weighted mean of the votes and a classifier's out-of-sample
 * pred_probs[task][class], which has a row for each of the `n` tasks, in the order of their ids. `consensus`
 * is a TL_CONSENSUS_. If `calibrate` is not 0, the classifier first gets the temperature that fits the votes
 * best. Two workers must have votes, and some task must have two. */
tl_status tl_crowdlab_fit(tl_context *context,
                          const tl_annotations *annotations,
                          const double *pred_probs,
                          size_t n,
                          size_t k,
                          int32_t consensus,
                          int32_t calibrate,
                          tl_crowdlab **out);

/** tl_crowdlab_fit for floats. */
tl_status tl_crowdlab_fit_f32(tl_context *context,
                              const tl_annotations *annotations,
                              const float *pred_probs,
                              size_t n,
                              size_t k,
                              int32_t consensus,
                              int32_t calibrate,
                              tl_crowdlab **out);

/** Each task's consensus. `len` is the number of tasks.
 *  - `labels`: its class; for a task without votes, the classifier's.
 *  - `quality`: the probability of that class.
 *  - `agreement`: the share of its votes that are for that class, or NaN if it has none.
 *  - `votes`: how many it has.
 *  - `probas`: the [task][class] probabilities, of `len` × classes elements. The quality of one vote is the
 *    entry of its task and its label. */
tl_status tl_crowdlab_tasks(tl_context *context,
                            const tl_crowdlab *crowdlab,
                            int32_t *labels,
                            double *quality,
                            double *agreement,
                            uint64_t *votes,
                            double *probas,
                            size_t len);

/** Each worker's record. `len` is the number of workers. One without votes has NaN and TL_MISSING.
 *  - `quality`: the mean probability of its votes, mixed with its agreement on the tasks that have other
 *    votes too; NaN if it has no such task.
 *  - `agreement`: the share of its votes that are for the consensus.
 *  - `weight`: how much its vote counts in a task's mean.
 *  - `answers`: how many votes it gave.
 *  - `worst_class`: of the labels that it gave, the one that is the consensus least often. */
tl_status tl_crowdlab_workers(tl_context *context,
                              const tl_crowdlab *crowdlab,
                              double *quality,
                              double *agreement,
                              double *weight,
                              uint64_t *answers,
                              int32_t *worst_class,
                              size_t len);

/** The classifier's weight, on the scale of the workers' weights. */
double tl_crowdlab_model_weight(const tl_crowdlab *crowdlab);

/** The classifier's temperature; 1 unless it was calibrated. */
double tl_crowdlab_temperature(const tl_crowdlab *crowdlab);

/** The number of tasks. */
size_t tl_crowdlab_n_tasks(const tl_crowdlab *crowdlab);

/** The number of workers. */
size_t tl_crowdlab_n_workers(const tl_crowdlab *crowdlab);

/** The number of classes. */
size_t tl_crowdlab_n_classes(const tl_crowdlab *crowdlab);

/** Frees what CROWDLAB found. */
void tl_crowdlab_free(tl_crowdlab *crowdlab);

/** Each of the `n` tasks' class with the most votes, or TL_MISSING without votes. A tie goes to the class that
 * pred_probs[task][class] prefers (it may be NULL), then to the one with fewer votes overall, then to the one
 * whose voters side with the majority more often, and then to the lowest. */
tl_status tl_majority_vote(tl_context *context,
                           const tl_annotations *annotations,
                           const double *pred_probs,
                           size_t n,
                           size_t k,
                           int32_t *labels);

/** tl_majority_vote for floats. */
tl_status tl_majority_vote_f32(tl_context *context,
                               const tl_annotations *annotations,
                               const float *pred_probs,
                               size_t n,
                               size_t k,
                               int32_t *labels);

/** Which examples to label next: those with the lowest scores. `scores` are for the `n` tasks, whose
 * pred_probs are as in tl_crowdlab_fit. `unlabelled_scores`, on the same scale, are for `n_unlabelled` (which
 * may be 0) examples that have only unlabelled_probs[example][class]. Before there are any votes,
 * `annotations` is NULL and `n` is 0. */
tl_status tl_active_learning_scores(tl_context *context,
                                    const tl_annotations *annotations,
                                    const double *pred_probs,
                                    size_t n,
                                    size_t k,
                                    const double *unlabelled_probs,
                                    size_t n_unlabelled,
                                    double *scores,
                                    double *unlabelled_scores);

/** tl_active_learning_scores for floats. */
tl_status tl_active_learning_scores_f32(tl_context *context,
                                        const tl_annotations *annotations,
                                        const float *pred_probs,
                                        size_t n,
                                        size_t k,
                                        const float *unlabelled_probs,
                                        size_t n_unlabelled,
                                        double *scores,
                                        double *unlabelled_scores);

/* ==== 11. Reading files =================================================================================== */

/** For each choice of the table options: decide from the file, and fail where it is ambiguous. */
#define TL_TABLE_DETECT 0

/** Header: the first row of the table names its columns. */
#define TL_HEADER_PRESENT 1

/** Header: there is none, and the columns are named "1", "2" and so on. */
#define TL_HEADER_ABSENT 2

/** A label such as NA or NaN is missing. */
#define TL_NA_MISSING 1

/** A label such as NA or NaN is a class. */
#define TL_NA_CLASS 2

/** Labels such as "cat" and "Cat", or "1" and "1.0", are one class. */
#define TL_SIMILAR_MERGE 1

/** Labels such as "cat" and "Cat", or "1" and "1.0", are different classes. */
#define TL_SIMILAR_KEEP 2

/** Column: the tasks (--task-column). */
#define TL_COLUMN_TASK 0

/** Column: the workers (--worker-column). */
#define TL_COLUMN_WORKER 1

/** Column: the labels (--label-column). */
#define TL_COLUMN_LABEL 2

/** Column: how many times each task counts (--count-column). */
#define TL_COLUMN_COUNT 3

/** Column: one more rater of a wide table (--raters). */
#define TL_COLUMN_RATER 4

/** Column: one more to leave out (--ignore). */
#define TL_COLUMN_IGNORED 5

/** Column: the class of the next column of probabilities (--classes). */
#define TL_COLUMN_CLASS 6

/** One label and one row of probabilities for each example, from files. Immutable, so threads may share it. */
typedef struct tl_example_files tl_example_files;

/** The votes in a file. Immutable, so threads may share it.
 *
 * A file is CSV, TSV or JSON Lines: long, with columns named task, worker and label or the like, or wide, with
 * a column for each rater. Ids are strings. A row may have 16 MiB, and a table 2^20 columns. An ambiguous file is
 * a TL_FORMAT_ERROR whose message names the line, and the option that settles it. */
typedef struct tl_table tl_table;

/** How to read a file. Messages name each option by its flag in the command line, given here in brackets.
 * Threads may share it while none changes it. */
typedef struct tl_table_options tl_table_options;

/** Reads the votes in the file at a UTF-8 `path`, as described at tl_table. It refuses a table with a column of
 * counts, which tl_table_read keeps. */
tl_status tl_annotations_from_file(tl_context *context,
                                   const char *path,
                                   const tl_table_options *options,
                                   tl_annotations **out);

/** Reads the votes in the file at a UTF-8 `path`. `classes` may be NULL; if it is a model's, labels are matched
 * to them. */
tl_status tl_table_read(tl_context *context,
                        const char *path,
                        const tl_table_options *options,
                        const tl_ids *classes,
                        tl_table **out);

/** Groups a table's votes for a fit. */
tl_status tl_annotations_from_table(tl_context *context, const tl_table *table, tl_annotations **out);

/** The number of tasks if the table has a column of counts, and otherwise 0. */
size_t tl_table_n_counts(const tl_table *table);

/** Copies out how many times each task counts, ready for tl_fit_options_set_weights. */
tl_status tl_table_counts(tl_context *context, const tl_table *table, double *out, size_t len);

/** Frees a table. What was made from it stays valid. */
void tl_table_free(tl_table *table);

/** Reads a table of tasks and their true labels into two new columns, ready for
 * tl_fit_options_set_gold_columns. `classes` may be NULL; if it is the annotations', labels are matched to them. */
tl_status tl_gold_read(tl_context *context,
                       const char *path,
                       const tl_table_options *options,
                       const tl_ids *classes,
                       tl_column **tasks,
                       tl_column **labels);

/** Reads labels and probabilities, each from a `.npy` array or a table. A label is the name of a column of the
 * probabilities, or its number. */
tl_status tl_example_files_read(tl_context *context,
                                const char *labels_path,
                                const char *probs_path,
                                const tl_table_options *options,
                                tl_example_files **out);

/** The number of examples. */
size_t tl_example_files_n_examples(const tl_example_files *files);

/** The number of classes. */
size_t tl_example_files_n_classes(const tl_example_files *files);

/** Copies out each example's label, as the index of its column. */
tl_status tl_example_files_labels(tl_context *context,
                                  const tl_example_files *files,
                                  int32_t *out,
                                  size_t len);

/** Copies out the probabilities, as [example][class]. */
tl_status tl_example_files_pred_probs(tl_context *context,
                                      const tl_example_files *files,
                                      double *out,
                                      size_t len);

/** Points `out` at the label that stands for each class. The strings live as long as `files`. */
tl_status tl_example_files_classes(tl_context *context,
                                   const tl_example_files *files,
                                   const char **out,
                                   size_t len);

/** Frees what tl_example_files_read made. */
void tl_example_files_free(tl_example_files *files);

/** The default options; NULL if memory ran out. */
tl_table_options *tl_table_options_new(void);

/** Frees options. */
void tl_table_options_free(tl_table_options *options);

/** The encoding of a file without a byte-order mark, such as "windows-1252"; UTF-8 by default (--encoding). */
tl_status tl_table_options_set_encoding(tl_context *context, tl_table_options *options, const char *encoding);

/** Names a column, for one of the TL_COLUMN_ purposes. */
tl_status tl_table_options_name_column(tl_context *context,
                                       tl_table_options *options,
                                       int32_t purpose,
                                       const char *name);

/** The character between cells, or TL_TABLE_DETECT (--delimiter). */
void tl_table_options_set_delimiter(tl_table_options *options, int32_t delimiter);

/** TL_TABLE_DETECT, TL_HEADER_PRESENT (--header) or TL_HEADER_ABSENT (--no-header). */
void tl_table_options_set_header(tl_table_options *options, int32_t header);

/** Non-zero if the table has a column for each rater, whatever its columns are named (--wide). */
void tl_table_options_set_wide(tl_table_options *options, int32_t wide);

/** TL_TABLE_DETECT, TL_NA_MISSING or TL_NA_CLASS (--na). */
void tl_table_options_set_na(tl_table_options *options, int32_t na);

/** TL_TABLE_DETECT, TL_SIMILAR_MERGE or TL_SIMILAR_KEEP (--similar-labels). */
void tl_table_options_set_similar_labels(tl_table_options *options, int32_t similar);

#ifdef __cplusplus
}
#endif

#endif
