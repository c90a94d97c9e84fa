/* Every label-noise function, in the habits of C and in those of R and Julia. */
#include "check.h"

enum { N = 10, K = 2 };

/* Row 3 belongs to class 1, and rows 8 and 9 to class 0. */
static const int32_t LABELS[N] = {0, 0, 0, 0, 1, 1, 1, 1, 1, 1};
static const double FIRST_CLASS[N] = {0.875, 0.875, 0.75, 0.125, 0.125, 0.125, 0.25, 0.25, 0.9375, 0.75};
static const double COUNTS[K][K] = {{3, 1}, {2, 4}}, JOINT[K][K] = {{0.3, 0.1}, {0.2, 0.4}};
static const double NOISE[K][K] = {{0.6, 0.2}, {0.4, 0.8}}, INVERSE[K][K] = {{0.75, 1.0 / 3}, {0.25, 2.0 / 3}};
static const double PS[K] = {0.4, 0.6}, PY[K] = {0.5, 0.5};

/* 0 for base 0 and row-major; 1 for base 1 and column-major. */
static int base;
static tl_context *context;
static int32_t labels[N];
static double probs[N * K];
static float floats[N * K];

static size_t at(size_t rows, size_t row, size_t column) { return base ? column * rows + row : row * K + column; }

static void store(const double matrix[K][K], double *out) {
    for (size_t i = 0; i < K * K; i++) out[at(K, i / K, i % K)] = matrix[i / K][i % K];
}

/* These two also clear the output, so that the next call has to write it. */
static void check_matrix(double *got, const double wanted[K][K]) {
    for (size_t i = 0; i < K * K; i++) CHECK_NEAR(got[at(K, i / K, i % K)], wanted[i / K][i % K], 1e-12);
    memset(got, 0, K * K * sizeof *got);
}

static void check_vector(double *got, const double *wanted) {
    for (size_t i = 0; i < K; i++) CHECK_NEAR(got[i], wanted[i], 1e-12);
    memset(got, 0, K * sizeof *got);
}

static void latent_algebra(void) {
    double counts[K * K], noise[K * K], inverse[K * K], ps[K], py[K], noise_out[K * K], inverse_out[K * K];
    const double y_count[K] = {5, 5};
    store(COUNTS, counts), store(NOISE, noise), store(INVERSE, inverse);
    tl_latent_options *options = tl_latent_options_new();
    tl_latent_options_set_iterations(options, 2, 2);
    for (int32_t method = TL_PY_CNT; method <= TL_PY_MLE; method++) {
        tl_latent_options_set_py_method(options, method);
        tl_latent_options_set_converge(options, method % 2);
        CHECK_OK(context, tl_compute_py(context, K, PS, noise, inverse, y_count, options, py));
        check_vector(py, PY);
        CHECK_OK(context, tl_estimate_latent(context, K, counts, labels, N, options, py, noise_out, inverse_out));
        check_vector(py, PY), check_matrix(noise_out, NOISE), check_matrix(inverse_out, INVERSE);
    }
    CHECK_OK(context, tl_compute_py_inv_noise_matrix(context, K, PS, noise, NULL, py, inverse_out));
    check_vector(py, PY), check_matrix(inverse_out, INVERSE);
    CHECK_OK(context, tl_compute_ps_py_inv_noise_matrix(context, K, labels, N, noise, NULL, ps, py, NULL));
    check_vector(ps, PS), check_vector(py, PY);
    CHECK_OK(context, tl_compute_inv_noise_matrix(context, K, PY, noise, NULL, inverse_out));
    CHECK_OK(context, tl_compute_noise_matrix_from_inverse(context, K, PS, inverse, NULL, noise_out));
    check_matrix(noise_out, NOISE), check_matrix(inverse_out, INVERSE);
    CHECK_OK(context, tl_converge_estimates(context, K, PS, PY, noise, options, py, noise_out, inverse_out));
    check_vector(py, PY), check_matrix(noise_out, NOISE), check_matrix(inverse_out, INVERSE);
    CHECK(tl_context_warnings(context) == 0);

    const double skewed[K] = {0.1, 0.9};
    tl_latent_options_set_py_method(options, TL_PY_EQN);
    tl_latent_options_set_min_prior(options, 0.25);
    CHECK_OK(context, tl_compute_py_inv_noise_matrix(context, K, skewed, noise, options, py, NULL));
    CHECK(tl_context_warnings(context) == TL_WARN_PRIOR_CLAMPED);
    CHECK_NEAR(py[0], 0.2, 1e-12);
    tl_latent_options_set_py_method(options, 5);
    CHECK_FAILS(context, tl_compute_py(context, K, PS, noise, inverse, NULL, options, py), TL_INVALID_ARGUMENT, "py_method is 5");
    tl_latent_options_free(options);
}

