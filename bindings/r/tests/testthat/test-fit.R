test_that("gold is matched by id, in each of its forms", {
  votes <- reordered_votes()
  wrong <- data.frame(task = c("photo-02", "photo-01"), label = c("cat", "dog"))
  fit <- dawid_skene(votes, gold = wrong)
  expect_identical(as.character(labels(fit)[wrong$task]), wrong$label)
  expect_identical(fitted(dawid_skene(votes, gold = stats::setNames(wrong$label, wrong$task))), fitted(fit))
  along_tasks <- wrong$label[match(levels(votes$task), wrong$task)]
  expect_identical(fitted(dawid_skene(votes, gold = along_tasks)), fitted(fit))
  expect_identical(labels(dawid_skene(made_up_votes(), gold = c("7" = 2, "8" = 3)))[7:8], c("7" = 2L, "8" = 3L))

  expect_warning(dawid_skene(votes, gold = c(other = "cat")), "other", class = "truelabel_unknown_ids")
  expect_refused(dawid_skene(votes, gold = c("photo-01" = "bat")), "\"bat\"")
  expect_refused(dawid_skene(votes, gold = "cat"), "`gold` is for 1 tasks, but there are 60")
  expect_refused(dawid_skene(made_up_votes(), gold = c("007" = 1)), "\"007\" cannot be matched")
})

test_that("a prior goes by name, or else by level", {
  shares <- c(fox = 0.5, cat = 0.3, dog = 0.2)
  expect_equal(dawid_skene(reordered_votes(), prior = unname(shares))$prior, shares)
  expect_equal(dawid_skene(reordered_votes(), prior = rev(shares))$prior, shares)
  expect_equal(dawid_skene(photo_votes, prior = shares)$prior, shares[c("cat", "dog", "fox")])
  expect_refused(dawid_skene(photo_votes, prior = shares[1:2]), "none for the classes \"dog\"")
  expect_refused(dawid_skene(photo_votes, prior = c(shares, bat = 0)), "has the classes \"bat\"")
})

test_that("weights count as the rows written out", {
  panel <- as.matrix(expand.grid(a = 1:2, b = 1:2, c = 1:2))
  rownames(panel) <- rev(letters[1:8])
  counts <- c(150L, 20L, 25L, 40L, 15L, 30L, 35L, 600L)
  fit <- dawid_skene(panel, "classic", weights = counts)
  written_out <- dawid_skene(unname(panel[rep(1:8, counts), ]), "classic")
  expect_equal(fit$prior, written_out$prior)
  expect_equal(logLik(fit), logLik(written_out))
  expect_equal(attributes(logLik(fit))[c("df", "nobs")], list(df = 7, nobs = 915))
  expect_equal(agreement(panel, weights = counts), agreement(unname(panel[rep(1:8, counts), ])))
})

test_that("a history may name some of the workers", {
  classes <- c("dog", "fox", "cat")
  answers <- cbind(c(0.9, 0.1, 0), c(0, 1, 0), c(0.3, 0, 0.7))
  history <- array(1e6 * answers, c(1L, 3L, 3L), list("w07", classes, classes))
  fit <- quietly(dawid_skene(reordered_votes(), "classic", history = history))
  expect_near(coef(fit, "w07")[classes, classes], answers, 1e-3)
  expect_identical(coef(fit, "w07"), coef(fit)$errors["w07", , ])
  expect_refused(dawid_skene(photo_votes, history = answers), "array of [worker, observed, true]")
})

test_that("a classifier is matched by name, and labels a task without votes", {
  votes <- reordered_votes()
  votes$label[votes$task == "photo-01"] <- NA
  fit <- dawid_skene(votes, pred_probs = photo_probs[60:1, 3:1])
  expect_gt(fit$classifier_trust, 0)
  expect_identical(as.character(labels(fit)[["photo-01"]]), "fox")
  in_order <- unname(photo_probs[levels(votes$task), levels(votes$label)])
  expect_identical(fitted(dawid_skene(votes, pred_probs = in_order)), fitted(fit))
  expect_identical(dawid_skene(votes)$classifier_trust, 0)
})

