//! A fitted model in the terms of [`crate::noise`].

use super::pooled::PooledCounts;
use super::sum;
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
    let mut noise_matrix = Matrix::read(Layout::RowMajor, &values, k)?;
    noise_matrix.normalize_columns()?;

    let total = sum(model.priors());
    let py = memory::collect(model.priors().iter().map(|prior| prior / total))?;
    let (ps, mut inverse_noise_matrix) = (noise_matrix.times(&py)?, noise_matrix.transposed()?);
    for (row, prior) in inverse_noise_matrix.rows_mut().zip(&py) {
        row.iter_mut().for_each(|value| *value *= prior);
    }
    inverse_noise_matrix.normalize_columns()?;
    Ok(NoiseMatrices { ps, py, noise_matrix, inverse_noise_matrix })
}
