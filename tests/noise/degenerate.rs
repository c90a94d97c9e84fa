//! Valid input on which cleanlab fails, or is silently wrong.

use crate::support::{assert_near, flagged_rows, square};
use truelabel::noise::{
    self, Examples, Filter, IssueOptions, Latent, LatentOptions, PyMethod, Score, Summary,
};
use truelabel::{Context, Warning, Warnings};

fn prior(ps: &[f64], noise_matrix: &[f64], py_method: PyMethod) -> (Vec<f64>, Warnings) {
    let (mut context, options) =
        (Context::default(), LatentOptions { py_method, min_prior: 0.0, ..Default::default() });
    let (py, _) =
        noise::compute_py_inv_noise_matrix(&mut context, ps, &square(noise_matrix), &options).unwrap();
    (py, context.warnings.clone())
}

fn latent(joint: &[f64], counts: &[usize], converge: bool) -> (Latent, Warnings) {
    let (mut context, options) =
        (Context::default(), LatentOptions { converge, min_prior: 0.0, ..Default::default() });
    (
        noise::estimate_latent(&mut context, &square(joint), counts, &options).unwrap(),
        context.warnings.clone(),
    )
}

#[test]
fn a_singular_matrix_gets_the_pseudoinverse() {
    let (py, warnings) = prior(&[0.5, 0.5], &[0.5; 4], PyMethod::Eqn);
    assert_near(&py, &[0.5, 0.5], 1e-12, "singular");
    assert!(warnings.has(Warning::SingularMatrix));

    let (py, warnings) =
        prior(&[0.4, 0.5, 0.1], &[0.6, 0.2, 0.4, 0.4, 0.6, 0.5, 0.0, 0.2, 0.1], PyMethod::Eqn);
    assert_near(&py, &[1.0 / 3.0; 3], 1e-12, "singular up to rounding");
    assert!(warnings.has(Warning::SingularMatrix));
}

#[test]
fn classes_that_look_alike_share_their_prior_at_any_size() {
    for k in [5, 150] {
        let rate = |given, truly: usize| 0.3 / k as f64 + if given == truly.max(1) { 0.7 } else { 0.0 };
        let matrix: Vec<_> = (0..k * k).map(|at| rate(at / k, at % k)).collect();
        let mut wanted: Vec<_> = (0..k).map(|class| (2 * class + 1) as f64 / (k * k) as f64).collect();
        let ps: Vec<f64> =
            (0..k).map(|given| (0..k).map(|truly| rate(given, truly) * wanted[truly]).sum()).collect();
        wanted[..2].fill(2.0 / (k * k) as f64);
        let (py, warnings) = prior(&ps, &matrix, PyMethod::Eqn);
        assert_near(&py, &wanted, 1e-10, "two equal columns");
        assert_eq!(warnings.flags(), Warning::SingularMatrix as u32);
    }
}

#[test]
fn an_ill_conditioned_matrix_is_reported_with_its_condition_number() {
    let (_, warnings) = prior(&[0.5, 0.5], &[0.500001, 0.499999, 0.499999, 0.500001], PyMethod::Eqn);
    assert!(warnings.has(Warning::IllConditioned) && warnings.text().contains("5.0e5"), "{warnings:?}");
    assert_eq!(prior(&[0.5, 0.5], &[0.3, 0.6, 0.7, 0.4], PyMethod::Eqn).1.flags(), 0);
}

#[test]
fn when_no_prior_explains_the_shares_mle_finds_the_likeliest() {
    let (ps, matrix) = ([0.1, 0.6, 0.3], [0.6, 0.3, 0.1, 0.3, 0.6, 0.1, 0.1, 0.1, 0.8]);
    let (py, warnings) = prior(&ps, &matrix, PyMethod::Eqn);
    assert_near(&py, &[0.0, 0.778, 0.222], 1e-3, "clamped");
    assert!(warnings.has(Warning::PriorClamped));
    let (py, warnings) = prior(&ps, &matrix, PyMethod::Mle);
    assert_near(&py, &[0.0, 0.7299, 0.2701], 1e-4, "likeliest");
    assert_eq!(warnings.flags(), 0);
}

#[test]
fn an_empty_column_becomes_the_identitys() {
    let (latent, warnings) = latent(&[3.0, 0.0, 2.0, 0.0], &[3, 2], false);
    assert_near(&latent.py, &[1.0, 0.0], 1e-12, "py");
    assert_near(latent.noise_matrix.values(), &[0.6, 0.0, 0.4, 1.0], 1e-12, "noise matrix");
    assert!(warnings.has(Warning::UnseenClass));
}

#[test]
fn the_labels_of_an_empty_row_are_trusted() {
    for scale in [1.0, 0.01] {
        let (latent, warnings) = latent(&[3.0 * scale, scale, 0.0, 0.0], &[4, 2], false);
        assert_near(&latent.py, &[0.5, 0.5], 1e-12, "py");
        assert_eq!(warnings.flags(), Warning::UnseenClass as u32);
    }
    let calibrated =
        noise::calibrate_confident_joint(&mut Context::default(), &square(&[6.0, 2.0, 0.0, 0.0]), &[4, 2]);
    assert_eq!(calibrated.unwrap().values(), [3.0, 1.0, 0.0, 2.0]);
}

