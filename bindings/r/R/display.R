# Printing and plotting a fit.

headline <- function(fit) {
  counted <- function(n, one, many = paste0(one, "s")) {
    paste(format(n, big.mark = ",", scientific = FALSE), if (n == 1) one else many)
  }
  sizes <- c(
    if (!is.na(fit$n_votes)) counted(fit$n_votes, "vote"), counted(length(fit$tasks), "task"),
    counted(length(fit$workers), "worker"), counted(length(fit$classes), "class", "classes")
  )
  iterations <- length(fit$loss_history)
  outcome <- if (fit$converged) "Converged" else "Not converged"
  c(
    paste0("Dawid-Skene fit (", fit$estimator, "): ", paste(sizes, collapse = ", ")),
    if (iterations > 0L) paste(outcome, "after", counted(iterations, "iteration")),
    if (fit$classifier_trust > 0) paste("Trust in the classifier:", format(fit$classifier_trust, digits = 2L))
  )
}

print.dawid_skene <- function(x, digits = 3L, ...) {
  writeLines(c(headline(x), "", "Class shares:"))
  print(round(x$prior, digits))
  invisible(x)
}

summary.dawid_skene <- function(object, ...) {
  tasks <- task_report(object)
  workers <- worker_report(object)[c("worker", "answers", "accuracy", "informedness", "information")]
  structure(class = "summary.dawid_skene", list(
    headline = headline(object),
    log_likelihood = object$log_likelihood,
    classes = data.frame(
      class = object$classes, prior = unname(object$prior),
      tasks = tabulate(match(tasks$label, object$classes), length(object$classes))
    ),
    confidence = summary(tasks$confidence[!is.na(tasks$label)]),
    ties = sum(tasks$tie),
    unlabelled = sum(is.na(tasks$label)),
    workers = workers[order(workers$accuracy), ],
    warnings = tryCatch(
      as.character(native("warnings", model = object$model)),
      truelabel_warning = function(warning) strsplit(conditionMessage(warning), "\n", fixed = TRUE)[[1L]]
    )
  ))
}

print.summary.dawid_skene <- function(x, digits = 3L, max_workers = 10L, ...) {
  writeLines(c(x$headline, paste("Log-likelihood:", format(x$log_likelihood)), ""))
  print(x$classes, digits = digits, row.names = FALSE)
  writeLines(sprintf("\nConfidence in the labels (%d tied, %d without votes):", x$ties, x$unlabelled))
  print(x$confidence, digits = digits)
  writeLines("\nWorkers, least accurate first:")
  print(utils::head(x$workers, max_workers), digits = digits, row.names = FALSE)
  if (nrow(x$workers) > max_workers) writeLines(paste("and", nrow(x$workers) - max_workers, "more"))
  if (length(x$warnings) > 0L) writeLines(c("\nWarnings:", paste("-", x$warnings)))
  invisible(x)
}

plot.dawid_skene <- function(x, which = c("workers", "errors", "confidence", "convergence"), worker = NULL, ...) {
  which <- if (missing(which) && !is.null(worker)) "errors" else match.arg(which)
  settings <- list(...)
  draw <- function(painter, ...) do.call(painter, utils::modifyList(list(...), settings))
  switch(which,
    workers = plot_workers(x, draw),
    errors = plot_errors(x, worker, draw),
    confidence = draw(
      graphics::hist, x = task_report(x)$confidence, breaks = 0:20 / 20,
      main = "Confidence in the labels", xlab = "Probability of the label", ylab = "Tasks"
    ),
    convergence = plot_convergence(x, draw)
  )
  invisible(x)
}

plot_workers <- function(fit, draw) {
  workers <- worker_report(fit)
  draw(
    graphics::plot, x = workers$accuracy, y = workers$information, xlim = 0:1, ylim = 0:1,
    cex = 0.5 + 1.5 * sqrt(workers$answers / max(workers$answers)),
    main = "Workers, sized by their answers", xlab = "Accuracy", ylab = "Information in an answer"
  )
  named <- utils::head(order(workers$accuracy), 20L)
  graphics::text(
    workers$accuracy[named], workers$information[named], id_names(workers$worker[named]),
    pos = 3L, cex = 0.8, xpd = TRUE
  )
}

plot_errors <- function(fit, worker, draw) {
  errors <- if (is.null(worker)) noise_matrices(fit)$noise_matrix else coef.dawid_skene(fit, worker)
  k <- ncol(errors)
  draw(
    graphics::image, x = 0:k + 0.5, y = 0:k + 0.5, z = t(errors), zlim = c(0, 1 + 1e-9), ylim = c(k, 0) + 0.5,
    col = grDevices::hcl.colors(64L, "Blues", rev = TRUE), axes = FALSE, xlab = "True class", ylab = "Answer",
    main = if (is.null(worker)) "All workers" else paste("Worker", id_names(worker))
  )
  for (side in 1:2) graphics::axis(side, seq_len(k), colnames(errors), tick = FALSE)
  if (k <= 12L) {
    graphics::text(col(errors), row(errors), sprintf("%.2f", errors), col = ifelse(errors > 0.5, "white", "black"))
  }
}

plot_convergence <- function(fit, draw) {
  if (length(fit$loss_history) == 0L) refuse("the fit has no iterations to plot")
  draw(
    graphics::plot, x = seq_along(fit$loss_history), y = fit$loss_history, type = "b",
    main = "Convergence", xlab = "Iteration", ylab = "Objective (higher is better)"
  )
}
