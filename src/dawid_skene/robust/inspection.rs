//! What is read once from a robust fit's counts: the misfit to one coin, the residuals, the reported matrices.

use super::feeding::Summary;
use super::shrinkage::{FLOOR, Worker, bent, excess_chi_squared};
use crate::dawid_skene::engine::Engine;
use crate::dawid_skene::rows::{at_least, update};
use crate::dawid_skene::table::Table;
use crate::{Context, Result, memory};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

impl Summary<'_> {
    /// Calls `work(worker, its rows, a row of zeros)` for each worker, and sums the results.
    fn inspect(
        &self,
        context: &mut Context,
        engine: &Engine,
        rows: &mut Table,
        work: impl Fn(&Worker, &mut [f64], &mut [f64]) -> [f64; 2] + Sync,
    ) -> Result<[f64; 2]> {
        let (pairs, stride) = (engine.pairs, rows.stride());
        let plus = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        let part = |(scratch, sums): &mut (Table, [f64; 2]), workers: Range<usize>, mut rest: &mut [f64]| {
            let (answers, zeros) = scratch.values_mut().split_at_mut(stride);
            for own in workers.map(|worker| pairs.of_worker(worker)) {
                let rows = rest.split_off_mut(..own.len() * stride).unwrap_or_default();
                zeros.fill(0.0);
                *sums =
                    plus(*sums, work(&Worker::new(self, own, pairs.labels(), rows, answers), rows, zeros));
            }
        };
        let parts = engine.fold_workers(context, rows, || Ok((Table::new(2, stride)?, [0.0; 2])), part)?;
        Ok(parts.iter().fold([0.0; 2], |total, part| plus(total, part.1)))
    }

    /// The dispersion of the fed columns about plain one-coin matrices.
    pub fn one_coin_misfit(&self, context: &mut Context, engine: &Engine, rows: &mut Table) -> Result<f64> {
        let (others, stride) = (engine.k as f64 - 1.0, rows.stride());
        let [excess, weight] = self.inspect(context, engine, rows, |worker, rows, squares| {
            let skill = worker.skill(self.crowd.accuracy, [0.0; 2]);
            let (on, off) = (1.0 / skill, others / at_least(FLOOR, 1.0 - skill));
            for ((pair, label), row) in worker.pairs().zip(rows.chunks_exact(stride)) {
                update(squares, [row, self.history_of(pair, stride)], |class, sum, [fed, history]| {
                    sum + (fed + history).powi(2) * if class == label { on } else { off }
                });
            }
            worker.answers.iter().zip(squares.iter()).fold([0.0; 2], |[excess, weight], (&n, &squares)| {
                let share = 1.0 / (n + 1.0);
                [
                    excess + excess_chi_squared(squares, n, others) * share,
                    weight + n * at_least(0.0, n - 1.0) * share,
                ]
            })
        })?;
        Ok(excess / (weight + 1e-9))
    }

    /// Turns the fed counts into residuals: whether the vote is right, less the chance of that, for each class.
    /// Returns about how many columns of the matrices the votes decide.
    pub fn residuals(
        &self,
        context: &mut Context,
        engine: &Engine,
        pull: f64,
        rows: &mut Table,
    ) -> Result<f64> {
        let (k, stride) = (engine.k as f64, rows.stride());
        let [columns, _] = self.inspect(context, engine, rows, |worker, rows, chances| {
            for ((pair, label), row) in worker.pairs().zip(rows.chunks_exact(stride)) {
                chances[label] = row[label] + self.history_of(pair, stride)[label];
            }
            let boost = worker.boost([0.0; 2]);
            update(chances, [&self.diagonal, worker.answers], |_, right, [typical, n]| {
                (right + pull * bent(typical, true, typical, boost)) / (n + pull)
            });
            for ((_, label), row) in worker.pairs().zip(rows.chunks_exact_mut(stride)) {
                update(row, [chances], |class, _, [chance]| f64::from(class == label) - chance);
            }
            [worker.answers.iter().map(|n| n / (n + k)).sum(), 0.0]
        })?;
        Ok(columns)
    }

    /// Turns the fed counts into the reported matrices, with nothing left out. Returns each worker's boost.
    pub fn report(
        &self,
        context: &mut Context,
        engine: &Engine,
        pull: f64,
        rows: &mut Table,
    ) -> Result<Vec<f64>> {
        let (boosts, stride) = (memory::zeroed::<AtomicU64>(engine.pairs.n_workers())?, rows.stride());
        self.inspect(context, engine, rows, |worker, rows, _| {
            let boost = worker.boost([0.0; 2]);
            for ((pair, label), row) in worker.pairs().zip(rows.chunks_exact_mut(stride)) {
                boosts[engine.pairs.workers()[pair] as usize].store(boost.to_bits(), Relaxed);
                let others =
                    [self.history_of(pair, stride), self.typical.row(label), &self.diagonal, worker.answers];
                update(row, others, |class, fed, [history, typical, diagonal, n]| {
                    (fed + history + pull * bent(typical, class == label, diagonal, boost)) / (n + pull)
                });
            }
            [0.0; 2]
        })?;
        memory::collect(boosts.into_iter().map(|boost| f64::from_bits(boost.into_inner())))
    }
}
