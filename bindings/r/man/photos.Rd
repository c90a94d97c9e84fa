\name{photos}
\docType{data}
\alias{photo_votes}
\alias{photo_gold}
\alias{photo_labels}
\alias{photo_probs}
\title{Made-up labels for 60 photos}
\description{
The labels were drawn at random from known error rates. Worker \code{w05} takes foxes for dogs, \code{w07} guesses,
and \code{w08} swaps cat and dog.
}
\usage{
photo_votes
photo_gold
photo_labels
photo_probs
}
\format{
\describe{
\item{\code{photo_votes}}{A data frame of 300 votes by 8 workers: \code{task}, \code{worker} and \code{label}.}
\item{\code{photo_gold}}{A data frame of the true class of 10 photos: \code{task} and \code{label}.}
\item{\code{photo_labels}}{A factor with one label for each photo, 7 of them wrong.}
\item{\code{photo_probs}}{A matrix of a simulated classifier's probabilities, with a row for each photo.}
}
}
\keyword{datasets}
