//! What a joint says about the classes and the data set.

use super::{Matrix, joint_from_counts};
use crate::{Context, Result, memory};

/// The noise of one class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassNoise {
    /// The class.
    pub class: usize,
    /// How many examples have this label and belong elsewhere.
    pub issues: u64,
    /// How many examples belong here and have another label.
    pub inverse_issues: u64,
    /// The share of the examples with this label that belong elsewhere. Quality is 1 minus this.
    pub noise: f64,
    /// The share of the examples that belong here that have another label.
    pub inverse_noise: f64,
}

/// Two classes that are confused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    /// The lower class or, for ordered pairs, the given one.
    pub first: usize,
    /// The higher class or, for ordered pairs, the true one.
    pub second: usize,
    /// How many examples.
    pub count: u64,
    /// Their share of all examples.
    pub share: f64,
}

/// A joint, and the number of examples behind it.
#[derive(Debug)]
pub struct Summary {
    joint: Matrix,
    examples: f64,
}

impl Summary {
    /// From a confident joint or a joint. `examples` defaults to the sum of `counts`.
    pub fn new(context: &Context, counts: &Matrix, examples: Option<usize>) -> Result<Self> {
        super::checks::check_counts(context, "joint", counts, counts.classes())?;
        let joint = joint_from_counts(context, counts)?;
        Ok(Self { joint, examples: examples.map_or_else(|| counts.values().iter().sum(), |n| n as f64) })
    }

    /// The share of the labels that are right.
    pub fn health(&self) -> f64 {
        (0..self.joint.classes()).map(|class| self.joint[[class, class]]).sum()
    }

    /// How many labels are wrong.
    pub fn issues(&self) -> u64 {
        self.count(1.0 - self.health())
    }

    /// Every class, the noisiest first.
    pub fn classes(&self) -> Result<Vec<ClassNoise>> {
        let (given, truly) = (self.joint.row_sums()?, self.joint.column_sums()?);
        let mut classes = memory::collect((0..given.len()).map(|class| {
            let right = self.joint[[class, class]];
            let (wrong, missed) = (given[class] - right, truly[class] - right);
            ClassNoise {
                class,
                issues: self.count(wrong),
                inverse_issues: self.count(missed),
                noise: wrong / given[class].max(f64::MIN_POSITIVE),
                inverse_noise: missed / truly[class].max(f64::MIN_POSITIVE),
            }
        }))?;
        classes.sort_unstable_by(|a, b| b.noise.total_cmp(&a.noise).then(a.class.cmp(&b.class)));
        Ok(classes)
    }

    /// Up to `most` pairs of classes, the most confused first. Unless `ordered`, a pair counts both ways.
    pub fn overlaps(&self, ordered: bool, most: usize) -> Result<Vec<Overlap>> {
        let classes = self.joint.classes();
        let pairs = (0..classes).flat_map(|first| (0..classes).map(move |second| (first, second)));
        let pairs = pairs.filter(|(first, second)| first < second || ordered && first > second);
        let mut overlaps = memory::collect(pairs.map(|(first, second)| {
            let share = self.joint[[first, second]] + if ordered { 0.0 } else { self.joint[[second, first]] };
            Overlap { first, second, count: self.count(share), share }
        }))?;
        let order = |a: &Overlap, b: &Overlap| {
            b.share.total_cmp(&a.share).then((a.first, a.second).cmp(&(b.first, b.second)))
        };
        if most < overlaps.len() {
            overlaps.select_nth_unstable_by(most, order);
            overlaps.truncate(most);
        }
        overlaps.sort_unstable_by(order);
        Ok(overlaps)
    }

    fn count(&self, share: f64) -> u64 {
        (share * self.examples).round_ties_even() as u64
    }
}
