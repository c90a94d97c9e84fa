//! The (worker, label) pairs that occur. A model keeps one row of numbers for each.

use crate::{Result, memory};
use std::ops::Range;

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
    pub fn from_sorted(n_workers: usize, pairs: impl IntoIterator<Item = (u32, u32)>) -> Result<Self> {
        let mut starts = memory::zeroed::<u32>(n_workers + 1)?;
        let (mut workers, mut labels) = (Vec::new(), Vec::new());
        for (worker, label) in pairs {
            starts[worker as usize + 1] += 1;
            memory::push(&mut workers, worker)?;
            memory::push(&mut labels, label)?;
        }
        for worker in 0..n_workers {
            starts[worker + 1] += starts[worker];
        }
        Ok(Self { starts, workers, labels })
    }

    /// From pairs in any order, with repeats.
    pub fn from_unsorted(n_workers: usize, pairs: impl IntoIterator<Item = (u32, u32)>) -> Result<Self> {
        let mut keys = memory::collect(
            pairs.into_iter().map(|(worker, label)| u64::from(worker) << 32 | u64::from(label)),
        )?;
        keys.sort_unstable();
        keys.dedup();
        Self::from_sorted(n_workers, keys.iter().map(|&key| ((key >> 32) as u32, key as u32)))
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
