# Fitting, updating, predicting and saving.

dawid_skene <- function(x, estimator = "robust", gold = NULL, prior = NULL, weights = NULL, history = NULL,
                        initial_errors = NULL, pred_probs = NULL, n_iter = 100, tol = 1e-5,
                        stop = "likelihood", progress = NULL, ...) {
  votes <- as_votes(x, ...)
  with_annotations(votes, function(crowd) {
    options <- c(
      list(estimator = estimator %||% "robust", n_iter = n_iter, tol = tol, stop = stop),
      knowledge(crowd, votes$layout, gold, prior, weights, pred_probs),
      list(
        history = worker_tables_for(history, crowd$workers, crowd$classes, "history"),
        initial_errors = worker_tables_for(initial_errors, crowd$workers, crowd$classes, "initial_errors")
      )
    )
    model <- native("fit", annotations = crowd$handle, progress = as_progress(progress), with = options)$model
    new_fit(model, crowd, crowd$n_votes, votes[c("layout", "wide")], list(votes = votes, options = options))
  })
}

update.dawid_skene <- function(object, newdata, gold = NULL, prior = NULL, weights = NULL, pred_probs = NULL,
                               n_iter = 100, tol = 1e-5, stop = "likelihood", progress = NULL, ...) {
  if (missing(newdata)) refuse("update() needs `newdata`, the votes on new tasks; dawid_skene() fits afresh")
  votes <- votes_like(object, newdata, ...)
  with_annotations(votes, fit = object, function(crowd) {
    crowd$workers <- merge_axes(object$axes$workers, crowd$workers)
    crowd$classes <- merge_axes(object$axes$classes, crowd$classes)
    updated <- native(
      "update",
      model = object$model, annotations = crowd$handle, progress = as_progress(progress),
      estimator = object$estimator, n_iter = n_iter, tol = tol, stop = stop,
      with = knowledge(crowd, votes$layout, gold, prior, weights, pred_probs)
    )
    new_fit(updated$model, crowd, crowd$n_votes, votes[c("layout", "wide")])
  })
}

estimate_memory <- function(n_votes, n_tasks, n_workers, n_classes, estimator = "robust") {
  sizes <- list(n_votes = n_votes, n_tasks = n_tasks, n_workers = n_workers, n_classes = n_classes)
  structure(native("estimate_memory", estimator = estimator, with = sizes)$bytes, class = "object_size")
}

knowledge <- function(axes, layout, gold, prior, weights, pred_probs) {
  c(gold_columns(gold, axes, layout), list(
    prior = vector_for(prior, axes$classes, "prior"),
    weights = vector_for(weights, axes$tasks, "weights"),
    pred_probs = probabilities_for(pred_probs, axes$tasks, axes$classes, "pred_probs")
  ))
}

as_progress <- function(progress) {
  if (!is.null(progress) && !is.function(progress)) refuse("`progress` must be a function or NULL")
  progress
}

# `inputs` are what confint() fits again. An updated or loaded model has seen votes that are gone, so it has none.
new_fit <- function(model, axes, n_votes = NA_real_, table = NULL, inputs = NULL) {
  axes <- axes[c("tasks", "workers", "classes")]
  fit <- native("describe", model = model)
  fit$prior <- named_along(fit$prior, axes$classes)
  structure(
    c(fit, lapply(axes, `[[`, "ids"), table, list(n_votes = n_votes, model = model, axes = axes, inputs = inputs)),
    class = "dawid_skene"
  )
}

model_of <- function(fit) {
  if (!inherits(fit, "dawid_skene")) refuse("`fit` must come from dawid_skene() or load_model()")
  fit$model
}

predict.dawid_skene <- function(object, newdata = NULL, type = c("class", "prob", "tie"), ...) {
  type <- match.arg(type)
  classes <- object$axes$classes
  present <- function(found, tasks) {
    switch(type,
      class = named_along(ids_at(classes, found$labels), tasks),
      prob = array_along(found$probas, task = tasks, class = classes),
      tie = named_along(found$ties, tasks)
    )
  }
  if (is.null(newdata)) {
    if (...length() > 0L) refuse("predict() has no use for ", quoted(names(list(...)) %||% ""), " without `newdata`")
    routine <- c(class = "labels", prob = "probas", tie = "ties")[[type]]
    return(present(native(routine, model = object$model), object$axes$tasks))
  }
  with_annotations(votes_like(object, newdata, ...), fit = object, function(crowd) {
    present(native("predict", model = object$model, annotations = crowd$handle, type = type), crowd$tasks)
  })
}

labels.dawid_skene <- function(object, ...) {
  predict.dawid_skene(object, type = "class")
}

fitted.dawid_skene <- function(object, ...) {
  predict.dawid_skene(object, type = "prob")
}

coef.dawid_skene <- function(object, worker = NULL, ...) {
  axes <- object$axes
  if (!is.null(worker)) {
    errors <- native("worker_errors", model = object$model, worker = place_of(axes$workers, worker))$errors
    return(array_along(errors, observed = axes$classes, true = axes$classes))
  }
  errors <- native("errors", model = object$model)$errors
  list(
    prior = object$prior,
    errors = array_along(errors, worker = axes$workers, observed = axes$classes, true = axes$classes)
  )
}

nobs.dawid_skene <- function(object, ...) {
  is_labelled <- !is.na(native("labels", model = object$model)$labels)
  sum(is_labelled * (object$inputs$options$weights %||% 1))
}

logLik.dawid_skene <- function(object, ...) {
  structure(object$log_likelihood, df = free_parameters(object), nobs = nobs.dawid_skene(object), class = "logLik")
}

# Only a plain maximum-likelihood fit has a whole number of them.
free_parameters <- function(fit) {
  options <- fit$inputs$options
  if (is.null(options) || !is.null(options$history) || !is.null(options$pred_probs)) {
    return(NA_real_)
  }
  k <- length(fit$classes)
  per_worker <- switch(fit$estimator, classic = k * (k - 1), "one-coin" = 1, NA_real_)
  n_workers <- sum(native("worker_report", model = fit$model)$answers > 0)
  n_workers * per_worker + if (is.null(options$prior)) k - 1 else 0
}

save_model <- function(fit, path) {
  native("save", model = model_of(fit), path = as_path(path))
  invisible(fit)
}

load_model <- function(path) {
  model <- native("load", path = as_path(path))$model
  found <- native("ids", model = model)
  axes <- Map(function(what, are_indices) {
    keys <- found[[what]]
    new_axis(keys, if (are_indices) "indices" else natural_kind(keys), NULL, what)
  }, c("tasks", "workers", "classes"), found$are_indices)
  new_fit(model, axes)
}

as_path <- function(path) {
  if (is.character(path)) path.expand(path) else path
}