#[test]
fn zeros_on_the_diagonal_do_not_erase_a_class() {
    for converge in [false, true] {
        assert_near(&latent(&[4.0, 3.0, 3.0, 0.0], &[7, 3], converge).0.py, &[0.7, 0.3], 1e-12, "one zero");
        assert_near(&latent(&[0.0, 8.0, 2.0, 0.0], &[8, 2], converge).0.py, &[0.2, 0.8], 1e-12, "all zeros");
    }
}

#[test]
fn an_absent_class_gets_identity_columns() {
    let (latent, warnings) = latent(&[3.0, 1.0, 0.0, 1.0, 3.0, 0.0, 0.0, 0.0, 0.0], &[4, 4, 0], false);
    assert_near(&latent.py, &[0.5, 0.5, 0.0], 1e-12, "py");
    for matrix in [latent.noise_matrix, latent.inverse_noise_matrix] {
        assert_eq!(matrix.values(), [0.75, 0.25, 0.0, 0.25, 0.75, 0.0, 0.0, 0.0, 1.0]);
    }
    assert!(warnings.has(Warning::UnseenClass));
}

#[test]
fn an_uncalibrated_joint_is_reported_and_calibration_mends_it() {
    let (joint, counts) = ([8.0, 2.0, 3.0, 7.0], [16, 4]);
    let (drifted, warnings) = latent(&joint, &counts, true);
    assert_near(&drifted.py, &[0.966, 0.034], 1e-3, "uncalibrated");
    assert!(warnings.has(Warning::Uncalibrated));

    let calibrated =
        noise::calibrate_confident_joint(&mut Context::default(), &square(&joint), &counts).unwrap();
    let (Latent { py, noise_matrix, .. }, warnings) = latent(calibrated.values(), &counts, true);
    assert_near(&py, &[0.7, 0.3], 1e-12, "calibrated");
    let ps: Vec<_> = noise_matrix.rows().map(|row| row[0] * py[0] + row[1] * py[1]).collect();
    assert_near(&ps, &[0.8, 0.2], 1e-12, "the shares that they imply");
    assert_eq!(warnings.flags(), 0);
}

#[test]
fn rows_that_miss_one_by_rounding_are_taken_as_they_are() {
    let context = &mut Context::default();
    let examples = Examples::new(context, &[0, 1], &[1.00001, 0.00001, 0.2, 0.786][..], 2).unwrap();
    assert_eq!(examples.scores(context, Score::SelfConfidence, false).unwrap(), [1.00001, 0.786]);
}

#[test]
fn a_certain_prediction_has_the_best_entropy_score_only_if_it_confirms_the_label() {
    let context = &mut Context::default();
    let examples = Examples::new(context, &[0, 1], &[1.0, 0.0, 1.0, 0.0][..], 2).unwrap();
    assert_eq!(examples.scores(context, Score::ConfidenceWeightedEntropy, false).unwrap(), [1.0, 0.0]);
}

#[test]
fn min_examples_per_class_is_kept() {
    let mut probs = vec![0.9, 0.05, 0.05, 0.3, 0.6, 0.1];
    (0..8).for_each(|row| probs.extend([0.01 * f64::from(row), 0.0, 1.0 - 0.01 * f64::from(row)]));
    let joint = square(&[1.0, 1.0, 8.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    let context = &mut Context::default();
    let examples = Examples::new(context, &[0; 10], &probs[..], 3).unwrap();
    for filter in [Filter::PruneByNoiseRate, Filter::PruneByClass, Filter::Both] {
        let options = IssueOptions {
            filter,
            min_examples_per_class: 5,
            confident_joint: Some(&joint),
            ..Default::default()
        };
        assert_eq!(flagged_rows(&examples.find_issues(context, &options).unwrap()), [2, 3, 4, 5, 6]);
    }
}

#[test]
fn summaries_need_only_a_joint() {
    let summary = Summary::new(&Context::default(), &square(&[4.0, 1.0, 2.0, 3.0]), None).unwrap();
    assert_near(&[summary.health()], &[0.7], 1e-12, "health");
    let classes: Vec<_> =
        summary.classes().unwrap().iter().map(|c| (c.class, c.issues, c.inverse_issues)).collect();
    assert_eq!(classes, [(1, 2, 1), (0, 1, 2)]);
    let pairs = |ordered, most| -> Vec<_> {
        summary
            .overlaps(ordered, most)
            .unwrap()
            .iter()
            .map(|pair| (pair.first, pair.second, pair.count))
            .collect()
    };
    assert_eq!((pairs(false, 9), pairs(true, 1)), (vec![(0, 1, 3)], vec![(1, 0, 2)]));
}
