/* Annotations, columns and ids. */
#include "crowd.h"

static int has_shape(const tl_annotations *annotations, size_t votes, size_t tasks, size_t workers, size_t classes) {
    return tl_annotations_n_votes(annotations) == votes && tl_annotations_n_tasks(annotations) == tasks &&
           tl_annotations_n_workers(annotations) == workers && tl_annotations_n_classes(annotations) == classes;
}

static void sizes_are_inferred_or_declared(tl_context *c, tl_context *fortran) {
    const int32_t tasks[] = {1, 1, 3}, workers[] = {1, 2, 4}, labels[] = {1, 2, TL_MISSING};
    tl_annotations *a;
    CHECK_OK(c, tl_annotations_from_indices(c, tasks, workers, labels, 3, 0, 0, 0, &a));
    CHECK(has_shape(a, 2, 4, 5, 3));
    tl_annotations_free(a);
    CHECK_OK(fortran, tl_annotations_from_indices(fortran, tasks, workers, labels, 3, 0, 0, 0, &a));
    CHECK(has_shape(a, 2, 3, 4, 2));

    /* A handle does not remember the base that it was made with. */
    const tl_ids *classes = tl_annotations_ids(a, TL_CLASSES);
    int64_t ids[2];
    CHECK(tl_ids_kind(classes) == TL_IDS_INDICES && tl_ids_len(classes) == 2);
    CHECK_OK(c, tl_ids_integers(c, classes, ids, 2));
    CHECK(ids[0] == 0 && ids[1] == 1);
    CHECK_OK(fortran, tl_ids_integers(fortran, classes, ids, 2));
    CHECK(ids[0] == 1 && ids[1] == 2);
    tl_annotations_free(a);

    CHECK_OK(c, tl_annotations_from_indices(c, tasks, workers, labels, 3, 9, 8, 7, &a));
    CHECK(has_shape(a, 2, 9, 8, 7));
    tl_annotations_free(a);
}

static void bad_indices_are_named(tl_context *c, tl_context *fortran) {
    const int32_t ones[] = {1, 1, 1}, high[] = {1, 1, 7}, zero[] = {1, 0, 1}, negative[] = {1, -1, 1};
    const int32_t missing[] = {TL_MISSING, 1, 1}, huge[] = {1, 2000000000, 1};
    tl_annotations *a;
#define REFUSED(context, tasks, workers, labels, n, size, status, text)                                                \
    CHECK_NO_HANDLE(context, a, tl_annotations_from_indices(context, tasks, workers, labels, n, size, size, size, &a), \
                    status, text)
    REFUSED(c, NULL, ones, ones, 3, 0, TL_NULL_POINTER, "tasks");
    REFUSED(c, ones, NULL, ones, 3, 0, TL_NULL_POINTER, "workers");
    REFUSED(c, ones, ones, NULL, 3, 0, TL_NULL_POINTER, "labels");
    REFUSED(c, high, ones, ones, 3, 5, TL_INVALID_ARGUMENT, "tasks[2] is 7, but there are 5 tasks");
    REFUSED(c, ones, high, ones, 3, 5, TL_INVALID_ARGUMENT, "workers[2] is 7, but there are 5 workers");
    REFUSED(c, ones, ones, high, 3, 5, TL_INVALID_ARGUMENT, "labels[2] is 7, but there are 5 classes");
    REFUSED(fortran, ones, ones, high, 3, 5, TL_INVALID_ARGUMENT, "labels[3] is 7");
    REFUSED(fortran, ones, zero, ones, 3, 0, TL_INVALID_ARGUMENT, "workers[2] is 0, but indices start at 1");
    REFUSED(c, ones, ones, negative, 3, 0, TL_INVALID_ARGUMENT, "labels[1] is -1");
    REFUSED(c, missing, ones, ones, 3, 0, TL_INVALID_ARGUMENT, "tasks[0] is missing");
    REFUSED(c, huge, ones, ones, 3, 0, TL_INVALID_ARGUMENT, "tl_annotations_from_ids");
    REFUSED(c, ones, ones, ones, 0, 0, TL_INVALID_ARGUMENT, "no ");
    REFUSED(c, ones, ones, ones, SIZE_MAX, 0, TL_INVALID_ARGUMENT, "limit");
    REFUSED(c, ones, ones, ones, 3, SIZE_MAX, TL_INVALID_ARGUMENT, "limit");
    CHECK_FAILS(c, tl_annotations_from_indices(c, ones, ones, ones, 3, 0, 0, 0, NULL), TL_NULL_POINTER, "out");
}

