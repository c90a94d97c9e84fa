//! Shares the passes and the M-steps between threads.

use super::kernel::{Combine, Pass, Totals};
use super::knowledge::TaskKnowledge;
use super::table::{LINE, Table, stride_for};
use crate::annotations::{Pairs, Votes, tasks_in};
use crate::sums::add;
use crate::{Context, Result, memory};
use fearless_simd::dispatch;
use std::ops::Range;

/// The doubles that one step of an M-step handles. They stay in the cache from one loop over them to the next.
const STEP_LEN: usize = 1 << 13;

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
    /// Whether those and the history are yet to be added to `counts`.
    is_apart: bool,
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
        // A thread's own counts pay if it sees several votes for each of their rows, or if they take little memory.
        let affordable = if pairs.len() * stride_for(k) <= 1 << 24 { 2 } else { 1 };
        let parts =
            threads.min(affordable.max(votes.len() / (2 * pairs.len()).max(1))).min(votes.blocks().len());
        let spare_counts = (1..parts).map(|_| Table::new(pairs.len(), k)).collect::<Result<_>>()?;
        Ok(Self {
            k,
            pairs,
            votes,
            known,
            history,
            counts: Table::new(pairs.len(), k)?,
            spare_counts,
            is_apart: false,
            threads,
        })
    }

    /// Hands over the table of counts, for other use until the next pass that counts.
    pub fn take_counts(&mut self) -> Result<Table> {
        Ok(std::mem::replace(&mut self.counts, Table::new(0, self.k)?))
    }

    /// Counts with each task's vote shares as its posterior, where a lone vote has `lone_smoothing` added to
    /// every class. With a classifier, the shares weigh its probabilities. `scratch` has a row for each pair.
    pub fn count_shares(
        &mut self,
        context: &mut Context,
        scratch: &mut Table,
        lone_smoothing: f64,
        posterior: Option<&mut [f64]>,
    ) -> Result<Totals> {
        let (labels, stride) = (self.pairs.labels(), scratch.stride());
        self.for_workers(context, scratch, |workers, rows| {
            rows.fill(0.0);
            for (row, &label) in rows.chunks_exact_mut(stride).zip(&labels[self.pairs.of_workers(workers)]) {
                match &self.known.classifier {
                    Some(classifier) => row[..self.k].copy_from_slice(classifier.crowd.row(label as usize)),
                    None => row[label as usize] = 1.0,
                }
            }
        })?;
        let lone_smoothing = if self.known.classifier.is_some() { 0.0 } else { lone_smoothing };
        let starts = [&memory::zeroed(self.k)?[..], &memory::filled(self.k, lone_smoothing)?];
        let pass =
            Pass { combine: Combine::Sum, votes: self.votes, rows: scratch, starts, known: self.known };
        let totals = self.count_apart(context, &pass, posterior)?;
        self.merge(context).map(|()| totals)
    }

    /// The E-step: counts with the posterior that `parameters` give.
    pub fn expect(&mut self, context: &mut Context, parameters: &Parameters) -> Result<Totals> {
        let totals = self.expect_apart(context, parameters, None)?;
        self.merge(context).map(|()| totals)
    }

    /// [`expect`](Self::expect), after which only [`maximise`](Self::maximise) can use the counts, until
    /// [`merge`](Self::merge). That saves a pass over them.
    pub fn expect_apart(
        &mut self,
        context: &mut Context,
        parameters: &Parameters,
        posterior: Option<&mut [f64]>,
    ) -> Result<Totals> {
        self.count_apart(context, &self.product(parameters), posterior)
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
        Pass {
            combine: Combine::Product,
            votes: self.votes,
            rows: errors,
            starts: [priors.as_slice(); 2],
            known: self.known,
        }
    }

    fn count_apart(
        &mut self,
        context: &mut Context,
        pass: &Pass,
        posterior: Option<&mut [f64]>,
    ) -> Result<Totals> {
        let parts = 1 + self.spare_counts.len();
        let mut tables = std::iter::once(&mut self.counts).chain(&mut self.spare_counts);
        let totals = run(context, parts, pass, (0..parts).map(|_| tables.next()), posterior)?;
        self.is_apart = true;
        if context.peers.is_some() {
            // Every rank has the whole history, so it is added last.
            let history = self.history.take();
            self.merge(context)?;
            context.sum_across([self.counts.values_mut()])?;
            self.counts.add(context, history)?;
            self.history = history;
        }
        Ok(totals)
    }

    /// The tables that are yet to be added to `counts`.
    fn apart(&self) -> impl Iterator<Item = &Table> {
        self.spare_counts.iter().chain(self.history).filter(|_| self.is_apart)
    }

    /// Makes `counts` whole.
    pub fn merge(&mut self, context: &mut Context) -> Result<()> {
        if self.apart().next().is_some() {
            let (mut counts, instruction_set) = (self.take_counts()?, context.instruction_set);
            self.for_workers(context, &mut counts, |workers, rows| {
                let own = self.pairs.of_workers(workers);
                dispatch!(instruction_set, _ => for table in self.apart() { add(rows, table.span(own.clone())) });
            })?;
            self.counts = counts;
        }
        self.is_apart = false;
        Ok(())
    }

    /// An M-step: `work` turns some workers' counts into their rows of `errors`, in place. It gets a row of scratch.
    pub fn maximise(
        &self,
        context: &mut Context,
        errors: &mut Table,
        work: impl Fn(&mut [f64], Range<usize>, &mut [f64]) + Sync,
    ) -> Result<()> {
        let instruction_set = context.instruction_set;
        let part = |scratch: &mut Table, workers: Range<usize>, rows: &mut [f64]| {
            let own = self.pairs.of_workers(workers.clone());
            rows.copy_from_slice(self.counts.span(own.clone()));
            dispatch!(instruction_set, _ => for table in self.apart() { add(rows, table.span(own.clone())) });
            work(scratch.values_mut(), workers, rows);
        };
        self.fold_workers(context, errors, || Table::new(1, self.k), part).map(drop)
    }

    /// Copies a table of a row for each pair.
    pub fn copy(&self, context: &mut Context, from: &Table, to: &mut Table) -> Result<()> {
        self.for_workers(context, to, |workers, rows| {
            rows.copy_from_slice(from.span(self.pairs.of_workers(workers)))
        })
    }

    /// Gives `work` ranges of workers with their rows of `table`, in parallel.
    pub fn for_workers(
        &self,
        context: &mut Context,
        table: &mut Table,
        work: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) -> Result<()> {
        self.fold_workers(context, table, || Ok(()), |(), workers, rows| work(workers, rows)).map(drop)
    }

    /// [`for_workers`](Self::for_workers), with a state for each thread.
    pub fn fold_workers<S: Send>(
        &self,
        context: &mut Context,
        table: &mut Table,
        start: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, Range<usize>, &mut [f64]) + Sync,
    ) -> Result<Vec<S>> {
        /// Handing over fewer doubles than this takes longer than working on them.
        const LEAST_SHARE: usize = 4096;
        let (stride, mut rest) = (table.stride(), table.values_mut());
        let (pairs, threads) = (self.pairs, self.threads.min(rest.len() / LEAST_SHARE).max(1));
        let len_of = |workers: &Range<usize>| pairs.of_workers(workers.clone()).len() * stride;
        let parts = pairs
            .split(0..pairs.n_workers(), threads)
            .map(|workers| (rest.split_off_mut(..len_of(&workers)), workers));
        context.map(threads, parts, |(rows, workers), pulse| {
            let (mut state, mut rest) = (start()?, rows.unwrap_or_default());
            for workers in pairs.split(workers, rest.len().div_ceil(STEP_LEN)) {
                pulse.check()?;
                let rows = rest.split_off_mut(..len_of(&workers)).unwrap_or_default();
                work(&mut state, workers, rows);
            }
            Ok(state)
        })
    }
}

