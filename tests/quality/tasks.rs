//! The task report, and the ranking by gain.

use crate::support::{Crowd, assert_close, each, estimators, gold, threads, with};
use fastrand::Rng;
use truelabel::Context;
use truelabel::dawid_skene::{FitOptions, Model};
use truelabel::quality::{TaskQuality, rank_by_gain, task_report};

fn report(model: &Model) -> Vec<TaskQuality> {
    task_report(&mut threads(3), model).unwrap()
}

/// Each task's Brier score now, less its mean after each answer that the pooled crowd could give.
fn gains_by_definition(model: &Model) -> Vec<f64> {
    let k = model.n_classes();
    let mut counts = vec![vec![1.0 / k as f64; k]; k];
    for (pair, (_, label)) in model.pairs().iter().enumerate() {
        (0..k).for_each(|class| counts[class][label as usize] += model.pair_counts(pair)[class]);
    }
    let totals = each(&counts, |row| row.iter().sum());
    let brier = |posterior: &[f64]| posterior.iter().map(|p| p * (1.0 - p)).sum::<f64>();
    let gain = |posterior: &[f64]| {
        let after = |answer: usize| {
            let joint: Vec<_> = (0..k).map(|c| posterior[c] * counts[c][answer] / totals[c]).collect();
            let chance: f64 = joint.iter().sum();
            chance * brier(&each(&joint, |value| value / chance))
        };
        brier(posterior) - (0..k).map(after).sum::<f64>()
    };
    model.probas().chunks(k).map(gain).collect()
}

#[test]
fn figures_follow_their_definitions() {
    // Beyond 16 classes the gain is an approximation.
    for (k, tolerance) in [(2, 1e-7), (3, 1e-7), (7, 1e-7), (16, 1e-7), (40, 0.01)] {
        for estimator in estimators() {
            let model = Crowd::ordinary(1, 3000, k, 5, 0..=4).fit(with(estimator));
            let (tasks, rows) = (report(&model), model.probas().chunks(k).collect::<Vec<_>>());
            let entropy = |row: &&[f64]| row.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum();
            assert_close(&each(&tasks, |task| task.entropy), &each(&rows, entropy), 1e-12);
            let top = |row: &&[f64]| row.iter().copied().fold(0.0, f64::max);
            assert_close(&each(&tasks, |task| task.confidence), &each(&rows, top), 0.0);
            assert_close(&each(&tasks, |task| task.gain), &gains_by_definition(&model), tolerance);
        }
    }
}

#[test]
fn a_split_task_comes_first_and_a_gold_one_last() {
    let crowd = Crowd::of("ab.. aaaa bbbb aaaa bbbb aaab bbba ba..");
    let tasks = report(&crowd.fit(FitOptions { gold: Some(&gold(&[0], &[1])), ..FitOptions::default() }));
    let ranking = rank_by_gain(&mut Context::default(), &tasks).unwrap();
    assert_eq!(tasks[0], TaskQuality { confidence: 1.0, entropy: 0.0, gain: 0.0 });
    assert_eq!((ranking[0], tasks[ranking[7] as usize].gain), (7, 0.0));
}

#[test]
fn the_ranking_is_a_stable_sort() {
    let random = &mut Rng::with_seed(1);
    for n in [0, 1, 50_001] {
        let task = |_| TaskQuality { gain: f64::from(random.u16(..5000)) / 1e4, ..TaskQuality::default() };
        let tasks: Vec<_> = (0..n).map(task).collect();
        let mut wanted: Vec<u32> = (0..n).collect();
        wanted.sort_by(|&a, &b| tasks[b as usize].gain.total_cmp(&tasks[a as usize].gain));
        assert!(rank_by_gain(&mut Context::default(), &tasks).unwrap() == wanted);
    }
}

#[test]
fn following_the_ranking_beats_spreading_votes_evenly() {
    let mut all = Crowd::ordinary(2, 3000, 3, 12, 9..=9);
    all.rows.chunks_mut(9).zip(0..).for_each(|(votes, seed)| Rng::with_seed(seed).shuffle(votes));
    let fit = |bought: &[usize]| {
        let rows = all.rows.chunks(9).zip(bought).flat_map(|(votes, &n)| &votes[..n]);
        Crowd { rows: rows.copied().collect(), ..all.clone() }.fit(FitOptions::default())
    };
    let accuracy = |model: Model| {
        (0..3000).filter(|&task| model.verdict(task).unwrap().class as i32 == all.truth[task]).count() as f64
            / 3000.0
    };
    let mut bought = vec![2; 3000];
    for _ in 0..5 {
        let mut ranking = rank_by_gain(&mut Context::default(), &report(&fit(&bought))).unwrap();
        ranking[..600].iter_mut().for_each(|task| bought[*task as usize] += 1);
    }
    let (ranked, even) = (accuracy(fit(&bought)), accuracy(fit(&[3; 3000])));
    assert!(ranked > even + 0.02, "{ranked} against {even}");
}
