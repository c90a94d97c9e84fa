//! From a fit to the noise functions.

use crate::support::{Crowd, assert_close, assert_fails, coin, estimators, threads, with};
use truelabel::Context;
use truelabel::dawid_skene::{Estimator, FitOptions};
use truelabel::noise::{LatentOptions, PyMethod, compute_py};
use truelabel::quality::{NoiseMatrices, noise_matrices};

fn py_by(method: PyMethod, noise: &NoiseMatrices) -> Vec<f64> {
    let options = LatentOptions { py_method: method, ..LatentOptions::default() };
    let NoiseMatrices { ps, noise_matrix, inverse_noise_matrix, .. } = noise;
    compute_py(&mut Context::default(), ps, noise_matrix, inverse_noise_matrix, None, &options).unwrap()
}

#[test]
fn the_matrices_are_the_workers_and_the_crowds() {
    let mut habits = vec![coin(2, 0.9); 4];
    habits[0] = vec![vec![0.9, 0.1], vec![0.4, 0.6]];
    let model = Crowd::simulate(1, 20_000, &[0.7, 0.3], &habits, 4..=4).fit(FitOptions::default());
    let worker = noise_matrices(&mut Context::default(), &model, Some(0)).unwrap();
    assert_close(worker.noise_matrix.values(), &[0.9, 0.4, 0.1, 0.6], 0.02);
    assert_close(worker.inverse_noise_matrix.values(), &[0.84, 0.28, 0.16, 0.72], 0.02);
    assert_close(&worker.ps, &[0.75, 0.25], 0.02);
    let pooled = noise_matrices(&mut Context::default(), &model, None).unwrap();
    assert_close(pooled.noise_matrix.values(), &[0.9, 0.175, 0.1, 0.825], 0.02);
}

#[test]
fn compute_py_gives_the_prior_back() {
    let mut with_unused_class = Crowd::of("aaa baa aab bab cac");
    with_unused_class.sizes.classes = 4;
    for crowd in [Crowd::ordinary(2, 300, 4, 5, 3..=4), with_unused_class] {
        for model in estimators().map(|estimator| crowd.fit(with(estimator))) {
            for worker in [None, Some(0), Some(1), Some(2)] {
                let noise = noise_matrices(&mut Context::default(), &model, worker).unwrap();
                assert_close(&py_by(PyMethod::Cnt, &noise), model.priors(), 1e-5);
                assert_close(&py_by(PyMethod::MarginalPs, &noise), model.priors(), 1e-5);
            }
        }
    }
}

#[test]
fn threads_change_only_rounding() {
    let model = Crowd::ordinary(3, 3000, 30, 800, 8..=8).fit(with(Estimator::Majority));
    let [one, three] = [1, 3].map(|count| noise_matrices(&mut threads(count), &model, None).unwrap());
    assert_close(one.noise_matrix.values(), three.noise_matrix.values(), 1e-12);
}

#[test]
fn a_worker_without_answers_has_no_classic_matrix() {
    let (model, context) = (Crowd::of("aa? bb?").fit(with(Estimator::Classic)), &mut Context::default());
    assert_fails(noise_matrices(context, &model, Some(2)), "worker 2 gave no answers");
    assert_fails(noise_matrices(context, &model, Some(3)), "there is no worker 3");
}
