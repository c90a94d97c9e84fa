//! Faults that people reported against other tools, on made-up input.

use crate::crowd::{Crowd, ESTIMATORS, assert_close, assert_fails, errors, letters, text, with};
use truelabel::annotations::{Annotations, Sizes};
use truelabel::dawid_skene::{Estimator, FitOptions, fit};
use truelabel::{Context, Warning};

#[test]
fn a_missing_label_is_no_vote() {
    for estimator in ESTIMATORS {
        let model = Crowd::of("aa? bbb ??a ??? aba").fit(with(estimator));
        assert_eq!(letters(&model), "aba?a", "{estimator:?}");
        assert_eq!(model.posterior(3), model.priors());
    }
}

#[test]
fn a_tie_goes_to_the_lowest_class_in_any_order_and_is_marked() {
    let mut crowd = Crowd::of("ab");
    for estimator in ESTIMATORS.repeat(2) {
        crowd.rows.reverse();
        let verdict = crowd.fit(with(estimator)).verdict(0).unwrap();
        assert!(verdict.class == 0 && verdict.tied, "{estimator:?}");
    }
}

#[test]
fn thousands_of_raters_do_not_underflow() {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut task =
        |right, wrong| (0..2000).map(|_| if random.f64() < 0.7 { right } else { wrong }).collect::<String>();
    let crowd = Crowd::of(&[task('a', 'b'), task('b', 'a'), task('b', 'a'), task('a', 'b')].join(" "));
    for estimator in ESTIMATORS {
        let model = crowd.fit(with(estimator));
        assert_eq!(letters(&model), "abba", "{estimator:?}");
        let numbers =
            [model.probas(), &errors(&model), model.loss_history(), &[model.log_likelihood()]].concat();
        assert!(numbers.iter().all(|number| number.is_finite()));
    }
}

#[test]
fn tiny_inputs_give_a_valid_fit() {
    for (words, classes, wanted) in
        [("aa aa", 0, "aa"), ("aa bb", 3, "ab"), ("aab", 0, "a"), ("a b a", 0, "aba"), ("b", 0, "b")]
    {
        for estimator in ESTIMATORS {
            let model = Crowd { sizes: Sizes { classes, ..Sizes::default() }, ..Crowd::of(words) }
                .fit(with(estimator));
            assert_eq!(letters(&model), wanted, "{words} {estimator:?}");
            let k = model.n_classes();
            let errors = errors(&model);
            let columns = errors
                .chunks(k * k)
                .flat_map(|matrix| (0..k).map(|class| matrix[class..].iter().step_by(k).sum()));
            let rows = model.probas().chunks(k).chain([model.priors()]).map(|row| row.iter().sum());
            // One-coin matrices leave out the labels that a worker never gave.
            let sums: Vec<f64> = rows.chain(columns.filter(|_| estimator != Estimator::OneCoin)).collect();
            assert_close(&sums, &vec![1.0; sums.len()], 1e-9, &format!("{words} {estimator:?} sums"));
            assert_eq!(model.warnings().has(Warning::UnseenClass), classes == 3 || words == "b");
        }
    }
}

#[test]
fn awkward_names_are_plain_text() {
    let context = &mut Context::default();
    let (tasks, labels) = (text("007 7 7.0 x y"), text("task worker label NA True"));
    let annotations = Annotations::from_columns(context, &tasks, &text("w w w w w"), &labels).unwrap();
    let model = fit(context, &annotations, &FitOptions::default()).unwrap();
    let label = |task| model.names().classes.get(model.verdict(task).unwrap().class).to_string();
    assert_eq!((0..5).map(label).collect::<Vec<_>>(), ["task", "worker", "label", "NA", "True"]);
}

#[test]
fn a_huge_index_points_to_the_constructor_for_ids() {
    let crowd = Crowd { rows: vec![[0, 0, 0], [i32::MAX, 0, 1]], ..Crowd::default() };
    assert_fails(crowd.annotations_in(&mut Context::default()), "tasks[1] is 2147483647");
    assert_fails(crowd.annotations_in(&mut Context::default()), "tl_annotations_from_ids");
}

#[test]
fn two_binary_raters_cannot_identify_the_model() {
    let warns =
        |words, estimator| Crowd::of(words).fit(with(estimator)).warnings().has(Warning::NotIdentifiable);
    for estimator in [Estimator::Robust, Estimator::Classic] {
        assert!(warns("aa aa aa ab ba bb bb", estimator) && !warns("aab bbb aba bab aaa", estimator));
    }
    assert!(warns("a b", Estimator::OneCoin) && !warns("a b", Estimator::Majority));
}

#[test]
fn nearly_two_million_votes_fit() {
    let sizes = Sizes { tasks: 360_000, workers: 5000, classes: 2 };
    let model = Crowd::random(&mut fastrand::Rng::with_seed(2), sizes, 5..=5).fit(FitOptions::default());
    assert!(model.converged());
    assert_close(model.priors(), &[0.5, 0.5], 0.01, "priors");
}
