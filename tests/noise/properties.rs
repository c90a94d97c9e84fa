//! What holds for every valid input.

use crate::support::{Data, assert_near, normalized, square};
use fastrand::Rng;
use truelabel::Context;
use truelabel::noise::{self, Latent, LatentOptions, Matrix, PyMethod};

const METHODS: [PyMethod; 5] =
    [PyMethod::Cnt, PyMethod::Eqn, PyMethod::Marginal, PyMethod::MarginalPs, PyMethod::Mle];

fn every_option(min_prior: f64) -> impl Iterator<Item = LatentOptions> {
    let with =
        move |py_method, converge| LatentOptions { py_method, converge, min_prior, ..Default::default() };
    METHODS.into_iter().flat_map(move |method| [with(method, false), with(method, true)])
}

/// Positive counts with a heavy diagonal, and their row sums.
fn ordinary_counts(random: &mut Rng, k: usize) -> (Matrix, Vec<usize>) {
    let count = |at: usize| (random.usize(1..30) + if at / k == at % k { 30 * k } else { 0 }) as f64;
    let counts = square(&(0..k * k).map(count).collect::<Vec<_>>());
    let sums = counts.rows().map(|row| row.iter().sum::<f64>() as usize).collect();
    (counts, sums)
}

fn shares(counts: &[usize]) -> Vec<f64> {
    normalized(counts.iter().map(|&count| count as f64).collect())
}

#[track_caller]
fn assert_distributions(py: &[f64], matrices: &[&Matrix], what: &str) {
    let column = |matrix: &Matrix, column: usize| matrix.rows().map(|row| row[column]).collect::<Vec<_>>();
    let columns = matrices.iter().flat_map(|matrix| (0..py.len()).map(|class| column(matrix, class)));
    for shares in columns.chain([py.to_vec()]) {
        let valid =
            shares.iter().all(|&share| share >= 0.0) && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-12;
        assert!(valid, "{what}: {shares:?}");
    }
}

#[track_caller]
fn assert_same(got: &Latent, wanted: &Latent, what: &str) {
    assert_near(&got.py, &wanted.py, 1e-9, what);
    assert_near(got.noise_matrix.values(), wanted.noise_matrix.values(), 1e-9, what);
    assert_near(got.inverse_noise_matrix.values(), wanted.inverse_noise_matrix.values(), 1e-9, what);
}

#[test]
fn priors_and_columns_are_finite_and_sum_to_one() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..400 {
        let (k, context) = (random.usize(1..6), &mut Context::default());
        let sizes = [0.0, 0.0, 0.0, 1.0, 2.0, 7.0, 1e-300, 5e-324, 1e15];
        let variety = random.usize(4..=sizes.len());
        let mut joint: Vec<_> = (0..k * k).map(|_| sizes[random.usize(..variety)]).collect();
        joint[random.usize(..k * k)] = sizes[random.usize(3..variety)];
        let mut counts: Vec<_> = (0..k).map(|_| random.usize(..4).pow(3)).collect();
        counts[random.usize(..k)] += 1;
        let ps = shares(&counts);
        for options in every_option([0.0, 1e-6][random.usize(..2)]) {
            let what = format!("{joint:?} {counts:?} {options:?}");
            let Latent { py, noise_matrix, inverse_noise_matrix: inverse } =
                noise::estimate_latent(context, &square(&joint), &counts, &options).unwrap();
            assert_distributions(&py, &[&noise_matrix, &inverse], &what);
            let (solved, reversed) =
                noise::compute_py_inv_noise_matrix(context, &ps, &noise_matrix, &options).unwrap();
            assert_distributions(&solved, &[&reversed], &what);
            let computed =
                noise::compute_py(context, &ps, &noise_matrix, &inverse, Some(&py), &options).unwrap();
            let back = noise::compute_noise_matrix_from_inverse(context, &ps, &inverse, Some(&py)).unwrap();
            assert_distributions(&computed, &[&back], &what);
        }
        let calibrated = noise::calibrate_confident_joint(context, &square(&joint), &counts).unwrap();
        assert!(
            calibrated.rows().map(|row| row.iter().sum::<f64>()).eq(counts.iter().map(|&count| count as f64))
        );
    }
}

