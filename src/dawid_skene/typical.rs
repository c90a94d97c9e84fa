//! The confusion matrix of a typical worker: the whole crowd's, smoothed.

use super::rows::add_row;
use super::table::Table;
use crate::annotations::Pairs;
use crate::sums::add;
use crate::threads::step_len;
use crate::{Context, Result, memory};

/// A crowd's accuracy before any data.
pub const CROWD_ACCURACY: f64 = 0.75;
/// The answers that this guess is worth.
const CROWD_ANSWERS: f64 = 12.0;
/// Times the number of classes: the tasks that a class needs before its own column counts half.
pub const TRUSTED_TASKS: f64 = 2.5;
/// Added to every pooled count, so that an empty column can be normalised.
const TINY: f64 = 1e-9;

/// A crowd's accuracy, from its correct answers and all of them.
pub fn smoothed_accuracy(correct: f64, answers: f64) -> f64 {
    (correct + CROWD_ANSWERS * CROWD_ACCURACY) / (answers + CROWD_ANSWERS)
}

/// An `[observed][true]` matrix. The labels that nobody gave share one row, so that declaring many classes
/// costs no K × K table.
#[derive(Debug)]
pub struct Typical {
    /// Each label's row; the last row is the shared one.
    pub(super) row_of: Vec<u32>,
    pub(super) rows: Table,
    pub(super) diagonal: Vec<f64>,
}

impl Typical {
    /// All zeros, with a row for each label of `pairs`.
    pub fn zeros(pairs: &Pairs, k: usize) -> Result<Self> {
        let mut row_of = memory::zeroed::<u32>(k)?;
        pairs.labels().iter().for_each(|&label| row_of[label as usize] = 1);
        let (given, mut next) = (row_of.iter().sum::<u32>(), 0);
        for row in &mut row_of {
            (*row, next) = if *row == 1 { (next, next + 1) } else { (given, next) };
        }
        Ok(Self { row_of, rows: Table::new(given as usize + 1, k)?, diagonal: memory::zeroed(k)? })
    }

    /// The sums of the rows of `counts` that have each label.
    pub fn pooled(context: &mut Context, pairs: &Pairs, k: usize, counts: &Table) -> Result<Self> {
        let (mut pooled, stride, step) = (Self::zeros(pairs, k)?, counts.stride(), step_len(counts.stride()));
        for (labels, counts) in pairs.labels().chunks(step).zip(counts.values().chunks(step * stride)) {
            context.poll()?;
            pooled.pool(labels, counts, stride);
        }
        Ok(pooled)
    }

    /// All zeros, with the same rows.
    pub fn blank(&self) -> Result<Self> {
        let k = self.diagonal.len();
        Ok(Self {
            row_of: memory::copied(&self.row_of)?,
            rows: Table::new(self.rows.n_rows(), k)?,
            diagonal: memory::zeroed(k)?,
        })
    }

    /// The padded row of a label that somebody gave.
    #[inline(always)]
    pub fn row(&self, label: usize) -> &[f64] {
        let row = self.row_of[label] as usize;
        self.rows.span(row..row + 1)
    }

    /// Any label's entries.
    #[inline(always)]
    pub fn entries(&self, label: usize) -> impl Iterator<Item = f64> {
        let entry = move |(class, (&off, &on))| if class == label { on } else { off };
        self.row(label).iter().zip(&self.diagonal).enumerate().map(entry)
    }

    /// Sets each entry from the same entry of `other`, whether it is on the diagonal, and its class.
    pub fn update(&mut self, other: &Self, entry: impl Fn(f64, f64, bool, usize) -> f64) {
        for row in 0..self.rows.n_rows() {
            for (class, (own, &other)) in
                self.rows.row_mut(row).iter_mut().zip(other.rows.row(row)).enumerate()
            {
                *own = entry(*own, other, false, class);
            }
        }
        for (class, (own, &other)) in self.diagonal.iter_mut().zip(&other.diagonal).enumerate() {
            *own = entry(*own, other, true, class);
            if self.row_of[class] as usize + 1 < self.rows.n_rows() {
                self.rows.row_mut(self.row_of[class] as usize)[class] = *own;
            }
        }
    }

    /// Adds padded rows of counts to their labels' rows.
    #[inline(always)]
    pub fn pool(&mut self, labels: &[u32], counts: &[f64], stride: usize) {
        let pooled = self.rows.values_mut();
        for (&label, row) in labels.iter().zip(counts.chunks_exact(stride)) {
            add_row(&mut pooled[self.row_of[label as usize] as usize * stride..][..stride], row);
        }
    }
}

/// What the pooled counts say of the crowd.
pub struct Crowd {
    pooled: Typical,
    /// The answers on tasks of each class.
    answers: Vec<f64>,
    /// How far each class's own column is believed.
    trust: Vec<f64>,
    pub accuracy: f64,
}

impl Crowd {
    /// `class_totals` is the number of tasks of each class.
    pub fn new(mut pooled: Typical, class_totals: &[f64]) -> Result<Self> {
        let k = class_totals.len();
        let mut answers = memory::zeroed(k)?;
        (0..pooled.rows.n_rows()).for_each(|row| add(&mut answers, pooled.rows.row(row)));
        pooled.diagonal = memory::collect((0..k).map(|class| pooled.row(class)[class]))?;
        let accuracy = smoothed_accuracy(pooled.diagonal.iter().sum(), answers.iter().sum());
        let trust =
            memory::collect(class_totals.iter().map(|tasks| tasks / (tasks + TRUSTED_TASKS * k as f64)))?;
        Ok(Self { pooled, answers, trust, accuracy })
    }

    /// The number of answers.
    pub fn answers(&self) -> f64 {
        self.answers.iter().sum()
    }

    /// The pooled matrix, mixed with one coin in the classes that have few tasks.
    pub fn typical(&self) -> Result<Typical> {
        let k = self.trust.len() as f64;
        let (right, wrong) =
            if k > 1.0 { (self.accuracy, (1.0 - self.accuracy) / (k - 1.0)) } else { (1.0, 0.0) };
        let mut typical = self.pooled.blank()?;
        typical.update(&self.pooled, |_, count, on_diagonal, class| {
            let (trust, seen) = (self.trust[class], (count + TINY) / (self.answers[class] + k * TINY));
            trust * seen + (1.0 - trust) * if on_diagonal { right } else { wrong }
        });
        Ok(typical)
    }

    /// Where each class's errors go: columns that sum to 1 off the diagonal.
    pub fn spread_of_errors(&self) -> Result<Typical> {
        let others = self.trust.len() as f64 - 1.0;
        let mut spread = self.pooled.blank()?;
        spread.update(&self.pooled, |_, count, on_diagonal, class| {
            let errors = (self.answers[class] - self.pooled.diagonal[class]).max(count);
            let (trust, seen) = (self.trust[class], (count + TINY) / (errors + others * TINY));
            if on_diagonal { 0.0 } else { trust * seen + (1.0 - trust) / others }
        });
        Ok(spread)
    }
}