static void integer_ids_are_sorted(tl_context *c, tl_context *fortran) {
    const int64_t tasks[] = {INT64_MAX, -5, -5, 12}, workers[] = {7, 7, 3, 3},
                  labels[] = {20, 10, TL_MISSING, INT64_MIN};
    tl_annotations *a;
    CHECK_OK(c, tl_annotations_from_ids(c, tasks, workers, labels, 4, &a));
    CHECK(has_shape(a, 2, 3, 2, 2));
    const tl_ids *ids = tl_annotations_ids(a, TL_TASKS);
    int64_t found[3];
    const char *strings[3];
    CHECK(tl_ids_kind(ids) == TL_IDS_INTEGERS);
    CHECK_OK(fortran, tl_ids_integers(fortran, ids, found, 3));
    CHECK(found[0] == -5 && found[1] == 12 && found[2] == INT64_MAX);
    CHECK(tl_ids_find_integer(c, ids, 12) == 1 && tl_ids_find_integer(NULL, ids, 12) == 1);
    CHECK(tl_ids_find_integer(fortran, ids, 12) == 2 && tl_ids_find_integer(fortran, ids, 13) == TL_MISSING);
    CHECK(tl_ids_find_string(c, ids, "12") == TL_MISSING);
    CHECK_UNTOUCHED(c, found, tl_ids_integers(c, ids, found, 2), TL_INVALID_ARGUMENT, "len is 2, but it must be 3");
    CHECK_UNTOUCHED(c, found, tl_ids_integers(c, NULL, found, 3), TL_NULL_POINTER, "ids");
    CHECK_UNTOUCHED(c, strings, tl_ids_strings(c, ids, strings, 3), TL_INVALID_ARGUMENT, "tl_ids_integers");
    CHECK_FAILS(c, tl_ids_integers(c, ids, NULL, 3), TL_NULL_POINTER, "out");
    CHECK(tl_annotations_ids(a, 3) == NULL && tl_annotations_ids(a, -1) == NULL);
    tl_annotations_free(a);
    CHECK_NO_HANDLE(c, a, tl_annotations_from_ids(c, tasks, NULL, labels, 4, &a), TL_NULL_POINTER, "workers");
    CHECK_NO_HANDLE(c, a, tl_annotations_from_ids(c, tasks, workers, labels, 0, &a), TL_INVALID_ARGUMENT, "no ");
}

