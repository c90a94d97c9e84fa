# Priors, noise matrices and joints.

# Calls a routine on the one square matrix in `square`, whose columns are the classes of everything else.
on_square <- function(routine, square, shares = list(), labels = NULL, ...) {
  argument <- names(square)
  square[[1L]] <- as_square(square[[1L]], argument)
  matched <- if (!is.null(labels)) match_labels(labels, square[[1L]], argument)
  classes <- matched$classes %||% column_classes(square[[1L]])
  aligned <- Map(function(values, name) {
    if (is.null(dim(values)) || length(dim(values)) == 1L) {
      shares_for(values, classes, name)
    } else {
      square_for(values, classes, name)
    }
  }, shares, names(shares))
  found <- native(routine, labels = matched$codes, ..., with = c(square, aligned))
  if (classes$is_anonymous) classes <- classes_named_by(shares) %||% classes
  by_class(found, classes)
}

classes_named_by <- function(shares) {
  names <- Find(Negate(is.null), lapply(shares, function(values) if (!is.list(values)) names(values)))
  if (!is.null(names)) list(ids = names)
}

compute_py_inv_noise_matrix <- function(ps, noise_matrix, py_method = "eqn", min_prior = 1e-6) {
  on_square(
    "compute_py_inv_noise_matrix", list(noise_matrix = noise_matrix), list(ps = ps),
    py_method = py_method, min_prior = min_prior
  )
}

compute_ps_py_inv_noise_matrix <- function(labels, noise_matrix, py_method = "eqn", min_prior = 1e-6) {
  on_square(
    "compute_ps_py_inv_noise_matrix", list(noise_matrix = noise_matrix),
    labels = labels, py_method = py_method, min_prior = min_prior
  )
}

compute_py <- function(ps, noise_matrix, inverse_noise_matrix, py_method = "cnt", y_count = NULL,
                       min_prior = 1e-6) {
  on_square(
    "compute_py", list(noise_matrix = noise_matrix),
    list(ps = ps, inverse_noise_matrix = inverse_noise_matrix, y_count = y_count),
    py_method = py_method, min_prior = min_prior
  )$py
}

estimate_latent <- function(confident_joint, labels, py_method = "cnt", converge = FALSE, min_prior = 1e-6) {
  on_square(
    "estimate_latent", list(confident_joint = confident_joint),
    labels = labels, py_method = py_method, converge = converge, min_prior = min_prior
  )
}

compute_inv_noise_matrix <- function(py, noise_matrix, ps = NULL) {
  on_square("compute_inv_noise_matrix", list(noise_matrix = noise_matrix), list(py = py, ps = ps))[[1L]]
}

compute_noise_matrix_from_inverse <- function(ps, inverse_noise_matrix, py = NULL) { # nolint: object_length.
  square <- list(inverse_noise_matrix = inverse_noise_matrix)
  on_square("compute_noise_matrix_from_inverse", square, list(ps = ps, py = py))[[1L]]
}

converge_estimates <- function(ps, py, noise_matrix, inner = 5, outer = 3, min_prior = 1e-6) {
  on_square(
    "converge_estimates", list(noise_matrix = noise_matrix), list(ps = ps, py = py),
    inner = inner, outer = outer, min_prior = min_prior
  )
}

calibrate_confident_joint <- function(counts, labels = NULL) {
  on_square("calibrate_confident_joint", list(counts = counts), labels = labels)
}

class_noise <- function(joint, n = NULL) {
  joint <- as_square(joint, "joint")
  found <- native("class_noise", joint = joint, n = n)
  figures <- found[c("issues", "inverse_issues", "noise", "inverse_noise")]
  list(classes = data.frame(class = column_classes(joint)$ids[found$classes], figures), health = found$health)
}

overlapping_classes <- function(joint, n = NULL, asymmetric = FALSE, top = Inf) {
  joint <- as_square(joint, "joint")
  found <- native("overlapping_classes", joint = joint, n = n, asymmetric = asymmetric, top = top)
  ids <- column_classes(joint)$ids
  data.frame(first = ids[found$first], second = ids[found$second], count = found$counts, share = found$shares)
}
