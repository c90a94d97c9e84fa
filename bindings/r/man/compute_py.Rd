\name{compute_py}
\alias{compute_py}
\alias{compute_py_inv_noise_matrix}
\alias{compute_ps_py_inv_noise_matrix}
\alias{compute_inv_noise_matrix}
\alias{compute_noise_matrix_from_inverse}
\alias{converge_estimates}
\title{Priors and noise matrices}
\description{
Bayes' rule between given and true labels. Where the matrix has names, vectors that have names are matched to it.
}
\usage{
compute_py(ps, noise_matrix, inverse_noise_matrix, py_method = "cnt",
           y_count = NULL, min_prior = 1e-6)
compute_py_inv_noise_matrix(ps, noise_matrix, py_method = "eqn",
                            min_prior = 1e-6)
compute_ps_py_inv_noise_matrix(labels, noise_matrix, py_method = "eqn",
                               min_prior = 1e-6)
compute_inv_noise_matrix(py, noise_matrix, ps = NULL)
compute_noise_matrix_from_inverse(ps, inverse_noise_matrix, py = NULL)
converge_estimates(ps, py, noise_matrix, inner = 5, outer = 3,
                   min_prior = 1e-6)
}
\arguments{
\item{ps}{The share of each given label.}
\item{py}{The share of each true class.}
\item{noise_matrix}{P(given | true), with a row for each given label. Each column sums to 1.}
\item{inverse_noise_matrix}{P(true | given), with a row for each true class. Each column sums to 1. It is the Bayes
  reversal of the noise matrix, not its matrix inverse.}
\item{py_method}{\code{"cnt"} (from both diagonals), \code{"eqn"} (solves for \code{ps}), \code{"marginal"} (from
  \code{y_count}), \code{"marginal_ps"} (from the inverse noise matrix) or \code{"mle"} (the likeliest valid prior).
  Where the default is \code{"eqn"}, only \code{"mle"} differs from it.}
\item{y_count}{The number of examples in each true class.}
\item{min_prior}{The floor on each share, before they are rescaled to sum to 1.}
\item{labels}{As in \code{\link{find_label_issues}}, against the columns of the matrix.}
\item{inner, outer}{There are \code{outer} rounds of \code{inner} updates of the prior.}
}
\value{
What the function is named after: a vector, a matrix, or a list of several. \code{converge_estimates} gives \code{py}
and both matrices, brought closer to agreeing with \code{ps}.
}
\examples{
noise <- cbind(c(0.9, 0.1), c(0.2, 0.8))
compute_py_inv_noise_matrix(c(0.55, 0.45), noise)
}