static void joints(void) {
    double thresholds[K], raw[K * K], counts[K * K], joint[K * K], py[K], noise[K * K], inverse[K * K];
    const double means[K] = {2.625 / 4, 3.5625 / 6}, strict[K] = {0.8, 0.8};
    int32_t guesses[N];
    CHECK_OK(context, tl_compute_confident_joint(context, labels, probs, N, K, NULL, thresholds, guesses, raw, counts, joint));
    check_vector(thresholds, means), check_matrix(raw, COUNTS), check_matrix(counts, COUNTS), check_matrix(joint, JOINT);
    CHECK(guesses[2] == base && guesses[3] == 1 + base);

    tl_issue_options *options = tl_issue_options_new();
    CHECK_OK(context, tl_issue_options_set_thresholds(context, options, strict, K));
    CHECK_OK(context, tl_compute_confident_joint_f32(context, labels, floats, N, K, options, NULL, guesses, raw, NULL, NULL));
    CHECK(guesses[2] == TL_MISSING && raw[0] == 2);
    tl_issue_options_free(options);
    CHECK_OK(context, tl_calibrate_confident_joint(context, K, raw, labels, N, counts, joint));
    check_matrix(counts, COUNTS), check_matrix(joint, JOINT);
    CHECK_OK(context, tl_calibrate_confident_joint(context, K, raw, NULL, 0, NULL, joint));
    CHECK_NEAR(joint[0], 2.0 / 6, 1e-12);

    CHECK_OK(context, tl_estimate_py_and_noise_matrices(context, labels, probs, N, K, NULL, py, noise, NULL, counts));
    CHECK_OK(context, tl_estimate_py_and_noise_matrices_f32(context, labels, floats, N, K, NULL, NULL, NULL, inverse, NULL));
    check_vector(py, PY), check_matrix(noise, NOISE), check_matrix(inverse, INVERSE), check_matrix(counts, COUNTS);
}

static void issues(void) {
    const uint8_t wanted[N] = {0, 0, 0, 1, 0, 0, 0, 0, 1, 1};
    uint8_t flags[N], float_flags[N];
    size_t count = 0;
    int64_t rows[N];
    int32_t suggested[N];
    double scores[N], health, joint[K * K];
    tl_issue_options *options = tl_issue_options_new();
    for (int32_t filter = TL_FILTER_PRUNE_BY_NOISE_RATE; filter <= TL_FILTER_POSTERIOR; filter++) {
        tl_issue_options_set_filter_by(options, filter);
        CHECK_OK(context, tl_find_label_issues(context, labels, probs, N, K, options, flags));
        CHECK_OK(context, tl_find_label_issues_f32(context, labels, floats, N, K, options, float_flags));
        CHECK(memcmp(flags, wanted, N) == 0 && memcmp(float_flags, wanted, N) == 0);
    }
    CHECK_OK(context, tl_rank_label_issues(context, labels, probs, N, K, NULL, &count, rows, suggested, scores));
    CHECK(count == 3 && rows[0] == 8 + base && rows[1] == 3 + base && suggested[1] == 1 + base && scores[0] == 0.0625);

    tl_issue_options_set_filter_by(options, TL_FILTER_PRUNE_BY_NOISE_RATE);
    tl_issue_options_set_frac_noise(options, 0.5);
    CHECK_OK(context, tl_rank_label_issues_f32(context, labels, floats, N, K, options, &count, rows, NULL, NULL));
    CHECK(count == 1 && rows[0] == 8 + base);
    tl_issue_options_set_min_examples_per_class(options, 6);
    CHECK_OK(context, tl_rank_label_issues(context, labels, probs, N, K, options, &count, NULL, NULL, NULL));
    CHECK(count == 0);

    CHECK_OK(context, tl_label_quality_scores(context, labels, probs, N, K, NULL, scores));
    CHECK(scores[9] == 0.25);
    tl_issue_options_set_score(options, TL_SCORE_NORMALIZED_MARGIN);
    tl_issue_options_set_adjust_pred_probs(options, 1);
    CHECK_OK(context, tl_label_quality_scores_f32(context, labels, floats, N, K, options, scores));
    CHECK_NEAR(scores[9], 0.3125 / 1.0625, 1e-12);

    CHECK_OK(context, tl_num_label_issues(context, labels, probs, N, K, NULL, &count, &health));
    CHECK(count == 3 && health == 0.7);
    const double supplied[K][K] = {{1, 1}, {0, 1}};
    store(supplied, joint);
    tl_issue_options_set_count_method(options, TL_COUNT_CALIBRATED);
    CHECK_OK(context, tl_issue_options_set_confident_joint(context, options, joint, K));
    CHECK_OK(context, tl_num_label_issues_f32(context, labels, floats, N, K, options, &count, NULL));
    CHECK(count == 2);
    CHECK_OK(context, tl_issue_options_set_confident_joint(context, options, NULL, 0));
    CHECK_OK(context, tl_num_label_issues(context, labels, probs, N, K, options, &count, NULL));
    CHECK(count == 3);
    tl_issue_options_free(options);

    CHECK_OK(context, tl_label_posterior(context, labels, probs, N, K, scores, NULL, NULL));
    CHECK_OK(context, tl_label_posterior_f32(context, labels, floats, N, K, NULL, suggested, joint));
    CHECK(scores[8] > 0.5 && scores[0] < 0.5 && suggested[8] == base);
    CHECK_NEAR(joint[at(K, 0, 0)] + joint[at(K, 0, 1)], PS[0], 1e-5);
}

