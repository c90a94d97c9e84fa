test_that("labels of every type find their columns", {
  codes <- as.integer(photo_labels)
  probs <- unname(photo_probs)
  wanted <- label_quality_scores(codes, probs)
  expect_identical(wanted, probs[cbind(1:60, codes)])
  named <- function(names) `colnames<-`(probs, names)
  for (inputs in list(
    list(as.double(codes), probs), list(photo_labels, probs), list(photo_labels, photo_probs[, 3:1]),
    list(as.character(photo_labels), as.data.frame(photo_probs[, 3:1])), list(codes, photo_probs),
    list(codes - 1L, named(0:2)), list(codes - 1, named(0:2)), list(codes, named(1:3)[, 3:1]),
    list(photo_labels, photo_probs[60:1, ]), list(factor(photo_labels, c("x", "fox", "dog", "cat")), photo_probs),
    list(iconv(c("\u00e9", "b", "c"), "UTF-8", "latin1")[codes], named(c("\u00e9", "b", "c")))
  )) {
    expect_identical(unname(do.call(label_quality_scores, inputs)), wanted)
  }
  binary <- cbind(1 - probs[, 1L], probs[, 1L])
  expect_identical(label_quality_scores(codes == 1L, binary), binary[cbind(1:60, 1L + (codes == 1L))])
})

test_that("results carry the examples' and the classes' names", {
  probs <- photo_probs[, c("fox", "cat", "dog")]
  issues <- rank_label_issues(photo_labels, probs)
  expect_setequal(issues$name, names(which(find_label_issues(photo_labels, probs))))
  expect_identical(issues, rank_label_issues(photo_labels, photo_probs))
  expect_identical(as.character(issues$suggested), colnames(probs)[max.col(probs[issues$row, ], "first")])
  expect_identical(levels(issues$suggested), levels(photo_labels))

  posterior <- label_posterior(as.character(photo_labels), probs)
  expect_identical(posterior$mislabelled > 0.5, find_label_issues(photo_labels, probs, "posterior"))
  expect_true(all(posterior$suggested != photo_labels))

  noise <- estimate_py_and_noise_matrices(photo_labels, probs)
  expect_identical(dimnames(noise$inverse_noise_matrix), list(true = colnames(probs), given = colnames(probs)))
  expect_equal(rowSums(noise$confident_joint), c(table(photo_labels))[colnames(probs)])
  expect_equal(estimate_latent(noise$confident_joint[3:1, ], photo_labels), noise[1:3])
  expect_setequal(class_noise(noise$confident_joint)$classes$class, colnames(probs))
  pairs <- overlapping_classes(noise$confident_joint)
  expect_identical(overlapping_classes(noise$confident_joint, top = 1), pairs[1L, ])
})

test_that("named shares are matched to the matrix", {
  noise <- cbind(b = c(b = 0.9, a = 0.1), a = c(0.2, 0.8))
  expect_equal(compute_py_inv_noise_matrix(c(a = 0.31, b = 0.69), noise)$py, c(b = 0.7, a = 0.3))
  expect_equal(compute_py_inv_noise_matrix(c(b = 0.69, a = 0.31), unname(noise))$py, c(b = 0.7, a = 0.3))
  shares <- proportions(table(rep(c("a", "b"), c(31L, 69L))))
  expect_equal(compute_py_inv_noise_matrix(shares, noise)$py, c(b = 0.7, a = 0.3))
  expect_warning(compute_py_inv_noise_matrix(c(0.5, 0.5), matrix(0.5, 2L, 2L)), class = "truelabel_singular_matrix")
})

test_that("bad examples are refused with their place, counted from 1", {
  codes <- as.integer(photo_labels)
  expect_refused(find_label_issues(replace(codes, 5L, 0L), photo_probs), "labels[5] is 0")
  expect_refused(find_label_issues(replace(codes, 5L, 1.5), photo_probs), "labels[5] is 1.5")
  expect_refused(find_label_issues(replace(photo_labels, 5L, NA), photo_probs), "labels[5]")
  expect_refused(find_label_issues(replace(as.character(photo_labels), 5L, "x"), photo_probs), "labels[5] is \"x\"")
  expect_refused(find_label_issues(as.character(photo_labels), unname(photo_probs)), "column names")
  expect_refused(find_label_issues(codes[-1L], photo_probs), "59 labels")
  expect_refused(find_label_issues(codes, replace(photo_probs, 62L, NA)), "pred_probs[2][2]")
  expect_refused(find_label_issues(codes, photo_probs[, 1L]), "numeric matrix")
  expect_refused(find_label_issues(codes, unname(photo_probs), thresholds = 0.5), "`thresholds` has 1 values")
  expect_refused(compute_py_inv_noise_matrix(c(0.5, 0.5), matrix(0.5, 2L, 3L)), "is 2 by 3")
})
