# An axis is the tasks, the workers or the classes. `ids` are in the user's type and order. The library sorts its
# keys, so `index` is the library's place for each id, or NULL where the two orders are the same.

new_axis <- function(keys, kind, like, what) {
  index <- NULL
  if (length(like) > 0L) {
    index <- match(library_keys(like, kind, what), keys)
    is_kept <- !is.na(index) & !duplicated(index)
    ids <- like[is_kept]
    if (is.factor(ids) && !all(is_kept)) ids <- droplevels(ids, exclude = NA)
    index <- if (is.unsorted(index[is_kept])) index[is_kept]
  } else if (is.logical(like) && all(keys %in% 0:1)) {
    ids <- as.logical(keys)
  } else {
    ids <- if (is.double(like) && is.numeric(keys)) as.double(keys) else keys
  }
  list(ids = ids, index = index, kind = kind, what = what)
}

# Keys as the library gives them back.
library_keys <- function(ids, kind, what) {
  keys <- as_keys(ids, kind, what)
  if (is.character(keys)) enc2utf8(keys) else keys
}

# Text that is invalid in the locale reaches the library with escapes such as "<ff>". The user gets it back as it was.
axis_of <- function(keys, column, what) {
  like <- column$like
  if (is.character(like) && length(like) == 0L && is.character(keys)) {
    if (any(grepl("<", keys, fixed = TRUE, useBytes = TRUE))) like <- column$keys[match(keys, enc2utf8(column$keys))]
  }
  new_axis(keys, column$kind, like, what)
}

# The axis of a model that has seen both of these.
merge_axes <- function(old, new) {
  old_keys <- library_keys(old$ids, old$kind, old$what)
  added <- setdiff(library_keys(new$ids, old$kind, old$what), old_keys)
  if (length(added) == 0L) {
    return(old)
  }
  keys <- sort(c(old_keys, added), method = "radix")
  new_axis(keys, old$kind, merged_ids(old, new$ids, added), old$what)
}

merged_ids <- function(old, new_ids, added) {
  if (is.factor(old$ids)) {
    levels <- c(levels(old$ids), id_names(added))
    return(factor(levels, levels, ordered = is.ordered(old$ids)))
  }
  if (old$kind != "text" || is.character(old$ids)) {
    return(if (is.null(old$index)) old$ids[0L] else c(old$ids, added))
  }
  is_alike <- identical(class(old$ids), class(new_ids)) || (is.numeric(old$ids) && is.numeric(new_ids))
  if (is_alike) sort(unique(c(old$ids, new_ids))) else c(id_names(old$ids), added)
}

axis_names <- function(axis) id_names(axis$ids)

# The ids at the library's places.
ids_at <- function(axis, places) {
  axis$ids[if (is.null(axis$index)) places else order(axis$index)[places]]
}

# The library's place for one id.
place_of <- function(axis, id) {
  at <- if (is.atomic(id) && length(id) == 1L) match(id_names(id), axis_names(axis)) else NA
  if (is.na(at)) refuse("expected one of the ", axis$what, ": ", quoted(axis_names(axis)))
  if (is.null(axis$index)) at else axis$index[at]
}

# A vector from the library, in the user's order.
along <- function(values, axis) {
  if (is.null(axis$index)) values else values[axis$index]
}

named_along <- function(values, axis) {
  values <- along(values, axis)
  names(values) <- axis_names(axis)
  values
}

# An array from the library, in the user's order, with one named axis for each dimension.
array_along <- function(values, ...) {
  axes <- list(...)
  if (!all(vapply(axes, function(axis) is.null(axis$index), NA))) {
    places <- lapply(unname(axes), function(axis) axis$index %||% TRUE)
    values <- do.call(`[`, c(list(values), places, drop = FALSE))
  }
  dimnames(values) <- lapply(axes, axis_names)
  values
}

# Where each of the library's places lies in one dimension of an argument: by its `names` if it has any, and
# otherwise in the user's order. NULL means that nothing moves. With `partial`, an id may be absent, and is NA.
places_in <- function(names, size, axis, argument, partial = FALSE) {
  wanted <- length(axis$ids)
  if (is.null(names)) {
    if (size != wanted) refuse("`", argument, "` is for ", size, " ", axis$what, ", but there are ", wanted)
    return(if (!is.null(axis$index)) order(axis$index))
  }
  places <- places_by_name(names, axis, argument, partial)
  if (!is.null(axis$index)) places <- places[order(axis$index)]
  if (!identical(places, seq_len(size))) places
}

places_by_name <- function(names, axis, argument, partial) {
  own <- axis_names(axis)
  places <- match(own, names)
  if (anyDuplicated(names)) refuse("`", argument, "` names ", quoted(names[anyDuplicated(names)]), " twice")
  if (if (partial) all(is.na(places)) else anyNA(places)) {
    refuse(
      "`", argument, "` has names, but none for the ", axis$what, " ", quoted(own[is.na(places)]),
      "; name them, or remove the names to go by position"
    )
  }
  if (axis$what == "classes" && length(names) > length(own)) {
    refuse(
      "`", argument, "` has the classes ", quoted(setdiff(names, own)),
      ", which the votes lack; make the labels a factor with every class as a level"
    )
  }
  places
}

vector_for <- function(values, axis, argument) {
  if (is.null(values)) {
    return(NULL)
  }
  if (!is.numeric(values)) refuse("`", argument, "` must be numeric")
  places <- places_in(names(values), length(values), axis, argument)
  if (is.null(places)) values else values[places]
}

# A matrix with a column for each class and, unless `tasks` is NULL, a row for each task.
probabilities_for <- function(values, tasks, classes, argument) {
  if (is.null(values)) {
    return(NULL)
  }
  values <- as_numeric_matrix(values, argument)
  rows <- if (!is.null(tasks)) places_in(rownames(values), nrow(values), tasks, argument)
  columns <- places_in(colnames(values), ncol(values), classes, argument)
  if (is.null(rows) && is.null(columns)) {
    return(values)
  }
  values[rows %||% seq_len(nrow(values)), columns %||% TRUE, drop = FALSE]
}

# A [worker, observed, true] array. Workers that it does not name get zeros.
worker_tables_for <- function(values, workers, classes, argument) {
  if (is.null(values)) {
    return(NULL)
  }
  if (!is.numeric(values) || length(dim(values)) != 3L) {
    refuse("`", argument, "` must be a numeric array of [worker, observed, true]")
  }
  places <- function(dimension, axis, ...) {
    size <- dim(values)[dimension]
    places_in(dimnames(values)[[dimension]], size, axis, argument, ...) %||% seq_len(size)
  }
  rows <- places(1L, workers, partial = TRUE)
  values <- values[rows, places(2L, classes), places(3L, classes), drop = FALSE]
  values[is.na(rows), , ] <- 0
  values
}

as_numeric_matrix <- function(values, argument) {
  if (is.data.frame(values)) values <- as.matrix(values)
  if (!is.matrix(values) || !is.numeric(values)) refuse("`", argument, "` must be a numeric matrix")
  values
}
