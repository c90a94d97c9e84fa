//! The (worker, label) pairs that occur. A model keeps one row of numbers for each.

use crate::{Context, Result, memory};
use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Distinct (worker, label) pairs, numbered in sorted order.
#[derive(Debug, PartialEq, Eq)]
pub struct Pairs {
    /// Where each worker's pairs start, and where the last one's end.
    starts: Vec<u32>,
    workers: Vec<u32>,
    labels: Vec<u32>,
}

impl Pairs {
    /// From distinct pairs in increasing order, whose workers are below `n_workers`.
    pub fn from_sorted(
        context: &mut Context,
        n_workers: usize,
        pairs: impl IntoIterator<Item = (u32, u32)>,
    ) -> Result<Self> {
        let (mut starts, pairs) = (memory::zeroed::<u32>(n_workers + 1)?, pairs.into_iter());
        let (mut workers, mut labels) =
            (memory::with_capacity(pairs.size_hint().0)?, memory::with_capacity(pairs.size_hint().0)?);
        context.in_turn(pairs, 5, |(worker, label)| {
            memory::push(&mut workers, worker)?;
            memory::push(&mut labels, label).map(|()| starts[worker as usize + 1] = labels.len() as u32)
        })?;
        // A worker without pairs ends where the one before does.
        starts.iter_mut().fold(0, |before, end| {
            *end = before.max(*end);
            *end
        });
        Ok(Self { starts, workers, labels })
    }

    /// From pairs in any order, with repeats.
    pub fn from_unsorted(
        context: &mut Context,
        n_workers: usize,
        pairs: impl IntoIterator<Item = (u32, u32)>,
    ) -> Result<Self> {
        let mut keys = context
            .collect(pairs.into_iter().map(|(worker, label)| u64::from(worker) << 32 | u64::from(label)))?;
        context.sort_by_key(&mut keys, |&key| key)?;
        keys.dedup();
        Self::from_sorted(context, n_workers, keys.iter().map(|&key| ((key >> 32) as u32, key as u32)))
    }

    /// From a `[worker][label]` table of `k` labels, in which 1 marks a pair that occurs. It writes each such pair's
    /// number to its place in `numbers`.
    pub(super) fn from_marks(
        context: &mut Context,
        marks: &[AtomicU8],
        k: usize,
        numbers: &mut [u32],
    ) -> Result<Self> {
        let len = marks.iter().map(|mark| usize::from(mark.load(Relaxed))).sum::<usize>();
        let (mut workers, mut labels) = (memory::zeroed(len + 1)?, memory::zeroed(len + 1)?);
        let (mut starts, mut next) = (memory::zeroed(marks.len() / k + 1)?, 0);
        let rows = marks.chunks_exact(k).zip(numbers.chunks_exact_mut(k)).zip(&mut starts[1..]).zip(0..);
        context.in_turn(rows, 2 * k, |(((marks, numbers), end), worker)| {
            // Which pairs occur cannot be predicted, so each is written, and the next may overwrite it.
            for ((mark, number), label) in marks.iter().zip(numbers).zip(0..) {
                (workers[next], labels[next], *number) = (worker, label, next as u32);
                next += usize::from(mark.load(Relaxed));
            }
            *end = next as u32;
            Ok(())
        })?;
        workers.pop();
        labels.pop();
        Ok(Self { starts, workers, labels })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The number of workers, with or without pairs.
    pub fn n_workers(&self) -> usize {
        self.starts.len() - 1
    }

    /// The pairs of one worker.
    #[inline]
    pub fn of_worker(&self, worker: usize) -> Range<usize> {
        self.of_workers(worker..worker + 1)
    }

    /// The pairs of consecutive workers.
    #[inline]
    pub fn of_workers(&self, workers: Range<usize>) -> Range<usize> {
        self.starts[workers.start] as usize..self.starts[workers.end] as usize
    }

    /// Each pair's worker.
    #[inline]
    pub fn workers(&self) -> &[u32] {
        &self.workers
    }

    /// Each pair's label.
    #[inline]
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// One pair's worker and label.
    #[inline]
    pub fn get(&self, pair: usize) -> (u32, u32) {
        (self.workers[pair], self.labels[pair])
    }

    /// Each pair's number among `all`, once it is renamed.
    pub fn numbers_in(
        &self,
        context: &mut Context,
        all: &Self,
        rename: impl Fn((u32, u32)) -> (u32, u32) + Sync,
    ) -> Result<Vec<u32>> {
        context.tabulate(self.len(), 10, |pair| {
            let (worker, label) = rename(self.get(pair));
            all.find(worker as usize, label).unwrap_or(0) as u32
        })
    }

    /// Every (worker, label).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, u32)> + Clone {
        self.workers.iter().copied().zip(self.labels.iter().copied())
    }

    /// The number of a pair, if it occurs.
    #[inline]
    pub fn find(&self, worker: usize, label: u32) -> Option<usize> {
        let own = (worker < self.n_workers()).then(|| self.of_worker(worker))?;
        let labels = &self.labels[own.clone()];
        // Most workers have given every label up to this one, and then it is in its own place.
        let guess = (labels.get(label as usize) == Some(&label)).then_some(label as usize);
        guess.or_else(|| labels.binary_search(&label).ok()).map(|offset| own.start + offset)
    }

    /// Splits some workers into `parts` ranges with about as many pairs each.
    pub fn split(
        &self,
        workers: Range<usize>,
        parts: usize,
    ) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
        let (own, Range { start, end }) = (self.of_workers(workers.clone()), workers);
        let boundary = move |part: usize| match part {
            _ if part == parts => end,
            _ => {
                start
                    + self.starts[start..end]
                        .partition_point(|&first| (first as usize) < own.start + own.len() * part / parts)
            }
        };
        (0..parts).map(move |part| boundary(part)..boundary(part + 1))
    }
}
