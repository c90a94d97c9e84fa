//! From a file of votes to a fitted model and its summary, for the commands that need one.

use super::{Run, blame, gold};
use crate::arguments::{ESTIMATORS, Fit, name_of};
use crate::files;
use crate::names::{counted, percent, short, top};
use std::path::Path;
use truelabel::annotations::{Annotations, Ids};
use truelabel::dawid_skene::{self, Classifier, Estimator, FitOptions, Gold, Model};
use truelabel::io::{VoteFile, align_probabilities, match_names, read_probabilities, read_votes, spelt};
use truelabel::noise::Probabilities;
use truelabel::quality::{self, Agreement, AgreementOptions, IntervalOptions, Intervals, WorkerQuality};
use truelabel::{Context, Error, Layout, Result, Warning, memory};

/// The most classes or workers that a line of the summary names.
const NAMED: usize = 6;
/// With fewer answers, a low accuracy is as likely bad luck.
const TELLING_ANSWERS: f64 = 10.0;

/// By default, resamples times votes times classes stays below this, as far as the fewest resamples allow.
const RESAMPLING_BUDGET: usize = 200_000_000;
const FEWEST_RESAMPLES: usize = 20;

/// What the user already knows.
struct Known {
    gold: Option<Gold>,
    prior: Option<Vec<f64>>,
    counts: Option<Vec<f64>>,
    classifier: Option<Classifier>,
}

impl Known {
    fn options(&self, arguments: &Fit) -> FitOptions<'_> {
        FitOptions {
            estimator: arguments.estimator,
            stop: arguments.stop,
            n_iter: arguments.n_iter,
            tol: arguments.tol,
            gold: self.gold.as_ref(),
            prior: self.prior.as_deref(),
            weights: self.counts.as_deref(),
            classifier: self.classifier.as_ref(),
            ..FitOptions::default()
        }
    }
}

pub struct Crowd<'a> {
    pub arguments: &'a Fit,
    pub annotations: Annotations,
    pub model: Model,
    pub workers: Vec<WorkerQuality>,
    /// Krippendorff's alpha, if the votes define it.
    pub agreement: Option<f64>,
    /// True labels that the fit has not seen.
    pub held_out: Option<Gold>,
    known: Known,
}

impl<'a> Crowd<'a> {
    pub fn fit(
        Run { context, terminal, .. }: &mut Run,
        arguments: &'a Fit,
        score: Option<&Path>,
    ) -> Result<Self> {
        let mut votes = read_votes(context, files::open(&arguments.file)?, &arguments.table.options(), None)?;
        terminal.say("columns", &votes.description);
        let classifier = arguments
            .probs
            .as_deref()
            .map(|path| classifier(context, path, arguments, &mut votes))
            .transpose()?;
        let (annotations, counts) = (votes.annotations(context)?, votes.counts.take());
        drop(votes);
        let names = annotations.names();
        let [gold, held_out] = gold::read(context, arguments, score, names)?;
        let prior =
            (!arguments.prior.is_empty()).then(|| prior(&arguments.prior, &names.classes)).transpose()?;
        let known = Known { gold, prior, counts, classifier };
        terminal.say("read", &sizes(&annotations));
        if let Some(counts) = &known.counts {
            terminal.say(
                "counts",
                &format!("they stand for {}", counted(counts.iter().sum::<f64>().round() as usize, "task")),
            );
        }
        warn_of_odd_votes(context, &annotations, arguments.estimator);

        let model = dawid_skene::fit(context, &annotations, &known.options(arguments))?;
        let workers = quality::worker_report(context, &model)?;
        let options = AgreementOptions { weights: known.counts.as_deref(), ..AgreementOptions::default() };
        let agreement = match quality::agreement(context, &annotations, Agreement::NominalAlpha, &options) {
            Err(Error::InvalidArgument(_)) => None,
            alpha => Some(alpha?),
        };
        let crowd = Self { arguments, annotations, model, workers, agreement, held_out, known };
        terminal.say("fit", &crowd.convergence());
        if arguments.probs.is_some() {
            terminal
                .say("classifier", &format!("trusted to {:.2}, from 0 to 1", crowd.model.classifier_trust()));
        }
        if let Some(alpha) = agreement {
            terminal.say("agreement", &format!("Krippendorff's alpha {alpha:.3}"));
        }
        terminal.say("class shares", &class_shares(crowd.model.priors(), &|class| crowd.class(class)));
        terminal.say("least reliable", &crowd.least_reliable()?);
        Ok(crowd)
    }

    /// The workers' and the classes' intervals, unless the user wants none.
    pub fn intervals(&self, context: &mut Context) -> Result<Option<Intervals>> {
        let mut options = IntervalOptions::default();
        let affordable = RESAMPLING_BUDGET / (self.annotations.votes().len() * self.annotations.n_classes());
        options.resamples =
            self.arguments.resamples.unwrap_or(affordable.clamp(FEWEST_RESAMPLES, options.resamples));
        let fit_options = self.known.options(self.arguments);
        (options.resamples > 0)
            .then(|| quality::intervals(context, &self.annotations, &fit_options, &options))
            .transpose()
    }

    /// For each worker, the first of its group of near-copies.
    pub fn near_copies(&self, context: &mut Context) -> Result<Vec<u32>> {
        dawid_skene::near_copies(context, &self.annotations, &self.known.options(self.arguments))
    }

    /// How many times a task counts.
    pub fn count(&self, task: usize) -> f64 {
        self.known.counts.as_ref().map_or(1.0, |counts| counts[task])
    }

