# One label for each example, and a classifier's probabilities.

as_examples <- function(labels, pred_probs) {
  pred_probs <- as_numeric_matrix(pred_probs, "pred_probs")
  if (length(labels) != nrow(pred_probs)) {
    refuse("there are ", length(labels), " labels, but `pred_probs` has ", nrow(pred_probs), " rows")
  }
  names <- names(labels) %||% rownames(pred_probs)
  if (is_reordered(names, rownames(pred_probs))) {
    pred_probs <- pred_probs[match(names, rownames(pred_probs)), , drop = FALSE]
  }
  c(match_labels(labels, pred_probs, "pred_probs"), list(pred_probs = pred_probs, names = names))
}

is_reordered <- function(names, others) {
  !is.null(others) && !identical(names, others) && !anyDuplicated(names) && all(names %in% others)
}

on_examples <- function(routine, examples, thresholds = NULL, confident_joint = NULL, ...) {
  native(
    routine,
    labels = examples$codes, pred_probs = examples$pred_probs,
    thresholds = shares_for(thresholds, examples$classes, "thresholds"),
    confident_joint = square_for(confident_joint, examples$classes, "confident_joint"), ...
  )
}

by_example <- function(values, examples) {
  if (!is.null(examples$names)) names(values) <- examples$names
  values
}

# Columns' numbers in the type of the labels.
as_labels <- function(codes, examples) {
  values <- examples$values
  if (!identical(as.vector(unclass(values)), seq_along(values))) {
    return(values[codes])
  }
  if (is.factor(values)) attributes(codes) <- attributes(values)
  codes
}

find_label_issues <- function(labels, pred_probs, filter_by = "prune_by_noise_rate", frac_noise = 1,
                              min_examples_per_class = 1, thresholds = NULL, confident_joint = NULL) {
  examples <- as_examples(labels, pred_probs)
  found <- on_examples(
    "find_label_issues", examples, thresholds, confident_joint,
    filter_by = filter_by, frac_noise = frac_noise, min_examples_per_class = min_examples_per_class
  )
  by_example(found$is_issue, examples)
}

rank_label_issues <- function(labels, pred_probs, filter_by = "prune_by_noise_rate", score = "self_confidence",
                              adjust_pred_probs = FALSE, frac_noise = 1, min_examples_per_class = 1,
                              thresholds = NULL, confident_joint = NULL) {
  examples <- as_examples(labels, pred_probs)
  found <- on_examples(
    "rank_label_issues", examples, thresholds, confident_joint,
    filter_by = filter_by, score = score, adjust_pred_probs = adjust_pred_probs, frac_noise = frac_noise,
    min_examples_per_class = min_examples_per_class
  )
  list2DF(c(
    list(row = found$rows),
    if (!is.null(examples$names)) list(name = examples$names[found$rows]),
    list(given = unname(labels[found$rows]), suggested = as_labels(found$suggested, examples), score = found$scores)
  ))
}

label_quality_scores <- function(labels, pred_probs, score = "self_confidence", adjust_pred_probs = FALSE) {
  examples <- as_examples(labels, pred_probs)
  found <- on_examples("label_quality_scores", examples, score = score, adjust_pred_probs = adjust_pred_probs)
  by_example(found$scores, examples)
}

num_label_issues <- function(labels, pred_probs, method = "off_diagonal", thresholds = NULL,
                             confident_joint = NULL) {
  examples <- as_examples(labels, pred_probs)
  on_examples("num_label_issues", examples, thresholds, confident_joint, method = method)[c("count", "health")]
}

label_posterior <- function(labels, pred_probs) {
  examples <- as_examples(labels, pred_probs)
  found <- on_examples("label_posterior", examples)
  c(
    list(
      mislabelled = by_example(found$mislabelled, examples),
      suggested = by_example(as_labels(found$suggested, examples), examples)
    ),
    by_class(found, examples$classes)
  )
}

compute_confident_joint <- function(labels, pred_probs, thresholds = NULL, guesses = FALSE) {
  examples <- as_examples(labels, pred_probs)
  found <- on_examples("compute_confident_joint", examples, thresholds, guesses = guesses)
  c(
    by_class(found, examples$classes),
    if (guesses) list(guesses = by_example(as_labels(found$guesses, examples), examples))
  )
}

estimate_py_and_noise_matrices <- function(labels, pred_probs, py_method = "cnt", converge = FALSE,
                                           min_prior = 1e-6) {
  examples <- as_examples(labels, pred_probs)
  found <- on_examples(
    "estimate_py_and_noise_matrices", examples,
    py_method = py_method, converge = converge, min_prior = min_prior
  )
  by_class(found, examples$classes)
}
