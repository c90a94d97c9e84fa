# Votes together with a classifier's probabilities.

crowdlab <- function(x, pred_probs, consensus = "best_quality", calibrate = FALSE, ...) {
  with_annotations(as_votes(x, ...), function(crowd) {
    found <- native(
      "crowdlab",
      annotations = crowd$handle, consensus = consensus, calibrate = calibrate,
      pred_probs = probabilities_for(pred_probs, crowd$tasks, crowd$classes, "pred_probs")
    )
    tasks <- c(list(label = ids_at(crowd$classes, found$labels)), found[c("quality", "agreement", "votes")])
    workers <- list(
      quality = found$worker_quality, agreement = found$worker_agreement, weight = found$weight,
      answers = found$answers, worst_class = ids_at(crowd$classes, found$worst_class)
    )
    list(
      tasks = data.frame(task = crowd$tasks$ids, lapply(tasks, along, crowd$tasks)),
      workers = data.frame(worker = crowd$workers$ids, lapply(workers, along, crowd$workers)),
      probs = array_along(found$probas, task = crowd$tasks, class = crowd$classes),
      model_weight = found$model_weight, temperature = found$temperature
    )
  })
}

majority_vote <- function(x, pred_probs = NULL, ...) {
  with_annotations(as_votes(x, ...), function(crowd) {
    pred_probs <- probabilities_for(pred_probs, crowd$tasks, crowd$classes, "pred_probs")
    found <- native("majority_vote", annotations = crowd$handle, pred_probs = pred_probs)
    named_along(ids_at(crowd$classes, found$labels), crowd$tasks)
  })
}

active_learning_scores <- function(x = NULL, pred_probs = NULL, unlabelled_probs = NULL, ...) {
  if (is.null(x) != is.null(pred_probs)) refuse("the votes `x` and their `pred_probs` must be given together")
  if (is.null(x) || !is.null(unlabelled_probs)) {
    unlabelled_probs <- as_numeric_matrix(unlabelled_probs, "unlabelled_probs")
  }
  found <- if (is.null(x)) {
    native("active_learning_scores", unlabelled_probs = unlabelled_probs)
  } else {
    with_annotations(as_votes(x, ...), function(crowd) {
      found <- native(
        "active_learning_scores",
        annotations = crowd$handle,
        pred_probs = probabilities_for(pred_probs, crowd$tasks, crowd$classes, "pred_probs"),
        unlabelled_probs = probabilities_for(unlabelled_probs, NULL, crowd$classes, "unlabelled_probs")
      )
      found$labelled <- named_along(found$labelled, crowd$tasks)
      found
    })
  }
  names(found$unlabelled) <- rownames(unlabelled_probs)
  found[c("labelled", "unlabelled")]
}
