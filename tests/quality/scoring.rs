//! Scores against gold.

use crate::support::{Crowd, assert_close, assert_fails, gold, gold_for_all, threads, with};
use truelabel::dawid_skene::{Estimator, FitOptions};
use truelabel::quality::{confusion, score};
use truelabel::{Context, MISSING, Warning};

#[test]
fn scores_are_those_of_the_vote_shares() {
    let model = Crowd::of("aaab bbbb aaab abbb cccc").fit(with(Estimator::Majority));
    let (context, truth) = (&mut Context::default(), gold_for_all(&[0, 0, 1, 1, MISSING]));
    let scores = score(context, &model, &truth).unwrap();
    let log_loss = -(0.75f64 * 1e-10 * 0.25 * 0.75).ln() / 4.0;
    let brier = (0.125 + 2.0 + 1.125 + 0.125) / 4.0;
    assert_eq!((scores.n_tasks, context.warnings.flags()), (4, 0));
    assert_close(
        &[scores.accuracy, scores.macro_f1, scores.log_loss, scores.brier, scores.calibration_error],
        &[0.5, 0.5, log_loss, brier, (0.25 + 1.0) / 4.0],
        1e-12,
    );
    let counts = confusion(context, &model, &gold(&[0, 1, 3], &[0, 0, 2])).unwrap();
    assert_eq!(counts, [1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn gold_that_cannot_be_scored_is_counted() {
    let (model, context) = (Crowd::of("aa ?? bb").fit(FitOptions::default()), &mut Context::default());
    let scores = score(context, &model, &gold(&[0, 1, 7, 8], &[0, 0, 0, 0])).unwrap();
    assert_eq!((scores.n_tasks, scores.accuracy), (1, 1.0));
    assert!(context.warnings.has(Warning::UnknownIds) && context.warnings.text().contains("1 of the gold's"));
    assert_fails(score(context, &model, &gold(&[1, 7], &[0, 0])), "nothing to score");
    assert_fails(score(context, &model, &gold(&[0], &[5])), "the class 5");
}

#[test]
fn a_true_model_scores_as_calibrated_on_any_threads() {
    let crowd = Crowd::ordinary(1, 30_000, 3, 8, 3..=3);
    let (model, truth) = (crowd.fit(with(Estimator::Classic)), gold_for_all(&crowd.truth));
    let scores = score(&mut threads(1), &model, &truth).unwrap();
    assert_eq!(scores, score(&mut threads(3), &model, &truth).unwrap());
    assert!(scores.n_tasks == 30_000 && scores.calibration_error < 0.015, "{scores:?}");
}
