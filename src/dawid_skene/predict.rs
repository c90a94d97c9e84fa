//! Labels new tasks with a fitted model.

use super::engine::Parameters;
use super::kernel::FACTORS_PER_RESCALE;
use super::knowledge::TaskKnowledge;
use super::posteriors::Posteriors;
use super::robust::repeats;
use super::scoring::{self, Tempering, softmax};
use super::table::Table;
use super::typical::Typical;
use super::{Estimator, Model, Verdict};
use crate::annotations::{Annotations, Pairs};
use crate::error::{ensure, invalid};
use crate::math::ln;
use crate::{Context, MISSING, Result, Warning, memory};
use fearless_simd::dispatch;

impl Model {
    /// What tasks are scored with.
    #[inline]
    fn scorer(&self) -> (&Parameters, &Typical, Tempering) {
        match &self.robust {
            Some(robust) => (&robust.scoring, &robust.scoring_typical, robust.tempering),
            None => (&self.parameters, &self.typical, Tempering::NONE),
        }
    }

    /// The worker whose matrix stands for this one, which may be new.
    #[inline]
    pub(super) fn leader(&self, worker: usize) -> usize {
        self.robust
            .as_ref()
            .and_then(|robust| robust.leaders.get(worker))
            .map_or(worker, |&leader| leader as usize)
    }

    /// Combines each of `out` with one class's factor for a vote. A new worker, and a label that the worker
    /// never gave, count as typical of the crowd.
    #[inline(always)]
    fn apply_vote(&self, leader: usize, label: usize, out: &mut [f64], combine: impl Fn(&mut f64, f64)) {
        let (parameters, typical, _) = self.scorer();
        match self.pairs.find(leader, label as u32) {
            _ if self.estimator == Estimator::Majority => {
                out.iter_mut().enumerate().for_each(|(class, out)| combine(out, f64::from(class == label)))
            }
            Some(pair) => out
                .iter_mut()
                .zip(parameters.errors.row(pair))
                .for_each(|(out, &factor)| combine(out, factor)),
            None => out.iter_mut().zip(typical.entries(label)).for_each(|(out, factor)| combine(out, factor)),
        }
    }

    /// The probabilities of the tasks of `annotations`, over this model's classes. Workers and classes are
    /// matched by id.
    pub fn predict(&self, context: &mut Context, annotations: &Annotations) -> Result<Posteriors> {
        let (names, own, k) = (annotations.names(), annotations.pairs(), self.n_classes());
        let known = names.workers.positions_in(context, &self.names.workers, "workers")?;
        let classes = names.classes.positions_in(context, &self.names.classes, "classes")?;
        if let Some(&label) = own.labels().iter().find(|&&label| classes[label as usize].is_none()) {
            let name = names.classes.get(label as usize).quoted(context.index_base);
            return Err(invalid!(
                "a vote is for class {name}, which the model does not have; update or refit it"
            ));
        }
        let is_new =
            |worker: usize| known[worker].is_none_or(|known| self.pairs.of_worker(known as usize).is_empty());
        let mut new = (0..known.len()).filter(|&worker| is_new(worker) && !own.of_worker(worker).is_empty());
        if let Some(first) = new.next() {
            let (first, count) = (names.workers.get(first).quoted(context.index_base), 1 + new.count());
            let workers = if count == 1 { "worker is" } else { "workers are" };
            context.warn(
                Warning::UnknownIds,
                format!("{count} {workers} new, such as {first}, and taken as typical of the crowd"),
            );
        }

        // The leader of each worker in the model, and the first worker here that has the same one.
        let in_model =
            |worker: u32| known[worker as usize].map_or(usize::MAX, |known| self.leader(known as usize));
        let (mut merged, mut pairs) = (None, &**own);
        let merged_pairs;
        if self.robust.is_some() {
            let mut first_with_leader = memory::filled(self.n_workers(), u32::MAX)?;
            let firsts = context.collect((0..known.len() as u32).map(|worker| {
                first_with_leader.get_mut(in_model(worker)).map_or(worker, |first| {
                    *first = worker.min(*first);
                    *first
                })
            }))?;
            if firsts.iter().zip(0..).all(|(&first, worker)| first == worker) {
                merged = repeats::collapse(context, own, annotations.votes())?;
            } else {
                merged_pairs = Pairs::from_unsorted(
                    context,
                    known.len(),
                    own.iter().map(|(worker, label)| (firsts[worker as usize], label)),
                )?;
                pairs = &merged_pairs;
                merged = Some(repeats::merge(context, (own, annotations.votes()), &firsts, pairs)?);
            }
        }
        let votes = merged.as_ref().unwrap_or(annotations.votes());

        let mut rows = Table::new(pairs.len(), k)?;
        rows.update_rows(context, |pair, row| {
            let (worker, label) = pairs.get(pair);
            let label = classes[label as usize].unwrap_or(0) as usize;
            self.apply_vote(in_model(worker), label, row, |out, factor| *out = factor);
        })?;
        let (mut posteriors, (parameters, _, tempering)) =
            (Posteriors::zeros(annotations.n_tasks(), k)?, self.scorer());
        let probas = &mut *posteriors.probas;
        if self.estimator == Estimator::Majority {
            scoring::write_scores(context, votes, &rows, &memory::zeroed(k)?, tempering, probas)?;
            probas.chunks_exact_mut(k).for_each(normalise);
        } else {
            scoring::transform(context, rows.values_mut(), ln)?;
            let log_priors = memory::collect(parameters.priors.iter().map(|&prior| ln(prior)))?;
            scoring::write_scores(
                context,
                votes,
                &rows,
                &log_priors,
                Tempering { sharpness: 1.0, ..tempering },
                probas,
            )?;
            scoring::softmax_rows(context, probas, k, tempering.sharpness)?;
        }
        posteriors.fill_tasks_without_votes(votes, &TaskKnowledge::default(), self.priors(), false)?;
        Ok(posteriors)
    }

