\name{find_label_issues}
\alias{find_label_issues}
\alias{rank_label_issues}
\alias{label_quality_scores}
\alias{num_label_issues}
\alias{label_posterior}
\title{Find mislabelled examples}
\description{
These compare one label for each example with a classifier's probabilities. \code{label_posterior} estimates the noise
by EM; the others use confident learning.
}
\usage{
find_label_issues(labels, pred_probs, filter_by = "prune_by_noise_rate",
                  frac_noise = 1, min_examples_per_class = 1,
                  thresholds = NULL, confident_joint = NULL)
rank_label_issues(labels, pred_probs, filter_by = "prune_by_noise_rate",
                  score = "self_confidence", adjust_pred_probs = FALSE,
                  frac_noise = 1, min_examples_per_class = 1,
                  thresholds = NULL, confident_joint = NULL)
label_quality_scores(labels, pred_probs, score = "self_confidence",
                     adjust_pred_probs = FALSE)
num_label_issues(labels, pred_probs, method = "off_diagonal",
                 thresholds = NULL, confident_joint = NULL)
label_posterior(labels, pred_probs)
}
\arguments{
\item{labels}{A factor, strings or logicals, which are matched to the columns' names; without those, a factor's levels
  are the columns in order. Numbers are the columns' names if those are all numbers, and otherwise their positions,
  from 1.}
\item{pred_probs}{A matrix of out-of-sample probabilities, with a row for each example and a column for each class.
  If its rows have the labels' names in another order, they are matched by name.}
\item{filter_by}{\code{"prune_by_noise_rate"}, \code{"prune_by_class"}, \code{"both"}, \code{"confident_learning"},
  \code{"predicted_neq_given"}, \code{"low_self_confidence"}, \code{"low_normalized_margin"} or \code{"posterior"}.}
\item{frac_noise}{The share of the estimated issues that the first three filters flag.}
\item{min_examples_per_class}{The first three filters leave this many examples of each class unflagged.}
\item{thresholds, confident_joint}{To use in place of those from \code{\link{compute_confident_joint}}.}
\item{score}{\code{"self_confidence"}, \code{"normalized_margin"} or \code{"confidence_weighted_entropy"}.}
\item{adjust_pred_probs}{Whether scores first even out the classes' mean self-confidence.}
\item{method}{\code{"off_diagonal"} counts the examples that are confidently guessed to be of another class.
  \code{"calibrated"} sums the calibrated confident joint off its diagonal.}
}
\value{
\code{find_label_issues} gives a logical vector. \code{rank_label_issues} gives a data frame, worst first, of each
issue's \code{row}, its \code{name} if it has one, the \code{given} and \code{suggested} classes and the \code{score}.
\code{label_quality_scores} run from 0 to 1, and lower is more suspect. \code{num_label_issues} gives the \code{count},
and the share of labels that are right as \code{health}.

\code{label_posterior} gives each example's probability of being \code{mislabelled}, its likeliest other class as
\code{suggested}, and the \code{joint} distribution of given and true classes.
}
\examples{
rank_label_issues(photo_labels, photo_probs)
which(label_posterior(photo_labels, photo_probs)$mislabelled > 0.5)
}
