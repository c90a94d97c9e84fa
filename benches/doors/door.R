# The R side of the sweep. benches/sweep_doors.py describes what it reads and answers.
library(truelabel)

load_input <- function(folder, n_votes, n, k, kind) {
  input <- new.env()
  ids <- matrix(readBin(file.path(folder, "votes.bin"), "integer", 3 * as.double(n_votes)), ncol = 3L)
  convert <- list(integers = identity, doubles = as.double, text = function(ids) paste0("id-", ids))[[kind]]
  input$votes <- data.frame(task = convert(ids[, 1L]), worker = convert(ids[, 2L]), label = convert(ids[, 3L]))
  input$given <- readBin(file.path(folder, "labels.bin"), "integer", as.double(n))
  input$probs <- matrix(readBin(file.path(folder, "probs.bin"), "double", as.double(n) * as.double(k)), as.double(n))
  input$path <- file.path(folder, "r.model")
  delayedAssign("model", dawid_skene(input$votes), assign.env = input)
  input
}

jobs <- list(
  fit = function(x) labels(dawid_skene(x$votes)),
  classic = function(x) labels(dawid_skene(x$votes, "classic", n_iter = 20L, tol = -Inf)),
  classifier = function(x) labels(dawid_skene(x$votes, pred_probs = x$probs)),
  predict = function(x) predict(x$model, x$votes, type = "prob"),
  update = function(x) labels(update(x$model, x$votes)),
  save = function(x) {
    save_model(x$model, x$path)
    load_model(x$path)
  },
  workers = function(x) worker_report(x$model),
  tasks = function(x) task_report(x$model),
  intervals = function(x) confint(x$model, resamples = 20L),
  agreement = function(x) agreement(x$votes),
  crowdlab = function(x) crowdlab(x$votes, x$probs),
  issues = function(x) find_label_issues(x$given, x$probs),
  ranking = function(x) rank_label_issues(x$given, x$probs),
  scores = function(x) label_quality_scores(x$given, x$probs),
  posterior = function(x) label_posterior(x$given, x$probs),
  noise = function(x) estimate_py_and_noise_matrices(x$given, x$probs)
)

orders <- file("stdin", "r")
while (length(line <- readLines(orders, 1L)) > 0L) {
  words <- strsplit(line, " ", fixed = TRUE)[[1L]]
  start <- Sys.time()
  if (words[1L] == "load") input <- do.call(load_input, as.list(words[-1L])) else suppressWarnings(jobs[[line]](input))
  cat(as.double(Sys.time()) - as.double(start), "\n")
  flush(stdout())
}
