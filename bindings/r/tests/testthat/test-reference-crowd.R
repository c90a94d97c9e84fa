test_that("crowd-kit's fits and agreement are reproduced", {
  file <- read_reference("crowd-kit")
  expect_length(file$cases, 50L)
  for (case in file$cases) {
    votes <- as.data.frame(file$datasets[[case$dataset]])
    options <- case$options
    if (!is.null(options$metric)) {
      expect_near(agreement(votes), case$expected$value, 1e-7)
      next
    }
    options$tol <- if (is.null(options$tol)) -Inf else options$tol
    fit <- quietly(do.call(dawid_skene, c(list(votes, stop = "crowd-kit"), options)))
    got <- list(probas = fitted(fit), priors = fit$prior, errors = coef(fit)$errors, loss_history = fit$loss_history)
    for (part in names(case$expected)) expect_near(got[[part]], case$expected[[part]], 1e-7)
  }
})

test_that("cleanlab's majority votes are reproduced", {
  for_crowd_cases("get_majority_vote_label", function(votes, inputs, expected) {
    expect_near(majority_vote(votes, inputs$pred_probs), expected$labels)
  })
})

test_that("cleanlab's CROWDLAB is reproduced", {
  for_crowd_cases("get_label_quality_multiannotator", function(votes, inputs, expected) {
    found <- crowdlab(votes, inputs$pred_probs, inputs$consensus_method, inputs$calibrate_probs)
    expect_parts(wanted = expected, list(
      consensus_label = found$tasks$label, consensus_quality_score = found$tasks$quality,
      annotator_agreement = found$tasks$agreement, num_annotations = found$tasks$votes,
      detailed_label_quality = found$probs[cbind(c(row(votes)), c(votes) + 1L)],
      model_weight = found$model_weight, annotator_weight = found$workers$weight,
      annotator_quality = found$workers$quality, agreement_with_consensus = found$workers$agreement,
      worst_class = found$workers$worst_class, num_examples_labeled = found$workers$answers
    ))
  })
})

test_that("cleanlab's active learning scores are reproduced", {
  for_crowd_cases("get_active_learning_scores", function(votes, inputs, expected) {
    found <- active_learning_scores(votes, inputs$pred_probs, inputs$pred_probs_unlabeled)
    expect_near(found$labelled, expected$labeled)
    expect_near(found$unlabelled, expected$unlabeled)
  })
})
