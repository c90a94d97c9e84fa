//! Groups checked rows by task. Rows are first dealt to blocks and then ordered within each block, so that
//! neither step leaves the cache and no two threads write to one place.

use super::votes::{Block, Votes};
use super::{Pairs, counting, sorting};
use crate::{Buffer, Context, InstructionSet, MISSING, Result, memory};
use bytemuck::Pod;
use fearless_simd::dispatch;
use std::sync::atomic::AtomicU8;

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

/// A task in the upper half, and in the lower one a number for a (worker, label) pair.
type Packed = u64;

/// A dealt vote: its task within the block, above its pair's number. The narrower, the less memory moves between
/// the threads.
trait Card: Pod + Into<u64> + Send + Sync {
    /// The bits of the pair's number, in blocks of 2 to the power `shift` tasks.
    fn number_bits(shift: u32) -> u32 {
        (8 * size_of::<Self>() as u32 - shift).min(u32::BITS)
    }

    /// Keeps the low bits.
    fn cut(bits: u64) -> Self;
}

impl Card for u32 {
    fn cut(bits: u64) -> Self {
        bits as u32
    }
}

impl Card for u64 {
    fn cut(bits: u64) -> Self {
        bits
    }
}

impl Rows<'_> {
    /// Hands `take` the rows of one chunk that have a label, a few hundred at a time.
    #[inline(always)]
    fn pack(
        &self,
        chunk: usize,
        chunk_len: usize,
        number: impl Fn(u32, u32) -> u32,
        mut take: impl FnMut(&mut [Packed]),
    ) {
        const STEP: usize = 512;
        let (base, end) = (self.base, self.tasks.len().min((chunk + 1) * chunk_len));
        let index = move |value: i32| value.wrapping_sub(base) as u32;
        let mut packed = [0; STEP];
        for step in (chunk * chunk_len..end).step_by(STEP).map(|start| start..end.min(start + STEP)) {
            let (labels, mut any_missing) = (&self.labels[step.clone()], false);
            let rows = self.tasks[step.clone()].iter().zip(&self.workers[step]).zip(labels);
            for (packed, ((&task, &worker), &label)) in packed.iter_mut().zip(rows) {
                *packed = u64::from(index(task)) << 32 | u64::from(number(index(worker), index(label)));
                any_missing |= label == MISSING;
            }
            let mut len = labels.len();
            if any_missing {
                len = 0;
                for (row, &label) in labels.iter().enumerate() {
                    packed[len] = packed[row];
                    len += usize::from(label != MISSING);
                }
            }
            take(&mut packed[..len]);
        }
    }
}

/// How the work is cut up. It depends on the sizes alone, never on the threads.
#[derive(Clone, Copy)]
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
        let votes_per_block = (n_rows / 16).clamp(8192, 32_768).max(n_rows / MOST_BLOCKS);
        let tasks_per_block = (n_tasks as u64 * votes_per_block as u64 / n_rows.max(1) as u64).max(1);
        let shift = tasks_per_block.ilog2().min(u16::BITS);
        let n_blocks = n_tasks.div_ceil(1 << shift).max(1);
        let chunk_len = (n_blocks * 256).max(1 << 14);
        Self { shift, n_blocks, chunk_len, n_chunks: n_rows.div_ceil(chunk_len) }
    }
}

pub(super) fn group(context: &mut Context, rows: &Rows) -> Result<(Pairs, Votes)> {
    let plan = Plan::new(rows.tasks.len(), rows.n_tasks);
    if (rows.n_workers as u64).saturating_mul(rows.n_classes as u64) <= 1 << u32::number_bits(plan.shift) {
        group_with::<u32>(context, rows, plan)
    } else {
        group_with::<u64>(context, rows, plan)
    }
}

