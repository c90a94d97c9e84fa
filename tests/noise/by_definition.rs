//! The filters skip most of the matrix and select without sorting. Here they meet the plain definitions,
//! on data with many ties, in every layout and precision.

use crate::support::{Data, FILTERS, assert_near, flagged_rows, normalized};
use fastrand::Rng;
use truelabel::noise::{Examples, Filter, Floats, IssueOptions, Matrix, Score};
use truelabel::{Context, InstructionSet, Layout};

fn argmax(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
}

fn guess(row: &[f64], thresholds: &[f64]) -> Option<usize> {
    match (0..row.len()).filter(|&class| row[class] >= thresholds[class] - 1e-6).collect::<Vec<_>>()[..] {
        [] => None,
        [only] => Some(only),
        _ => Some(argmax(row.iter().copied())),
    }
}

/// The `count` rows with the lowest keys, the lower row first among equals.
fn lowest(rows: &[usize], count: usize, key: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut rows = rows.to_vec();
    rows.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap());
    rows.truncate(count);
    rows
}

fn issues(data: &Data, guesses: &[Option<usize>], joint: &Matrix, filter: Filter) -> Vec<usize> {
    let all: Vec<_> = (0..data.labels.len()).collect();
    let label = |row: usize| data.labels[row] as usize;
    let own = |row: usize| data.row(row)[label(row)];
    let with_bonus = |row: usize, bonus: f64| {
        data.row(row)
            .iter()
            .enumerate()
            .map(move |(class, p)| if class == label(row) { p + bonus } else { *p })
    };
    let suspect = |row: &usize| argmax(with_bonus(*row, 1e-6)) != label(*row);
    let suspects = || all.iter().copied().filter(suspect);
    let off_diagonal: Vec<_> =
        suspects().filter(|&row| guesses[row].is_some_and(|guess| guess != label(row))).collect();
    let margin = |row| (own(row) - with_bonus(row, -9.0).fold(0.0, f64::max) + 1.0) / 2.0;
    let pruned = |class: usize| {
        let members: Vec<_> = all.iter().copied().filter(|&row| label(row) == class).collect();
        let by_class = lowest(&members, members.len().saturating_sub(joint[[class, class]] as usize), own);
        let towards =
            |other| lowest(&members, joint[[class, other]] as usize, |row| own(row) - data.row(row)[other]);
        let by_rate: Vec<_> = (0..data.classes).filter(|&other| other != class).flat_map(towards).collect();
        let chosen = |row: &usize| {
            (filter == Filter::PruneByClass || by_rate.contains(row))
                && (filter == Filter::PruneByNoiseRate || by_class.contains(row))
        };
        let chosen: Vec<_> = members.iter().copied().filter(suspect).filter(chosen).collect();
        lowest(&chosen, members.len().saturating_sub(1), own)
    };
    let mut rows = match filter {
        Filter::ConfidentLearning => off_diagonal,
        Filter::PredictedNeqGiven => suspects().collect(),
        Filter::LowSelfConfidence => lowest(&all, off_diagonal.len(), own),
        Filter::LowNormalizedMargin => lowest(&all, off_diagonal.len(), margin),
        _ => (0..data.classes).flat_map(pruned).collect(),
    };
    rows.sort();
    rows
}

