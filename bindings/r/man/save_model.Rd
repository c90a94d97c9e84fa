\name{save_model}
\alias{save_model}
\alias{load_model}
\title{Share a model with other languages}
\description{
These write and read the file format of the command line, C and Julia. It holds ids as strings or whole numbers, and
no votes. Within R, \code{saveRDS} keeps more: the ids' types and order, and what \code{confint} needs.
}
\usage{
save_model(fit, path)
load_model(path)
}
\arguments{
\item{fit}{A fit.}
\item{path}{The name of a file.}
}
\value{The fit; invisibly from \code{save_model}.}
\examples{
path <- tempfile()
save_model(dawid_skene(photo_votes), path)
load_model(path)
}
