//! What labels, shares, rates and counts must satisfy.

use super::Matrix;
use crate::context::LARGEST_COUNT;
use crate::error::{ensure, invalid};
use crate::{Context, Error, MISSING, Result, Warning, memory};

/// How far from 1 a vector or a column may sum: what printing it with few digits can do.
const SUM_TOLERANCE: f64 = 0.02;

/// How many of the labels each class has.
pub fn label_counts(context: &Context, labels: &[i32], classes: usize) -> Result<Vec<usize>> {
    ensure!(!labels.is_empty(), "there are no labels");
    count_labels(labels, context.index_base, classes, 0)
}

/// [`label_counts`] for the labels from `first_row` on.
pub(super) fn count_labels(
    labels: &[i32],
    base: i32,
    classes: usize,
    first_row: usize,
) -> Result<Vec<usize>> {
    let mut counts = memory::zeroed::<usize>(classes)?;
    for (row, &label) in labels.iter().enumerate() {
        match counts.get_mut((i64::from(label) - i64::from(base)) as usize) {
            Some(count) => *count += 1,
            None => return Err(bad_label(first_row + row + base as usize, label, base, classes)),
        }
    }
    Ok(counts)
}

#[cold]
fn bad_label(row: usize, label: i32, base: i32, classes: usize) -> Error {
    if label == MISSING {
        return invalid!("labels[{row}] is missing, but every example needs a label: leave that row out");
    }
    invalid!("labels[{row}] is {label}, but there are {classes} classes, numbered from {base}")
}

/// Warns once about all the classes for which `applies` holds: "class 3 (and 2 more) {complaint}".
pub(super) fn warn_of_classes(
    context: &mut Context,
    classes: usize,
    applies: impl Fn(usize) -> bool,
    complaint: &str,
) {
    let mut found = (0..classes).filter(|&class| applies(class));
    let Some(first) = found.next() else { return };
    let others = match found.count() {
        0 => String::new(),
        more => format!(" (and {more} more)"),
    };
    context.warn(Warning::UnseenClass, format!("class {}{others} {complaint}", context.shown(first)));
}

fn first_outside(values: &[f64], most: f64) -> Option<usize> {
    let inside = |value: &f64| (*value >= 0.0) & (*value <= most);
    // The first loop has no early exit, so that it becomes SIMD.
    if values.iter().fold(true, |all, value| all & inside(value)) {
        return None;
    }
    values.iter().position(|value| !inside(value))
}

fn check_vector(context: &Context, name: &str, values: &[f64], classes: usize, kind: Kind) -> Result<f64> {
    ensure!(values.len() == classes, "{name} has {} entries, but there are {classes} classes", values.len());
    match first_outside(values, kind.most) {
        Some(at) => Err(invalid!("{name}[{}] is {:?}, but {}", context.shown(at), values[at], kind.rule)),
        None => Ok(values.iter().sum()),
    }
}

fn check_entries(context: &Context, name: &str, matrix: &Matrix, classes: usize, kind: Kind) -> Result<()> {
    let size = matrix.classes();
    ensure!(size == classes, "{name} is {size} by {size}, but there are {classes} classes");
    let Some(at) = first_outside(matrix.values(), kind.most) else { return Ok(()) };
    let (row, column) = (context.shown(at / size), context.shown(at % size));
    Err(invalid!("{name}[{row}][{column}] is {:?}, but {}", matrix.values()[at], kind.rule))
}

#[derive(Clone, Copy)]
struct Kind {
    most: f64,
    rule: &'static str,
}

const PROBABILITY: Kind = Kind { most: 1.0 + SUM_TOLERANCE, rule: "a probability lies between 0 and 1" };
const COUNT: Kind = Kind { most: LARGEST_COUNT, rule: "a count lies between 0 and 1e15" };

/// A probability for each class.
pub(super) fn check_shares(context: &Context, name: &str, shares: &[f64], classes: usize) -> Result<()> {
    let sum = check_vector(context, name, shares, classes, PROBABILITY)?;
    ensure!((sum - 1.0).abs() <= SUM_TOLERANCE, "{name} sums to {sum:.6}, but it must sum to 1");
    Ok(())
}

/// A count for each class; returns their sum.
pub(super) fn check_class_counts(
    context: &Context,
    name: &str,
    counts: &[f64],
    classes: usize,
) -> Result<f64> {
    let sum = check_vector(context, name, counts, classes, COUNT)?;
    ensure!(sum > 0.0, "{name} is all zeros");
    Ok(sum)
}

/// A confident joint, or a joint.
pub(super) fn check_counts(context: &Context, name: &str, counts: &Matrix, classes: usize) -> Result<()> {
    check_entries(context, name, counts, classes, COUNT)?;
    ensure!(counts.values().iter().any(|&count| count > 0.0), "{name} is all zeros");
    Ok(())
}

/// P(given | true).
pub(super) fn check_noise_matrix(context: &Context, matrix: &Matrix) -> Result<()> {
    check_rates(context, "noise_matrix", "[given][true]", matrix, matrix.classes())
}

/// P(true | given).
pub(super) fn check_inverse_noise_matrix(context: &Context, matrix: &Matrix, classes: usize) -> Result<()> {
    check_rates(context, "inverse_noise_matrix", "[true][given]", matrix, classes)
}

fn check_rates(context: &Context, name: &str, axes: &str, matrix: &Matrix, classes: usize) -> Result<()> {
    check_entries(context, name, matrix, classes, PROBABILITY)?;
    let worst_miss = |sums: &[f64]| sums.iter().fold(0.0, |worst, sum| (sum - 1.0).abs().max(worst));
    let sums = matrix.column_sums()?;
    let miss = worst_miss(&sums);
    if miss <= 1e-6 {
        return Ok(());
    }
    // Rows that sum to 1 far better than the columns give away even a nearly symmetric transpose.
    let row_miss = worst_miss(&matrix.row_sums()?);
    ensure!(
        row_miss > (miss / 10.0).min(SUM_TOLERANCE),
        "the rows of {name} sum to 1, but its columns should: it is {name}{axes}, so transpose it or check \
         the layout"
    );
    let Some(column) = sums.iter().position(|sum| (sum - 1.0).abs() > SUM_TOLERANCE) else { return Ok(()) };
    Err(invalid!(
        "column {} of {name} sums to {:.6}, but it must sum to 1",
        context.shown(column),
        sums[column]
    ))
}
