# The way into the library, and its errors and warnings as conditions.

native <- function(routine, ..., with = NULL) {
  .Call(C_run, routine, c(list(...), with), thread_limit())
}

thread_limit <- function() {
  threads <- getOption("truelabel.threads", 2L)
  if (!is.numeric(threads) || !isTRUE(threads >= 0 & threads <= 65536 & threads == round(threads))) {
    refuse("the option truelabel.threads must be one whole number, or 0 for all cores")
  }
  threads
}

# In the order of the header's statuses, from 1.
error_kinds <- c(
  "null_pointer", "invalid_argument", "out_of_memory", "cancelled", "internal_error", "io_error",
  "format_error", "peer_error"
)

# In the order of the header's flags, from the lowest bit.
warning_kinds <- c(
  "not_converged", "unseen_class", "singular_matrix", "ill_conditioned", "prior_clamped", "uncalibrated",
  "unknown_ids", "not_identifiable", "near_copies", "odd_input"
)

signal_error <- function(status, message) {
  stop(errorCondition(message, class = paste0("truelabel_", c(error_kinds[status], "error"))))
}

signal_warning <- function(flags, message) {
  kinds <- warning_kinds[bitwAnd(flags, 2^(seq_along(warning_kinds) - 1)) != 0]
  warning(warningCondition(message, class = paste0("truelabel_", c(kinds, "warning"))))
}

refuse <- function(...) {
  signal_error(match("invalid_argument", error_kinds), paste0(...))
}

quoted <- function(names) {
  shown <- encodeString(utils::head(names, 5L), quote = "\"")
  paste(c(shown, if (length(names) > 5L) "..."), collapse = ", ")
}

`%||%` <- function(value, default) if (is.null(value)) default else value

truelabel_version <- function() {
  package_version(native("version")$version)
}
