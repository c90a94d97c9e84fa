test_that("the examples in docs/r.md run from an empty folder, and print what the page shows", {
  page <- readLines("../../../../docs/r.md")
  fences <- matrix(grep("^```", page), nrow = 2L)
  blocks <- fences[, page[fences[1L, ]] == "```r", drop = FALSE]
  expect_gt(ncol(blocks), 3L)
  code <- page[unlist(Map(seq, blocks[1L, ] + 1L, blocks[2L, ] - 1L))]

  folder <- tempfile()
  dir.create(folder)
  writeLines(c(sprintf("setwd('%s')", folder), "options(warn = 2)", code), script <- tempfile())
  printed <- system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE)
  expect_null(attr(printed, "status"))
  shown <- sub("^#> ?", "", grep("^#>", code, value = TRUE))
  expect_identical(setdiff(trimws(shown, "right"), trimws(printed, "right")), character())
})