static void string_ids_are_sorted_and_copied(tl_context *c, tl_context *fortran) {
    char own[] = "b";
    const char *tasks[] = {own, "", "\xc3\xa9", "B"}, *workers[] = {"x", "y", "x", "y"},
               *labels[] = {"dog", "cat", NULL, "cat"};
    tl_annotations *a;
    CHECK_OK(c, tl_annotations_from_strings(c, tasks, workers, labels, 4, &a));
    own[0] = 'z';
    CHECK(has_shape(a, 3, 4, 2, 2));
    const tl_ids *ids = tl_annotations_ids(a, TL_TASKS);
    const char *found[4];
    int64_t integers[4];
    CHECK(tl_ids_kind(ids) == TL_IDS_STRINGS);
    CHECK_OK(c, tl_ids_strings(c, ids, found, 4));
    CHECK(!strcmp(found[0], "") && !strcmp(found[1], "B") && !strcmp(found[2], "b") && !strcmp(found[3], "\xc3\xa9"));
    CHECK(tl_ids_find_string(c, ids, "b") == 2 && tl_ids_find_string(fortran, ids, "b") == 3);
    CHECK(tl_ids_find_string(c, ids, "z") == TL_MISSING && tl_ids_find_string(c, ids, NULL) == TL_MISSING);
    CHECK(tl_ids_find_integer(c, ids, 0) == TL_MISSING);
    CHECK_UNTOUCHED(c, found, tl_ids_strings(c, ids, found, 5), TL_INVALID_ARGUMENT, "len is 5");
    CHECK_UNTOUCHED(c, found, tl_ids_strings(c, NULL, found, 4), TL_NULL_POINTER, "ids");
    CHECK_UNTOUCHED(c, integers, tl_ids_integers(c, ids, integers, 4), TL_INVALID_ARGUMENT, "tl_ids_strings");
    tl_annotations_free(a);
    CHECK_NO_HANDLE(c, a, tl_annotations_from_strings(c, tasks, labels, labels, 4, &a), TL_INVALID_ARGUMENT,
                    "workers[2] is missing");
    CHECK_NO_HANDLE(c, a, tl_annotations_from_strings(c, tasks, workers, NULL, 4, &a), TL_NULL_POINTER, "labels");
}

static void probas_of(tl_annotations *annotations, double probas[T * K]) {
    tl_dawid_skene *model = fit(NULL, annotations, NULL);
    tl_annotations_free(annotations);
    CHECK_OK(NULL, tl_dawid_skene_probas(NULL, model, probas, T * K));
    tl_dawid_skene_free(model);
}

static void a_matrix_is_the_same_as_its_rows(tl_context *c, tl_context *fortran) {
    crowd votes = make_crowd(1, 0);
    int32_t transposed[N];
    for (int row = 0; row < N; row++) transposed[row % W * T + row / W] = votes.labels[row] + 1;
    votes.labels[0] = transposed[0] = TL_MISSING;
    double expected[T * K], got[T * K];
    probas_of(annotate(c, &votes), expected);

    tl_annotations *a;
    CHECK_OK(c, tl_annotations_from_matrix(c, votes.labels, T, W, 0, &a));
    CHECK(has_shape(a, N - 1, T, W, K));
    probas_of(a, got);
    CHECK(SAME(got, expected));
    CHECK_OK(fortran, tl_annotations_from_matrix(fortran, transposed, T, W, K, &a));
    probas_of(a, got);
    CHECK(SAME(got, expected));

    votes.labels[3 * W + 1] = transposed[1 * T + 3] = 9;
    CHECK_NO_HANDLE(c, a, tl_annotations_from_matrix(c, votes.labels, T, W, K, &a), TL_INVALID_ARGUMENT,
                    "labels[3][1] is 9");
    CHECK_NO_HANDLE(fortran, a, tl_annotations_from_matrix(fortran, transposed, T, W, K, &a), TL_INVALID_ARGUMENT,
                    "labels[4][2] is 9");
    CHECK_NO_HANDLE(c, a, tl_annotations_from_matrix(c, NULL, T, W, K, &a), TL_NULL_POINTER, "labels");
    CHECK(tl_annotations_from_matrix(c, votes.labels, SIZE_MAX, 2, K, &a) != TL_OK && a == NULL);
}

