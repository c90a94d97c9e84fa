# The noise functions' classes. They are the columns of a matrix, and stay in its order.

column_classes <- function(values) {
  names <- colnames(values)
  if (anyDuplicated(names)) refuse("more than one column is named ", quoted(names[anyDuplicated(names)]))
  list(ids = names %||% seq_len(ncol(values)), what = "classes", is_anonymous = is.null(names))
}

# The classes in the type of the labels, and each label as the number of its column.
match_labels <- function(labels, values, argument) {
  classes <- column_classes(values)
  if (is.logical(labels)) {
    if (classes$is_anonymous && ncol(values) == 2L) classes$ids <- c("FALSE", "TRUE")
    return(match_ids(labels, as.logical(classes$ids), classes, argument))
  }
  if (is.factor(labels)) {
    return(match_levels(labels, classes, argument))
  }
  if (is.character(labels)) {
    if (classes$is_anonymous) refuse("the labels are strings, so `", argument, "` needs them as column names")
    return(match_ids(labels, classes$ids, classes, argument))
  }
  if (!is.numeric(labels)) refuse("`labels` must be a factor, or a vector of strings, numbers or logicals")
  match_numbers(labels, classes, argument)
}

# Numbers are the columns' names if those are all numbers, and otherwise their positions.
match_numbers <- function(labels, classes, argument) {
  numbers <- suppressWarnings(as.numeric(classes$ids))
  if (anyNA(numbers) || identical(numbers, as.numeric(seq_along(numbers)))) {
    return(list(codes = labels, classes = classes, values = seq_along(numbers)))
  }
  if (is.integer(labels) && all(numbers == round(numbers) & abs(numbers) <= .Machine$integer.max)) {
    return(match_ids(labels, as.integer(numbers), classes, argument))
  }
  match_ids(as.double(labels), numbers, classes, argument)
}

match_levels <- function(labels, classes, argument) {
  if (classes$is_anonymous) {
    if (nlevels(labels) != length(classes$ids)) {
      refuse(
        "the labels have ", nlevels(labels), " levels, but `", argument, "` has ", length(classes$ids),
        " columns; name its columns after the levels"
      )
    }
    classes$ids <- levels(labels)
  }
  classes$is_anonymous <- FALSE
  values <- factor(classes$ids, union(levels(labels), classes$ids), ordered = is.ordered(labels))
  if (identical(classes$ids, levels(labels))) {
    return(list(codes = labels, classes = classes, values = values))
  }
  match_ids(labels, values, classes, argument)
}

match_ids <- function(labels, keys, classes, argument) {
  codes <- .Call(C_recode, labels, keys)
  if (anyNA(codes) || anyNA(keys)) {
    codes <- match(labels, keys, incomparables = NA)
    at <- which(is.na(codes) & !is.na(labels))[1L]
    if (!is.na(at)) {
      refuse(
        "labels[", at, "] is ", quoted(id_names(labels[at])), ", but the columns of `", argument, "` are ",
        quoted(id_names(classes$ids))
      )
    }
  }
  list(codes = codes, classes = classes, values = keys)
}

# A square matrix for these classes, matched by name where both have names.
square_for <- function(values, classes, argument) {
  if (is.null(values)) {
    return(NULL)
  }
  values <- as_numeric_matrix(values, argument)
  if (classes$is_anonymous) values else probabilities_for(values, classes, classes, argument)
}

# The same for a vector.
shares_for <- function(values, classes, argument) {
  if (classes$is_anonymous) values else vector_for(values, classes, argument)
}

# A square matrix whose rows are in the order of its columns.
as_square <- function(values, argument) {
  values <- as_numeric_matrix(values, argument)
  square_for(values, column_classes(values), argument)
}

result_axes <- list(
  ps = NULL, py = NULL, thresholds = NULL,
  noise_matrix = c("given", "true"), inverse_noise_matrix = c("true", "given"),
  raw_counts = c("given", "true"), confident_joint = c("given", "true"), joint = c("given", "true")
)

# The library's vectors and matrices over the classes, named, in a fixed order.
by_class <- function(found, classes) {
  parts <- intersect(names(result_axes), names(found))
  if (isTRUE(classes$is_anonymous)) {
    return(found[parts])
  }
  Map(function(values, axes) {
    if (is.null(axes)) {
      return(named_along(values, classes))
    }
    values <- array_along(values, classes, classes)
    names(dimnames(values)) <- axes
    values
  }, found[parts], result_axes[parts])
}
