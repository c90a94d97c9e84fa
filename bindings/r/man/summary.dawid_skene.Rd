\name{summary.dawid_skene}
\alias{summary.dawid_skene}
\alias{print.summary.dawid_skene}
\alias{print.dawid_skene}
\alias{plot.dawid_skene}
\title{Print, summarise and plot a fit}
\description{The summary has the classes, the labels' confidence, the least accurate workers and the fit's warnings.}
\usage{
\method{print}{dawid_skene}(x, digits = 3L, ...)
\method{summary}{dawid_skene}(object, ...)
\method{print}{summary.dawid_skene}(x, digits = 3L, max_workers = 10L, ...)
\method{plot}{dawid_skene}(x, which = c("workers", "errors", "confidence", "convergence"),
     worker = NULL, ...)
}
\arguments{
\item{x, object}{A fit, or its summary.}
\item{digits}{How many digits to print.}
\item{max_workers}{How many workers to print.}
\item{which}{Each worker's accuracy and information, a confusion matrix, a histogram of the labels' confidence, or
  the objective at each iteration.}
\item{worker}{The worker whose confusion matrix to draw; by default, all of them pooled.}
\item{\dots}{For \code{plot}, graphical parameters.}
}
\value{\code{summary} gives a list of what it prints. The others give \code{x}, invisibly.}
\examples{
fit <- dawid_skene(photo_votes)
summary(fit)
plot(fit)
plot(fit, worker = "w05")
}