    pub fn class(&self, class: usize) -> String {
        short(self.model.names().classes.get(class))
    }

    pub fn worker(&self, worker: usize) -> String {
        short(self.model.names().workers.get(worker))
    }

    pub fn convergence(&self) -> String {
        let (estimator, model) = (name_of(ESTIMATORS, self.model.estimator()), &self.model);
        let iterations = counted(model.loss_history().len(), "iteration");
        match model.converged() {
            _ if model.estimator() == Estimator::Majority => "majority vote".into(),
            true => format!("{estimator} estimator, converged after {iterations}"),
            false => format!("{estimator} estimator, stopped after {iterations}"),
        }
    }

    /// The least accurate of the workers who have answered enough to tell.
    pub fn worst_workers(&self, most: usize) -> Result<Vec<usize>> {
        let mut answers = memory::collect(self.workers.iter().map(|worker| worker.answers))?;
        let median = *answers.select_nth_unstable_by(self.workers.len() / 2, f64::total_cmp).1;
        Ok(top(self.workers.len(), most, |worker| match &self.workers[worker] {
            worker if worker.answers >= median.min(TELLING_ANSWERS) => -worker.accuracy,
            _ => f64::NAN,
        }))
    }

    fn least_reliable(&self) -> Result<String> {
        let described = self.worst_workers(NAMED / 2)?.into_iter().map(|worker| {
            let WorkerQuality { answers, accuracy, .. } = self.workers[worker];
            format!(
                "{} ({} of {})",
                self.worker(worker),
                percent(accuracy),
                counted(answers.round() as usize, "answer")
            )
        });
        Ok(described.collect::<Vec<_>>().join(", "))
    }
}

pub fn sizes(annotations: &Annotations) -> String {
    let counts =
        [annotations.votes().len(), annotations.n_tasks(), annotations.n_workers(), annotations.n_classes()];
    let counts = counts.into_iter().zip(["vote", "task", "worker", "class"]);
    counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(", ")
}

/// The largest classes.
pub fn class_shares(shares: &[f64], name: &dyn Fn(usize) -> String) -> String {
    let largest = top(shares.len(), NAMED, |class| shares[class]);
    let mut parts: Vec<_> =
        largest.iter().map(|&class| format!("{} {}", name(class), percent(shares[class]))).collect();
    parts.extend((shares.len() > NAMED).then(|| format!("and {} more", shares.len() - NAMED)));
    parts.join(", ")
}

/// What is legal, but more often comes from a wrong column or a file that was joined to itself.
fn warn_of_odd_votes(context: &mut Context, annotations: &Annotations, estimator: Estimator) {
    if annotations.n_classes() == 1 {
        let class = annotations.names().classes.get(0).quoted(0);
        context.warn(
            Warning::OddInput,
            format!("every vote is {class}; if the labels are elsewhere, pass --label-column"),
        );
    }
    // A task's votes are in the order of their workers.
    let worker = |vote: u32| annotations.pairs().workers()[vote as usize];
    let repeats_in = |votes: &[u32]| votes.windows(2).filter(|two| worker(two[0]) == worker(two[1])).count();
    let repeats = annotations.votes().tasks().map(|(_, votes)| repeats_in(votes)).sum();
    if repeats > 0 {
        let fate =
            if estimator == Estimator::Robust { "a worker counts once on a task" } else { "each counts" };
        let votes = counted(repeats, "vote");
        context.warn(
            Warning::OddInput,
            format!("{votes} came from a worker who had already voted on the task; {fate}"),
        );
    }
}

/// Also adds the classifier's own tasks and classes to `votes`.
fn classifier(
    context: &mut Context,
    path: &Path,
    arguments: &Fit,
    votes: &mut VoteFile,
) -> Result<Classifier> {
    let file = read_probabilities(context, files::open(path)?, &arguments.table.options_for_other_files())?;
    let (rows, classes) = (file.rows, file.classes);
    // Checked in the file's order first, so that an error names the file's row.
    context.layout = file.layout;
    Probabilities::new(context, "pred_probs", file.values.floats(), rows, classes)
        .map_err(|error| blame(path, error))?;
    context.layout = Layout::RowMajor;
    let aligned = align_probabilities(context, votes, file)?;
    Classifier::new(&Probabilities::new(context, "pred_probs", &aligned[..], rows, classes)?)
}

/// The shares of `--prior`, in the order of the classes.
fn prior(shares: &[(String, f64)], classes: &Ids) -> Result<Vec<f64>> {
    let fault = |cause: String| Error::InvalidArgument(format!("--prior {cause}"));
    let mut prior = memory::filled(classes.len(), f64::NAN)?;
    let found = match_names(shares.iter().map(|share| share.0.as_bytes()), &spelt(classes)?)?;
    for ((name, share), class) in shares.iter().zip(found) {
        let Some(class) = class.map(|class| class as usize) else {
            let known: Vec<_> = classes.iter().take(2 * NAMED).map(|class| class.quoted(0)).collect();
            let more = if known.len() < classes.len() { " and more" } else { "" };
            return Err(fault(format!(
                "names the class {name:?}, but the votes have {}{more}",
                known.join(", ")
            )));
        };
        if !std::mem::replace(&mut prior[class], *share).is_nan() {
            return Err(fault(format!("names the class {name:?} twice")));
        }
    }
    match prior.iter().position(|share| share.is_nan()) {
        Some(class) => Err(fault(format!("has no share for the class {}", classes.get(class).quoted(0)))),
        None => Ok(prior),
    }
}
