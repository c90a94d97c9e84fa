//! Errors name their cause and their place.

use crate::support::{Data, square};
use fastrand::Rng;
use std::ops::ControlFlow;
use truelabel::noise::{self, Examples, IssueOptions, LatentOptions, Probabilities, PyMethod, Score};
use truelabel::{Context, Error, Layout, MISSING, Result};

#[track_caller]
fn assert_refused<T>(result: Result<T>, text: &str) {
    let error = result.err().expect("an error").to_string();
    assert!(error.contains(text), "{error}");
}

#[test]
fn labels() {
    let context = &mut Context::default();
    assert_refused(noise::label_counts(context, &[0, 0, 0, 7], 2), "labels[3] is 7, but there are 2 classes");
    assert_refused(noise::label_counts(context, &[], 2), "no labels");
    assert_refused(Examples::new(context, &[], &[0f64; 0][..], 2), "no labels");
    context.index_base = 1;
    assert_refused(Examples::new(context, &[1, 0], &[0.5; 4][..], 2), "labels[2] is 0");
    assert_refused(Examples::new(context, &[MISSING, 1], &[0.5; 4][..], 2), "labels[1] is missing");
}

#[test]
fn noise_matrices_and_shares() {
    let solve = |ps: &[f64], matrix: &[f64]| {
        noise::compute_py_inv_noise_matrix(&mut Context::default(), ps, &square(matrix), &Default::default())
    };
    let (even, good) = ([0.5, 0.5], [0.9, 0.4, 0.1, 0.6]);
    assert_refused(
        solve(&even, &[0.9, 0.1, 0.4, 0.6]),
        "the rows of noise_matrix sum to 1, but its columns should",
    );
    assert_refused(solve(&even, &[0.9, 0.1, 0.11, 0.89]), "the rows of noise_matrix sum to 1");
    assert_refused(solve(&even, &[0.9, 0.4, 0.1, 0.3]), "column 1 of noise_matrix sums to 0.7");
    assert_refused(solve(&even, &[0.9, f64::NAN, 0.1, 0.6]), "noise_matrix[0][1] is NaN");
    assert_refused(solve(&[0.5, -0.5], &good), "ps[1] is -0.5");
    assert_refused(solve(&[0.5, 0.2], &good), "ps sums to 0.7");
    assert_refused(solve(&[1.0], &good), "ps has 1 entries");
    assert!(solve(&[0.33; 3], &[0.67, 0.17, 0.17, 0.17, 0.67, 0.17, 0.17, 0.17, 0.67]).is_ok());
}

#[test]
fn counts_and_latent_options() {
    let context = &mut Context::default();
    let mut estimate =
        |joint: &[f64], options| noise::estimate_latent(context, &square(joint), &[2, 2], &options);
    let defaults = LatentOptions::default();
    assert_refused(estimate(&[1.0, -1.0, 0.0, 2.0], defaults), "confident_joint[0][1] is -1");
    assert_refused(estimate(&[1.0, 1.0, f64::INFINITY, 2.0], defaults), "confident_joint[1][0] is inf");
    assert_refused(estimate(&[0.0; 4], defaults), "all zeros");
    assert_refused(
        estimate(&[1.0; 4], LatentOptions { min_prior: f64::NAN, ..defaults }),
        "min_prior is NaN",
    );
    assert_refused(estimate(&[1.0; 4], LatentOptions { inner_iterations: 0, ..defaults }), "iterations");
    let (matrix, marginal) = (square(&[0.5; 4]), LatentOptions { py_method: PyMethod::Marginal, ..defaults });
    assert_refused(noise::compute_py(context, &[0.5; 2], &matrix, &matrix, None, &marginal), "needs y_count");
}

#[test]
fn the_first_bad_probability_is_named_wherever_it_is() {
    let random = &mut Rng::with_seed(1);
    for (rows, classes) in [(1, 2), (7, 3), (515, 11), (50_001, 6)] {
        let mut data = Data::made_up(random, rows, classes, 1.0, 0.1);
        for bad in [f64::NAN, f64::INFINITY, -0.01, 3.5] {
            let (row, class) = ([random.usize(..rows), rows - 1][random.usize(..2)], random.usize(..classes));
            let good = std::mem::replace(&mut data.probs[row * classes + class], bad);
            for layout in [Layout::RowMajor, Layout::ColumnMajor] {
                let (context, stored) = (&mut Context::default(), data.stored(layout));
                context.layout = layout;
                let text = format!("pred_probs[{row}][{class}] is {bad}");
                assert_refused(Examples::new(context, &data.labels, &stored[..], classes), &text);
                assert_refused(Probabilities::new(context, "pred_probs", &stored[..], rows, classes), &text);
            }
            data.probs[row * classes + class] = good;
        }
    }
}

#[test]
fn probabilities_of_the_wrong_kind_or_shape() {
    let context = &mut Context::default();
    assert_refused(Examples::new(context, &[0], &[2.3, -1.3][..], 2), "logits");
    assert_refused(
        Examples::new(context, &[0, 1], &[0.5, 0.5, 0.2, 0.3][..], 2),
        "row 1 of pred_probs sums to 0.5",
    );
    assert_refused(Examples::new(context, &[0], &[1.0][..], 1), "at least 2 classes");
    assert_refused(Examples::new(context, &[0, 1], &[0.5; 2][..], 2), "need 4");
}

#[test]
fn issue_options() {
    let context = &mut Context::default();
    let examples = Examples::new(context, &[0, 1], &[0.5; 4][..], 2).unwrap();
    let (defaults, joint) = (IssueOptions::default(), square(&[1.0; 9]));
    let entropy = Score::ConfidenceWeightedEntropy;
    for (options, text) in [
        (IssueOptions { frac_noise: 0.0, ..defaults }, "frac_noise is 0"),
        (IssueOptions { frac_noise: 1.5, ..defaults }, "frac_noise is 1.5"),
        (IssueOptions { thresholds: Some(&[0.5]), ..defaults }, "1 thresholds for 2 classes"),
        (IssueOptions { thresholds: Some(&[0.5, f64::NAN]), ..defaults }, "thresholds[1] is NaN"),
        (IssueOptions { confident_joint: Some(&joint), ..defaults }, "confident_joint is 3 by 3"),
        (IssueOptions { score: entropy, adjust_pred_probs: true, ..defaults }, "adjust_pred_probs"),
    ] {
        assert_refused(examples.find_issues(context, &options), text);
    }
}

#[test]
fn the_callback_cancels() {
    let mut cancel = |_| ControlFlow::Break(());
    let mut context = Context::default();
    context.on_progress = Some(&mut cancel);
    assert!(matches!(Examples::new(&mut context, &[0, 1], &[0.5; 4][..], 2), Err(Error::Cancelled)));
}
