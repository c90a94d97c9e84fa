//! Groups checked rows by task. Rows are first dealt to blocks and then ordered within each block, so that
//! neither step leaves the cache and no two threads write to one place.

use super::votes::{Block, Votes};
use super::{Pairs, sorting};
use crate::{Context, InstructionSet, MISSING, Result, memory};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Rows whose indices are known to be in range.
pub(super) struct Rows<'a> {
    pub tasks: &'a [i32],
    pub workers: &'a [i32],
    pub labels: &'a [i32],
    pub base: i32,
    pub n_tasks: usize,
    pub n_workers: usize,
    pub n_classes: usize,
}

impl Rows<'_> {
    /// The (task, worker, label) of each row in one chunk that has a label.
    #[inline(always)]
    fn votes(&self, chunk: usize, chunk_len: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        let range = chunk * chunk_len..self.tasks.len().min((chunk + 1) * chunk_len);
        let rows =
            self.tasks[range.clone()].iter().zip(&self.workers[range.clone()]).zip(&self.labels[range]);
        let base = self.base;
        let index = move |value: i32| (value - base) as u32 as usize;
        rows.filter(|&(_, &label)| label != MISSING)
            .map(move |((&task, &worker), &label)| (index(task), index(worker), index(label)))
    }
}

/// A vote on its way to its block.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Dealt {
    pair: u32,
    task_offset: u16,
}

// SAFETY: both fields are integers.
unsafe impl bytemuck::Zeroable for Dealt {}

/// How the work is cut up. It depends on the sizes alone, never on the threads.
struct Plan {
    /// A block has 2 to this power tasks.
    shift: u32,
    n_blocks: usize,
    chunk_len: usize,
    n_chunks: usize,
}

impl Plan {
    fn new(n_rows: usize, n_tasks: usize) -> Self {
        /// More blocks than this, and dealing would write to more places than the cache holds.
        const MOST_BLOCKS: usize = 1024;
        // Enough blocks to share out evenly, each large enough to fill its buckets.
        let votes_per_block = (n_rows / 32).clamp(4096, 32_768).max(n_rows / MOST_BLOCKS);
        let tasks_per_block = (n_tasks as u64 * votes_per_block as u64 / n_rows.max(1) as u64).max(1);
        let shift = tasks_per_block.ilog2().min(u16::BITS);
        let n_blocks = n_tasks.div_ceil(1 << shift);
        let chunk_len = (n_blocks * 256).max(1 << 14);
        Self { shift, n_blocks, chunk_len, n_chunks: n_rows.div_ceil(chunk_len) }
    }
}

pub(super) fn group(context: &mut Context, rows: &Rows) -> Result<(Pairs, Votes)> {
    let plan = Plan::new(rows.tasks.len(), rows.n_tasks);
    let threads = context.threads_for(rows.tasks.len().saturating_mul(6) + rows.n_tasks);
    // For each chunk of rows, where each block's share of it starts, and later where that share ends.
    let mut cursors = memory::zeroed::<u32>(memory::elements([plan.n_chunks, plan.n_blocks])?)?;
    let mut dealt = memory::zeroed::<Dealt>(rows.tasks.len())?;

    context.report(c"grouping", 0, 3)?;
    let (k, slots) = (rows.n_classes, rows.n_workers.saturating_mul(rows.n_classes));
    let pairs = if slots <= 4 * rows.tasks.len() + 4096 {
        let occurs = memory::zeroed::<AtomicU8>(slots)?;
        count(context, threads, rows, &plan, &mut cursors, |worker, label| {
            // Reading first keeps the threads from taking the cache line from each other.
            let mark = &occurs[worker * k + label];
            if mark.load(Relaxed) == 0 {
                mark.store(1, Relaxed);
            }
        })?;
        let all =
            (0..rows.n_workers).flat_map(|worker| (0..k).map(move |label| (worker as u32, label as u32)));
        let occurring = all.zip(&occurs).filter(|(_, mark)| mark.load(Relaxed) != 0);
        let pairs = Pairs::from_sorted(rows.n_workers, occurring.map(|(pair, _)| pair))?;
        let mut numbers = memory::zeroed::<u32>(slots)?;
        for (number, (worker, label)) in pairs.iter().enumerate() {
            numbers[worker as usize * k + label as usize] = number as u32;
        }
        deal(context, threads, rows, &plan, &mut cursors, &mut dealt, |worker, label| {
            numbers[worker * k + label]
        })?;
        pairs
    } else {
        // A table of all pairs would outgrow the rows.
        count(context, threads, rows, &plan, &mut cursors, |_, _| ())?;
        let all = rows.votes(0, rows.tasks.len()).map(|(_, worker, label)| (worker as u32, label as u32));
        let pairs = Pairs::from_unsorted(rows.n_workers, all)?;
        let number = |worker, label| pairs.find(worker, label as u32).unwrap_or_default() as u32;
        deal(context, threads, rows, &plan, &mut cursors, &mut dealt, number)?;
        pairs
    };

    context.report(c"grouping", 2, 3)?;
    let shares = Shares { dealt: &dealt, ends: &cursors, plan: &plan };
    let votes = gather(context, threads, &shares, rows.n_tasks, pairs.len())?;
    Ok((pairs, votes))
}

fn count(
    context: &mut Context,
    threads: usize,
    rows: &Rows,
    plan: &Plan,
    cursors: &mut [u32],
    note_pair: impl Fn(usize, usize) + Sync,
) -> Result<()> {
    context.for_each(threads, cursors.chunks_mut(plan.n_blocks).enumerate(), |(chunk, counts), _| {
        let shift = plan.shift;
        rows.votes(chunk, plan.chunk_len).for_each(|(task, worker, label)| {
            counts[task >> shift] += 1;
            note_pair(worker, label);
        });
        let mut start = 0;
        counts.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        Ok(())
    })
}

