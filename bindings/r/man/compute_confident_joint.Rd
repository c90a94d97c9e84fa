\name{compute_confident_joint}
\alias{compute_confident_joint}
\alias{calibrate_confident_joint}
\alias{estimate_py_and_noise_matrices}
\alias{estimate_latent}
\alias{class_noise}
\alias{overlapping_classes}
\title{Estimate label noise}
\description{
A confident joint counts examples by their given class (rows) and their likely true class (columns). The prior and
the noise matrices follow from it.
}
\usage{
compute_confident_joint(labels, pred_probs, thresholds = NULL, guesses = FALSE)
calibrate_confident_joint(counts, labels = NULL)
estimate_py_and_noise_matrices(labels, pred_probs, py_method = "cnt",
                               converge = FALSE, min_prior = 1e-6)
estimate_latent(confident_joint, labels, py_method = "cnt", converge = FALSE,
                min_prior = 1e-6)
class_noise(joint, n = NULL)
overlapping_classes(joint, n = NULL, asymmetric = FALSE, top = Inf)
}
\arguments{
\item{labels, pred_probs}{As in \code{\link{find_label_issues}}.}
\item{thresholds}{The probability at which each class is a confident guess; by default, its mean among the examples
  with that label.}
\item{guesses}{Whether to return each example's guess too.}
\item{counts, confident_joint, joint}{A square matrix by given and true class.}
\item{py_method, min_prior}{As in \code{\link{compute_py}}.}
\item{converge}{Whether the estimates go through \code{\link{converge_estimates}}.}
\item{n}{The number of examples; by default, the sum of \code{joint}.}
\item{asymmetric}{Whether \code{first} is the given class and \code{second} the true one. Otherwise a pair counts
  both ways.}
\item{top}{The most pairs to return.}
}
\value{
\code{compute_confident_joint} gives the \code{thresholds}, the \code{raw_counts}, the \code{confident_joint} (whose
rows sum to the labels' counts), the \code{joint} (which sums to 1) and, if asked, the \code{guesses}, with \code{NA}
where no class reaches its threshold. \code{calibrate_confident_joint} gives the \code{confident_joint} and \code{joint}.

\code{estimate_latent} gives \code{py}, \code{noise_matrix} and \code{inverse_noise_matrix};
\code{estimate_py_and_noise_matrices} adds the \code{confident_joint}.

\code{class_noise} gives the share of labels that are right as \code{health}, and a data frame of \code{classes},
noisiest first: \code{issues} have the class's label and belong elsewhere, \code{inverse_issues} belong to it and have
another label, and \code{noise} and \code{inverse_noise} are their shares.

\code{overlapping_classes} gives a data frame of pairs, most confused first, with their \code{count} and \code{share}.
}
\examples{
noise <- estimate_py_and_noise_matrices(photo_labels, photo_probs)
noise$noise_matrix
class_noise(noise$confident_joint)
overlapping_classes(noise$confident_joint)
}
