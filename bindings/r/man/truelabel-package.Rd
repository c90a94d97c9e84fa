\name{truelabel-package}
\alias{truelabel-package}
\alias{truelabel}
\alias{truelabel_version}
\title{Find the true labels behind noisy ones}
\description{
With several labels for each item, start at \code{\link{dawid_skene}}. With one label for each item and a
classifier's probabilities, start at \code{\link{find_label_issues}}.
}
\usage{
truelabel_version()
}
\value{The version of the compiled library.}
\section{Threads}{
A call uses at most \code{getOption("truelabel.threads", 2)} threads; 0 means every core. They end before the call
returns, so forking is safe. Ctrl-C stops a long call.
}
\section{Conditions}{
An error has the class \code{truelabel_error}, and one of \code{truelabel_invalid_argument},
\code{truelabel_out_of_memory}, \code{truelabel_io_error}, \code{truelabel_format_error} and
\code{truelabel_internal_error}.

A usable but doubtful result comes with one warning of class \code{truelabel_warning}. For each doubt it has a line
of text, and a class that is \code{truelabel_} followed by \code{not_converged}, \code{unseen_class},
\code{singular_matrix}, \code{ill_conditioned}, \code{prior_clamped}, \code{uncalibrated}, \code{unknown_ids},
\code{not_identifiable}, \code{near_copies} or \code{odd_input}.
}
\examples{
truelabel_version()
tryCatch(dawid_skene(photo_votes, prior = c(1, 1, 1)), truelabel_error = conditionMessage)
}
\keyword{package}
