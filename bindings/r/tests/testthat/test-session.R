test_that("a fit survives saveRDS, again and again", {
  fit <- dawid_skene(reordered_votes())
  path <- tempfile()
  for (version in 2:3) {
    saveRDS(fit, path, version = version)
    saveRDS(readRDS(path), path)
    restored <- readRDS(path)
    expect_identical(fitted(restored), fitted(fit))
    expect_identical(predict(restored, photo_votes, "prob"), predict(fit, photo_votes, "prob"))
    expect_identical(coef(update(restored, photo_votes)), coef(update(fit, photo_votes)))
    expect_identical(confint(restored, resamples = 20), confint(fit, resamples = 20))
  }
})

test_that("a saved fit works in a new R process", {
  fit <- dawid_skene(photo_votes)
  path <- tempfile()
  saveRDS(fit, path)
  code <- sprintf("fit <- readRDS('%s'); library(truelabel); cat(labels(fit))", path)
  printed <- system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code)), stdout = TRUE, env = "R_TESTS=")
  expect_identical(printed, paste(labels(fit), collapse = " "))
})

test_that("a model file gives the same results, and a damaged one is refused", {
  path <- tempfile()
  for (votes in list(photo_votes, made_up_votes())) {
    fit <- dawid_skene(votes)
    save_model(fit, path)
    expect_identical(labels(load_model(path)), labels(fit))
    expect_identical(predict(load_model(path), votes, "prob"), predict(fit, votes, "prob"))
    expect_identical(coef(update(load_model(path), votes)), coef(update(fit, votes)))
  }
  expect_output(print(summary(load_model(path))), "200 tasks")
  writeBin(readBin(path, "raw", 100L), path)
  expect_error(load_model(path), class = "truelabel_format_error")
  expect_error(load_model(tempfile()), class = "truelabel_io_error")
})

test_that("fits go into and come out of mclapply, after the parent has used threads", {
  votes <- made_up_votes(60000L)
  fit <- dawid_skene(votes)
  results <- parallel::mclapply(1:2, function(i) list(dawid_skene(votes), predict(fit, votes)), mc.cores = 2L)
  for (result in results) {
    expect_identical(fitted(result[[1L]]), fitted(fit))
    expect_identical(result[[2L]], predict(fit, votes))
  }
})

endless_fit <- function(votes, ...) dawid_skene(votes, "classic", n_iter = 1e9, tol = -Inf, ...)

test_that("Ctrl-C stops a fit, and the session goes on", {
  votes <- made_up_votes(20000L)
  started <- tempfile()
  child <- parallel::mcparallel({
    outcome <- tryCatch(interrupt = function(condition) "interrupted", {
      file.create(started)
      endless_fit(votes)
    })
    list(outcome, labels(dawid_skene(photo_votes)))
  })
  while (!file.exists(started)) Sys.sleep(0.02)
  Sys.sleep(0.5)
  tools::pskill(child$pid, tools::SIGINT)
  result <- parallel::mccollect(child, wait = FALSE, timeout = 60)
  if (is.null(result)) tools::pskill(child$pid, tools::SIGKILL)
  expect_identical(result[[1L]], list("interrupted", labels(dawid_skene(photo_votes))))
})

test_that("progress is reported, and its error stops the fit", {
  seen <- NULL
  stop_at_five <- function(stage, done, total) {
    seen <<- c(seen, done)
    if (done == 5) stop(errorCondition("enough", class = "mine"))
  }
  expect_error(endless_fit(photo_votes, progress = stop_at_five), "enough", class = "mine")
  expect_true(all(1:5 %in% seen) && max(seen) == 5)
})

test_that("two threads are the most by default", {
  skip_if_not(dir.exists("/proc/self/task"), "only Linux lists a process's threads")
  votes <- made_up_votes(100000L)
  count_threads <- function() length(dir("/proc/self/task"))
  most_threads <- function(limit) {
    old <- options(truelabel.threads = limit)
    on.exit(options(old))
    most <- idle <- count_threads()
    dawid_skene(votes, progress = function(...) most <<- max(most, count_threads()))
    1L + most - idle
  }
  expect_lte(most_threads(NULL), 2L)
  expect_identical(most_threads(1), 1L)
  expect_refused(most_threads(-1), "truelabel.threads")
})

test_that("the library's version is the package's", {
  expect_identical(truelabel_version(), utils::packageVersion("truelabel"))
})