test_that("the memory estimate covers the probabilities", {
  expect_gt(estimate_memory(1e6, 2e5, 2000, 5), 8 * 2e5 * 5)
  expect_gt(estimate_memory(1e9, 2e8, 2000, 5), 8 * 2e8 * 5)
})

test_that("predictions match workers and classes by id", {
  fit <- dawid_skene(reordered_votes(), "classic")
  new <- photo_votes[photo_votes$task %in% c("photo-03", "photo-09"), ]
  expect_equal(predict(fit, new, "prob"), fitted(fit)[c("photo-03", "photo-09"), ], tolerance = 1e-3)
  expect_identical(predict(fit, new), labels(fit)[c("photo-03", "photo-09")])
  expect_identical(predict(fit, as_wide(new)), predict(fit, new))
  expect_identical(names(predict(fit, reordered_votes()[1:5, ])), "photo-01")

  stranger <- data.frame(task = 1L, worker = "new", label = "cat")
  expect_warning(found <- predict(fit, stranger), "\"new\"", class = "truelabel_unknown_ids")
  expect_identical(as.character(found), "cat")
  expect_refused(predict(fit, transform(stranger, label = "bat")), "\"bat\"")
  expect_refused(predict(fit, new_data = stranger), "no use for \"new_data\"")
})

test_that("new ids take the kind of the model's", {
  votes <- made_up_votes()
  as_factors <- as.data.frame(lapply(votes, factor))
  expect_identical(predict(dawid_skene(votes), as_factors), predict(dawid_skene(votes), votes))
  expect_identical(predict(dawid_skene(as_factors), votes), predict(dawid_skene(as_factors), as_factors))
})

test_that("ties are marked", {
  fit <- quietly(dawid_skene(rbind(c("b", "a"), c("a", "a")), "majority"))
  expect_identical(predict(fit, type = "tie"), c("1" = TRUE, "2" = FALSE))
  expect_identical(predict(fit, rbind(c("b", "b"), c("a", "b")), "tie"), c("1" = FALSE, "2" = TRUE))
})

test_that("an update adds workers and classes, and leaves the first fit alone", {
  batch <- rbind(photo_votes[201:300, ], data.frame(task = "new", worker = c("a", "w01", "w02"), label = "bat"))
  plain <- quietly(update(dawid_skene(photo_votes[1:200, ]), batch))
  first <- dawid_skene(reordered_votes()[1:200, ])
  before <- coef(first)
  fit <- quietly(update(first, batch))
  expect_identical(coef(first), before)
  expect_identical(levels(labels(fit)), c("fox", "cat", "dog", "bat"))
  expect_identical(plain$classes, c("bat", "cat", "dog", "fox"))
  expect_identical(fitted(fit)[, plain$classes], fitted(plain))
  expect_identical(coef(fit)$errors[plain$workers, plain$classes, plain$classes], coef(plain)$errors)
  expect_equal(sum(worker_report(fit)$answers), 303)
  shares <- c(fox = 0.4, cat = 0.3, dog = 0.2, bat = 0.1)
  expect_equal(quietly(update(first, batch, prior = unname(shares)))$prior, shares)
  expect_refused(update(first), "needs `newdata`")
})

test_that("an update keeps numbers as numbers", {
  for (scale in c(1, 0.5)) {
    votes <- transform(made_up_votes(), label = label * scale)
    fit <- quietly(update(dawid_skene(votes), data.frame(task = 1L, worker = c(1L, 2L, 10L), label = 10)))
    expect_identical(fit$classes, c(1:3 * scale, 10))
    expect_identical(fit$workers, c(1:5, 10L))
    expect_identical(labels(fit), c("1" = 10))
  }
})

test_that("bad settings are refused", {
  expect_refused(dawid_skene(photo_votes, "best"), "one of \"robust\", \"classic\"")
  expect_refused(dawid_skene(photo_votes, n_iter = -1), "`n_iter` is -1")
  expect_refused(dawid_skene(photo_votes, tol = NA), "`tol` must be one number")
  expect_refused(dawid_skene(photo_votes, weights = "a"), "`weights` must be numeric")
  expect_refused(dawid_skene(photo_votes, progress = TRUE), "`progress` must be a function")
  expect_refused(worker_report(list()), "must come from dawid_skene()")
})
