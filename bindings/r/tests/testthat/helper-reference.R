# The library's reference cases: a tarball holds a copy, and a clone has them at its top.
read_reference <- function(name) {
  folder <- if (dir.exists("reference")) "reference" else "../../../../tests/reference"
  jsonlite::read_json(file.path(folder, paste0(name, ".json")), simplifyVector = TRUE, simplifyDataFrame = FALSE)
}

# Calls `check` with each case's inputs, counted from 1, and its results. The other kinds of case record faults.
for_cleanlab_cases <- function(name, check, kinds = c("regular", "boundary")) {
  file <- read_reference(file.path("cleanlab", name))
  cases <- Filter(function(case) case$kind %in% kinds, file$cases)
  testthat::expect_gte(length(cases), 5L)
  for (case in cases) {
    inputs <- c(case$inputs, if (!is.null(case$inputs$dataset)) file$datasets[[case$inputs$dataset]])
    if (!is.null(inputs[["labels"]])) inputs$labels <- inputs$labels + 1L
    suppressWarnings(check(inputs, case$expected, case), classes = "truelabel_warning")
  }
}

expect_near <- function(got, wanted, tolerance = 1e-9) {
  got <- as.double(unlist(got))
  wanted <- as.double(unlist(wanted))
  is_near <- identical(is.na(got), is.na(wanted)) && all(abs(got - wanted) <= tolerance, na.rm = TRUE)
  testthat::expect(is_near, paste("got", toString(got, 300L), "but wanted", toString(wanted, 300L)))
}

expect_parts <- function(got, wanted, parts = names(got)) {
  for (part in parts) expect_near(got[[part]], wanted[[part]])
}

for_crowd_cases <- function(name, check) {
  for_cleanlab_cases(name, kinds = "regular", function(inputs, expected, case) {
    votes <- inputs$labels_multiannotator
    check(replace(votes, votes < 0L, NA), inputs, expected)
  })
}

# cleanlab 0.1.0 had a higher floor on the prior.
for_both_versions <- function(name, old_floor, compute) {
  for_cleanlab_cases(name, function(inputs, expected, case) {
    expect_parts(compute(inputs, 1e-6), expected)
    expect_parts(compute(inputs, old_floor), if (is.null(case$expected_0_1_0)) expected else case$expected_0_1_0)
  })
}
