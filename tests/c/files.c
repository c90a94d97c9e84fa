/* The file readers. */
#include "check.h"

static const char *write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

static void reads_untidy_votes(tl_context *context) {
    const char *path = write_file("votes.csv", "\xef\xbb\xbf" "Pets\r\nRater;Item;Answer\r\nx;007;cat\r\ny;7;dog\r\ny;007;\r\n");
    tl_annotations *annotations;
    CHECK_OK(context, tl_annotations_from_file(context, path, NULL, &annotations));
    CHECK(tl_annotations_n_votes(annotations) == 2);
    const char *tasks[2];
    CHECK_OK(context, tl_ids_strings(context, tl_annotations_ids(annotations, TL_TASKS), tasks, 2));
    CHECK(strcmp(tasks[0], "007") == 0 && strcmp(tasks[1], "7") == 0);

    const tl_ids *classes = tl_annotations_ids(annotations, TL_CLASSES);
    tl_column *gold_tasks, *gold_labels;
    path = write_file("gold.csv", "task,truth\n7,cat\n");
    CHECK_OK(context, tl_gold_read(context, path, NULL, classes, &gold_tasks, &gold_labels));
    CHECK(tl_column_len(gold_tasks) == 1 && tl_column_len(gold_labels) == 1);
    tl_column_free(gold_tasks);
    tl_column_free(gold_labels);
    path = write_file("gold.csv", "task,truth\n7,Cat\n");
    CHECK_FAILS(context, tl_gold_read(context, path, NULL, classes, &gold_tasks, &gold_labels), TL_FORMAT_ERROR, "line 2");
    CHECK(gold_tasks == NULL && gold_labels == NULL);
    tl_annotations_free(annotations);
}

static void options_settle_ambiguity(tl_context *context) {
    const char *path = write_file("votes.csv", "task:who:label\n1:\xe9:cat\n1:b:Cat\n2:b:NA\n");
    tl_table_options *options = tl_table_options_new();
    tl_annotations *annotations;
    tl_table_options_set_delimiter(options, ':');
    CHECK_FAILS(context, tl_annotations_from_file(context, path, options, &annotations), TL_FORMAT_ERROR, "--encoding");
    CHECK(annotations == NULL);
    CHECK_OK(context, tl_table_options_set_encoding(context, options, "windows-1252"));
    CHECK_FAILS(context, tl_annotations_from_file(context, path, options, &annotations), TL_FORMAT_ERROR, "--worker-column");
    CHECK_OK(context, tl_table_options_name_column(context, options, TL_COLUMN_WORKER, "who"));
    CHECK_FAILS(context, tl_annotations_from_file(context, path, options, &annotations), TL_FORMAT_ERROR, "--na");
    tl_table_options_set_na(options, TL_NA_MISSING);
    CHECK_FAILS(context, tl_annotations_from_file(context, path, options, &annotations), TL_FORMAT_ERROR, "--similar-labels");
    tl_table_options_set_similar_labels(options, TL_SIMILAR_MERGE);
    CHECK_OK(context, tl_annotations_from_file(context, path, options, &annotations));
    CHECK(tl_annotations_n_classes(annotations) == 1 && tl_annotations_n_votes(annotations) == 2);
    tl_annotations_free(annotations);

    tl_table_options_set_header(options, 3);
    CHECK_FAILS(context, tl_annotations_from_file(context, path, options, &annotations), TL_INVALID_ARGUMENT, "header is 3");
    CHECK_FAILS(context, tl_table_options_name_column(context, options, 7, "x"), TL_INVALID_ARGUMENT, "purpose is 7");
    CHECK_FAILS(context, tl_table_options_set_encoding(context, NULL, "x"), TL_NULL_POINTER, "options");
    CHECK_FAILS(context, tl_annotations_from_file(context, NULL, NULL, &annotations), TL_NULL_POINTER, "path");
    CHECK_FAILS(context, tl_annotations_from_file(context, "absent", NULL, &annotations), TL_IO_ERROR, "absent");
    tl_table_options_free(options);
}

static void counts_are_never_dropped(tl_context *context) {
    const char *path = write_file("panel.csv", "x,y,count\na,a,30\nb,a,2\nb,b,9\n");
    tl_annotations *annotations;
    CHECK_FAILS(context, tl_annotations_from_file(context, path, NULL, &annotations), TL_INVALID_ARGUMENT, "tl_table_read");
    tl_table *table;
    double counts[3];
    CHECK_OK(context, tl_table_read(context, path, NULL, NULL, &table));
    CHECK(tl_table_n_counts(table) == 3);
    CHECK_FAILS(context, tl_table_counts(context, table, counts, 2), TL_INVALID_ARGUMENT, "len is 2");
    CHECK_OK(context, tl_table_counts(context, table, counts, 3));
    CHECK(counts[0] == 30 && counts[1] == 2 && counts[2] == 9);
    CHECK_OK(context, tl_annotations_from_table(context, table, &annotations));
    tl_table_free(table);
    CHECK(tl_annotations_n_votes(annotations) == 6 && tl_annotations_n_workers(annotations) == 2);
    tl_annotations_free(annotations);
}

static void examples_follow_the_context(tl_context *context) {
    const char *labels_path = write_file("labels.csv", "label\ncat\ndog\ndog\n");
    const char *probs_path = write_file("probs.csv", "dog;cat\n0,25;0,75\n0,5;0,5\n1;0\n");
    tl_context_set_index_base(context, 1);
    tl_context_set_layout(context, TL_COLUMN_MAJOR);
    tl_example_files *files;
    CHECK_OK(context, tl_example_files_read(context, labels_path, probs_path, NULL, &files));
    CHECK(tl_example_files_n_examples(files) == 3 && tl_example_files_n_classes(files) == 2);
    int32_t labels[3];
    double probs[6];
    const char *classes[2];
    CHECK_OK(context, tl_example_files_labels(context, files, labels, 3));
    CHECK_OK(context, tl_example_files_pred_probs(context, files, probs, 6));
    CHECK_OK(context, tl_example_files_classes(context, files, classes, 2));
    CHECK(labels[0] == 2 && labels[1] == 1 && probs[1] == 0.5 && probs[3] == 0.75 && strcmp(classes[1], "cat") == 0);
    tl_example_files_free(files);
}

int main(void) {
    tl_context *context = tl_context_new();
    reads_untidy_votes(context);
    options_settle_ambiguity(context);
    counts_are_never_dropped(context);
    examples_follow_the_context(context);
    tl_table_free(NULL);
    tl_table_options_free(NULL);
    tl_example_files_free(NULL);
    tl_context_free(context);
    return 0;
}
