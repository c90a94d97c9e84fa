//! The crowd as one worker.

use super::{add, step_for};
use crate::dawid_skene::Model;
use crate::{Context, Result, memory};

/// Everyone's expected counts, summed. Labels that nobody gave have no row, so that it is never larger than
/// the model.
pub(super) struct PooledCounts {
    /// The labels that occur, in order.
    pub labels: Vec<usize>,
    /// Row-major `[position in labels][true]`.
    pub counts: Vec<f64>,
}

impl PooledCounts {
    pub fn new(context: &mut Context, model: &Model) -> Result<Self> {
        let (k, pair_labels) = (model.n_classes(), model.pairs().labels());
        let mut positions = memory::zeroed::<usize>(k)?;
        pair_labels.iter().for_each(|&label| positions[label as usize] = 1);
        let labels = memory::collect((0..k).filter(|&label| positions[label] == 1))?;
        labels.iter().enumerate().for_each(|(position, &label)| positions[label] = position);

        // Each part has a table of its own, which only pays if it has several pairs for each row.
        let n_pairs = pair_labels.len();
        let parts = context.threads_for(n_pairs * (k + 2)).min(n_pairs / (4 * labels.len()).max(1)).max(1);
        let mut tables = context.map(parts, 0..parts, |part, pulse| {
            let mut counts = memory::zeroed(labels.len() * k)?;
            let (end, step) = (n_pairs * (part + 1) / parts, step_for(k));
            for start in (n_pairs * part / parts..end).step_by(step) {
                pulse.check()?;
                for pair in start..end.min(start + step) {
                    add(&mut counts[positions[pair_labels[pair] as usize] * k..], model.pair_counts(pair));
                }
            }
            Ok(counts)
        })?;
        let mut counts = tables.pop().unwrap_or_default();
        tables.iter().for_each(|table| add(&mut counts, table));
        Ok(Self { labels, counts })
    }
}
