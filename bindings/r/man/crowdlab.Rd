\name{crowdlab}
\alias{crowdlab}
\alias{majority_vote}
\alias{active_learning_scores}
\title{Combine votes with a classifier}
\description{CROWDLAB is a weighted mean of the votes and a classifier's probabilities.}
\usage{
crowdlab(x, pred_probs, consensus = "best_quality", calibrate = FALSE, ...)
majority_vote(x, pred_probs = NULL, ...)
active_learning_scores(x = NULL, pred_probs = NULL, unlabelled_probs = NULL,
                       ...)
}
\arguments{
\item{x}{The votes: a long data frame or a wide matrix, as in \code{\link{dawid_skene}}.}
\item{pred_probs}{Out-of-sample probabilities, with a row for each task and a column for each class. In
  \code{majority_vote} they break ties.}
\item{consensus}{\code{"best_quality"} or \code{"majority_vote"}.}
\item{calibrate}{Whether the classifier first gets the temperature that fits the votes best.}
\item{unlabelled_probs}{The probabilities of examples that have no votes yet.}
\item{\dots}{\code{task}, \code{worker}, \code{label} and \code{wide}, as in \code{\link{dawid_skene}}.}
}
\value{
\code{crowdlab} gives a list. \code{tasks} has each one's \code{label}, that label's probability (\code{quality}), the
share of the votes for it (\code{agreement}) and the number of \code{votes}. \code{workers} has each one's
\code{quality}, \code{agreement} with the consensus, \code{weight}, \code{answers} and \code{worst_class}. \code{probs}
are by task and class. \code{model_weight} and \code{temperature} are the classifier's.

\code{majority_vote} gives labels named by task.

\code{active_learning_scores} gives the scores of the \code{labelled} and the \code{unlabelled} examples, on one
scale. Label the lowest next.
}
\examples{
head(crowdlab(photo_votes, photo_probs)$tasks)
head(majority_vote(photo_votes))
head(sort(active_learning_scores(photo_votes, photo_probs)$labelled))
}
