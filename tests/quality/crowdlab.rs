//! CROWDLAB beyond the recorded cases: ties, temperatures, gaps and bad input.

use crate::support::{Crowd, assert_close, assert_fails, each, threads};
use fastrand::Rng;
use std::ops::ControlFlow;
use truelabel::annotations::Sizes;
use truelabel::noise::Probabilities;
use truelabel::quality::{Crowdlab, CrowdlabOptions, active_learning_scores, crowdlab, majority_vote};
use truelabel::{Context, Error, Result};

const CALIBRATED: CrowdlabOptions =
    CrowdlabOptions { consensus: truelabel::quality::Consensus::BestQuality, calibrate: true };

fn view(values: &[f64], k: usize) -> Probabilities<'_> {
    Probabilities::new(&mut Context::default(), "pred_probs", values, values.len() / k, k).unwrap()
}

fn run(crowd: &Crowd, values: &[f64], k: usize, options: CrowdlabOptions) -> Result<Crowdlab> {
    crowdlab(&mut Context::default(), &crowd.annotations(), &view(values, k), &options)
}

/// A classifier whose logits are `sharpness` times a noisy sign of the truth.
fn classifier(crowd: &Crowd, sharpness: f64) -> Vec<f64> {
    let random = &mut Rng::with_seed(5);
    let row = |&truth: &i32| {
        let logit = |class| sharpness * (f64::from(class == truth) + 1.5 * random.f64());
        let powers: Vec<_> = (0..crowd.sizes.classes as i32).map(logit).map(f64::exp).collect();
        each(&powers, |power| power / powers.iter().sum::<f64>())
    };
    crowd.truth.iter().flat_map(row).collect()
}

#[test]
fn ties_go_to_the_classifier_then_the_rarer_class_then_the_better_voters_then_the_lowest() {
    let first = |words: &str, values: Option<&[f64]>| {
        let pred_probs = values.map(|values| view(values, 2));
        majority_vote(&mut Context::default(), &Crowd::of(words).annotations(), pred_probs.as_ref()).unwrap()
            [0]
    };
    assert_eq!(first("ab aa", Some(&[0.6, 0.4, 0.5, 0.5])), Some(0));
    assert_eq!(first("ab aa", Some(&[0.5, 0.5, 0.5, 0.5])), Some(1));
    assert_eq!(first("ab aa", None), Some(1));
    assert_eq!(first("ab. abb baa", None), Some(1));
    assert_eq!(first("ba. abb baa", None), Some(0));
    assert_eq!((first("ab", None), first("ba", None), first("?? ab", None)), (Some(0), Some(0), None));
}

#[test]
fn the_temperature_fits_the_true_vote_shares_when_votes_are_missing() {
    let (k, crowd) = (4, Crowd::ordinary(1, 600, 4, 9, 1..=4));
    let grid = [0.1, 0.2, 0.5, 0.8, 1.0, 2.0, 3.0, 5.0, 8.0];
    let mut votes = vec![0.0; 600];
    crowd.rows.iter().for_each(|row| votes[row[0] as usize] += 1.0);
    let mut found = Vec::new();
    for sharpness in [0.05, 0.6, 2.0, 5.0, 11.0, 40.0] {
        let values = classifier(&crowd, sharpness);
        let loss = |temperature: f64| {
            let of_vote = |&[task, _, label]: &[i32; 3]| {
                let powers = each(&values[task as usize * k..][..k], |value| value.powf(1.0 / temperature));
                -(powers[label as usize] / powers.iter().sum::<f64>()).max(1e-30).ln() / votes[task as usize]
            };
            crowd.rows.iter().map(of_vote).sum::<f64>()
        };
        let best = |points: &[f64]| *points.iter().min_by(|a, b| loss(**a).total_cmp(&loss(**b))).unwrap();
        let coarse = best(&grid);
        let sides = grid.windows(2).filter(|ends| ends.contains(&coarse));
        let fine = sides.flat_map(|ends| (0..=4).map(|i| ends[0] + f64::from(i) / 4.0 * (ends[1] - ends[0])));
        let temperature = run(&crowd, &values, k, CALIBRATED).unwrap().temperature;
        assert_close(&[temperature], &[best(&fine.collect::<Vec<_>>())], 1e-12);
        found.push(temperature);
    }
    assert_eq!((found[0], found[5]), (0.1, 8.0), "both ends of the grid are reached");
}

