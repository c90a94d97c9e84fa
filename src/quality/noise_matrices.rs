//! A fitted model in the terms of [`crate::noise`].

use super::pooled::PooledCounts;
use super::{add, sum, sum_of};
use crate::dawid_skene::Model;
use crate::error::ensure;
use crate::noise::Matrix;
use crate::{Context, Layout, Result, memory};

/// Priors and matrices that agree: `ps` is `noise_matrix` times `py`, and `py` is the inverse times `ps`.
#[derive(Debug)]
pub struct NoiseMatrices {
    /// The share of each label among the answers, on tasks drawn from `py`.
    pub ps: Vec<f64>,
    /// The model's class prior.
    pub py: Vec<f64>,
    /// P(given | true), as `[given][true]`. A class that was never seen has the identity's column.
    pub noise_matrix: Matrix,
    /// P(true | given), as `[true][given]`. A label that is never given has the identity's column.
    pub inverse_noise_matrix: Matrix,
}

/// The noise of one worker (counted from 0), or with `None` of all the votes pooled.
pub fn noise_matrices(context: &mut Context, model: &Model, worker: Option<usize>) -> Result<NoiseMatrices> {
    let k = model.n_classes();
    let mut values = memory::zeroed(memory::elements([k, k])?)?;
    if let Some(worker) = worker {
        let n_workers = model.n_workers();
        ensure!(worker < n_workers, "there is no worker {}, of {n_workers}", context.shown(worker));
        model.write_worker_errors(worker, &mut values);
        ensure!(
            values.iter().any(|&value| value > 0.0),
            "worker {} gave no answers, and so has no noise matrix",
            model.names().workers.get(worker).quoted(context.index_base)
        );
    } else {
        let pooled = PooledCounts::new(context, model)?;
        for (&label, counts) in pooled.labels.iter().zip(pooled.counts.chunks_exact(k)) {
            values[label * k..][..k].copy_from_slice(counts);
        }
    }
    normalise_columns(&mut values, k)?;
    let noise_matrix = Matrix::read(Layout::RowMajor, &values, k)?;

    let total = sum(model.priors());
    let py = memory::collect(model.priors().iter().map(|prior| prior / total))?;
    let ps = memory::collect(noise_matrix.rows().map(|row| sum_of(row, &py, |rate, prior| rate * prior)))?;
    noise_matrix.write(Layout::ColumnMajor, &mut values);
    for (row, prior) in values.chunks_exact_mut(k).zip(&py) {
        row.iter_mut().for_each(|value| *value *= prior);
    }
    normalise_columns(&mut values, k)?;
    let inverse_noise_matrix = Matrix::read(Layout::RowMajor, &values, k)?;
    Ok(NoiseMatrices { ps, py, noise_matrix, inverse_noise_matrix })
}

/// Makes each column sum to 1. A column of zeros becomes the identity's.
fn normalise_columns(values: &mut [f64], k: usize) -> Result<()> {
    let mut sums = memory::zeroed(k)?;
    values.chunks_exact(k).for_each(|row| add(&mut sums, row));
    for (class, sum) in sums.iter_mut().enumerate().filter(|(_, sum)| **sum == 0.0) {
        (values[class * k + class], *sum) = (1.0, 1.0);
    }
    for row in values.chunks_exact_mut(k) {
        row.iter_mut().zip(&sums).for_each(|(value, sum)| *value /= sum);
    }
    Ok(())
}
