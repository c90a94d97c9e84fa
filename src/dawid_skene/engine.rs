//! Shares the passes and the M-steps between threads.

use super::kernel::{Combine, Pass, Totals};
use super::knowledge::TaskKnowledge;
use super::table::{Table, stride_for};
use crate::annotations::{Pairs, Votes, tasks_in};
use crate::{Context, Result, memory};
use fearless_simd::dispatch;
use std::ops::Range;

/// The most doubles that one step of an M-step handles, so that it can be cancelled soon.
const STEP_LEN: usize = 1 << 20;

/// A prior, and a row of P(label | class) for each (worker, label) pair.
#[derive(Debug)]
pub struct Parameters {
    pub priors: Vec<f64>,
    pub errors: Table,
}

/// The data of one fit, and the counts of its latest pass.
pub struct Engine<'a> {
    pub k: usize,
    pub pairs: &'a Pairs,
    pub votes: &'a Votes,
    pub known: &'a TaskKnowledge,
    pub history: Option<&'a Table>,
    /// The expected number of answers with each pair's label and each true class, history included.
    pub counts: Table,
    /// The counts of the other threads.
    spare_counts: Vec<Table>,
    threads: usize,
}

impl<'a> Engine<'a> {
    pub fn new(
        context: &mut Context,
        k: usize,
        pairs: &'a Pairs,
        votes: &'a Votes,
        known: &'a TaskKnowledge,
        history: Option<&'a Table>,
    ) -> Result<Self> {
        /// Threads are kept for the whole fit, so they pay for themselves over about this many passes.
        const PASSES: usize = 6;
        let threads = context.threads_for(PASSES * (votes.len() + pairs.len()) * (1 + stride_for(k) / 4));
        // A thread's own counts are worth their memory only if it sees more votes than they have rows.
        let parts = threads.min(votes.len() / pairs.len().max(1)).min(votes.blocks().len());
        let spare_counts = (1..parts).map(|_| Table::new(pairs.len(), k)).collect::<Result<_>>()?;
        Ok(Self {
            k,
            pairs,
            votes,
            known,
            history,
            counts: Table::new(pairs.len(), k)?,
            spare_counts,
            threads,
        })
    }

    /// Counts with each task's vote shares as its posterior. `scratch` has a row for each pair.
    pub fn count_shares(
        &mut self,
        context: &mut Context,
        scratch: &mut Table,
        posterior: Option<&mut [f64]>,
    ) -> Result<Totals> {
        let (labels, stride) = (self.pairs.labels(), scratch.stride());
        self.for_workers(context, scratch, |workers, rows| {
            rows.fill(0.0);
            for (row, &label) in rows.chunks_exact_mut(stride).zip(&labels[self.pairs.of_workers(workers)]) {
                row[label as usize] = 1.0;
            }
            Ok(())
        })?;
        let start = &memory::zeroed(self.k)?;
        self.count(
            context,
            &Pass { combine: Combine::Sum, votes: self.votes, rows: scratch, start, known: self.known },
            posterior,
        )
    }

    /// The E-step: counts with the posterior that `parameters` give.
    pub fn expect(
        &mut self,
        context: &mut Context,
        parameters: &Parameters,
        posterior: Option<&mut [f64]>,
    ) -> Result<Totals> {
        self.count(context, &self.product(parameters), posterior)
    }

    /// The E-step without counting.
    pub fn evaluate(
        &self,
        context: &mut Context,
        parameters: &Parameters,
        posterior: Option<&mut [f64]>,
    ) -> Result<Totals> {
        run(context, self.threads, &self.product(parameters), (0..self.threads).map(|_| None), posterior)
    }

    fn product<'p>(&self, parameters: &'p Parameters) -> Pass<'p>
    where
        'a: 'p,
    {
        let Parameters { priors, errors } = parameters;
        Pass { combine: Combine::Product, votes: self.votes, rows: errors, start: priors, known: self.known }
    }

    fn count(&mut self, context: &mut Context, pass: &Pass, posterior: Option<&mut [f64]>) -> Result<Totals> {
        let parts = 1 + self.spare_counts.len();
        let mut tables = std::iter::once(&mut self.counts).chain(&mut self.spare_counts);
        let totals = run(context, parts, pass, (0..parts).map(|_| tables.next()), posterior)?;
        if parts > 1 || self.history.is_some() {
            let (instruction_set, pairs) = (context.instruction_set, self.pairs);
            for_workers(context, self.threads, pairs, &mut self.counts, |workers, counts| {
                for other in self.spare_counts.iter().chain(self.history) {
                    let other = other.span(pairs.of_workers(workers.clone()));
                    dispatch!(instruction_set, _ => add(counts, other));
                }
                Ok(())
            })?;
        }
        Ok(totals)
    }

    /// Gives `work` ranges of workers with their rows of `table`, in parallel, and returns its results.
    pub fn for_workers<R: Send>(
        &self,
        context: &mut Context,
        table: &mut Table,
        work: impl Fn(Range<usize>, &mut [f64]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        for_workers(context, self.threads, self.pairs, table, work)
    }
}

fn for_workers<R: Send>(
    context: &mut Context,
    threads: usize,
    pairs: &Pairs,
    table: &mut Table,
    work: impl Fn(Range<usize>, &mut [f64]) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    /// Handing over fewer doubles than this takes longer than working on them.
    const LEAST_SHARE: usize = 2048;
    let (stride, mut rest) = (table.stride(), table.values_mut());
    let threads = threads.min(rest.len() / LEAST_SHARE).max(1);
    let steps = pairs.split(threads.max(rest.len() / STEP_LEN)).map(|workers| {
        let rows = rest.split_off_mut(..pairs.of_workers(workers.clone()).len() * stride);
        (workers, rows.unwrap_or_default())
    });
    context.map(threads, steps, |(workers, rows), _| work(workers, rows))
}

/// Runs one part of the pass for each item of `counts`.
fn run<'t>(
    context: &mut Context,
    threads: usize,
    pass: &Pass,
    counts: impl ExactSizeIterator<Item = Option<&'t mut Table>> + Send,
    mut posterior: Option<&mut [f64]>,
) -> Result<Totals> {
    let (k, instruction_set) = (pass.start.len(), context.instruction_set);
    let parts = pass.votes.split(counts.len()).zip(counts).map(|(blocks, counts)| {
        (blocks, counts, posterior.as_mut().and_then(|rest| rest.split_off_mut(..tasks_in(blocks).len() * k)))
    });
    let parts = context.map(threads, parts, |(blocks, mut counts, posterior), pulse| {
        for step in counts.iter_mut().flat_map(|counts| counts.values_mut().chunks_mut(STEP_LEN)) {
            pulse.check()?;
            step.fill(0.0);
        }
        pass.run(instruction_set, blocks, counts, posterior, pulse)
    })?;
    let sum = |mut all: Totals, part: Totals| {
        add(&mut all.classes, &part.classes);
        Totals { log_likelihood: all.log_likelihood + part.log_likelihood, ..all }
    };
    Ok(parts.into_iter().reduce(sum).expect("a pass has a part"))
}

/// Adds `values` to `sums`, element by element.
#[inline(always)]
pub fn add(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