#[test]
fn tasks_and_workers_without_votes_change_nothing_else() {
    let full = Crowd::ordinary(2, 60, 3, 5, 1..=4);
    let values = classifier(&full, 2.0);
    let rows: Vec<_> = full.rows.iter().copied().filter(|row| row[0] < 50).collect();
    let [tight, loose] = [(50, 5), (60, 7)].map(|(tasks, workers)| Crowd {
        rows: rows.clone(),
        sizes: Sizes { tasks, workers, classes: 3 },
        truth: vec![],
    });
    let (a, b) =
        (run(&tight, &values[..150], 3, CALIBRATED).unwrap(), run(&loose, &values, 3, CALIBRATED).unwrap());
    assert_eq!((&a.tasks[..], &a.workers[..]), (&b.tasks[..50], &b.workers[..5]));
    assert!(b.workers[6].quality.is_nan() && b.workers[6].worst_class.is_none() && b.workers[6].answers == 0);
    for (task, row) in b.tasks.iter().zip(values.chunks(3)).skip(50) {
        assert!(task.agreement.is_nan() && row.iter().all(|&value| value <= row[task.label as usize]));
    }

    let context = &mut Context::default();
    let (labelled, pool) = (view(&values[..150], 3), view(&values[150..], 3));
    let apart =
        active_learning_scores(context, Some((&tight.annotations(), &labelled)), Some(&pool)).unwrap();
    let together =
        active_learning_scores(context, Some((&loose.annotations(), &view(&values, 3))), None).unwrap();
    assert_close(&together.tasks, &[apart.tasks, apart.unlabelled].concat(), 1e-12);
}

#[test]
fn examples_can_be_scored_before_there_are_votes() {
    let scores = active_learning_scores(&mut Context::default(), None, Some(&view(&[0.5, 0.5, 0.1, 0.9], 2)));
    assert_close(&scores.unwrap().unlabelled, &[0.5, 0.7], 1e-15);
}

#[test]
fn a_sure_classifier_and_a_class_without_votes_give_finite_probabilities() {
    let values = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0005, -0.0005, 0.0];
    for options in [CrowdlabOptions::default(), CALIBRATED] {
        for words in ["aa bb ab", "aa aa aa", "ab ba ab"] {
            let found = run(&Crowd::of(words), &values, 3, options).unwrap();
            assert_close(
                &found.probas.chunks(3).map(|row| row.iter().sum()).collect::<Vec<_>>(),
                &[1.0; 3],
                1e-12,
            );
            assert!(found.workers.iter().all(|worker| worker.quality.is_finite()));
        }
    }
}

#[test]
fn threads_and_precision_change_only_rounding() {
    let crowd = Crowd::ordinary(3, 40_000, 5, 20, 0..=6);
    let singles: Vec<f32> = classifier(&crowd, 3.0).iter().map(|&value| value as f32).collect();
    let doubles = each(&singles, |&value| value.into());
    let (annotations, context) = (crowd.annotations(), &mut threads(3));
    let one = crowdlab(&mut threads(1), &annotations, &view(&doubles, 5), &CALIBRATED).unwrap();
    let singles = Probabilities::new(context, "pred_probs", &singles[..], 40_000, 5).unwrap();
    let three = crowdlab(context, &annotations, &singles, &CALIBRATED).unwrap();
    assert_close(&one.probas, &three.probas, 1e-12);
    assert_close(
        &each(&one.workers, |worker| worker.quality),
        &each(&three.workers, |worker| worker.quality),
        1e-12,
    );
}

#[test]
fn bad_input_is_named() {
    let (options, even) = (CrowdlabOptions::default(), [0.5; 4]);
    assert_fails(run(&Crowd::of("a b"), &even, 2, options), "only one has votes");
    assert_fails(run(&Crowd::of("a. .b"), &even, 2, options), "no task has two");
    assert_fails(run(&Crowd::of("ab ab ab"), &even, 2, options), "2 rows, but the annotations have 3 tasks");
    assert_fails(
        run(&Crowd::of("ab ac"), &even, 2, options),
        "2 columns, but the annotations have 3 classes",
    );
    let context = &mut Context::default();
    assert_fails(active_learning_scores(context, None, None), "nothing to score");
    let (annotations, wide) = (Crowd::of("ab ab").annotations(), view(&[0.25; 4], 4));
    let scores = active_learning_scores(context, Some((&annotations, &view(&even, 2))), Some(&wide));
    assert_fails(scores, "have 4 classes, but the tasks have 2");
}

#[test]
fn it_can_be_cancelled() {
    let (mut stop, mut context) = (|_| ControlFlow::Break(()), Context::default());
    context.on_progress = Some(&mut stop);
    let result = crowdlab(&mut context, &Crowd::of("ab ab").annotations(), &view(&[0.5; 4], 2), &CALIBRATED);
    assert!(matches!(result, Err(Error::Cancelled)));
}
