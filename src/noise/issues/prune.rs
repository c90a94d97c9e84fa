//! The three filters that remove as many examples as the confident joint calls wrong, one label at a time.
//!
//! Only suspects, whose label is not the prediction, can be flagged. The other examples compete for the
//! same places, but their records show that few come near, so most of the matrix is not read again.

use super::select::Cutoff;
use super::{Filter, IssueOptions, is_suspect};
use crate::noise::calibration::calibrate_row;
use crate::noise::examples::SLACK;
use crate::noise::joint::Tally;
use crate::noise::probabilities::{Float, with_floats};
use crate::noise::{Examples, Thresholds};
use crate::{Context, Pulse, Result, memory};

pub(super) fn flag(context: &mut Context, examples: &Examples, options: &IssueOptions) -> Result<Vec<bool>> {
    let thresholds = examples.thresholds(context, options.thresholds)?;
    let threads = context.threads_for(examples.rows().saturating_mul(20));
    let flagged = context.map(threads, 0..examples.classes(), |label, pulse| {
        if examples.label_counts()[label] <= options.min_examples_per_class.max(1) {
            return Ok(Vec::new());
        }
        Class::new(examples, label, &thresholds, options, pulse)?.flagged_rows(options, pulse)
    })?;
    let mut flags = memory::zeroed(examples.rows())?;
    flagged.iter().flatten().for_each(|&row| flags[row] = true);
    Ok(flags)
}

/// An example, and the probability of its label.
type Member = (usize, f64);

/// The examples that have one label.
struct Class<'a> {
    examples: &'a Examples<'a>,
    label: usize,
    size: usize,
    /// How many examples to remove in favour of each other class and, for the label, to keep.
    budget: Vec<f64>,
    suspects: Vec<Member>,
    scratch: Vec<i64>,
}

impl<'a> Class<'a> {
    fn new(
        examples: &'a Examples<'a>,
        label: usize,
        thresholds: &Thresholds,
        options: &IssueOptions,
        pulse: &mut Pulse,
    ) -> Result<Self> {
        let (classes, size) = (examples.classes(), examples.label_counts()[label]);
        let (mut tally, mut suspects) = (Tally::new(classes)?, Sieve::new(size)?);
        examples.for_class(label, pulse, |row, record| {
            tally.add(examples.guess(thresholds, row, label, record));
            suspects.offer((row, record.own), is_suspect(label, record));
        })?;
        let mut budget = memory::zeroed(classes)?;
        if let Some(joint) = options.confident_joint {
            budget.copy_from_slice(joint.row(label));
        } else {
            tally.write(label, &mut budget);
            calibrate_row(&mut budget, size)?;
        }
        counts_to_budget(&mut budget, label, options);
        Ok(Self { examples, label, size, budget, suspects: suspects.kept(), scratch: Vec::new() })
    }

