//! Scales a confident joint to the label counts.

use super::Matrix;
use super::checks::{check_counts, warn_of_classes};
use crate::error::ensure;
use crate::{Context, Result, memory};

/// Whole counts in the proportions of each row of `confident_joint`, which sum to that row's label count.
pub fn calibrate_confident_joint(
    context: &mut Context,
    confident_joint: &Matrix,
    label_counts: &[usize],
) -> Result<Matrix> {
    check_counts(context, "confident_joint", confident_joint, label_counts.len())?;
    ensure!(label_counts.iter().any(|&count| count > 0), "there are no labels");
    let mut calibrated = confident_joint.copied()?;
    trust_uncounted_rows(context, &mut calibrated, label_counts)?;
    for (row, &examples) in calibrated.rows_mut().zip(label_counts) {
        context.poll()?;
        calibrate_row(row, examples)?;
    }
    Ok(calibrated)
}

/// The joint distribution of given and true labels: `counts` over their sum.
pub fn joint_from_counts(context: &Context, counts: &Matrix) -> Result<Matrix> {
    check_counts(context, "confident_joint", counts, counts.classes())?;
    let total: f64 = counts.row_sums()?.iter().sum();
    let mut joint = counts.copied()?;
    joint.rows_mut().flatten().for_each(|count| *count /= total);
    Ok(joint)
}

/// Where a class has labels but an empty row, nothing speaks against them: they go on the diagonal, at
/// the scale of the other rows.
pub(super) fn trust_uncounted_rows(
    context: &mut Context,
    counts: &mut Matrix,
    label_counts: &[usize],
) -> Result<()> {
    let (classes, sums) = (counts.classes(), counts.row_sums()?);
    let uncounted = |class: usize| sums[class] == 0.0 && label_counts[class] > 0;
    let covered: f64 = (0..classes).filter(|&i| sums[i] > 0.0).map(|i| label_counts[i] as f64).sum();
    let scale = (sums.iter().sum::<f64>() / covered.max(1.0)).max(f64::MIN_POSITIVE);
    for class in (0..classes).filter(|&class| uncounted(class)) {
        counts[[class, class]] = label_counts[class] as f64 * scale;
    }
    warn_of_classes(
        context,
        classes,
        uncounted,
        "has an empty row in confident_joint, so its labels are trusted",
    );
    Ok(())
}

/// Scales a row to sum to `examples`, and rounds it without changing that sum. Among equal remainders,
/// adding prefers the higher class and subtracting the lower.
pub(super) fn calibrate_row(row: &mut [f64], examples: usize) -> Result<()> {
    let mut remainders =
        memory::collect(row.iter().copied().zip(0usize..).filter(|&(count, _)| count > 0.0))?;
    let sum: f64 = remainders.iter().map(|(count, _)| count).sum();
    let mut missing = examples as f64;
    for (value, class) in &mut remainders {
        let scaled = *value / sum * examples as f64;
        row[*class] = scaled.round_ties_even();
        *value = scaled - row[*class];
        missing -= row[*class];
    }
    if missing == 0.0 {
        return Ok(());
    }
    remainders.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    if missing > 0.0 {
        remainders.reverse();
    }
    remainders.iter().take(missing.abs() as usize).for_each(|&(_, class)| row[class] += missing.signum());
    Ok(())
}
