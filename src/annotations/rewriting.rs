//! Derives one layout of votes from another.

use super::grouping::order_by_count;
use super::votes::{Block, Votes};
use crate::{Buffer, Context, Result, memory};

impl Votes {
    /// A copy in which `edit` has changed each task's votes. It returns how many of them to keep, which it
    /// leaves in order at the front, each below `n_pairs`.
    pub fn rewritten(
        &self,
        context: &mut Context,
        n_pairs: usize,
        edit: impl Fn(&mut [u32]) -> usize + Sync,
    ) -> Result<Self> {
        let (mut pairs, mut order) = (Buffer::zeroed(self.pairs.len())?, Buffer::zeroed(self.n_tasks())?);
        let (mut pairs_left, mut order_left) = (&mut *pairs, &mut *order);
        let mut used = 0;
        let parts = self.blocks.iter().map(|block| {
            let start = used;
            used += block.votes.len();
            let votes = pairs_left.split_off_mut(..block.votes.len()).unwrap_or_default();
            (block, start, votes, order_left.split_off_mut(..block.tasks.len()).unwrap_or_default())
        });
        let threads = context.threads_for(4 * self.len());
        let blocks = context.map(threads, parts, |(block, start, votes, order), _| {
            let mut edited = memory::copied(&self.pairs[block.votes.clone()])?;
            let (mut starts, mut counts) =
                (memory::zeroed::<u32>(order.len())?, memory::zeroed::<u32>(order.len())?);
            let mut at = 0;
            for bucket in self.buckets(block) {
                for &task in bucket.offsets {
                    let kept = edit(&mut edited[at..at + bucket.votes_per_task]);
                    (starts[usize::from(task)], counts[usize::from(task)]) = (at as u32, kept as u32);
                    at += bucket.votes_per_task;
                }
            }
            let sizes = order_by_count(&counts, order)?;
            let mut len = 0;
            for &task in order.iter() {
                for &vote in
                    &edited[starts[usize::from(task)] as usize..][..counts[usize::from(task)] as usize]
                {
                    // The kernel relies on this.
                    assert!((vote as usize) < n_pairs);
                    votes[len] = vote;
                    len += 1;
                }
            }
            Ok(Block { tasks: block.tasks.clone(), votes: start..start + len, sizes })
        })?;
        Ok(Self { len: blocks.iter().map(|block| block.votes.len()).sum(), pairs, n_pairs, order, blocks })
    }
}
