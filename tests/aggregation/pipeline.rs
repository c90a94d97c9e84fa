//! Predicting and updating.

use crate::crowd::{Crowd, ESTIMATORS, assert_close, assert_fails, errors, text, with};
use crate::simulation::{World, score};
use fastrand::Rng;
use truelabel::annotations::{Annotations, Sizes};
use truelabel::dawid_skene::{Estimator, FitOptions, Model, fit};
use truelabel::{Context, MISSING, Warning};

fn named(tasks: &str, workers: &str, labels: &str) -> Annotations {
    Annotations::from_columns(&mut Context::default(), &text(tasks), &text(workers), &text(labels)).unwrap()
}

fn one_task(model: &Model, workers: &[i32], labels: &[i32]) -> Vec<f64> {
    let mut probas = vec![0.0; model.n_classes()];
    model.predict_task(&Context::default(), workers, labels, &mut probas).unwrap();
    probas
}

#[test]
fn prediction_is_one_e_step_and_one_task_agrees_with_many() {
    let (random, context) = (&mut Rng::with_seed(1), &mut Context::default());
    for classes in [2, 5, 19] {
        let crowd = Crowd::random(random, Sizes { tasks: 200, workers: 12, classes }, 0..=7);
        let new = Crowd::random(random, Sizes { tasks: 100, workers: 15, classes }, 0..=9);
        for estimator in ESTIMATORS {
            let options = FitOptions { n_iter: 8, tol: f64::NEG_INFINITY, ..with(estimator) };
            let model = crowd.fit(options);
            let next = if estimator == Estimator::Robust {
                crowd.fit(options)
            } else {
                crowd.fit(FitOptions { n_iter: 9, ..options })
            };
            let again = model.predict(context, &crowd.annotations()).unwrap();
            for task in (0..200).filter(|&task| again.verdict(task).is_some()) {
                assert_close(again.posterior(task), next.posterior(task), 1e-11, &format!("{estimator:?}"));
            }
            let predicted = model.predict(context, &new.annotations()).unwrap();
            for task in 0..100 {
                let (workers, labels): (Vec<_>, Vec<_>) =
                    new.rows.iter().filter(|row| row[0] == task).map(|row| (row[1], row[2])).unzip();
                assert_close(
                    &one_task(&model, &workers, &labels),
                    predicted.posterior(task as usize),
                    1e-11,
                    "one task",
                );
            }
        }
    }
}

#[test]
fn a_new_worker_is_typical_of_the_crowd() {
    for estimator in ESTIMATORS {
        let mut bytes = Vec::new();
        Crowd::of("aab bbb aba bab aaa").fit(with(estimator)).write_to(&mut bytes).unwrap();
        let (model, context) =
            (Model::from_bytes(&mut Context::default(), &bytes).unwrap(), &mut Context::default());
        let predicted = model.predict(context, &Crowd::of("aa.b").annotations()).unwrap();
        assert_eq!(predicted.verdict(0).unwrap().class, 0);
        assert!(
            context.warnings.has(Warning::UnknownIds) && context.warnings.text().contains("1 worker is new")
        );
        assert_close(
            &one_task(&model, &[0, 1, MISSING], &[0, 0, 1]),
            predicted.posterior(0),
            1e-12,
            "probas",
        );
        assert!(one_task(&model, &[9], &[1])[1] > 0.6 && one_task(&model, &[9], &[0])[0] > 0.6);
    }
}

#[test]
fn workers_and_classes_are_matched_by_id() {
    let context = &mut Context::default();
    let old = named("1 1 1 2 2 2 3 3 3", "v w x v w x v w x", "cat cat dog dog dog dog fox fox cat");
    let model = fit(context, &old, &FitOptions::default()).unwrap();
    let predicted = model.predict(context, &named("9 9", "x w", "dog fox")).unwrap();
    assert_close(predicted.probas(), &one_task(&model, &[2, 1], &[1, 2]), 1e-12, "probas");
    assert_fails(model.predict(context, &named("9", "w", "owl")), "class \"owl\"");
    assert_fails(
        model.predict(context, &Crowd::of("a").annotations()),
        "indices cannot be matched with workers given as text",
    );
    assert_fails(model.predict_task(context, &[0, 1], &[0, 3], &mut [0.0; 3]), "labels[1] is 3");

    let updated = model
        .update(context, &named("7 7 8 8", "a x a x", "bat bat cat cat"), &FitOptions::default())
        .unwrap();
    let list =
        |ids: &truelabel::annotations::Ids| ids.iter().map(|id| id.to_string()).collect::<Vec<_>>().join(" ");
    let names = updated.names();
    assert_eq!(
        [list(&names.tasks), list(&names.workers), list(&names.classes)],
        ["7 8", "a v w x", "bat cat dog fox"]
    );
    let answers = |worker| updated.pairs().of_worker(worker).flat_map(|pair| updated.pair_counts(pair)).sum();
    assert_close(&[0, 1, 2, 3].map(answers), &[2.0, 3.0, 3.0, 5.0], 1e-9, "answers");
    assert_eq!([0, 1].map(|task| updated.verdict(task).unwrap().class), [0, 1]);
}

#[test]
fn ten_batches_come_close_to_one_fit() {
    let (random, context) = (&mut Rng::with_seed(2), &mut Context::default());
    let sample = World::new(random, 25, 3, false).sample(random, 5000, 5);
    let batch = |index: i32| {
        let rows = sample
            .crowd
            .rows
            .iter()
            .filter(|row| row[0] / 500 == index)
            .map(|row| [row[0] % 500, row[1], row[2]]);
        Crowd { rows: rows.collect(), sizes: Sizes::default() }
    };
    for estimator in ESTIMATORS {
        let mut model = batch(0).fit(with(estimator));
        let mut probas = model.probas().to_vec();
        for index in 1..10 {
            model = model.update(context, &batch(index).annotations(), &FitOptions::default()).unwrap();
            probas.extend(model.probas());
        }
        let whole = sample.crowd.fit(with(estimator));
        assert_eq!(model.estimator(), estimator);
        assert!(
            score(&probas, &sample.truth).0 > score(whole.probas(), &sample.truth).0 - 0.015,
            "{estimator:?}"
        );
        assert_close(model.priors(), whole.priors(), 0.02, "priors");
        assert_close(&errors(&model), &errors(&whole), 0.08, "errors");
    }
}

#[test]
fn a_fixed_prior_outlasts_an_update() {
    let context = &mut Context::default();
    let model = Crowd::of("aab bbb").fit(FitOptions { prior: Some(&[0.9, 0.1]), ..FitOptions::default() });
    let mut update = |words| model.update(context, &Crowd::of(words).annotations(), &FitOptions::default());
    assert_eq!(update("bbb bba").unwrap().priors(), [0.9, 0.1]);
    assert_fails(update("ccc"), "give a prior for all 3 classes");
}
