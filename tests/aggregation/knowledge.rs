//! Fitting on top of what the user already knows.

use crate::crowd::{Crowd, ESTIMATORS, assert_close, assert_fails, errors, gold, letters, text, with};
use truelabel::annotations::{Annotations, Sizes};
use truelabel::dawid_skene::{FitOptions, Gold, WorkerTables, fit};
use truelabel::{Context, Warning};

const B: &str = "aab bbb aba bab aaa";

#[test]
fn gold_overrules_the_votes_and_labels_a_task_without_any() {
    let known = gold(&[1, 5], &[0, 1]);
    for estimator in ESTIMATORS {
        let model = Crowd::of(&format!("{B} ???")).fit(FitOptions { gold: Some(&known), ..with(estimator) });
        assert_eq!([model.posterior(1), model.posterior(5)], [[1.0, 0.0], [0.0, 1.0]]);
        assert!(letters(&model).ends_with('b'));
    }
}

#[test]
fn gold_for_unknown_tasks_warns_and_for_an_unknown_class_fails() {
    let context = &mut Context::default();
    let annotations =
        Annotations::from_columns(context, &text("s s t t"), &text("v w v w"), &text("cat cat dog cat"))
            .unwrap();
    let mut with_gold = |tasks, labels| {
        let gold = Gold::new(context, text(tasks), text(labels)).unwrap();
        fit(context, &annotations, &FitOptions { gold: Some(&gold), ..FitOptions::default() })
    };
    let model = with_gold("t x y", "dog cat cat").unwrap();
    assert!(model.warnings().has(Warning::UnknownIds) && model.warnings().text().contains("2 gold tasks"));
    assert_eq!(model.posterior(1), [0.0, 1.0]);
    assert_fails(with_gold("t", "fox"), "task \"t\" the class \"fox\"");
    assert_fails(with_gold("t t", "cat dog"), "task \"t\" two classes");
}

#[test]
fn a_long_history_lasts() {
    let mut counts = [0.0; 12];
    counts[..4].copy_from_slice(&[495e3, 5e3, 5e3, 495e3]);
    let history = WorkerTables::history(&mut Context::default(), &counts, 3, 2).unwrap();
    for estimator in ESTIMATORS {
        let model = Crowd::of(B).fit(FitOptions { history: Some(&history), ..with(estimator) });
        assert_close(&errors(&model)[..4], &[0.99, 0.01, 0.01, 0.99], 1e-3, &format!("{estimator:?}"));
    }
}

#[test]
fn a_known_prior_is_held_fixed() {
    for estimator in ESTIMATORS {
        let model = Crowd::of(B).fit(FitOptions { prior: Some(&[0.9, 0.1]), ..with(estimator) });
        assert_eq!(model.priors(), [0.9, 0.1]);
    }
}

#[test]
fn counted_patterns_fit_as_the_rows_written_out() {
    let (patterns, counts) = (["aaaa", "aaba", "abbb", "bbbb", "bbab", "ab.a"], [30, 4, 3, 17, 2, 5]);
    let written: Vec<_> =
        patterns.iter().zip(counts).flat_map(|(&pattern, count)| vec![pattern; count]).collect();
    for estimator in ESTIMATORS {
        let long = Crowd::of(&written.join(" ")).fit(with(estimator));
        let weights = counts.map(|count| count as f64);
        let short =
            Crowd::of(&patterns.join(" ")).fit(FitOptions { weights: Some(&weights), ..with(estimator) });
        assert_close(&errors(&short), &errors(&long), 1e-9, "errors");
        assert_close(short.loss_history(), long.loss_history(), 1e-9, "loss");
        assert_close(short.posterior(5), long.posterior(60), 1e-9, "probas");
    }
}

#[test]
fn bad_knowledge_is_named() {
    let context = &mut Context::default();
    let annotations = Crowd { sizes: Sizes::default(), ..Crowd::of(B) }.annotations();
    let small = WorkerTables::history(context, &[1.0; 8], 2, 2).unwrap();
    assert_fails(WorkerTables::history(context, &[1.0, 1.0, -1.0, 1.0], 1, 2), "history[0][1][0] is -1");
    assert_fails(WorkerTables::errors(context, &[0.9, 0.1, 0.4, 0.6], 1, 2), "errors[0][..][0] sums to 1.3");
    let default = FitOptions::default();
    for (options, text) in [
        (FitOptions { tol: f64::NAN, ..default }, "tol is NaN"),
        (FitOptions { prior: Some(&[1.0]), ..default }, "1 values, but there are 2 classes"),
        (FitOptions { prior: Some(&[0.5, 0.6]), ..default }, "sums to 1.1"),
        (FitOptions { weights: Some(&[1.0, 1.0, f64::NAN, 1.0, 1.0]), ..default }, "weights[2] is NaN"),
        (FitOptions { weights: Some(&[0.0; 5]), ..default }, "the weight 0"),
        (FitOptions { history: Some(&small), ..default }, "is for 2 workers"),
    ] {
        assert_fails(fit(context, &annotations, &options), text);
    }
}
