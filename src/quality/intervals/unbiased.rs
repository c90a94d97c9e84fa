//! An estimate of the prior that is noisier than a fit's, but does not lean.
//!
//! A fit's prior leans towards the vote shares, because EM starts there and stops early, and because a matrix
//! estimated from few answers explains too much. More tasks from more such workers do not shrink that error,
//! and resampling cannot see it. Maximum likelihood that is run to its end, with those workers taken for one,
//! has neither fault.

use super::resampling;
use super::share::Share;
use crate::annotations::{Annotations, Column, Sizes};
use crate::dawid_skene::{Estimator, FitOptions, Gold, Model, Stop, fit};
use crate::quality::workers::right_and_answers;
use crate::{Context, Result, memory};

/// A worker keeps its own matrix if it has this many answers a class, times the root of the number of tasks. The
/// error from its matrix falls with its answers, and must stay below the prior's own, which falls with that root.
const OWN_MATRIX_ANSWERS: f64 = 2.0;
/// EM ends when an iteration adds less to the whole log-likelihood.
const LEAST_GAIN: f64 = 2e-4;
const MOST_ITERATIONS: usize = 500;

/// As [`resampling::resampled_shares`], for that estimate. `model` is the caller's own fit.
pub(super) fn resampled_shares(
    context: &mut Context,
    (annotations, options): (&Annotations, &FitOptions),
    model: Model,
    resamples: usize,
    z: f64,
) -> Result<Vec<Share>> {
    let answers = memory::collect((0..model.n_workers()).map(|worker| right_and_answers(&model, worker).1))?;
    drop(model);
    let voted = annotations.votes().tasks().filter(|(_, votes)| !votes.is_empty());
    let n_tasks: f64 = voted.map(|(task, _)| options.weights.map_or(1.0, |weights| weights[task])).sum();
    let least = OWN_MATRIX_ANSWERS * annotations.n_classes() as f64 * n_tasks.sqrt();
    let pooled = pool_light_workers(context, annotations, &answers, least)?;
    let gold = options.gold.map(|gold| gold_by_index(context, gold, annotations)).transpose()?;
    let options = FitOptions {
        estimator: Estimator::Classic,
        stop: Stop::Likelihood,
        n_iter: MOST_ITERATIONS,
        tol: LEAST_GAIN / answers.iter().sum::<f64>(),
        gold: gold.as_ref(),
        initial_errors: None,
        ..*options
    };
    // The caller did not ask for this fit, and has no use for its warnings.
    let warnings = std::mem::take(&mut context.warnings);
    let model = fit(context, &pooled, &options);
    context.warnings = warnings;
    resampling::resampled_shares(context, (&pooled, &options), model?, resamples, z)
}

/// The same votes, with all workers who have fewer than `least` answers as the first.
fn pool_light_workers(
    context: &mut Context,
    annotations: &Annotations,
    answers: &[f64],
    least: f64,
) -> Result<Annotations> {
    let (votes, pairs, base) = (annotations.votes(), annotations.pairs(), context.index_base);
    let mut last = base;
    let numbers = memory::collect(answers.iter().map(|&count| {
        last += i32::from(count >= least);
        if count >= least { last } else { base }
    }))?;
    let column = || memory::with_capacity(votes.len());
    let (mut tasks, mut voters, mut labels) = (column()?, column()?, column()?);
    for block in votes.blocks().chunks(1) {
        context.poll()?;
        for (task, votes) in votes.tasks_of(block) {
            tasks.extend(votes.iter().map(|_| task as i32 + base));
            voters.extend(votes.iter().map(|&pair| numbers[pairs.workers()[pair as usize] as usize]));
            labels.extend(votes.iter().map(|&pair| pairs.labels()[pair as usize] as i32 + base));
        }
    }
    let sizes = Sizes {
        tasks: annotations.n_tasks(),
        workers: (last - base) as usize + 1,
        classes: annotations.n_classes(),
    };
    Annotations::from_indices(context, &tasks, &voters, &labels, sizes)
}

/// The gold, for annotations that have the same tasks and classes but not their ids.
fn gold_by_index(context: &mut Context, gold: &Gold, annotations: &Annotations) -> Result<Gold> {
    let (classes, base) = (gold.by_task(context, annotations.names())?, context.index_base);
    let known = || classes.iter().enumerate().filter(|&(_, &class)| class >= 0);
    let tasks = memory::collect(known().map(|(task, _)| task as i32 + base))?;
    let labels = memory::collect(known().map(|(_, class)| class + base))?;
    let tasks = Column::from_indices(context, "tasks", &tasks, annotations.n_tasks())?;
    let labels = Column::from_indices(context, "labels", &labels, annotations.n_classes())?;
    Gold::new(context, tasks, labels)
}
