\name{predict.dawid_skene}
\alias{predict.dawid_skene}
\alias{labels.dawid_skene}
\alias{fitted.dawid_skene}
\alias{as.data.frame.dawid_skene}
\alias{coef.dawid_skene}
\alias{logLik.dawid_skene}
\alias{nobs.dawid_skene}
\title{Read a fit, or label new tasks}
\description{
\code{predict} labels new tasks without refitting. Workers and classes are matched by id, and a new worker is taken as
typical of the crowd.
}
\usage{
\method{predict}{dawid_skene}(object, newdata = NULL, type = c("class", "prob", "tie"), ...)
\method{labels}{dawid_skene}(object, ...)
\method{fitted}{dawid_skene}(object, ...)
\method{as.data.frame}{dawid_skene}(x, ...)
\method{coef}{dawid_skene}(object, worker = NULL, ...)
\method{logLik}{dawid_skene}(object, ...)
\method{nobs}{dawid_skene}(object, ...)
}
\arguments{
\item{object, x}{A fit.}
\item{newdata}{Votes, as in \code{\link{dawid_skene}}; by default, those that were fitted.}
\item{type}{Each task's most probable class, its probabilities, or whether its class won a tie.}
\item{worker}{One worker's id.}
\item{\dots}{For \code{predict}, how to read \code{newdata}, if it is laid out unlike the fitted votes.}
}
\value{
\code{labels} gives a vector named by task, with \code{NA} for a task without votes. \code{fitted} gives a matrix of
probabilities by task and class. \code{predict} gives either, or a logical vector. \code{as.data.frame} has each
\code{task}, \code{label} and \code{confidence}.

\code{coef} gives the \code{prior}, and \code{errors[worker, observed, true]}: the probability of each answer. With
\code{worker}, it gives that worker's matrix alone.

\code{nobs} counts the labelled tasks. \code{logLik} has degrees of freedom for a classic or one-coin fit of votes
alone, so that \code{AIC} compares those. Otherwise, and after \code{update} or \code{load_model}, they are \code{NA}.
}
\examples{
fit <- dawid_skene(photo_votes[1:280, ])
predict(fit, photo_votes[281:300, ], type = "prob")
coef(fit, worker = "w08")
}
