# Usage, from the top of a clone: Rscript benches/r_binding.R
# Times the R package against the C calls that do the same job, on made-up data and two threads. Both link the
# same static library (TRUELABEL_LIB, or a release build). The C side gets its arrays ready-made, outputs included.

c_source <- '
#include <R.h>
#include <Rinternals.h>
#include <time.h>
#include "truelabel.h"

static tl_context *context;
static double started;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void start(void) {
    started = now();
    context = tl_context_new();
    tl_context_set_threads(context, 2);
    tl_context_set_index_base(context, 1);
    tl_context_set_layout(context, TL_COLUMN_MAJOR);
}

static SEXP finish(void) {
    tl_context_free(context);
    return ScalarReal(now() - started);
}

static void must(tl_status status) {
    if (status != TL_OK) error("%s", tl_context_error(context));
}

static void *c_array(SEXP ids) {
    void *array = R_alloc(LENGTH(ids), sizeof(int64_t));
    for (int i = 0; i < LENGTH(ids); i++) {
        if (isString(ids)) ((const char **)array)[i] = CHAR(STRING_ELT(ids, i));
        else ((int64_t *)array)[i] = isReal(ids) ? REAL(ids)[i] : INTEGER(ids)[i];
    }
    return array;
}

SEXP aggregate(SEXP tasks, SEXP workers, SEXP labels, SEXP out) {
    void *t = c_array(tasks), *w = c_array(workers), *l = c_array(labels);
    tl_annotations *votes;
    tl_dawid_skene *model;
    start();
    must(isString(tasks) ? tl_annotations_from_strings(context, t, w, l, LENGTH(tasks), &votes)
                         : tl_annotations_from_ids(context, t, w, l, LENGTH(tasks), &votes));
    must(tl_dawid_skene_fit(context, votes, NULL, &model));
    must(tl_dawid_skene_labels(context, model, INTEGER(out), LENGTH(out)));
    tl_annotations_free(votes);
    tl_dawid_skene_free(model);
    return finish();
}

SEXP issues(SEXP labels, SEXP probs, SEXP out) {
    start();
    must(tl_find_label_issues(context, INTEGER(labels), REAL(probs), nrows(probs), ncols(probs), NULL, RAW(out)));
    return finish();
}

SEXP noise(SEXP labels, SEXP probs, SEXP py, SEXP noise_matrix) {
    start();
    must(tl_estimate_py_and_noise_matrices(context, INTEGER(labels), REAL(probs), nrows(probs), ncols(probs), NULL,
                                           REAL(py), REAL(noise_matrix), NULL, NULL));
    return finish();
}
'

run <- function(command, ...) {
  printed <- system2(command, c(...), stdout = TRUE, stderr = TRUE)
  if (!is.null(attr(printed, "status"))) stop(paste(printed, collapse = "\n"))
}

build <- function() {
  if (!nzchar(Sys.getenv("TRUELABEL_LIB"))) {
    run("cargo", "build", "--release")
    target <- normalizePath(Sys.getenv("CARGO_TARGET_DIR", "target"))
    Sys.setenv(TRUELABEL_LIB = file.path(target, "release", "libtruelabel.a"))
  }
  run("R", "CMD", "INSTALL", "--no-docs", "--clean", "-l", tempdir(), "bindings/r")
  library(truelabel, lib.loc = tempdir())
  source <- file.path(tempdir(), "direct.c")
  writeLines(c_source, source)
  Sys.setenv(PKG_CPPFLAGS = paste0("-I", shQuote(normalizePath("include"))))
  Sys.setenv(PKG_LIBS = shQuote(Sys.getenv("TRUELABEL_LIB")))
  run("R", "CMD", "SHLIB", source)
  dyn.load(file.path(tempdir(), "direct.so"))
}

# The two sides take turns, and each one's median counts. R's garbage collections fall where they may.
compare <- function(job, in_c, in_r, rounds = 11L) {
  times <- replicate(rounds, {
    c_time <- in_c()
    start <- Sys.time()
    in_r()
    c(c_time, as.double(Sys.time() - start, units = "secs"))
  })
  ms <- 1000 * apply(times, 1L, stats::median)
  cat(sprintf("| %s | %.1f | %.1f | %.2f |\n", job, ms[1L], ms[2L], ms[2L] / ms[1L]))
}

compare_aggregation <- function(job, votes) {
  out <- integer(length(unique(votes$task)))
  in_c <- function() .Call("aggregate", votes$task, votes$worker, votes$label, out, PACKAGE = "direct")
  in_r <- function() labels(truelabel::dawid_skene(votes))
  compare(job, in_c, in_r)
  stopifnot(identical(sort(unique(votes$label))[out], unname(in_r())))
}

made_up_votes <- function(k, n = 1e6, n_tasks = 2e5, n_workers = 2000L) {
  votes <- data.frame(task = sample.int(n_tasks, n, TRUE), worker = sample.int(n_workers, n, TRUE))
  knows <- stats::runif(n) < stats::runif(n_workers, 0.2, 0.9)[votes$worker]
  votes$label <- ifelse(knows, sample.int(k, n_tasks, TRUE)[votes$task], sample.int(k, n, TRUE))
  votes
}

compare_noise <- function(n = 1e6, k = 10L) {
  truth <- sample.int(k, n, TRUE)
  probs <- matrix(exp(stats::rnorm(n * k)), n, k, dimnames = list(NULL, letters[1:k]))
  probs[cbind(1:n, truth)] <- 15 * probs[cbind(1:n, truth)]
  probs <- probs / rowSums(probs)
  codes <- ifelse(stats::runif(n) < 0.1, sample.int(k, n, TRUE), truth)
  flags <- raw(n)
  kinds <- list(integer = codes, factor = factor(letters[codes]), text = letters[codes])
  for (kind in names(kinds)) {
    in_r <- function() truelabel::find_label_issues(kinds[[kind]], probs)
    in_c <- function() .Call("issues", codes, probs, flags, PACKAGE = "direct")
    compare(paste0("`find_label_issues`, ", kind, " labels"), in_c, in_r, 41L)
    stopifnot(identical(as.logical(flags), in_r()))
  }
  py <- double(k)
  in_r <- function() truelabel::estimate_py_and_noise_matrices(codes, probs)
  in_c <- function() .Call("noise", codes, probs, py, double(k * k), PACKAGE = "direct")
  compare("`estimate_py_and_noise_matrices`", in_c, in_r, 41L)
  stopifnot(identical(py, unname(in_r()$py)))
}

invisible(build())
set.seed(1L)
cat("| job | C (ms) | R (ms) | R / C |\n|---|---|---|---|\n")
for (k in c(2L, 5L)) {
  votes <- made_up_votes(k)
  compare_aggregation(sprintf("`labels(dawid_skene())`, %d classes, integer ids", k), votes)
  if (k == 2L) {
    compare_aggregation("The same, with the ids stored as doubles", as.data.frame(lapply(votes, as.double)))
  }
  votes[] <- Map(function(ids, name) paste0(name, "-", ids), votes, names(votes))
  compare_aggregation(sprintf("`labels(dawid_skene())`, %d classes, text ids", k), votes)
}
rm(votes)
compare_noise()
