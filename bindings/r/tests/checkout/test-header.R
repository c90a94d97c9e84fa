code_of <- function(paths) {
  gsub("(?s)/\\*.*?\\*/", "", paste(unlist(lapply(paths, readLines)), collapse = "\n"), perl = TRUE)
}

matches <- function(code, pattern) unique(regmatches(code, gregexpr(pattern, code, perl = TRUE))[[1L]])

header <- code_of("../../../../include/truelabel.h")
bridge <- code_of(Sys.glob("../../src/*.c"))

test_that("each function of the header is either wrapped or listed as left out", {
  declared <- matches(header, "\\btl_\\w+(?=\\()")
  wrapped <- matches(bridge, "\\btl_\\w+(?=\\()")
  left_out <- scan("left-out.txt", "", comment.char = "#", quiet = TRUE)
  expect_gt(length(declared), 100L)
  expect_identical(setdiff(declared, c(wrapped, left_out)), character())
  expect_identical(setdiff(left_out, setdiff(declared, wrapped)), character())
})

test_that("each choice of the header is offered", {
  choices <- matches(header, "\\bTL_(ESTIMATOR|STOP|CONSENSUS|ALPHA|FLEISS|FILTER|SCORE|COUNT|PY)_\\w+")
  expect_gt(length(choices), 25L)
  expect_identical(setdiff(choices, matches(bridge, "\\bTL_\\w+")), character())
})

test_that("conditions are named after the header's statuses and flags", {
  package <- asNamespace("truelabel")
  flags <- paste0("TL_WARN_", toupper(package$warning_kinds), " ", 2^(seq_along(package$warning_kinds) - 1))
  expect_identical(matches(header, "TL_WARN_\\w+ \\d+"), flags)
  statuses <- paste0("TL_", toupper(package$error_kinds), " ", seq_along(package$error_kinds))
  expect_identical(matches(sub(".*TL_OK 0(.*)TL_ROW_MAJOR 0.*", "\\1", header), "TL_\\w+ \\d+"), statuses)
})

test_that("the package exports only its entry point", {
  symbols <- system2("nm", c("-D", "--defined-only", shQuote(getLoadedDLLs()$truelabel[["path"]])), stdout = TRUE)
  expect_identical(sub(".* ", "", symbols), "R_init_truelabel")
})
