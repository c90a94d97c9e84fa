//! Intervals for accuracy and the prior.

use crate::support::{Crowd, assert_close, assert_fails, coin, estimators, gold_for_all, threads, with};
use std::ops::ControlFlow;
use truelabel::dawid_skene::{Estimator, FitOptions};
use truelabel::quality::{Interval, IntervalOptions, Intervals, intervals, prior_intervals, worker_report};
use truelabel::{Context, Error, Progress};

fn find(crowd: &Crowd, options: FitOptions) -> Intervals {
    intervals(&mut Context::default(), &crowd.annotations(), &options, &IntervalOptions::default()).unwrap()
}

fn holds(interval: &Interval, value: f64) -> bool {
    (interval.low..=interval.high).contains(&value)
}

fn width(interval: &Interval) -> f64 {
    interval.high - interval.low
}

#[test]
fn they_cover_the_truth_as_often_as_they_say() {
    const RUNS: u64 = 120;
    let (prior, accuracies) = ([0.5, 0.3, 0.2], [0.65, 0.7, 0.75, 0.8, 0.85]);
    let (habits, options) =
        (accuracies.map(|accuracy| coin(3, accuracy)), IntervalOptions { level: 0.95, resamples: 20 });
    let mut covered = [0.0; 2];
    for seed in 0..RUNS {
        let annotations = Crowd::simulate(seed, 400, &prior, &habits, 3..=4).annotations();
        let found =
            intervals(&mut Context::default(), &annotations, &FitOptions::default(), &options).unwrap();
        for (sum, (found, truths)) in
            covered.iter_mut().zip([(found.accuracy, &accuracies[..]), (found.priors, &prior)])
        {
            let hits = found.iter().zip(truths).filter(|(interval, truth)| holds(interval, **truth)).count();
            *sum += hits as f64 / truths.len() as f64 / RUNS as f64;
        }
    }
    assert_close(&covered, &[0.95; 2], 0.03);
}

#[test]
fn the_prior_is_covered_when_each_worker_has_few_answers() {
    let (habits, options) = (vec![coin(2, 0.75); 300], IntervalOptions { level: 0.95, resamples: 20 });
    let covers = |&seed: &u64| {
        let annotations = Crowd::simulate(seed, 800, &[0.75, 0.25], &habits, 5..=5).annotations();
        let found =
            prior_intervals(&mut Context::default(), &annotations, &FitOptions::default(), &options).unwrap();
        assert!(width(&found[0]) < 0.25);
        holds(&found[0], 0.75)
    };
    assert!((0..40).filter(covers).count() >= 35);
}

#[test]
fn known_classes_give_wilsons_interval_and_hidden_ones_a_wider() {
    let perfect = Crowd::of("a a a a a b b b b b");
    let truth = gold_for_all(&[0, 0, 0, 0, 0, 1, 1, 1, 1, 1]);
    let found = find(&perfect, FitOptions { gold: Some(&truth), ..with(Estimator::Classic) }).accuracy[0];
    assert_close(&[found.low, found.high], &[10.0 / (10.0 + 1.959_963_984_540_054f64.powi(2)), 1.0], 1e-9);

    let crowd = Crowd::simulate(1, 1000, &[0.5; 2], &vec![coin(2, 0.75); 3], 3..=3);
    let truth = gold_for_all(&crowd.truth);
    let [hidden, known] =
        [None, Some(&truth)].map(|gold| find(&crowd, FitOptions { gold, ..FitOptions::default() }));
    assert!(width(&hidden.accuracy[0]) > 1.3 * width(&known.accuracy[0]));
    assert!(width(&hidden.priors[0]) > 1.3 * width(&known.priors[0]));
}

#[test]
fn they_hold_the_reported_figures_however_small_the_set() {
    for estimator in estimators() {
        for crowd in ["a", "ab", "aa aa", "aab? bbb? aba? ????"].map(Crowd::of) {
            let (model, found) = (crowd.fit(with(estimator)), find(&crowd, with(estimator)));
            for (worker, interval) in
                worker_report(&mut Context::default(), &model).unwrap().iter().zip(&found.accuracy)
            {
                assert!(if worker.answers > 0.0 {
                    holds(interval, worker.accuracy)
                } else {
                    width(interval) == 1.0
                });
            }
            assert!(
                model.priors().iter().zip(&found.priors).all(|(&prior, interval)| holds(interval, prior))
            );
        }
    }
}

#[test]
fn a_weight_is_so_many_tasks_and_a_fixed_prior_has_no_width() {
    let crowd = Crowd::ordinary(2, 500, 2, 5, 4..=4);
    let plain = with(Estimator::Classic);
    let [once, often] =
        [None, Some(&[100.0; 500][..])].map(|weights| find(&crowd, FitOptions { weights, ..plain }));
    assert_close(&[width(&once.accuracy[2]) / width(&often.accuracy[2])], &[10.0], 1.0);
    let fixed = find(&crowd, FitOptions { prior: Some(&[0.6, 0.4]), ..FitOptions::default() });
    assert_close(&[fixed.priors[0].low, fixed.priors[0].high], &[0.6; 2], 1e-12);
}

#[test]
fn threads_change_nothing() {
    let annotations = Crowd::ordinary(3, 300, 3, 6, 3..=4).annotations();
    let [one, three] = [1, 3].map(|count| {
        intervals(&mut threads(count), &annotations, &Default::default(), &Default::default()).unwrap()
    });
    assert_eq!((one.accuracy, one.priors), (three.accuracy, three.priors));
}

#[test]
fn resampling_can_be_cancelled() {
    let mut stop = |progress: Progress| match progress.stage == c"resampling" && progress.done > 0 {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let mut context = Context::default();
    context.on_progress = Some(&mut stop);
    let result = intervals(
        &mut context,
        &Crowd::of("aab bbb").annotations(),
        &Default::default(),
        &Default::default(),
    );
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn bad_options_are_named() {
    let annotations = Crowd::of("aab bbb").annotations();
    let with = |level, resamples| {
        intervals(
            &mut Context::default(),
            &annotations,
            &Default::default(),
            &IntervalOptions { level, resamples },
        )
    };
    assert_fails(with(95.0, 100), "the level is 95");
    assert_fails(with(f64::NAN, 100), "the level is NaN");
    assert_fails(with(0.9, 2), "there are 2 resamples");
    assert_fails(with(0.9, usize::MAX), "from 10 to 1000000");
}