    fn flagged_rows(mut self, options: &IssueOptions, pulse: &mut Pulse) -> Result<Vec<usize>> {
        let mut flags = match options.filter {
            Filter::PruneByClass => memory::filled(self.suspects.len(), true)?,
            _ => self.by_noise_rate(pulse)?,
        };
        if options.filter != Filter::PruneByNoiseRate {
            let cutoff = self.least_confident(pulse)?;
            flags
                .iter_mut()
                .zip(&self.suspects)
                .for_each(|(flag, &(row, own))| *flag &= cutoff.admits(-own, row));
        }
        let mut flagged = Sieve::new(flags.len())?;
        self.suspects.iter().zip(flags).for_each(|(&member, flag)| flagged.offer(member, flag));
        let mut flagged = flagged.kept();
        let most = self.size - options.min_examples_per_class;
        if flagged.len() > most {
            flagged.select_nth_unstable_by(most, |a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            flagged.truncate(most);
        }
        memory::collect(flagged.iter().map(|&(row, _)| row))
    }

    /// The cutoff, on minus the probability of the label, for the examples that are not to be kept.
    fn least_confident(&mut self, pulse: &mut Pulse) -> Result<Cutoff> {
        let (mut rows, mut keys) = (memory::with_capacity(self.size)?, memory::with_capacity(self.size)?);
        self.examples.for_class(self.label, pulse, |row, record| {
            rows.push(row);
            keys.push(-record.own);
        })?;
        let count = self.size.saturating_sub(self.budget[self.label] as usize);
        Cutoff::of_largest(&keys, |index| rows[index], count, &mut self.scratch)
    }

    /// Which suspects are among those with the largest margin towards some other class.
    fn by_noise_rate(&mut self, pulse: &mut Pulse) -> Result<Vec<bool>> {
        let suspects = &self.suspects;
        let mut flags = memory::zeroed::<bool>(suspects.len())?;
        let mut margins = Vec::new();
        // The other examples whose largest margin is at least `reach`.
        let (mut contenders, mut reach) = (Vec::new(), 2.0 * SLACK);
        for (class, &count) in self.budget.iter().enumerate() {
            if count < 1.0 || class == self.label || suspects.is_empty() {
                continue;
            }
            pulse.check()?;
            margins.clear();
            self.append_margins(suspects, class, &mut margins)?;
            let mut cutoff =
                Cutoff::of_largest(&margins, |at| suspects[at].0, count as usize, &mut self.scratch)?;
            if cutoff.key < reach {
                // Going further than needed spares most later classes this pass.
                reach = 2.0 * cutoff.key.min(0.0) - 0.02;
                contenders = self.contenders(reach, pulse)?;
            }
            if cutoff.key < 2.0 * SLACK {
                self.append_margins(&contenders, class, &mut margins)?;
                if margins[suspects.len()..].iter().any(|&margin| margin >= cutoff.key) {
                    let row =
                        |at: usize| suspects.get(at).unwrap_or_else(|| &contenders[at - suspects.len()]).0;
                    cutoff = Cutoff::of_largest(&margins, row, count as usize, &mut self.scratch)?;
                }
            }
            for ((flag, &margin), &(row, _)) in flags.iter_mut().zip(&margins).zip(suspects) {
                *flag |= cutoff.admits(margin, row);
            }
        }
        Ok(flags)
    }

    fn contenders(&self, reach: f64, pulse: &mut Pulse) -> Result<Vec<Member>> {
        let mut contenders = Sieve::new(self.size - self.suspects.len())?;
        self.examples.for_class(self.label, pulse, |row, record| {
            contenders.offer(
                (row, record.own),
                !is_suspect(self.label, record) & (record.rival - record.own >= reach),
            );
        })?;
        Ok(contenders.kept())
    }

    fn append_margins(&self, members: &[Member], class: usize, margins: &mut Vec<f64>) -> Result<()> {
        memory::reserve(margins, members.len())?;
        let matrix = self.examples.probabilities();
        let (row_stride, class_stride) = matrix.strides();
        with_floats!(matrix.values(), values => {
            let column = &values[class * class_stride..];
            margins.extend(members.iter().map(|&(row, own)| column[row * row_stride].widen() - own));
        });
        Ok(())
    }
}

/// Turns a row of the confident joint into whole numbers of examples, moving to the diagonal what
/// `min_examples_per_class` and `frac_noise` spare.
fn counts_to_budget(row: &mut [f64], label: usize, options: &IssueOptions) {
    let least = options.min_examples_per_class as f64;
    let others = row.iter().filter(|&&count| count != 0.0).count().max(2) - 1;
    let relief = (least - row[label]).max(0.0) / others as f64;
    let (kept, mut spared) = (std::mem::take(&mut row[label]).max(least), 0.0);
    for count in row.iter_mut().filter(|count| **count != 0.0) {
        let wrong = (*count - relief).max(0.0);
        spared += wrong - options.frac_noise * wrong;
        *count = (options.frac_noise * wrong).floor();
    }
    row[label] = (kept + spared).floor();
}

/// Keeps some of the members offered to it, without a branch on which.
struct Sieve {
    members: Vec<Member>,
    len: usize,
}

impl Sieve {
    fn new(most: usize) -> Result<Self> {
        Ok(Self { members: memory::with_capacity(most + 1)?, len: 0 })
    }

    #[inline(always)]
    fn offer(&mut self, member: Member, keep: bool) {
        self.members.spare_capacity_mut()[self.len].write(member);
        self.len += usize::from(keep);
    }

    fn kept(mut self) -> Vec<Member> {
        // SAFETY: `offer` has written every element before `len`, each within the capacity.
        unsafe { self.members.set_len(self.len) };
        self.members
    }
}
