//! How much memory a fit takes.

use super::Estimator;
use super::table::stride_for;
use crate::Context;
use crate::annotations::Sizes;

/// About the most bytes that building annotations from `n_rows` rows of indices and fitting them takes, beyond
/// the caller's arrays. It assumes that as many (worker, label) pairs occur as can.
pub fn estimate_memory(context: &mut Context, n_rows: usize, sizes: Sizes, estimator: Estimator) -> f64 {
    /// What rounding large arrays up to huge pages can add.
    const ROUNDING: f64 = (32 << 20) as f64;
    let [rows, tasks, workers, k] =
        [n_rows, sizes.tasks, sizes.workers, sizes.classes].map(|size| size as f64);
    let (pairs, row_bytes) = (rows.min(workers * k), 8.0 * stride_for(sizes.classes.min(1 << 30)) as f64);
    let threads = context.threads_for(usize::MAX) as f64;
    let layout = 4.0 * rows + 2.0 * tasks;
    let grouping = 8.0 * rows + 5.0 * (workers * k).min(4.0 * rows);
    // The robust estimator has four tables to the others' three, and may copy the layout to merge repeats.
    let (tables, copy) = if estimator == Estimator::Robust {
        (4.0, layout + 48.0 * workers + 16.0 * pairs)
    } else {
        (3.0, 0.0)
    };
    let spare_tables =
        ((threads - 1.0) * pairs).min((rows / 2.0 - pairs).max(pairs.min((128 << 20) as f64 / row_bytes)));
    let fit =
        (tables * pairs + spare_tables + (6.0 + threads) * k.min(rows)) * row_bytes + 8.0 * tasks * k + copy;
    layout + 16.0 * pairs + 4.0 * workers + grouping.max(fit) + ROUNDING
}
