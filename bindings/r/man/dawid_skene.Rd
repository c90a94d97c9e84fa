\name{dawid_skene}
\alias{dawid_skene}
\alias{update.dawid_skene}
\title{Aggregate workers' votes}
\description{
\code{dawid_skene} learns how each worker errs, and from that each task's true class. \code{update} gives a new fit
that has also seen a batch of new tasks, without the old votes; its tasks are the batch's.
}
\usage{
dawid_skene(x, estimator = "robust", gold = NULL, prior = NULL,
            weights = NULL, history = NULL, initial_errors = NULL,
            pred_probs = NULL, n_iter = 100, tol = 1e-5,
            stop = "likelihood", progress = NULL, ...)

\method{update}{dawid_skene}(object, newdata, gold = NULL, prior = NULL,
       weights = NULL, pred_probs = NULL, n_iter = 100, tol = 1e-5,
       stop = "likelihood", progress = NULL, ...)
}
\arguments{
\item{x, newdata}{The votes: a data frame with a row for each vote, or a matrix with a row for each task and a column
  for each worker.}
\item{estimator}{\code{"robust"} (shrunk matrices and calibrated probabilities), \code{"classic"} (maximum
  likelihood), \code{"one-coin"} (one accuracy for each worker) or \code{"majority"}.}
\item{gold}{Known classes: a data frame with the task and label columns, or a vector along the tasks with \code{NA}
  where the class is unknown.}
\item{prior}{The classes' shares, which are then held fixed.}
\item{weights}{How many times each task counts.}
\item{history}{An array of counts of earlier answers, indexed by worker, observed class and true class. If it has
  workers' names, it may leave some out.}
\item{initial_errors}{An array of probabilities in that shape, for the first iteration.}
\item{pred_probs}{A classifier's out-of-sample probabilities, with a row for each task and a column for each class.}
\item{n_iter}{The most iterations.}
\item{tol}{The fit ends when an iteration gains less than this. \code{-Inf} runs them all.}
\item{stop}{What is measured: \code{"likelihood"}, or \code{"crowd-kit"} for that package's numbers.}
\item{progress}{A \code{function(stage, done, total)} to call as the work goes on. An error in it stops the work.}
\item{object}{A fit.}
\item{\dots}{How to read the votes. \code{task}, \code{worker} and \code{label} name the columns, which by default
  have those names. \code{wide = TRUE} reads a data frame as it would a matrix, with the tasks' ids in its row names
  or its \code{task} column.}
}
\section{Ids and their order}{
Ids may be factors, strings, numbers, logicals or dates, and results have the same type. A label that is \code{NA} or
\code{""} is no vote. An unused level of the labels is a class that nobody chose; unused levels of tasks and workers
are dropped.

Results follow a factor's levels, or a matrix's rows and columns. Other ids are sorted, strings as in the C locale.
An argument that runs along tasks, workers or classes is matched by its names, and without names is taken in that
order; an error about one of its values gives the position among the sorted ids. A tie goes to the class that sorts first, whatever the order of the levels.
}
\value{
An object of class \code{dawid_skene}, which survives \code{saveRDS}. Its components include \code{tasks},
\code{workers} and \code{classes} (the ids), \code{prior}, \code{estimator}, \code{converged}, \code{loss_history}
and \code{log_likelihood}. A fit that was given \code{pred_probs} tells in \code{classifier_trust} how far it
relied on them.
}
\seealso{\code{\link{predict.dawid_skene}}, \code{\link{worker_report}}, \code{\link{save_model}}}
\examples{
fit <- dawid_skene(photo_votes, gold = photo_gold)
head(labels(fit))

first <- dawid_skene(photo_votes[1:200, ])
update(first, photo_votes[201:300, ])

panel <- expand.grid(ann = c("ill", "well"), bo = c("ill", "well"), cy = c("ill", "well"))
dawid_skene(panel, wide = TRUE, weights = c(150, 20, 25, 40, 15, 30, 35, 600))
}
