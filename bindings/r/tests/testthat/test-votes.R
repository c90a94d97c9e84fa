test_that("results have the type of the user's ids", {
  votes <- made_up_votes()
  plain <- dawid_skene(votes)
  kinds <- list(
    function(id) id * 1e5, function(id) id + 2^40, function(id) id - 2L, function(id) id / 2,
    function(id) sprintf("\u00e9%03d", id), function(id) as.Date("2020-01-01") + id,
    function(id) factor(id, rev(sort(unique(id)))), function(id) ordered(id)
  )
  for (as_kind in kinds) {
    fit <- dawid_skene(as.data.frame(lapply(votes, as_kind)))
    at <- match(as_kind(1:200), fit$tasks)
    expect_identical(unname(labels(fit))[at], as_kind(unname(labels(plain))))
    expect_identical(sort(fit$workers), sort(as_kind(1:5)))
    expect_equal(unname(fitted(fit)[at, match(as_kind(1:3), fit$classes)]), unname(fitted(plain)))
  }
  expect_type(labels(dawid_skene(transform(votes, label = label == 1L))), "logical")
  expect_identical(labels(dawid_skene(transform(votes, label = I(label)))), labels(plain))
})

test_that("thousands of distinct strings keep their rows", {
  votes <- made_up_votes(5000L)
  found <- labels(dawid_skene(transform(votes, task = sprintf("%04d", task))))
  expect_identical(found, stats::setNames(labels(dawid_skene(votes)), sprintf("%04d", 1:5000)))
})

test_that("large whole numbers are named in full", {
  votes <- transform(made_up_votes(), task = task * 1e5, worker = worker * 1e15)
  expect_identical(names(labels(dawid_skene(votes)))[1L], "100000")
  expect_identical(rownames(coef(dawid_skene(votes))$errors)[1L], "1000000000000000")
})

test_that("results follow the levels, and only the labels keep unused ones", {
  votes <- reordered_votes()
  fit <- dawid_skene(votes)
  plain <- dawid_skene(photo_votes)
  expect_identical(fitted(fit), fitted(plain)[levels(votes$task), levels(votes$label)])
  expect_identical(levels(labels(fit)), levels(votes$label))
  expect_identical(coef(fit)$errors, coef(plain)$errors[levels(votes$worker), c(3, 1, 2), c(3, 1, 2)])

  levels(votes$label)[4L] <- "bat"
  expect_warning(part <- dawid_skene(votes[1:200, ]), class = "truelabel_unseen_class")
  expect_identical(names(labels(part)), levels(droplevels(votes$task[1:200])))
  expect_identical(names(part$prior), c("fox", "cat", "dog", "bat"))
})

test_that("a wide table gives what the long one does, in its own order", {
  wanted <- fitted(dawid_skene(photo_votes))
  wide <- as_wide(photo_votes)[60:1, 8:1]
  expect_identical(fitted(dawid_skene(wide)), wanted[60:1, ])
  expect_identical(dawid_skene(wide)$workers, colnames(wide))
  expect_identical(fitted(dawid_skene(as.data.frame(wide), wide = TRUE)), wanted[60:1, ])
  with_ids <- data.frame(id = rownames(wide), wide, row.names = NULL, stringsAsFactors = TRUE)
  fit <- dawid_skene(with_ids, wide = TRUE, task = "id")
  expect_identical(fitted(fit), wanted[60:1, ])
  expect_s3_class(labels(fit), "factor")
  expect_equal(predict(fit, with_ids[3:1, ], type = "prob"), wanted[58:60, ])
  expect_equal(unname(fitted(dawid_skene(unname(wide)))), unname(wanted[60:1, ]))
  expect_identical(fitted(dawid_skene(as.matrix(photo_votes))), wanted)
})

test_that("a wide data frame may mix factors, strings and empty columns", {
  wide <- data.frame(a = factor(c("y", "n", "y")), b = c("y", "n", ""), c = NA, d = factor(c("y", NA, "y")))
  expect_identical(majority_vote(wide, wide = TRUE), c("1" = "y", "2" = "n", "3" = "y"))
  numbers <- data.frame(a = c(1L, 2L), b = NA_character_, c = c(1, 2))
  expect_identical(majority_vote(numbers[2:1, ], wide = TRUE), c("2" = 2, "1" = 1))
})

test_that("NA and blank labels are no votes", {
  wide <- rbind(c("a", "a", NA), c("b", "b", "b"), c("", NA, "a"), c(NA, "", NA), c("a", "b", "a"))
  long <- data.frame(task = c(row(wide)), worker = c(col(wide)), label = c(wide))
  for (votes in list(wide, long, transform(long, label = factor(label)), transform(long, label = addNA(label)))) {
    for (estimator in c("robust", "classic", "one-coin", "majority")) {
      fit <- quietly(dawid_skene(votes, estimator))
      expect_identical(as.character(labels(fit)), c("a", "b", "a", NA, "a"))
      expect_identical(as.character(fit$classes), c("a", "b"))
    }
  }
})

test_that("text is one id in any encoding, and is otherwise taken as it is", {
  accented <- "caf\u00e9"
  votes <- data.frame(
    task = c("007", "007", "7", "7"), worker = c("x", "y"),
    label = c(accented, iconv(accented, "UTF-8", "latin1"), "NA", "NA")
  )
  fit <- quietly(dawid_skene(votes))
  expect_identical(labels(fit), c("007" = accented, "7" = "NA"))
  expect_length(fit$classes, 2L)
})

test_that("text that is invalid in the locale comes back as it was", {
  votes <- made_up_votes()
  names <- c(rawToChar(as.raw(c(0xc3, 0xa9))), "b", rawToChar(as.raw(0xff)))
  wanted <- names[labels(dawid_skene(votes))]
  original <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", original))
  for (locale in c(original, "C")) {
    Sys.setlocale("LC_CTYPE", locale)
    for (label in list(names[votes$label], structure(votes$label, levels = names, class = "factor"))) {
      found <- labels(dawid_skene(data.frame(task = votes$task, worker = votes$worker, label = label)))
      expect_identical(lapply(as.vector(found), charToRaw), lapply(wanted, charToRaw))
    }
  }
})

test_that("columns may have other names", {
  votes <- stats::setNames(photo_votes, c("item", "rater", "rating"))
  fit <- dawid_skene(votes, task = "item", worker = "rater", label = "rating")
  expect_identical(labels(fit), labels(dawid_skene(photo_votes)))
  expect_identical(predict(fit, votes[1:10, ]), predict(fit, photo_votes[1:10, ]))
})

test_that("bad votes are refused with their cause", {
  expect_refused(dawid_skene(1:3), "a data frame or a matrix")
  expect_refused(dawid_skene(photo_votes[-2L]), "no column \"worker\"")
  expect_refused(dawid_skene(photo_votes[0L, ]), "no rows")
  expect_refused(dawid_skene(photo_votes, label = "task"), "different columns")
  expect_refused(dawid_skene(transform(photo_votes, task = replace(task, 7L, NA))), "tasks[7] is missing")
  expect_refused(dawid_skene(transform(photo_votes, label = I(as.list(label)))), "must be a factor")
  expect_refused(dawid_skene(list(task = 1:3, worker = 1:2, label = 1:3)), "3")
  expect_refused(dawid_skene(matrix(1L, 0L, 3L)), "0 by 3")
  expect_refused(dawid_skene(table(photo_votes[c("task", "label")])), "table of counts")
  expect_refused(dawid_skene(rbind(a = 1:2, a = 1:2)), "more than one row is named \"a\"")
  expect_error(dawid_skene(photo_votes, niter = 3), "unused argument")
})
