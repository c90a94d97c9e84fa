//! The classes that each example could belong to, in batches that share a label.
//!
//! With few classes each has a slot. With many, only an example's most probable classes do, and the last
//! slot stands for all the rest, so that time and memory per example do not grow with the classes. The
//! choice ignores the label, which must not leak into the evidence.

use super::lanes::{LANES, Lanes};
use super::model::Tally;
use crate::noise::Examples;
use crate::{Context, Result, memory};
use bytemuck::Zeroable;

/// Up to this many classes each get a slot.
pub(super) const MAX_SLOTS: usize = 12;
/// The classes with a slot when there are more.
const TOP: usize = 7;
const BATCH_ROWS: usize = 1024;
/// Smaller probabilities carry no more evidence, and would lead to slow subnormal numbers.
const LEAST_PROBABILITY: f32 = 1e-12;

/// How many slots an example has.
pub(super) fn slots_for(classes: usize) -> usize {
    if classes <= MAX_SLOTS { classes } else { TOP + 1 }
}

/// One slot of `LANES` examples.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// For the rest, the number of classes.
    pub class: [u32; LANES],
    pub probability: Lanes,
    /// The posterior probability that the true class is this; for the rest, one of them but not the label.
    pub belief: Lanes,
}

/// What `LANES` examples have besides their slots.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// 1 for an example, and 0 for padding.
    pub present: Lanes,
    /// The label's share of the probability of the rest; 0 if it has a slot.
    pub share_of_rest: Lanes,
    /// The posterior probability that the label is right, if it has no slot.
    pub belief_in_rest: Lanes,
}

/// Some examples with one label.
pub(super) struct Batch {
    pub label: usize,
    classes: usize,
    rows: Vec<usize>,
    pub blocks: Vec<Block>,
    /// The slots of each block in turn.
    pub slots: Vec<Slot>,
}

/// An example's most probable classes.
#[derive(Clone, Copy)]
struct Top {
    classes: [u32; TOP],
    probabilities: [f32; TOP],
    rest: f32,
}

// SAFETY: every field is made of numbers, for which all zero bits are valid.
unsafe impl Zeroable for Top {}

impl Top {
    fn of(row: &[f64]) -> Self {
        let (mut classes, mut largest, mut sum) = ([0; TOP], [f64::MIN; TOP], 0.0);
        for (first, run) in (0..).step_by(LANES).zip(row.chunks(LANES)) {
            sum += run.iter().sum::<f64>();
            for (class, &value) in (first..).zip(run) {
                if value > largest[TOP - 1] {
                    let mut place = TOP - 1;
                    while place > 0 && value > largest[place - 1] {
                        (classes[place], largest[place]) = (classes[place - 1], largest[place - 1]);
                        place -= 1;
                    }
                    (classes[place], largest[place]) = (class, value);
                }
            }
        }
        let rest = (sum - largest.iter().sum::<f64>()) as f32;
        Self { classes, probabilities: largest.map(|value| value as f32), rest }
    }
}

/// All the examples, each believed to be in the class whose probability is largest for its threshold.
pub(super) fn batches(context: &mut Context, examples: &Examples, threads: usize) -> Result<Vec<Batch>> {
    let classes = examples.classes();
    let mut tops = Vec::new();
    if classes > MAX_SLOTS {
        tops = memory::zeroed(examples.rows())?;
        examples.probabilities().rewrite_by_rows(context, &mut tops, |_, rows, tops| {
            tops.iter_mut().zip(rows.chunks_exact(classes)).for_each(|(top, row)| *top = Top::of(row));
        })?;
    }
    let members = context.map(threads, 0..classes, |label, pulse| {
        let mut members = memory::with_capacity(examples.label_counts()[label])?;
        examples.for_class(label, pulse, |row, record| members.push((row, record.own)))?;
        Ok(members)
    })?;
    let pieces = members.iter().enumerate();
    let pieces = memory::collect(
        pieces.flat_map(|(label, all)| all.chunks(BATCH_ROWS).map(move |some| (label, some))),
    )?;
    let thresholds = examples.thresholds(context, None)?;
    let scales =
        memory::collect(thresholds.values().iter().map(|threshold| (1.0 / threshold) as f32).chain([0.0]))?;
    context.map(threads, pieces.into_iter(), |(label, members), _| {
        let mut batch = Batch::new(examples, &tops, label, members)?;
        batch.believe_most_confident(&scales);
        Ok(batch)
    })
}

