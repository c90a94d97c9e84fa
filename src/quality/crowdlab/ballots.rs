//! The votes in the order of the classifier's rows, and parallel passes over them.

use crate::annotations::{Annotations, Ids, Pairs};
use crate::error::ensure;
use crate::noise::Probabilities;
use crate::quality::{add, step_for};
use crate::{Context, Result, memory};

/// Each task's votes, as numbers of (worker, label) pairs.
pub(super) struct Ballots<'a> {
    pub pairs: &'a Pairs,
    pub by_task: Vec<&'a [u32]>,
    n_classes: usize,
    n_votes: usize,
}

impl<'a> Ballots<'a> {
    pub fn new(
        context: &mut Context,
        annotations: &'a Annotations,
        pred_probs: Option<&Probabilities>,
    ) -> Result<Self> {
        let (n_tasks, k, votes) = (annotations.n_tasks(), annotations.n_classes(), annotations.votes());
        let (rows, columns) = pred_probs.map_or((n_tasks, k), |probs| (probs.rows(), probs.classes()));
        ensure!(rows == n_tasks, "pred_probs has {rows} rows, but the annotations have {n_tasks} tasks");
        // Indices say which column each class has, even if the last classes got no vote.
        let are_indices = matches!(*annotations.names().classes, Ids::Indices(_));
        ensure!(
            columns == k || (columns > k && are_indices),
            "pred_probs has {columns} columns, but the annotations have {k} classes"
        );
        context.report(c"weighing votes", 0, 0)?;
        let mut by_task = context.filled(n_tasks, &[][..])?;
        for block in votes.blocks() {
            context.poll()?;
            for bucket in votes.buckets(block) {
                bucket.tasks().for_each(|(task, votes)| by_task[task] = votes);
            }
        }
        Ok(Self { pairs: annotations.pairs(), by_task, n_classes: columns, n_votes: votes.len() })
    }

    pub fn n_classes(&self) -> usize {
        self.n_classes
    }

    pub fn has_voted(&self, worker: usize) -> bool {
        !self.pairs.of_worker(worker).is_empty()
    }

    /// The number of workers that have votes.
    pub fn n_voters(&self) -> usize {
        (0..self.pairs.n_workers()).filter(|&worker| self.has_voted(worker)).count()
    }

    pub fn any_has_several(&self) -> bool {
        self.by_task.iter().any(|votes| votes.len() >= 2)
    }

    /// The mean number of votes of the tasks that have any.
    pub fn mean_votes(&self) -> f64 {
        self.n_votes as f64 / self.by_task.iter().filter(|votes| !votes.is_empty()).count() as f64
    }

    #[inline(always)]
    pub fn label(&self, vote: u32) -> usize {
        self.pairs.labels()[vote as usize] as usize
    }

    #[inline(always)]
    pub fn worker(&self, vote: u32) -> usize {
        self.pairs.workers()[vote as usize] as usize
    }

    /// The share of these votes that are for `label`; NaN if there are none.
    #[inline]
    pub fn share_for(&self, votes: &[u32], label: u32) -> f64 {
        votes.iter().filter(|&&vote| self.label(vote) == label as usize).count() as f64 / votes.len() as f64
    }

    /// Calls `visit` with each task, its votes and its equal share of `out`. Each thread has a state of its
    /// own, and these are returned in the order of their tasks.
    pub fn visit<T: Send, S: Send>(
        &self,
        context: &mut Context,
        out: &mut [T],
        new_state: impl Fn() -> Result<S> + Sync,
        visit: impl Fn(&mut S, usize, &[u32], &mut [T]) + Sync,
    ) -> Result<Vec<S>> {
        let (n_tasks, width) = (self.by_task.len(), out.len() / self.by_task.len());
        let numbers = n_tasks.saturating_mul(self.n_classes).saturating_add(2 * self.n_votes);
        // A state may have numbers for each worker or pair, which many threads must not multiply.
        let most_threads = 1 + numbers / (self.pairs.len() + self.pairs.n_workers());
        let threads = context.threads_for(numbers).min(most_threads);
        let (share, step) = (n_tasks.div_ceil(threads), step_for(numbers / n_tasks));
        let parts = self.by_task.chunks(share).zip(out.chunks_mut(share * width)).enumerate();
        context.map(threads, parts, |(part, (ballots, out)), pulse| {
            let (mut state, mut task) = (new_state()?, part * share);
            for (ballots, out) in ballots.chunks(step).zip(out.chunks_mut(step * width)) {
                pulse.check()?;
                for (votes, out) in ballots.iter().zip(out.chunks_exact_mut(width)) {
                    visit(&mut state, task, votes, out);
                    task += 1;
                }
            }
            Ok(state)
        })
    }

    /// `len` rows of sums, to which `visit` adds for each task that has votes.
    pub fn total<const N: usize>(
        &self,
        context: &mut Context,
        len: usize,
        visit: impl Fn(&mut [[f64; N]], usize, &[u32]) + Sync,
    ) -> Result<Vec<[f64; N]>> {
        let nothing = &mut memory::filled(self.by_task.len(), ())?;
        let new_sums = || memory::filled(len, [0.0; N]);
        let parts = self.visit(context, nothing, new_sums, |sums, task, votes, _| {
            if !votes.is_empty() {
                visit(sums, task, votes);
            }
        })?;
        Ok(merge(parts))
    }
}

/// The sum of several threads' tables.
pub(super) fn merge<const N: usize>(parts: impl IntoIterator<Item = Vec<[f64; N]>>) -> Vec<[f64; N]> {
    let merged = parts.into_iter().reduce(|mut all, part| {
        add(all.as_flattened_mut(), part.as_flattened());
        all
    });
    merged.unwrap_or_default()
}

/// One task's votes by class, in time that does not grow with the classes.
pub(super) struct Count {
    by_class: Vec<u32>,
    /// The classes that have votes come first.
    classes: Vec<u32>,
    n_voted: usize,
}

impl Count {
    pub fn new(n_classes: usize) -> Result<Self> {
        Ok(Self { by_class: memory::zeroed(n_classes)?, classes: memory::zeroed(n_classes + 1)?, n_voted: 0 })
    }

    /// Forgets the last task, and counts these votes.
    #[inline(always)]
    pub fn set(&mut self, ballots: &Ballots, votes: &[u32]) {
        self.classes[..self.n_voted].iter().for_each(|&class| self.by_class[class as usize] = 0);
        self.n_voted = 0;
        for class in votes.iter().map(|&vote| ballots.label(vote)) {
            self.classes[self.n_voted] = class as u32;
            self.n_voted += usize::from(self.by_class[class] == 0);
            self.by_class[class] += 1;
        }
    }

    #[inline(always)]
    pub fn of(&self, class: usize) -> u32 {
        self.by_class[class]
    }

    /// Each class that has votes, and how many.
    #[inline(always)]
    pub fn voted(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        self.classes[..self.n_voted].iter().map(|&class| (class as usize, self.of(class as usize)))
    }

    /// The classes with the most votes.
    #[inline(always)]
    pub fn leaders(&self) -> impl Iterator<Item = usize> {
        let most = self.voted().map(|(_, votes)| votes).max();
        self.voted().filter(move |&(_, votes)| Some(votes) == most).map(|(class, _)| class)
    }
}
