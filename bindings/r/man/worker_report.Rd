\name{worker_report}
\alias{worker_report}
\alias{task_report}
\alias{confint.dawid_skene}
\alias{score_labels}
\alias{noise_matrices}
\title{What a fit says of workers and tasks}
\description{Which workers to trust, which tasks need another vote, and how well the fit does on known answers.}
\usage{
worker_report(fit)
task_report(fit)
\method{confint}{dawid_skene}(object, parm = c("accuracy", "prior"), level = 0.95,
        resamples = 100, progress = NULL, ...)
score_labels(fit, gold)
noise_matrices(fit, worker = NULL)
}
\arguments{
\item{fit, object}{A fit. For \code{confint}, it must come straight from \code{\link{dawid_skene}}.}
\item{parm}{The workers' accuracies, the classes' shares, or both.}
\item{level}{The intervals' coverage.}
\item{resamples}{How many times to fit again. The result is the same in every call.}
\item{progress, gold}{As in \code{\link{dawid_skene}}. The fit should not have been told this \code{gold}.}
\item{worker}{One worker's id; by default, all of them pooled.}
\item{\dots}{Unused.}
}
\value{
\code{worker_report} gives a data frame of each \code{worker}'s \code{answers}; \code{accuracy};
\code{informedness} (1 is always right, 0 is guessing, and below 0 is inverting); \code{information} (the share of the
doubt about a task that an answer removes); and two matrices with a column for each class, \code{sensitivity} and
\code{specificity}.

\code{task_report} gives a data frame of each \code{task}'s \code{label}, \code{confidence}, \code{tie},
\code{entropy} in nats, \code{gain} (how much one more vote should lower its Brier score) and \code{priority} (1 for
the highest gain).

\code{confint} gives a matrix of bounds, or a list of both.

\code{score_labels} gives \code{n_scored}, \code{accuracy}, \code{macro_f1}, \code{log_loss}, \code{brier},
\code{calibration_error} and the \code{confusion} counts.

\code{noise_matrices} gives \code{ps}, \code{py}, \code{noise_matrix} and \code{inverse_noise_matrix}, as in
\code{\link{compute_py}}.
}
\examples{
fit <- dawid_skene(photo_votes)
worker_report(fit)[1:5]
subset(task_report(fit), priority <= 3)
confint(fit, "prior", resamples = 20)
score_labels(fit, photo_gold)$accuracy
noise_matrices(fit, "w05")$noise_matrix
}
