# What a fit says of workers and tasks, and what the votes say without one.

worker_report <- function(fit) {
  found <- native("worker_report", model = model_of(fit))
  workers <- fit$axes$workers
  figures <- lapply(found[c("answers", "accuracy", "informedness", "information")], along, workers)
  report <- data.frame(worker = workers$ids, figures)
  for (name in c("sensitivity", "specificity")) {
    by_class <- array_along(found[[name]], workers, fit$axes$classes)
    rownames(by_class) <- NULL
    report[[name]] <- by_class
  }
  report
}

task_report <- function(fit) {
  found <- native("task_report", model = model_of(fit))
  found$label <- ids_at(fit$axes$classes, native("labels", model = fit$model)$labels)
  found$tie <- native("ties", model = fit$model)$ties
  found$priority <- order(found$ranking)
  columns <- c("label", "confidence", "tie", "entropy", "gain", "priority")
  data.frame(task = fit$tasks, lapply(found[columns], along, fit$axes$tasks))
}

as.data.frame.dawid_skene <- function(x, ...) {
  task_report(x)[c("task", "label", "confidence")]
}

confint.dawid_skene <- function(object, parm = c("accuracy", "prior"), level = 0.95, resamples = 100,
                                progress = NULL, ...) {
  parm <- match.arg(parm, several.ok = TRUE)
  if (is.null(object$inputs)) {
    refuse("confint() fits all the votes again, and an updated or loaded model does not have them")
  }
  found <- with_annotations(object$inputs$votes, function(crowd) {
    native(
      "intervals",
      annotations = crowd$handle, level = level, resamples = resamples, progress = as_progress(progress),
      with = object$inputs$options
    )
  })
  bounds <- list(ids = paste(format(100 * (1 + c(-level, level)) / 2, trim = TRUE, digits = 3L), "%"))
  intervals <- list(
    accuracy = array_along(found$accuracy, object$axes$workers, bounds),
    prior = array_along(found$prior, object$axes$classes, bounds)
  )
  if (length(parm) == 1L) intervals[[parm]] else intervals
}

score_labels <- function(fit, gold) {
  model <- model_of(fit)
  if (is.null(gold)) refuse("`gold` must be a data frame or a vector of labels")
  scores <- native("score", model = model, with = gold_columns(gold, fit$axes, fit$layout))
  scores$confusion <- array_along(scores$confusion, label = fit$axes$classes, true = fit$axes$classes)
  scores[c("n_scored", "accuracy", "macro_f1", "log_loss", "brier", "calibration_error", "confusion")]
}

noise_matrices <- function(fit, worker = NULL) {
  model <- model_of(fit)
  found <- native("noise_matrices", model = model, worker = if (!is.null(worker)) place_of(fit$axes$workers, worker))
  by_class(found, fit$axes$classes)
}

near_copies <- function(x, weights = NULL, ...) {
  with_annotations(as_votes(x, ...), function(crowd) {
    found <- native("near_copies", annotations = crowd$handle, weights = vector_for(weights, crowd$tasks, "weights"))
    leaders <- along(found$leaders, crowd$workers)
    groups <- unname(split(crowd$workers$ids, match(leaders, leaders)))
    groups[lengths(groups) > 1L]
  })
}

agreement <- function(x, measure = "nominal", class_values = NULL, weights = NULL, ...) {
  with_annotations(as_votes(x, ...), function(crowd) {
    class_values <- class_values %||% default_class_values(crowd$classes, measure)
    native(
      "agreement",
      annotations = crowd$handle, measure = measure, weights = vector_for(weights, crowd$tasks, "weights"),
      class_values = vector_for(class_values, crowd$classes, "class_values")
    )$agreement
  })
}

# An ordered factor states its ranks. Otherwise the library reads the ids as numbers.
default_class_values <- function(classes, measure) {
  if (identical(measure, "ordinal") && is.ordered(classes$ids)) as.integer(classes$ids)
}
