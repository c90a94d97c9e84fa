# The user's ids as the library's keys. A key is of one `kind`: "text", "integers", or "indices", which only a
# model that another language fitted has.

natural_kind <- function(ids) {
  if (is.object(ids) || is.character(ids)) {
    return("text")
  }
  if (!is.double(ids) || .Call(C_are_whole, ids)) "integers" else "text"
}

# Whole numbers are written out in full, where as.character() would give "1e+05".
id_names <- function(ids) {
  if (is.object(ids) || !is.double(ids)) {
    return(as.character(ids))
  }
  if (.Call(C_are_whole, ids) && max(-min(ids, 0, na.rm = TRUE), ids, na.rm = TRUE) <= .Machine$integer.max) {
    return(as.character(as.integer(ids)))
  }
  names <- ifelse(ids == round(ids), sprintf("%.0f", ids + 0), as.character(ids))
  as.vector(names)
}

as_keys <- function(ids, kind, what, own_kind = natural_kind(ids)) {
  if (kind == "text") {
    return(id_names(ids))
  }
  keys <- if (own_kind == "text") parse_integers(id_names(ids), what) else ids
  if (is.logical(keys) || kind == "indices") as.integer(keys) else keys
}

parse_integers <- function(names, what) {
  numbers <- suppressWarnings(as.numeric(names))
  is_integer <- is.finite(numbers) & numbers == round(numbers) & abs(numbers) <= 2^53
  is_truth <- names %in% c("FALSE", "TRUE")
  is_wrong <- !(is_integer & id_names(numbers) == names) & !is_truth & !is.na(names) & nzchar(names)
  if (any(is_wrong)) {
    refuse(quoted(unique(names[is_wrong])), " cannot be matched with the ", what, ", whose ids are whole numbers")
  }
  replace(numbers, is_truth, names[is_truth] == "TRUE")
}

# What the C code builds a column from: `keys`, or the rows of them that `codes` pick. `like` has the user's type,
# and holds the ids in the user's order if they have one.
as_column <- function(ids, what, kind = NULL) {
  if (inherits(ids, "AsIs")) {
    oldClass(ids) <- setdiff(oldClass(ids), "AsIs")
  }
  if (!typeof(ids) %in% c("logical", "integer", "double", "character") || length(dim(ids)) > 1L) {
    refuse("the ", what, " must be a factor, or a vector of strings, numbers or logicals")
  }
  own_kind <- natural_kind(ids)
  kind <- kind %||% own_kind
  column <- if (is.factor(ids)) {
    like <- structure(seq_len(nlevels(ids)), levels = levels(ids), class = oldClass(ids))
    list(keys = as_keys(levels(ids), kind, what), codes = ids, like = like)
  } else if (kind == "text" && !is.character(ids)) {
    like <- sort(unique(ids))
    list(keys = id_names(like), codes = match(ids, like), like = like)
  } else {
    list(keys = as_keys(ids, kind, what, own_kind), like = unname(ids[0L]))
  }
  c(column, list(kind = kind, are_indices = kind == "indices", are_labels = what == "classes"))
}
