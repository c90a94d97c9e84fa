\name{estimate_memory}
\alias{estimate_memory}
\title{The memory that a fit needs}
\description{
About the most that the library takes to group and fit votes of these sizes. R's own tables, and the numbering of
their ids, come on top.
}
\usage{
estimate_memory(n_votes, n_tasks, n_workers, n_classes, estimator = "robust")
}
\arguments{
\item{n_votes, n_tasks, n_workers, n_classes}{The sizes.}
\item{estimator}{As in \code{\link{dawid_skene}}.}
}
\value{A number of bytes, of class \code{object_size}.}
\examples{
format(estimate_memory(1e8, 2e7, 1e5, 5), units = "auto")
}