    /// Writes the probabilities of one task, and returns its verdict unless it has no votes. `workers` and
    /// `labels` are this model's indices in the context's base. A worker beyond those is new, and so is each
    /// [`MISSING`] one. It allocates nothing; for the robust estimator its time is quadratic in the votes.
    pub fn predict_task(
        &self,
        context: &Context,
        workers: &[i32],
        labels: &[i32],
        out: &mut [f64],
    ) -> Result<Option<Verdict>> {
        let (k, base, n) = (self.n_classes(), context.index_base, labels.len());
        ensure!(
            workers.len() == n && out.len() == k,
            "there must be a worker for each label, and room for {k} classes"
        );
        for (i, (&worker, &label)) in workers.iter().zip(labels).enumerate() {
            ensure!(
                worker == MISSING || worker >= base,
                "workers[{}] is {worker}, but indices start at {base}",
                context.shown(i)
            );
            ensure!(
                label == MISSING || (label >= base && ((label - base) as usize) < k),
                "labels[{}] is {label}, but there are {k} classes, counted from {base}",
                context.shown(i)
            );
        }
        let vote = |i: usize| match (workers[i], labels[i]) {
            (_, MISSING) => (usize::MAX - i, 0),
            (MISSING, label) => (usize::MAX - i, (label - base) as usize),
            (worker, label) => (self.leader((worker - base) as usize), (label - base) as usize),
        };
        let counted = (0..n)
            .filter(|&i| labels[i] != MISSING && (self.robust.is_none() || repeats::counts(i, n, vote)));
        let ((parameters, _, tempering), mut n_votes) = (self.scorer(), 0);
        let mut votes = counted.map(vote);
        let is_majority = self.estimator == Estimator::Majority;
        if is_majority {
            out.fill(0.0);
            n_votes = votes.inspect(|&(_, label)| out[label] += 1.0).count();
        } else {
            // A few factors can be multiplied, which saves their logarithms.
            out.copy_from_slice(&parameters.priors);
            for (leader, label) in votes.by_ref().take(FACTORS_PER_RESCALE) {
                self.apply_vote(leader, label, out, |out, factor| *out *= factor);
                n_votes += 1;
            }
            dispatch!(context.instruction_set, _ => {
                for out in out.iter_mut() {
                    *out = ln(*out);
                }
                for (leader, label) in votes {
                    self.apply_vote(leader, label, out, #[inline(always)] |out, factor| *out += ln(factor));
                    n_votes += 1;
                }
                softmax(out, k, tempering.factor(n_votes));
            });
        }
        if n_votes == 0 {
            out.copy_from_slice(self.priors());
        } else if is_majority {
            normalise(out);
        }
        Ok((n_votes > 0).then(|| Verdict::of(out)))
    }
}

fn normalise(row: &mut [f64]) {
    let sum: f64 = row.iter().sum();
    row.iter_mut().for_each(|value| *value /= sum);
}