/// Runs one part of the pass for each item of `counts`.
fn run<'t>(
    context: &mut Context,
    threads: usize,
    pass: &Pass,
    counts: impl ExactSizeIterator<Item = Option<&'t mut Table>> + Send,
    mut posterior: Option<&mut [f64]>,
) -> Result<Totals> {
    let (k, instruction_set) = (pass.starts[0].len(), context.instruction_set);
    let parts = pass.votes.split(counts.len()).zip(counts).map(|(blocks, counts)| {
        (blocks, counts, posterior.as_mut().and_then(|rest| rest.split_off_mut(..tasks_in(blocks).len() * k)))
    });
    // Other threads have just written most rows. Short ones come over faster in order than vote by vote.
    let is_reused = pass.votes.len() > 4 * threads * pass.votes.n_pairs();
    let fetched = if threads > 1 && is_reused && k <= 2 * LINE { pass.rows.values() } else { &[] };
    let parts = context.map(threads, parts, |(blocks, mut counts, posterior), pulse| {
        for step in counts.iter_mut().flat_map(|counts| counts.values_mut().chunks_mut(STEP_LEN)) {
            pulse.check()?;
            step.fill(0.0);
        }
        for step in fetched.chunks(STEP_LEN) {
            pulse.check()?;
            std::hint::black_box(step.iter().step_by(LINE).fold(0, |bits, value| bits ^ value.to_bits()));
        }
        pass.run(instruction_set, blocks, counts, posterior, pulse)
    })?;
    let sum = |mut all: Totals, part: Totals| {
        add(&mut all.classes, &part.classes);
        Totals { log_likelihood: all.log_likelihood + part.log_likelihood, ..all }
    };
    let mut totals = parts.into_iter().reduce(sum).expect("a pass has a part");
    context.sum_across([&mut totals.classes, std::slice::from_mut(&mut totals.log_likelihood)])?;
    Ok(totals)
}

/// Sums the threads' arrays, and then the ranks'.
pub fn sum_parts(context: &mut Context, mut parts: Vec<Vec<f64>>) -> Result<Vec<f64>> {
    let mut total = parts.swap_remove(0);
    parts.iter().for_each(|part| add(&mut total, part));
    context.sum_across([&mut total])?;
    Ok(total)
}