fn group_with<C: Card>(context: &mut Context, rows: &Rows, plan: Plan) -> Result<(Pairs, Votes)> {
    let threads = context.threads_for(rows.tasks.len().saturating_mul(6) + rows.n_tasks);
    let mut dealer = Dealer::<C> {
        rows,
        threads,
        cursors: memory::zeroed(memory::elements([plan.n_chunks, plan.n_blocks])?)?,
        dealt: Buffer::zeroed(rows.tasks.len())?,
        plan,
    };
    let (k, slots) = (rows.n_classes as u32, rows.n_workers.saturating_mul(rows.n_classes));
    let pairs = if slots <= (4 * rows.tasks.len() + 4096).min(u32::MAX as usize) {
        // Each vote is dealt as its place in a table of all pairs, and numbered once it is known which occur.
        let occurs = memory::zeroed::<AtomicU8>(slots)?;
        let slot = move |worker: u32, label: u32| worker.wrapping_mul(k).wrapping_add(label);
        dealer.deal(context, slot, Some(&occurs))?;
        let mut numbers = Buffer::<u32>::zeroed(slots)?;
        let pairs = Pairs::from_marks(context, &occurs, rows.n_classes, &mut numbers)?;
        if pairs.len() < slots {
            let votes = dealer.gather(context, pairs.len(), Some(&numbers))?;
            return Ok((pairs, votes));
        }
        pairs
    } else {
        // A table of all pairs would outgrow the rows.
        let given = rows.workers.iter().zip(rows.labels).filter(|row| *row.1 != MISSING);
        let given = given.map(|(worker, label)| ((worker - rows.base) as u32, (label - rows.base) as u32));
        let pairs = Pairs::from_unsorted(context, rows.n_workers, given)?;
        dealer.deal(context, |worker, label| pairs.find(worker as usize, label).unwrap_or(0) as u32, None)?;
        pairs
    };
    let votes = dealer.gather(context, pairs.len(), None)?;
    Ok((pairs, votes))
}

struct Dealer<'a, C> {
    rows: &'a Rows<'a>,
    plan: Plan,
    threads: usize,
    /// Each chunk of rows, ordered by block.
    dealt: Buffer<C>,
    /// For each chunk, where each block's share of it ends.
    cursors: Vec<u32>,
}