#[test]
fn relabelling_the_classes_permutes_the_estimates() {
    let (random, context) = (&mut Rng::with_seed(2), &mut Context::default());
    for k in (2..10).cycle().take(40) {
        let (joint, mut counts) = ordinary_counts(random, k);
        counts[0] = random.usize(1..100);
        let mut old: Vec<_> = (0..k).collect();
        random.shuffle(&mut old);
        let permuted = |matrix: &Matrix| {
            square(&(0..k * k).map(|at| matrix[[old[at / k], old[at % k]]]).collect::<Vec<_>>())
        };
        let new_counts: Vec<_> = old.iter().map(|&class| counts[class]).collect();
        for options in every_option(1e-6) {
            let before = noise::estimate_latent(context, &joint, &counts, &options).unwrap();
            let wanted = Latent {
                py: old.iter().map(|&class| before.py[class]).collect(),
                noise_matrix: permuted(&before.noise_matrix),
                inverse_noise_matrix: permuted(&before.inverse_noise_matrix),
            };
            let after = noise::estimate_latent(context, &permuted(&joint), &new_counts, &options).unwrap();
            assert_same(&after, &wanted, &format!("{options:?}"));
        }
    }
}

#[test]
fn consistent_estimates_are_a_fixed_point() {
    let (random, context) = (&mut Rng::with_seed(3), &mut Context::default());
    for k in (2..12).cycle().take(40) {
        let (joint, counts) = ordinary_counts(random, k);
        let (ps, fixed) =
            (shares(&counts), noise::estimate_latent(context, &joint, &counts, &Default::default()).unwrap());
        let Latent { py, noise_matrix, inverse_noise_matrix: inverse } = &fixed;
        for options in every_option(1e-6) {
            assert_same(
                &noise::estimate_latent(context, &joint, &counts, &options).unwrap(),
                &fixed,
                "estimated",
            );
            assert_same(
                &noise::converge_estimates(context, &ps, py, noise_matrix, &options).unwrap(),
                &fixed,
                "converged",
            );
            let (solved, inverse_noise_matrix) =
                noise::compute_py_inv_noise_matrix(context, &ps, noise_matrix, &options).unwrap();
            let noise_matrix = noise::compute_noise_matrix_from_inverse(context, &ps, inverse, None).unwrap();
            assert_same(&Latent { py: solved, noise_matrix, inverse_noise_matrix }, &fixed, "solved");
        }
    }
    assert_eq!(context.warnings.flags(), 0);
}

#[test]
fn no_class_can_raise_the_likelihood_of_the_mle() {
    let (random, context) = (&mut Rng::with_seed(4), &mut Context::default());
    let options = LatentOptions { py_method: PyMethod::Mle, min_prior: 0.0, ..Default::default() };
    for k in (2..12).cycle().take(100) {
        let columns: Vec<_> =
            (0..k).map(|_| normalized((0..k).map(|_| random.f64().powi(3)).collect())).collect();
        let matrix = square(&(0..k * k).map(|at| columns[at % k][at / k]).collect::<Vec<_>>());
        let ps = normalized((0..k).map(|_| random.f64().powi(3)).collect());
        let (py, _) = noise::compute_py_inv_noise_matrix(context, &ps, &matrix, &options).unwrap();
        let fitted: Vec<f64> =
            matrix.rows().map(|row| row.iter().zip(&py).map(|(rate, p)| rate * p).sum()).collect();
        for column in &columns {
            assert!((0..k).map(|given| ps[given] * column[given] / fitted[given]).sum::<f64>() < 1.0 + 1e-8);
        }
    }
}

#[test]
fn the_order_of_the_rows_and_the_names_of_the_classes_do_not_matter() {
    let (random, context, k) = (&mut Rng::with_seed(5), &mut Context::default(), 5);
    let data = Data::made_up(random, 40_000, k, 2.0, 0.3);
    let mut old: Vec<_> = (0..data.labels.len()).collect();
    random.shuffle(&mut old);
    let changed = Data {
        labels: old.iter().map(|&row| k as i32 - 1 - data.labels[row]).collect(),
        truth: old.iter().map(|&row| k - 1 - data.truth[row]).collect(),
        probs: old.iter().flat_map(|&row| data.row(row).iter().rev().copied()).collect(),
        classes: k,
    };
    let [before, after] = [&data, &changed].map(|data| {
        let examples = data.examples(context);
        let thresholds = examples.thresholds(context, None).unwrap();
        let joint = examples.confident_joint(context, &thresholds, false).unwrap();
        let options = noise::IssueOptions { confident_joint: Some(&joint), ..Default::default() };
        let flags = examples.find_issues(context, &options).unwrap();
        (thresholds, joint, flags)
    });
    assert!(before.0.values().iter().rev().eq(after.0.values()));
    assert!(before.1.values().iter().rev().eq(after.1.values()));
    assert!(old.iter().map(|&row| before.2[row]).eq(after.2));
}
