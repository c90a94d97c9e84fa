test_that("reports follow the user's order", {
  fit <- dawid_skene(reordered_votes())
  plain <- dawid_skene(photo_votes)
  workers <- worker_report(fit)
  at <- match(workers$worker, plain$workers)
  expect_identical(workers$accuracy, worker_report(plain)$accuracy[at])
  expect_identical(workers$sensitivity, worker_report(plain)$sensitivity[at, c("fox", "cat", "dog")])
  expect_equal(workers$answers, as.vector(table(reordered_votes()$worker)))
  expect_identical(as.character(workers$worker[which.min(workers$information)]), "w07")

  tasks <- task_report(fit)
  expect_identical(tasks$label, unname(labels(fit)))
  expect_identical(tasks$confidence, unname(apply(fitted(fit), 1L, max)))
  expect_false(is.unsorted(-tasks$gain[order(tasks$priority)]))
  expect_identical(as.data.frame(fit), tasks[c("task", "label", "confidence")])

  classes <- c("fox", "cat", "dog")
  expect_identical(noise_matrices(fit, "w05")$noise_matrix, noise_matrices(plain, "w05")$noise_matrix[classes, classes])
  expect_equal(noise_matrices(fit)$py, fit$prior)
  expect_refused(noise_matrices(fit, "w99"), "one of the workers")
})

test_that("intervals surround the estimates", {
  fit <- dawid_skene(reordered_votes())
  bounds <- confint(fit, level = 0.9, resamples = 30)
  expect_identical(dimnames(bounds$prior), list(c("fox", "cat", "dog"), c("5 %", "95 %")))
  expect_true(all(bounds$prior[, 1L] < fit$prior & fit$prior < bounds$prior[, 2L]))
  accuracy <- worker_report(fit)$accuracy
  expect_true(all(bounds$accuracy[, 1L] <= accuracy & accuracy <= bounds$accuracy[, 2L]))
  expect_identical(confint(fit, "prior", 0.9, 30), bounds$prior)
  expect_refused(confint(fit, level = 95), "`level` is 95")
  expect_refused(confint(update(fit, photo_votes)), "updated or loaded")
})

test_that("labels are scored against gold", {
  fit <- dawid_skene(reordered_votes())
  gold <- transform(photo_gold, label = replace(label, 1:2, "dog"))
  found <- labels(fit)[gold$task]
  scores <- score_labels(fit, gold)
  expect_identical(scores$n_scored, 10)
  expect_equal(scores$accuracy, mean(found == gold$label))
  expect_equal(scores$confusion, unclass(table(label = found, true = factor(gold$label, levels(found)))))
})

test_that("ordinal agreement follows an ordered factor", {
  votes <- made_up_votes()
  grades <- c("low", "middle", "high")
  graded <- transform(votes, label = ordered(grades[label], grades))
  expect_equal(agreement(graded, "ordinal"), agreement(votes, "ordinal"))
  spaced <- transform(votes, label = c(1, 2, 9)[label])
  expect_equal(agreement(graded, "interval", c(1, 2, 9)), agreement(spaced, "interval"))
  expect_equal(agreement(rbind(c(1, 1), c(2, 2), c(1, 2)), "fleiss"), 1 / 3)
  expect_error(agreement(photo_votes, "ordinal"), class = "truelabel_error")
})

test_that("near-copies come in groups", {
  wide <- as_wide(made_up_votes(500L))
  expect_identical(near_copies(wide), list())
  expect_identical(near_copies(cbind(copy = wide[, "4"], wide)), list(c("copy", "4")))
})

test_that("a classifier's rows and columns go by name, or else by level", {
  votes <- reordered_votes()
  plain <- crowdlab(photo_votes, photo_probs)
  found <- crowdlab(votes, as.data.frame(photo_probs[60:1, 3:1]))
  expect_identical(found$probs, plain$probs[levels(votes$task), levels(votes$label)])
  expect_identical(as.character(found$tasks$label), plain$tasks$label[match(found$tasks$task, plain$tasks$task)])
  expect_identical(crowdlab(votes, unname(photo_probs[levels(votes$task), levels(votes$label)])), found)
  expect_identical(
    active_learning_scores(votes, photo_probs, photo_probs[1:2, 3:1])$unlabelled,
    active_learning_scores(photo_votes, photo_probs, photo_probs[1:2, ])$unlabelled
  )
  expect_named(active_learning_scores(unlabelled_probs = photo_probs)$unlabelled, rownames(photo_probs))
  expect_refused(crowdlab(votes, photo_probs[-4L, ]), "none for the tasks \"photo-04\"")
  expect_refused(crowdlab(votes, unname(photo_probs[-4L, ])), "is for 59 tasks, but there are 60")
})

test_that("a fit prints, and its summary keeps its warnings", {
  expect_output(print(dawid_skene(photo_votes)), "300 votes, 60 tasks, 8 workers, 3 classes")
  expect_warning(fit <- dawid_skene(photo_votes, "classic", n_iter = 2), class = "truelabel_not_converged")
  expect_silent(found <- summary(fit))
  expect_identical(found$classes$tasks, as.vector(table(labels(fit))))
  expect_output(print(found, max_workers = 3L), "Not converged after 2 iterations.*and 5 more.*Warnings:")
})

test_that("each plot draws its own titles", {
  drawn <- function(...) {
    path <- tempfile()
    grDevices::pdf(path, compress = FALSE, useKerning = FALSE)
    tryCatch(plot(dawid_skene(reordered_votes()), ...), finally = grDevices::dev.off())
    paste(grep("Tj$", readLines(path), value = TRUE, useBytes = TRUE), collapse = "")
  }
  expect_match(drawn(main = "Mine"), "Mine.*w07")
  expect_match(drawn("errors"), "All workers.*fox")
  expect_match(drawn(worker = "w05"), "Worker w05")
  expect_match(drawn("confidence"), "Confidence")
  expect_match(drawn("convergence"), "Iteration")
})