impl Batch {
    fn new(examples: &Examples, tops: &[Top], label: usize, members: &[(usize, f64)]) -> Result<Self> {
        let (classes, zero) = (examples.classes(), [0.0; LANES]);
        let (width, count) = (slots_for(classes), members.len().div_ceil(LANES));
        let mut blocks =
            memory::filled(count, Block { present: zero, share_of_rest: zero, belief_in_rest: zero })?;
        let mut slots =
            memory::filled(count * width, Slot { class: [0; LANES], probability: zero, belief: zero })?;
        for ((block, slots), members) in
            blocks.iter_mut().zip(slots.chunks_mut(width)).zip(members.chunks(LANES))
        {
            block.present[..members.len()].fill(1.0);
            for lane in 0..LANES {
                let (row, own) = members[lane.min(members.len() - 1)];
                let mut set = |slot: usize, class: u32, probability: f32| {
                    (slots[slot].class[lane], slots[slot].probability[lane]) =
                        (class, probability.max(LEAST_PROBABILITY));
                };
                let Some(top) = tops.get(row) else {
                    (0..classes).for_each(|class| {
                        set(class, class as u32, examples.probabilities().get(row, class) as f32)
                    });
                    continue;
                };
                (0..TOP).for_each(|slot| set(slot, top.classes[slot], top.probabilities[slot]));
                set(TOP, classes as u32, top.rest);
                if !top.classes.contains(&(label as u32)) {
                    block.share_of_rest[lane] =
                        (own as f32 / top.rest.max(LEAST_PROBABILITY)).clamp(LEAST_PROBABILITY, 1.0);
                }
            }
        }
        Ok(Self {
            label,
            classes,
            rows: memory::collect(members.iter().map(|&(row, _)| row))?,
            blocks,
            slots,
        })
    }

    fn believe_most_confident(&mut self, scales: &[f32]) {
        for (block, slots) in self.blocks.iter().zip(self.slots.chunks_mut(slots_for(self.classes))) {
            for lane in 0..LANES {
                let best =
                    first_best(slots, |slot| slot.probability[lane] * scales[slot.class[lane] as usize]);
                slots[best].belief[lane] = block.present[lane];
            }
        }
    }

    /// The sums of the beliefs.
    pub fn tally(&self, classes: usize) -> Result<Tally> {
        let mut tally = Tally::new(self.label, classes)?;
        for (block, slots) in self.blocks.iter().zip(self.slots.chunks(slots_for(classes))) {
            tally.count(block, slots);
        }
        Ok(tally)
    }

    /// For each example: its row, the probability that its label is wrong, and the likeliest other class.
    pub fn verdicts(&self) -> impl Iterator<Item = (usize, f64, u32)> {
        let (width, label) = (slots_for(self.classes), self.label as u32);
        self.rows.iter().enumerate().map(move |(index, &row)| {
            let (block, lane) = (index / LANES, index % LANES);
            let slots = &self.slots[block * width..][..width];
            let (mut right, mut wrong) = (f64::from(self.blocks[block].belief_in_rest[lane]), 0.0);
            for slot in slots {
                let (belief, is_label) = (f64::from(slot.belief[lane]), f64::from(slot.class[lane] == label));
                right += belief * is_label;
                wrong += belief * (1.0 - is_label);
            }
            let other = |slot: &Slot| slot.class[lane] != label && slot.class[lane] != self.classes as u32;
            let best = first_best(slots, |slot| if other(slot) { slot.belief[lane] } else { -1.0 });
            (row, wrong / (right + wrong), slots[best].class[lane])
        })
    }
}

#[inline(always)]
fn first_best(slots: &[Slot], value: impl Fn(&Slot) -> f32) -> usize {
    let better =
        |best: (usize, f32), next: (usize, f32)| std::hint::select_unpredictable(next.1 > best.1, next, best);
    slots.iter().map(value).enumerate().fold((0, f32::MIN), better).0
}