fn compare(mut data: Data, random: &mut Rng) {
    // Coarse probabilities tie often, and are the same numbers in either precision.
    let steps = if data.classes < 12 && random.bool() { 128.0 } else { 65536.0 };
    data.probs.iter_mut().for_each(|p| *p = (*p * steps).round() / steps);
    let context = &mut Context::default();
    let plain = data.examples(context);
    let thresholds = plain.thresholds(context, None).unwrap();
    let guesses: Vec<_> =
        data.probs.chunks(data.classes).map(|row| guess(row, thresholds.values())).collect();
    let mut joint = plain.confident_joint(context, &thresholds, true).unwrap();
    let supplied = random.bool();
    for class in 0..data.classes {
        joint[[class, class]] = joint[[class, class]].max(1.0);
        if supplied {
            joint[[class, random.usize(..data.classes)]] +=
                random.usize(..=plain.label_counts()[class]) as f64;
        }
    }
    let wanted = FILTERS.map(|(_, filter)| issues(&data, &guesses, &joint, filter));
    let kept_one = (0..data.classes)
        .all(|class| joint.row(class).iter().sum::<f64>() == plain.label_counts()[class] as f64);

    for (layout, single) in
        [Layout::RowMajor, Layout::ColumnMajor].into_iter().flat_map(|l| [(l, false), (l, true)])
    {
        let context = &mut Context::default();
        (context.layout, context.index_base, context.max_threads) =
            (layout, random.i32(0..2), random.usize(1..4));
        if random.bool() {
            context.instruction_set = InstructionSet::baseline();
        }
        let labels: Vec<_> = data.labels.iter().map(|label| label + context.index_base).collect();
        let doubles = data.stored(layout);
        let floats: Vec<_> = doubles.iter().map(|&p| p as f32).collect();
        let probs = if single { Floats::F32(&floats) } else { Floats::F64(&doubles) };
        let examples = Examples::new(context, &labels, probs, data.classes).unwrap();
        assert!(examples.guesses(context, &thresholds).unwrap().eq(guesses.iter().copied()));
        for ((name, filter), wanted) in FILTERS.into_iter().zip(&wanted) {
            let confident_joint = (supplied || !kept_one).then_some(&joint);
            let flags = examples
                .find_issues(context, &IssueOptions { filter, confident_joint, ..Default::default() });
            assert_eq!(
                &flagged_rows(&flags.unwrap()),
                wanted,
                "{name}, {} by {}",
                labels.len(),
                data.classes
            );
        }
        for (score, adjust) in [(Score::ConfidenceWeightedEntropy, false), (Score::NormalizedMargin, true)] {
            let wanted = plain.scores(&mut Context::default(), score, adjust).unwrap();
            assert_eq!(examples.scores(context, score, adjust).unwrap(), wanted);
        }
    }
}

#[test]
fn small_data_of_every_shape() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let (rows, classes) = (1 + random.usize(..25).pow(2), random.usize(2..24));
        let (skill, noise) = (3.0 * random.f64(), 0.7 * random.f64());
        compare(Data::made_up(random, rows, classes, skill, noise), random);
    }
}

#[test]
fn data_large_enough_for_threads_and_sampling() {
    let random = &mut Rng::with_seed(2);
    for (rows, classes, skill) in [(70_001, 6, 2.0), (20_000, 2, 0.5), (20_000, 3, 1.0), (3_003, 301, 2.5)] {
        compare(Data::made_up(random, rows, classes, skill, 0.25), random);
    }
}

#[test]
fn thresholds_are_mean_self_confidence() {
    let data = Data::made_up(&mut Rng::with_seed(3), 40_000, 3, 1.5, 0.2);
    let (mut sums, mut counts) = ([0.0; 3], [0.0; 3]);
    for (row, &label) in data.labels.iter().enumerate() {
        sums[label as usize] += data.row(row)[label as usize];
        counts[label as usize] += 1.0;
    }
    let context = &mut Context::default();
    let thresholds = data.examples(context).thresholds(context, None).unwrap();
    assert_near(
        thresholds.values(),
        &[0, 1, 2].map(|class| sums[class] / counts[class]),
        1e-12,
        "thresholds",
    );
}

#[test]
fn the_ranking_suggests_the_best_other_class() {
    let probs: Vec<_> = [[8., 1., 1.], [1., 2., 7.], [1., 8., 1.], [7., 1., 2.], [1., 1., 8.], [2., 7., 1.]]
        .into_iter()
        .flat_map(|row| normalized(row.to_vec()))
        .collect();
    let context = &mut Context::default();
    let examples = Examples::new(context, &[0, 1, 1, 1, 2, 2], &probs[..], 3).unwrap();
    let ranked = examples
        .rank_issues(context, &IssueOptions { filter: Filter::PredictedNeqGiven, ..Default::default() });
    let ranked: Vec<_> =
        ranked.unwrap().iter().map(|issue| (issue.row, issue.suggested, issue.score)).collect();
    assert_eq!(ranked, [(3, 0, 0.1), (5, 1, 0.1), (1, 2, 0.2)]);
}