static void columns_mix_kinds_of_id(tl_context *c, tl_context *fortran) {
    const int64_t task_ids[] = {900, 100, 100};
    const int32_t worker_ids[] = {-4, 8, -4}, codes[] = {1, TL_MISSING, 3};
    const char *level_names[] = {"low", "mid", "high"};
    tl_column *tasks, *workers, *levels, *labels, *pair, *bad;
    CHECK_OK(c, tl_column_from_ids(c, task_ids, 3, &tasks));
    CHECK_OK(c, tl_column_from_ids_i32(c, worker_ids, 3, &workers));
    CHECK_OK(c, tl_column_from_strings(c, level_names, 3, &levels));
    CHECK_OK(fortran, tl_column_from_levels(fortran, codes, 3, levels, &labels));
    CHECK_OK(c, tl_column_from_indices(c, codes, 2, 4, &pair));
    CHECK(tl_column_len(labels) == 3 && tl_column_len(pair) == 2);

    tl_annotations *a;
    CHECK_NO_HANDLE(c, a, tl_annotations_from_columns(c, tasks, workers, pair, &a), TL_INVALID_ARGUMENT, "2");
    CHECK_NO_HANDLE(c, a, tl_annotations_from_columns(c, labels, workers, labels, &a), TL_INVALID_ARGUMENT,
                    "tasks[1] is missing");
    CHECK_NO_HANDLE(c, a, tl_annotations_from_columns(c, tasks, NULL, labels, &a), TL_NULL_POINTER, "workers");
    CHECK_NO_HANDLE(c, bad, tl_column_from_levels(c, codes, 3, levels, &bad), TL_INVALID_ARGUMENT, "codes[2] is 3");
    CHECK_NO_HANDLE(c, bad, tl_column_from_levels(c, codes, 3, NULL, &bad), TL_NULL_POINTER, "levels");
    CHECK_NO_HANDLE(c, bad, tl_column_from_indices(c, codes, 3, 2, &bad), TL_INVALID_ARGUMENT, "values[2] is 3");
    CHECK_NO_HANDLE(c, bad, tl_column_from_indices(c, NULL, 3, 0, &bad), TL_NULL_POINTER, "values");
    CHECK_NO_HANDLE(c, bad, tl_column_from_ids(c, NULL, 3, &bad), TL_NULL_POINTER, "values");
    CHECK_NO_HANDLE(c, bad, tl_column_from_ids_i32(c, NULL, 3, &bad), TL_NULL_POINTER, "values");
    CHECK_NO_HANDLE(c, bad, tl_column_from_strings(c, NULL, 3, &bad), TL_NULL_POINTER, "values");

    CHECK_OK(c, tl_annotations_from_columns(c, tasks, workers, labels, &a));
    tl_column *all[] = {tasks, workers, levels, labels, pair};
    for (int i = 0; i < 5; i++) tl_column_free(all[i]);
    CHECK(has_shape(a, 2, 2, 2, 3));
    CHECK(tl_ids_find_integer(c, tl_annotations_ids(a, TL_WORKERS), 8) == 1);
    CHECK(tl_ids_find_string(c, tl_annotations_ids(a, TL_CLASSES), "mid") == 2);
    tl_annotations_free(a);
}

static void null_handles_are_harmless(void) {
    CHECK(has_shape(NULL, 0, 0, 0, 0) && tl_annotations_ids(NULL, TL_TASKS) == NULL);
    CHECK(tl_column_len(NULL) == 0 && tl_ids_len(NULL) == 0 && tl_ids_kind(NULL) == 0);
    CHECK(tl_ids_find_integer(NULL, NULL, 0) == TL_MISSING && tl_ids_find_string(NULL, NULL, "") == TL_MISSING);
    tl_annotations_free(NULL);
    tl_column_free(NULL);
}

int main(void) {
    tl_context *c = tl_context_new(), *fortran = fortran_context();
    sizes_are_inferred_or_declared(c, fortran);
    bad_indices_are_named(c, fortran);
    integer_ids_are_sorted(c, fortran);
    string_ids_are_sorted_and_copied(c, fortran);
    a_matrix_is_the_same_as_its_rows(c, fortran);
    columns_mix_kinds_of_id(c, fortran);
    null_handles_are_harmless();
    tl_context_free(c);
    tl_context_free(fortran);
    return 0;
}