fn deal(
    context: &mut Context,
    threads: usize,
    rows: &Rows,
    plan: &Plan,
    cursors: &mut [u32],
    dealt: &mut [Dealt],
    pair_number: impl Fn(usize, usize) -> u32 + Sync,
) -> Result<()> {
    context.report(c"grouping", 1, 3)?;
    let chunks = cursors.chunks_mut(plan.n_blocks).zip(dealt.chunks_mut(plan.chunk_len)).enumerate();
    context.for_each(threads, chunks, |(chunk, (cursors, dealt)), _| {
        let shift = plan.shift;
        rows.votes(chunk, plan.chunk_len).for_each(|(task, worker, label)| {
            let cursor = &mut cursors[task >> shift];
            let task_offset = (task & ((1 << shift) - 1)) as u16;
            dealt[*cursor as usize] = Dealt { pair: pair_number(worker, label), task_offset };
            *cursor += 1;
        });
        Ok(())
    })
}

/// The dealt votes, found by block.
struct Shares<'a> {
    dealt: &'a [Dealt],
    ends: &'a [u32],
    plan: &'a Plan,
}

impl Shares<'_> {
    fn of(&self, block: usize) -> impl Iterator<Item = &[Dealt]> {
        let chunks = self.dealt.chunks(self.plan.chunk_len).zip(self.ends.chunks(self.plan.n_blocks));
        chunks.map(move |(dealt, ends)| {
            &dealt[block.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[block] as usize]
        })
    }
}

fn gather(
    context: &mut Context,
    threads: usize,
    shares: &Shares,
    n_tasks: usize,
    n_pairs: usize,
) -> Result<Votes> {
    let block_len = 1 << shares.plan.shift;
    let mut n_votes = 0;
    let mut blocks = memory::collect((0..shares.plan.n_blocks).map(|block| {
        let start = n_votes;
        n_votes += shares.of(block).map(<[Dealt]>::len).sum::<usize>();
        let tasks = block * block_len..n_tasks.min((block + 1) * block_len);
        Block { tasks, votes: start..n_votes, sizes: Vec::new() }
    }))?;
    let mut pairs = memory::zeroed::<u32>(n_votes)?;
    let mut order = memory::zeroed::<u16>(n_tasks)?;
    let mut rest = pairs.as_mut_slice();
    let parts = blocks.iter_mut().zip(order.chunks_mut(block_len)).map(|(block, order)| {
        let votes = rest.split_off_mut(..block.votes.len()).unwrap_or_default();
        (block, order, votes)
    });
    let instruction_set = context.instruction_set;
    context.for_each(threads, parts.enumerate(), |(index, (block, order, votes)), _| {
        block.sizes = fill_block(instruction_set, shares, index, order, votes)?;
        Ok(())
    })?;
    Ok(Votes { pairs, n_pairs, order, blocks })
}

/// Orders one block's tasks and votes, and returns its buckets' sizes.
fn fill_block(
    instruction_set: InstructionSet,
    shares: &Shares,
    block: usize,
    order: &mut [u16],
    votes: &mut [u32],
) -> Result<Vec<(u32, u32)>> {
    let mut cursors = memory::zeroed::<u32>(order.len())?;
    for share in shares.of(block) {
        share.iter().for_each(|vote| cursors[usize::from(vote.task_offset)] += 1);
    }
    let sizes = order_by_count(&cursors, order)?;
    let mut start = 0;
    order.iter().for_each(|&task| start += std::mem::replace(&mut cursors[usize::from(task)], start));
    for share in shares.of(block) {
        for vote in share {
            let cursor = &mut cursors[usize::from(vote.task_offset)];
            votes[*cursor as usize] = vote.pair;
            *cursor += 1;
        }
    }
    let mut rest = votes;
    for &(votes_per_task, n_tasks) in &sizes {
        let bucket = rest.split_off_mut(..votes_per_task as usize * n_tasks as usize).unwrap_or_default();
        sorting::sort_runs(instruction_set, bucket, votes_per_task as usize);
    }
    Ok(sizes)
}

/// Lists the tasks by increasing count, and returns each count that occurs with its number of tasks.
fn order_by_count(counts: &[u32], order: &mut [u16]) -> Result<Vec<(u32, u32)>> {
    /// Counts below this are sorted by counting, and the few others by comparing.
    const SMALL: usize = 128;
    let bin = |count: u32| (count as usize).min(SMALL);
    let mut cursors = [0; SMALL + 1];
    counts.iter().for_each(|&count| cursors[bin(count)] += 1);
    let small = cursors[..SMALL].iter().enumerate().filter(|&(_, &n_tasks)| n_tasks > 0);
    let mut sizes = memory::collect(small.map(|(count, &n_tasks)| (count as u32, n_tasks as u32)))?;
    let mut start = 0;
    cursors.iter_mut().for_each(|cursor| start += std::mem::replace(cursor, start));
    for (task, &count) in counts.iter().enumerate() {
        order[cursors[bin(count)]] = task as u16;
        cursors[bin(count)] += 1;
    }
    let (large, count) = (&mut order[cursors[SMALL - 1]..], |task: &u16| counts[usize::from(*task)]);
    large.sort_unstable_by_key(|task| (count(task), *task));
    for equal in large.chunk_by(|a, b| count(a) == count(b)) {
        memory::push(&mut sizes, (count(&equal[0]), equal.len() as u32))?;
    }
    Ok(sizes)
}
