\name{agreement}
\alias{agreement}
\alias{near_copies}
\title{Agreement between workers}
\description{How far the votes agree beyond chance, and which workers agree too well to be independent.}
\usage{
agreement(x, measure = "nominal", class_values = NULL, weights = NULL, ...)
near_copies(x, weights = NULL, ...)
}
\arguments{
\item{x}{The votes: a long data frame or a wide matrix, as in \code{\link{dawid_skene}}.}
\item{measure}{Krippendorff's alpha for \code{"nominal"}, \code{"ordinal"} or \code{"interval"} classes, or
  \code{"fleiss"} for Fleiss' kappa.}
\item{class_values}{The number that each class stands for. By default the labels must be numbers, or for the ordinal
  alpha an ordered factor.}
\item{weights}{How many times each task counts.}
\item{\dots}{\code{task}, \code{worker}, \code{label} and \code{wide}, as in \code{\link{dawid_skene}}.}
}
\value{
\code{agreement} gives a number: 1 is perfect and 0 is chance. \code{near_copies} gives a list with the ids of each
group of near-copies.
}
\examples{
agreement(photo_votes)
agreement(cbind(c(1, 2, 3, 3), c(1, 3, 3, NA), c(2, 2, 3, 4)), "interval")
near_copies(photo_votes)
}
