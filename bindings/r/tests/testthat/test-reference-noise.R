test_that("priors are reproduced", {
  for_both_versions("compute_py_inv_noise_matrix", 1e-3, function(inputs, floor) {
    compute_py_inv_noise_matrix(inputs$ps, inputs$noise_matrix, min_prior = floor)
  })
  for_both_versions("compute_py", 1e-5, function(inputs, floor) {
    list(py = with(inputs, {
      compute_py(ps, noise_matrix, inverse_noise_matrix, py_method, true_labels_class_counts, floor)
    }))
  })
  for_both_versions("estimate_latent", 1e-5, function(inputs, floor) {
    estimate_latent(inputs$confident_joint, inputs$labels, inputs$py_method, inputs$converge, floor)
  })
  for_cleanlab_cases("compute_ps_py_inv_noise_matrix", function(inputs, expected, case) {
    expect_parts(compute_ps_py_inv_noise_matrix(inputs$labels, inputs$noise_matrix), expected, names(expected))
  })
})

test_that("Bayes reversals are reproduced", {
  for_cleanlab_cases("compute_inv_noise_matrix", function(inputs, expected, case) {
    expect_near(do.call(compute_inv_noise_matrix, inputs), expected$inverse_noise_matrix)
  })
  for_cleanlab_cases("compute_noise_matrix_from_inverse", function(inputs, expected, case) {
    expect_near(do.call(compute_noise_matrix_from_inverse, inputs), expected$noise_matrix)
  })
  for_cleanlab_cases("converge_estimates", function(inputs, expected, case) {
    expect_parts(with(inputs, converge_estimates(ps, py, noise_matrix, inner, outer)), expected, names(expected))
  })
})

test_that("confident joints are reproduced", {
  for_cleanlab_cases("get_confident_thresholds", function(inputs, expected, case) {
    expect_parts(compute_confident_joint(inputs$labels, inputs$pred_probs), expected, "thresholds")
  })
  for_cleanlab_cases("compute_confident_joint", function(inputs, expected, case) {
    found <- compute_confident_joint(inputs$labels, inputs$pred_probs, inputs$thresholds, guesses = TRUE)
    expect_near(if (inputs$calibrate) found$confident_joint else found$raw_counts, expected$confident_joint)
    expect_near(which(found$guesses != inputs$labels) - 1L, expected$off_diagonal_indices)
  })
  for_cleanlab_cases("estimate_joint", function(inputs, expected, case) {
    found <- if (is.null(inputs$confident_joint)) {
      compute_confident_joint(inputs$labels, inputs$pred_probs)
    } else {
      calibrate_confident_joint(inputs$confident_joint, inputs$labels)
    }
    expect_near(found$joint, expected$joint)
  })
})

test_that("calibration is reproduced", {
  for_cleanlab_cases("calibrate_confident_joint", function(inputs, expected, case) {
    expect_parts(calibrate_confident_joint(inputs$confident_joint, inputs$labels), expected, "confident_joint")
  })
  for_cleanlab_cases("round_preserving_row_totals", function(inputs, expected, case) {
    labels <- rep(seq_len(nrow(inputs$matrix)), round(rowSums(inputs$matrix)))
    expect_near(calibrate_confident_joint(inputs$matrix, labels)$confident_joint, expected$matrix)
  })
})

test_that("scores and counts are reproduced", {
  for_cleanlab_cases("get_label_quality_scores", function(inputs, expected, case) {
    expect_near(with(inputs, label_quality_scores(labels, pred_probs, method, adjust_pred_probs)), expected$scores)
  })
  for_cleanlab_cases("num_label_issues", function(inputs, expected, case) {
    method <- if (inputs$estimation_method == "off_diagonal") "off_diagonal" else "calibrated"
    found <- num_label_issues(inputs$labels, inputs$pred_probs, method, confident_joint = inputs$confident_joint)
    expect_near(found$count, expected$count)
  })
})

# cleanlab can leave a class fewer than `min_examples_per_class`. truelabel releases its most self-confident issues.
keep_min_examples <- function(rows, inputs) {
  labels <- inputs$labels[rows]
  rank_in_class <- ave(inputs$pred_probs[cbind(rows, labels)], labels, FUN = function(p) rank(p, ties.method = "first"))
  rows[rank_in_class <= tabulate(inputs$labels)[labels] - inputs$min_examples_per_class]
}

test_that("label issues are reproduced", {
  for_cleanlab_cases("find_label_issues", function(inputs, expected, case) {
    arguments <- inputs[intersect(names(inputs), names(formals(find_label_issues)))]
    score <- inputs$return_indices_ranked_by
    rows <- if (is.null(score)) {
      which(do.call(find_label_issues, arguments))
    } else {
      do.call(rank_label_issues, c(arguments, score = score))$row
    }
    wanted <- as.integer(expected$indices) + 1L
    prunes <- inputs$filter_by %in% c("prune_by_noise_rate", "prune_by_class", "both")
    expect_identical(rows, if (prunes) keep_min_examples(wanted, inputs) else wanted)
  })
})

test_that("health summaries are reproduced", {
  for_cleanlab_cases("health_summary", function(inputs, expected, case) {
    expect_near(num_label_issues(inputs$labels, inputs$pred_probs)$health, expected$health_score)
    joint <- estimate_py_and_noise_matrices(inputs$labels, inputs$pred_probs)$confident_joint

    classes <- class_noise(joint)$classes
    parts <- c("label_issues", "inverse_label_issues", "label_noise", "inverse_label_noise")
    expect_near(classes[order(classes$class), -1L], expected$classes[parts])

    pairs <- overlapping_classes(joint, asymmetric = inputs$asymmetric)
    pairs[c("first", "second")] <- pairs[c("first", "second")] - 1L
    parts <- c("class_index_a", "class_index_b", "num_overlapping_examples", "joint_probability")
    expect_near(pairs[order(pairs$first, pairs$second), ], expected$overlaps[parts])
  })
})
