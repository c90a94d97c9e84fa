# Long and wide tables of votes, and the library's annotations of them.

# The three columns of a table. A wide one has each task and worker once, and `rows` and `columns` pick them.
as_votes <- function(x, task = "task", worker = "worker", label = "label", wide = NULL) {
  if (!is.matrix(x) && !is.list(x)) refuse("the votes must be a data frame or a matrix, not ", class(x)[1L])
  if (inherits(x, "table")) refuse("the votes are a table of counts, but they must be labels")
  layout <- list(task = task, worker = worker, label = label)
  if (!all(vapply(layout, function(name) is.character(name) && length(name) == 1L, NA))) {
    refuse("`task`, `worker` and `label` must each be the name of a column")
  }
  wide <- wide %||% (is.matrix(x) && !all(unlist(layout) %in% colnames(x)))
  if (!isTRUE(wide) && !isFALSE(wide)) refuse("`wide` must be TRUE or FALSE")
  votes <- if (wide) wide_votes(x, task) else long_votes(x, layout)
  c(votes, list(layout = layout, wide = wide))
}

long_votes <- function(x, layout) {
  if (is.matrix(x)) x <- as.data.frame(x)
  absent <- setdiff(unlist(layout), names(x))
  if (length(absent) > 0L) {
    refuse(
      "the votes have no column ", quoted(absent), ", only ", quoted(as.character(names(x))),
      "; name the columns with `task`, `worker` and `label`, or pass `wide = TRUE` for a column per worker"
    )
  }
  if (anyDuplicated(unlist(layout))) refuse("`task`, `worker` and `label` must name different columns")
  list(tasks = used_levels(x[[layout$task]]), workers = used_levels(x[[layout$worker]]), labels = x[[layout$label]])
}

# A subset of a data frame keeps every level, but those are not its tasks or workers.
used_levels <- function(ids) {
  if (!is.factor(ids)) {
    return(ids)
  }
  is_used <- tabulate(ids, nlevels(ids)) > 0L
  if (all(is_used)) ids else structure(cumsum(is_used)[ids], levels = levels(ids)[is_used], class = oldClass(ids))
}

wide_votes <- function(x, task) {
  if (!is.matrix(x)) x <- as.data.frame(x, optional = TRUE)
  tasks <- if (is.matrix(x)) rownames(x) else attr(x, "row.names")
  at <- match(task, colnames(x))
  if (!is.na(at)) {
    tasks <- used_levels(x[, at, drop = TRUE])
    x <- x[, -at, drop = FALSE]
  }
  if (nrow(x) == 0L || ncol(x) == 0L) refuse("there are no votes: the table is ", nrow(x), " by ", ncol(x))
  cells <- if (is.data.frame(x)) stack_columns(x) else x
  voted <- which(!is.na(cells))
  columns <- (voted - 1L) %/% nrow(x)
  list(
    tasks = distinct_ids(tasks %||% seq_len(nrow(x)), "row"),
    workers = distinct_ids(colnames(x) %||% seq_len(ncol(x)), "column"),
    labels = unname(cells[voted]), rows = as.integer(voted - columns * nrow(x)), columns = as.integer(columns + 1L)
  )
}

distinct_ids <- function(ids, what) {
  if (anyNA(ids)) refuse(what, " ", which(is.na(ids))[1L], " of the votes has no name")
  if (anyDuplicated(ids)) {
    refuse("more than one ", what, " is named ", quoted(id_names(ids[anyDuplicated(ids)])), "; use a long table")
  }
  ids
}

stack_columns <- function(x) {
  columns <- unname(as.list(x))
  if (!all(vapply(columns, function(column) is.atomic(column) && is.null(dim(column)), NA))) {
    refuse("each column of a wide table must be a factor or a plain vector")
  }
  voted <- Filter(function(column) !all(is.na(column)), columns)
  if (!any(vapply(voted, function(column) is.object(column) || is.character(column), NA))) {
    return(unlist(lapply(columns, function(column) if (all(is.na(column))) is.na(column) & NA else column)))
  }
  cells <- unlist(lapply(columns, id_names))
  if (!all(vapply(voted, is.factor, NA))) {
    return(cells)
  }
  # The fullest set of levels goes first, since it is the likeliest to hold the whole order.
  levels <- lapply(voted, levels)
  factor(cells, unique(unlist(levels[order(-lengths(levels))])), ordered = all(vapply(voted, is.ordered, NA)))
}

picked_column <- function(ids, picks, what, kind) {
  column <- as_column(ids, what, kind)
  if (!is.null(picks)) {
    column$codes <- if (is.null(column$codes)) picks else unclass(column$codes)[picks]
    column$like <- ids
  }
  column
}

# Calls `use` with the annotations' `handle` and their axes. With a `fit`, ids take the kinds that it has.
with_annotations <- function(votes, use, fit = NULL) {
  tasks <- picked_column(votes$tasks, votes$rows, "tasks", NULL)
  workers <- picked_column(votes$workers, votes$columns, "workers", fit$axes$workers$kind)
  labels <- as_column(votes$labels, "classes", fit$axes$classes$kind)
  made <- native("annotations", tasks = tasks, workers = workers, labels = labels)
  on.exit(native("release_annotations", annotations = made$handle))
  use(list(
    handle = made$handle, n_votes = made$n_votes, tasks = axis_of(made$tasks, tasks, "tasks"),
    workers = axis_of(made$workers, workers, "workers"), classes = axis_of(made$classes, labels, "classes")
  ))
}

# New votes are laid out as the fitted ones were, unless they have the usual columns or `...` says otherwise.
votes_like <- function(fit, x, ...) {
  has_columns <- function(names) all(unlist(names) %in% (colnames(x) %||% names(x)))
  layout <- if (has_columns(fit$layout) || !has_columns(c("task", "worker", "label"))) fit$layout
  if (isTRUE(fit$wide) && !has_columns(fit$layout)) layout$wide <- TRUE
  do.call(as_votes, c(list(x), utils::modifyList(as.list(layout), list(...))))
}

# The columns of gold labels, from a data frame or from a vector along the tasks.
gold_columns <- function(gold, axes, layout) {
  if (is.null(gold)) {
    return(NULL)
  }
  if (is.list(gold)) {
    pick <- function(role) {
      name <- intersect(c(layout[[role]], role), names(gold))
      if (length(name) == 0L) refuse("`gold` has no column ", quoted(layout[[role]] %||% role))
      gold[[name[1L]]]
    }
    tasks <- used_levels(pick("task"))
    gold <- pick("label")
  } else {
    if (is.null(names(gold))) places_in(NULL, length(gold), axes$tasks, "gold")
    tasks <- names(gold) %||% axes$tasks$ids
  }
  list(
    gold_tasks = as_column(tasks, "tasks", axes$tasks$kind),
    gold_labels = as_column(used_levels(gold), "classes", axes$classes$kind)
  )
}