static void summaries(void) {
    double counts[K * K], joint[K * K], noise[K], inverse_noise[K], health, shares[2];
    int32_t classes[K], first[2], second[2];
    uint64_t wrong[K], missed[K], sizes[2];
    store(COUNTS, counts), store(JOINT, joint);
    CHECK_OK(context, tl_class_noise(context, K, counts, 0, classes, wrong, missed, noise, inverse_noise, &health));
    CHECK(classes[0] == 1 + base && wrong[0] == 2 && missed[0] == 1);
    CHECK_NEAR(noise[1], 0.25, 1e-12), CHECK_NEAR(inverse_noise[1], 0.4, 1e-12), CHECK_NEAR(health, 0.7, 1e-12);
    CHECK_OK(context, tl_overlapping_classes(context, K, joint, 100, 1, first, second, sizes, shares, 2));
    CHECK(first[0] == 1 + base && second[0] == base && sizes[0] == 20);
    CHECK_NEAR(shares[1], 0.1, 1e-12);
    CHECK_FAILS(context, tl_overlapping_classes(context, K, joint, 0, 0, first, NULL, NULL, NULL, 2), TL_INVALID_ARGUMENT, "len is 2");
}

static void failures_leave_outputs_alone(void) {
    uint8_t flags[N] = {7};
    double py[K] = {7, 7};
    CHECK_FAILS(context, tl_find_label_issues(context, NULL, probs, N, K, NULL, flags), TL_NULL_POINTER, "labels");
    CHECK_FAILS(context, tl_find_label_issues(context, labels, probs, N, K, NULL, NULL), TL_NULL_POINTER, "is_issue");
    CHECK_FAILS(context, tl_find_label_issues(context, labels, probs, N, SIZE_MAX, NULL, flags), TL_INVALID_ARGUMENT, "too large");
    CHECK_FAILS(context, tl_compute_py_inv_noise_matrix(context, 0, PS, PS, NULL, py, NULL), TL_INVALID_ARGUMENT, "k is 0");
    CHECK_FAILS(context, tl_issue_options_set_thresholds(context, NULL, PS, K), TL_NULL_POINTER, "options");
    probs[at(N, 6, 1)] = NAN;
    const char *place = base ? "pred_probs[7][2] is NaN" : "pred_probs[6][1] is NaN";
    CHECK_FAILS(context, tl_find_label_issues(context, labels, probs, N, K, NULL, flags), TL_INVALID_ARGUMENT, place);
    CHECK(flags[0] == 7 && py[0] == 7);
}

int main(void) {
    for (base = 0; base < 2; base++) {
        context = tl_context_new();
        tl_context_set_index_base(context, base);
        tl_context_set_layout(context, base ? TL_COLUMN_MAJOR : TL_ROW_MAJOR);
        for (size_t row = 0; row < N; row++) {
            labels[row] = LABELS[row] + base;
            probs[at(N, row, 0)] = FIRST_CLASS[row];
            probs[at(N, row, 1)] = 1 - FIRST_CLASS[row];
        }
        for (size_t i = 0; i < N * K; i++) floats[i] = (float)probs[i];
        latent_algebra(), joints(), issues(), summaries(), failures_leave_outputs_alone();
        tl_context_free(context);
    }
    return 0;
}
