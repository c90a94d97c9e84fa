//! The task-major layout that every pass reads.
//!
//! Consecutive tasks form a block. Within a block, tasks with equally many votes form a bucket, so that the
//! loops over a bucket have no branch to mispredict. A vote is the number of its (worker, label) pair, and a
//! task's votes are sorted, so the layout does not depend on the order of the rows.

use crate::Buffer;
use std::ops::Range;

/// Every task's votes.
#[derive(Debug)]
pub struct Votes {
    /// Block by block, bucket by bucket, task by task. Each is below `n_pairs`.
    pub(super) pairs: Buffer<u32>,
    pub(super) n_pairs: usize,
    /// The number of votes. There may be gaps between the blocks.
    pub(super) len: usize,
    /// Each block's tasks in bucket order, counted from its first task.
    pub(super) order: Buffer<u16>,
    pub(super) blocks: Vec<Block>,
}

/// Consecutive tasks.
#[derive(Debug)]
pub struct Block {
    /// The tasks.
    pub tasks: Range<usize>,
    pub(super) votes: Range<usize>,
    /// Votes a task, and the number of tasks that have so many.
    pub(super) sizes: Vec<(u32, u32)>,
}

/// Tasks of one block that have equally many votes.
#[derive(Clone, Copy, Debug)]
pub struct Bucket<'a> {
    /// How many votes each has. It may be 0.
    pub votes_per_task: usize,
    /// The block's first task.
    pub first_task: usize,
    /// The tasks, counted from `first_task`.
    pub offsets: &'a [u16],
    /// Their votes, task by task.
    pub votes: &'a [u32],
}

impl<'a> Bucket<'a> {
    /// Each task and its votes.
    #[inline]
    pub fn tasks(self) -> impl ExactSizeIterator<Item = (usize, &'a [u32])> {
        let n = self.votes_per_task;
        self.offsets
            .iter()
            .enumerate()
            .map(move |(i, &offset)| (self.first_task + usize::from(offset), &self.votes[i * n..][..n]))
    }
}

impl Votes {
    /// How many votes there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of tasks, with or without votes.
    pub fn n_tasks(&self) -> usize {
        self.order.len()
    }

    /// Every vote is below this.
    pub fn n_pairs(&self) -> usize {
        self.n_pairs
    }

    /// The blocks, in the order of their tasks.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The buckets of one of these blocks, by increasing number of votes.
    #[inline]
    pub fn buckets<'a>(&'a self, block: &'a Block) -> impl Iterator<Item = Bucket<'a>> {
        let (mut offsets, mut votes) = (&self.order[block.tasks.clone()], &self.pairs[block.votes.clone()]);
        block.sizes.iter().map(move |&(votes_per_task, n_tasks)| {
            let (votes_per_task, n_tasks) = (votes_per_task as usize, n_tasks as usize);
            let (own_offsets, own_votes);
            (own_offsets, offsets) = offsets.split_at(n_tasks);
            (own_votes, votes) = votes.split_at(n_tasks * votes_per_task);
            Bucket { votes_per_task, first_task: block.tasks.start, offsets: own_offsets, votes: own_votes }
        })
    }

    /// Each task of some of these blocks and its votes, in the layout's order.
    #[inline]
    pub fn tasks_of<'a>(&'a self, blocks: &'a [Block]) -> impl Iterator<Item = (usize, &'a [u32])> {
        blocks.iter().flat_map(|block| self.buckets(block)).flat_map(Bucket::tasks)
    }

    /// Each task and its votes, in the layout's order.
    #[inline]
    pub fn tasks(&self) -> impl Iterator<Item = (usize, &[u32])> {
        self.tasks_of(&self.blocks)
    }

    /// Splits the blocks into `parts` runs with about as many votes each. A run may be empty.
    pub fn split(&self, parts: usize) -> impl ExactSizeIterator<Item = &[Block]> + Clone + Send {
        let middle = |block: &Block| block.votes.start + block.votes.len() / 2;
        let boundary = move |part: usize| match part {
            _ if part == parts => self.blocks.len(),
            _ => self.blocks.partition_point(|block| middle(block) < self.pairs.len() * part / parts),
        };
        (0..parts).map(move |part| &self.blocks[boundary(part)..boundary(part + 1)])
    }
}

/// The tasks that a run of blocks covers.
pub fn tasks_in(blocks: &[Block]) -> Range<usize> {
    blocks.first().zip(blocks.last()).map_or(0..0, |(first, last)| first.tasks.start..last.tasks.end)
}
