# A made-up crowd with integer ids, in which each worker votes on each task. The last worker is the worst.
made_up_votes <- function(n_tasks = 200L, n_workers = 5L, k = 3L, seed = 1L) {
  set.seed(seed)
  truth <- sample.int(k, n_tasks, replace = TRUE)
  votes <- expand.grid(task = seq_len(n_tasks), worker = seq_len(n_workers), KEEP.OUT.ATTRS = FALSE)
  knows <- stats::runif(nrow(votes)) < seq(0.85, 0.3, length.out = n_workers)[votes$worker]
  votes$label <- ifelse(knows, truth[votes$task], sample.int(k, nrow(votes), replace = TRUE))
  votes
}

# The photos, with factors whose levels are in no sorted order.
reordered_votes <- function() {
  votes <- truelabel::photo_votes
  set.seed(2L)
  data.frame(
    task = factor(votes$task, sample(unique(votes$task))),
    worker = factor(votes$worker, sample(unique(votes$worker))),
    label = factor(votes$label, c("fox", "cat", "dog"))
  )
}

as_wide <- function(votes) tapply(votes$label, votes[c("task", "worker")], identity)

quietly <- function(code) suppressWarnings(code, classes = "truelabel_warning")

expect_refused <- function(code, message) {
  testthat::expect_error(code, message, fixed = TRUE, class = "truelabel_invalid_argument")
}