impl<C: Card> Dealer<'_, C> {
    /// Deals the votes as `number(worker, label)`, and marks those numbers in `occurs`.
    fn deal(
        &mut self,
        context: &mut Context,
        number: impl Fn(u32, u32) -> u32 + Sync + Copy,
        occurs: Option<&[AtomicU8]>,
    ) -> Result<()> {
        context.report(c"grouping", 0, 2)?;
        let (Plan { shift, n_blocks, chunk_len, .. }, rows) = (self.plan, self.rows);
        let instruction_set = context.instruction_set;
        let block = move |vote: Packed| (vote >> (32 + shift)) as usize;
        let card = move |vote: Packed| C::cut(vote >> 32 << C::number_bits(shift) | u64::from(vote as u32));
        let chunks = self.cursors.chunks_mut(n_blocks).zip(self.dealt.chunks_mut(chunk_len)).enumerate();
        context.for_each(self.threads, chunks, |(chunk, (shared_cursors, dealt)), _| {
            // Neighbouring chunks' cursors share cache lines, so each thread works on a copy.
            let mut cursors = Buffer::zeroed(n_blocks)?;
            dispatch!(instruction_set, _ => {
                rows.pack(chunk, chunk_len, number, #[inline(always)] |votes| {
                    counting::count(votes, block, &mut cursors);
                    if let Some(occurs) = occurs {
                        counting::mark(votes, |vote| vote as u32 as usize, occurs);
                    }
                });
                counting::starts(&mut cursors);
                rows.pack(chunk, chunk_len, number, #[inline(always)] |votes| counting::scatter(votes, block, card, &mut cursors, dealt));
            });
            shared_cursors.copy_from_slice(&cursors);
            Ok(())
        })
    }

    fn shares(&self, block: usize) -> impl Iterator<Item = &[C]> {
        let chunks = self.dealt.chunks(self.plan.chunk_len).zip(self.cursors.chunks(self.plan.n_blocks));
        chunks.map(move |(dealt, ends)| {
            &dealt[block.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[block] as usize]
        })
    }

    /// Builds the blocks. `numbers` translates the numbers that were dealt, and keeps their order.
    fn gather(&self, context: &mut Context, n_pairs: usize, numbers: Option<&[u32]>) -> Result<Votes> {
        context.report(c"grouping", 1, 2)?;
        let (block_len, n_tasks, mut n_votes) = (1 << self.plan.shift, self.rows.n_tasks, 0);
        let mut blocks = memory::collect((0..self.plan.n_blocks).map(|block| {
            let start = n_votes;
            n_votes += self.shares(block).map(<[C]>::len).sum::<usize>();
            let tasks = block * block_len..n_tasks.min((block + 1) * block_len);
            Block { tasks, votes: start..n_votes, sizes: Vec::new() }
        }))?;
        let (mut pairs, mut order) = (Buffer::zeroed(n_votes)?, Buffer::zeroed(n_tasks)?);
        let mut rest = &mut *pairs;
        let parts = blocks.iter_mut().zip(order.chunks_mut(block_len)).map(|(block, order)| {
            let votes = rest.split_off_mut(..block.votes.len()).unwrap_or_default();
            (block, order, votes)
        });
        let instruction_set = context.instruction_set;
        context.for_each(self.threads, parts.enumerate(), |(index, (block, order, votes)), _| {
            block.sizes = self.fill_block(instruction_set, index, order, votes)?;
            if let Some(numbers) = numbers {
                votes.iter_mut().for_each(|vote| *vote = numbers[*vote as usize]);
            }
            // The kernel relies on this, and another thread of the host could have changed the rows meanwhile.
            assert!(votes.iter().fold(true, |valid, &vote| valid & (vote < n_pairs as u32)));
            Ok(())
        })?;
        Ok(Votes { pairs, n_pairs, len: n_votes, order, blocks })
    }

    /// Orders one block's tasks and votes, and returns its buckets' sizes.
    fn fill_block(
        &self,
        instruction_set: InstructionSet,
        block: usize,
        order: &mut [u16],
        votes: &mut [u32],
    ) -> Result<Vec<(u32, u32)>> {
        let (mask, bits) = ((1 << self.plan.shift) - 1, C::number_bits(self.plan.shift));
        let task = move |card: C| (card.into() >> bits) as usize & mask;
        let number = move |card: C| (card.into() & ((1 << bits) - 1)) as u32;
        let mut cursors = memory::zeroed::<u32>(order.len())?;
        self.shares(block).for_each(|share| counting::count(share, task, &mut cursors));
        let sizes = order_by_count(&cursors, order)?;
        let (mut start, mut tasks) = (0, order.iter());
        for &(votes_per_task, n_tasks) in &sizes {
            for &task in tasks.by_ref().take(n_tasks as usize) {
                cursors[usize::from(task)] = start;
                start += votes_per_task;
            }
        }
        self.shares(block).for_each(|share| counting::scatter(share, task, number, &mut cursors, votes));
        let mut rest = votes;
        for &(votes_per_task, n_tasks) in &sizes {
            let bucket = rest.split_off_mut(..votes_per_task as usize * n_tasks as usize).unwrap_or_default();
            sorting::sort_runs(instruction_set, bucket, votes_per_task as usize);
        }
        Ok(sizes)
    }
}

/// Lists the tasks by increasing count, and returns each count that occurs with its number of tasks.
pub(super) fn order_by_count(counts: &[u32], order: &mut [u16]) -> Result<Vec<(u32, u32)>> {
    /// Counts below this are sorted by counting, and the few others by comparing.
    const SMALL: usize = 128;
    let bin = |count: u32| (count as usize).min(SMALL);
    let mut cursors = [0; SMALL + 1];
    counting::count(counts, bin, &mut cursors);
    let small = cursors[..SMALL].iter().enumerate().filter(|&(_, &n_tasks)| n_tasks > 0);
    let mut sizes = memory::collect(small.map(|(count, &n_tasks)| (count as u32, n_tasks)))?;
    counting::starts(&mut cursors);
    let tasks = memory::collect((0..counts.len()).map(|task| task as u16))?;
    counting::scatter(&tasks, |task| bin(counts[usize::from(task)]), |task| task, &mut cursors, order);
    let (large, count) = (&mut order[cursors[SMALL - 1] as usize..], |task: &u16| counts[usize::from(*task)]);
    large.sort_unstable_by_key(|task| (count(task), *task));
    for equal in large.chunk_by(|a, b| count(a) == count(b)) {
        memory::push(&mut sizes, (count(&equal[0]), equal.len() as u32))?;
    }
    Ok(sizes)
}
