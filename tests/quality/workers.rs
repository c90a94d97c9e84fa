//! The worker report.

use crate::support::{Crowd, assert_close, coin, each, estimators, threads, with};
use truelabel::Context;
use truelabel::annotations::Sizes;
use truelabel::dawid_skene::{Estimator, FitOptions, Model, WorkerTables};
use truelabel::quality::{WorkerQuality, class_rates, task_report, worker_report};

const NAN: f64 = f64::NAN;

fn report(model: &Model) -> Vec<WorkerQuality> {
    worker_report(&mut Context::default(), model).unwrap()
}

#[test]
fn known_classes_give_plain_counts() {
    // The workers are perfect, inverting, constant, fair, absent, and seen on one class alone.
    let model = Crowd::of("abaa?a abaa?b abaa abab baab baaa").fit_to(&[0, 0, 0, 0, 1, 1]);
    let (workers, rates) = (report(&model), class_rates(&mut Context::default(), &model).unwrap());
    assert_eq!(each(&workers, |worker| worker.answers), [6.0, 6.0, 6.0, 6.0, 0.0, 2.0]);
    assert_close(
        &each(&workers, |worker| worker.accuracy),
        &[1.0, 0.0, 4.0 / 6.0, 4.0 / 6.0, NAN, 0.5],
        1e-12,
    );
    assert_close(&each(&workers, |worker| worker.informedness), &[1.0, -1.0, 0.0, 0.25, NAN, 0.0], 1e-12);
    assert_close(&each(&workers, |worker| worker.information), &[1.0, 1.0, 0.0, 0.0, NAN, 0.0], 1e-12);
    assert_close(&rates.sensitivity, &[1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.75, 0.5, NAN, NAN, 0.5, NAN], 1e-12);
    assert_close(&rates.specificity, &[1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.5, 0.75, NAN, NAN, NAN, 0.5], 1e-12);
}

#[test]
fn the_default_fit_tells_guessing_from_inverting() {
    for prior in [&[0.8, 0.2][..], &[0.4, 0.3, 0.2, 0.1]] {
        let k = prior.len();
        let mut habits = vec![coin(k, 0.85); 9];
        habits[0] = coin(k, 1.0 / k as f64);
        habits[1] = vec![coin(k, 0.95)[0].clone(); k];
        habits[2] = coin(k, 0.95);
        habits[2].rotate_left(1);
        let workers = report(&Crowd::simulate(1, 4000, prior, &habits, 7..=7).fit(FitOptions::default()));
        for guesser in &workers[..2] {
            assert!(guesser.informedness.abs() < 0.06 && guesser.information < 0.02, "{guesser:?}");
        }
        assert!(workers[2].informedness < -0.25 && workers[2].information > 0.6, "{:?}", workers[2]);
        assert_close(&each(&workers[3..], |worker| worker.accuracy), &[0.85; 6], 0.03);
    }
}

#[test]
fn a_few_random_answers_among_many_classes_are_not_information() {
    let crowd = Crowd::simulate(2, 300, &[0.02; 50], &vec![coin(50, 0.02); 20], 1..=1);
    let information = each(&report(&crowd.fit_to(&crowd.truth)), |worker| worker.information);
    assert!(information.iter().sum::<f64>() / 20.0 < 0.1, "{information:?}");
}

#[test]
fn classic_sensitivity_is_the_diagonal_of_the_errors() {
    let model = Crowd::ordinary(3, 500, 3, 6, 3..=5).fit(with(Estimator::Classic));
    let rates = class_rates(&mut Context::default(), &model).unwrap();
    for (worker, sensitivity) in rates.sensitivity.chunks(3).enumerate() {
        let mut errors = [0.0; 9];
        model.write_worker_errors(worker, &mut errors);
        assert_close(sensitivity, &[errors[0], errors[4], errors[8]], 1e-9);
    }
}

#[test]
fn answers_count_weights_and_history() {
    let mut counts = [0.0; 12];
    counts[..4].copy_from_slice(&[495e3, 5e3, 5e3, 495e3]);
    let history = WorkerTables::history(&mut Context::default(), &counts, 3, 2).unwrap();
    for estimator in estimators() {
        let options = FitOptions {
            history: Some(&history),
            weights: Some(&[3.0, 1.0, 1.0, 1.0, 0.5]),
            ..with(estimator)
        };
        let workers = report(&Crowd::of("aab bbb aba bab aa.").fit(options));
        assert_close(&each(&workers, |worker| worker.answers), &[1_000_006.5, 6.5, 6.0], 1e-6);
        assert_close(&[workers[0].accuracy], &[0.99], 1e-4);
    }
}

#[test]
fn figures_stay_in_range_on_tiny_sets() {
    for (estimator, words) in
        estimators().into_iter().flat_map(|e| ["a", "aa aa", "ab", "a b c", "abc c?a"].map(|w| (e, w)))
    {
        let model = Crowd::of(words).fit(with(estimator));
        for worker in report(&model) {
            assert!(worker.answers >= 1.0 && worker.answers.fract() == 0.0, "{worker:?}");
            assert!((0.0..=1.0).contains(&worker.accuracy) && worker.informedness.abs() <= 1.0);
            assert!((0.0..=1.0).contains(&worker.information));
        }
        for task in task_report(&mut Context::default(), &model).unwrap() {
            assert!(
                (0.0..1.0).contains(&task.gain) && task.entropy >= 0.0 && task.confidence <= 1.0,
                "{task:?}"
            );
        }
    }
}

#[test]
fn many_workers_and_many_classes_need_no_matrix_for_each_worker() {
    let sizes = Sizes { tasks: 2000, workers: 20_000, classes: 1000 };
    let rows = (0..6000).map(|row| [row / 3, row * 3, row / 3 % 1000]).collect();
    let model = Crowd { rows, sizes, truth: vec![] }.fit(with(Estimator::Majority));
    let (one, three) =
        (worker_report(&mut threads(1), &model).unwrap(), worker_report(&mut threads(3), &model).unwrap());
    assert_eq!(one.iter().filter(|worker| worker.accuracy == 1.0).count(), 6000);
    assert_close(&each(&one, |worker| worker.accuracy), &each(&three, |worker| worker.accuracy), 0.0);
}
