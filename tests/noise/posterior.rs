//! The posterior, on made-up data whose true classes are known.

use crate::support::{Data, assert_near, flagged_rows, normalized};
use fastrand::Rng;
use truelabel::noise::{self, Examples, Filter, IssueOptions, Matrix, Posterior};
use truelabel::{Context, InstructionSet, Layout, Warning};

fn posterior(data: &Data) -> Posterior {
    let context = &mut Context::default();
    data.examples(context).posterior(context).unwrap()
}

fn f1(data: &Data, flags: &[bool]) -> f64 {
    let wrong: Vec<_> =
        data.labels.iter().zip(&data.truth).map(|(&label, &class)| label as usize != class).collect();
    let found = flagged_rows(flags).into_iter().filter(|&row| wrong[row]).count();
    2.0 * found as f64 / (flagged_rows(flags).len() + flagged_rows(&wrong).len()) as f64
}

fn joint_error(data: &Data, joint: &Matrix) -> f64 {
    let mut errors = joint.copied().unwrap();
    for (&label, &class) in data.labels.iter().zip(&data.truth) {
        errors[[label as usize, class]] -= 1.0 / data.labels.len() as f64;
    }
    errors.values().iter().map(|error| error.abs()).sum()
}

/// Makes the classifier one that has learned the noise of `Data::made_up` perfectly.
fn learn_noise(data: &mut Data, noise: f64) {
    let k = data.classes;
    for row in data.probs.chunks_mut(k) {
        let clean = row.to_vec();
        for (class, p) in row.iter_mut().enumerate() {
            let wrongly = clean[(class + k - 1) % k] + (1.0 - clean[class]) / (k - 1) as f64;
            *p = (1.0 - noise) * clean[class] + noise / 2.0 * wrongly;
        }
    }
}

#[test]
fn it_beats_confident_learning_whatever_the_classifier_was_trained_on() {
    let (random, context) = (&mut Rng::with_seed(1), &mut Context::default());
    for (classes, skill) in [(4, 2.5), (12, 3.0), (13, 3.0), (60, 3.5)] {
        for trained_on_noise in [false, true] {
            let mut data = Data::made_up(random, 12_000, classes, skill, 0.25);
            if trained_on_noise {
                learn_noise(&mut data, 0.25);
            }
            let (examples, posterior) = (data.examples(context), posterior(&data));
            let ours = (f1(&data, &posterior.issues().unwrap()), joint_error(&data, &posterior.joint));
            let (_, counts) = examples.estimate_latent(context, &Default::default()).unwrap();
            let theirs = (
                f1(&data, &examples.find_issues(context, &Default::default()).unwrap()),
                joint_error(&data, &noise::joint_from_counts(context, &counts).unwrap()),
            );
            let expected = posterior.mislabelled.iter().sum::<f64>() / 12_000.0;
            let what = format!("{classes} {trained_on_noise}: {ours:?} {theirs:?} {expected}");
            assert!(ours.0 > theirs.0 && ours.1 < theirs.1 && (expected - 0.25).abs() < 0.04, "{what}");
        }
    }
}

#[test]
fn a_classifiers_own_mistakes_are_not_taken_for_wrong_labels() {
    let data = Data::made_up(&mut Rng::with_seed(2), 10_000, 10, 2.5, 0.0);
    assert!(flagged_rows(&posterior(&data).issues().unwrap()).len() < 30);
}

#[test]
fn a_useless_classifier_is_reported() {
    let random = &mut Rng::with_seed(3);
    for (classes, shuffled) in [(3, true), (20, true), (3, false), (20, false)] {
        let (mut data, context) = (Data::made_up(random, 5_000, classes, 2.0, 0.3), &mut Context::default());
        if shuffled {
            random.shuffle(&mut data.labels);
        }
        data.examples(context).posterior(context).unwrap();
        assert_eq!(context.warnings.has(Warning::NotIdentifiable), shuffled);
    }
}

#[test]
fn any_valid_input_gives_probabilities_that_agree_with_the_joint() {
    let random = &mut Rng::with_seed(4);
    for round in 0..300 {
        let (rows, classes) = (1 + random.usize(..12).pow(2), random.usize(2..20));
        let mut data = Data::made_up(random, rows, classes, 2.0, 0.3);
        let sharpness = [0, 1, 3_000][round % 3];
        for row in data.probs.chunks_mut(classes) {
            let most = row.iter().copied().fold(0.0, f64::max);
            row.copy_from_slice(&normalized(row.iter().map(|p| (p / most).powi(sharpness)).collect()));
            row[0] -= 5e-4;
        }
        let used = random.i32(1..=classes as i32);
        data.labels.iter_mut().for_each(|label| *label %= used);
        let Posterior { mislabelled, suggested, joint } = posterior(&data);
        assert!(mislabelled.iter().all(|wrong| (0.0..=1.0).contains(wrong)), "{round}: {mislabelled:?}");
        assert!(
            suggested
                .iter()
                .zip(&data.labels)
                .all(|(&class, &label)| class != label as u32 && (class as usize) < classes)
        );
        let shares: Vec<f64> = joint.rows().map(|row| row.iter().sum()).collect();
        assert_near(
            &shares,
            &noise::label_shares(&mut Context::default(), &data.labels, classes).unwrap(),
            1e-12,
            "shares",
        );
        let right: f64 = (0..classes).map(|class| joint[[class, class]]).sum();
        assert_near(&[1.0 - right], &[mislabelled.iter().sum::<f64>() / rows as f64], 1e-5, "noise");
    }
}

#[test]
fn row_order_layout_and_threads_change_no_bit() {
    let random = &mut Rng::with_seed(5);
    for classes in [3, 40] {
        let data = Data::made_up(random, 5_001, classes, 2.0, 0.3);
        let mut old: Vec<_> = (0..data.labels.len()).collect();
        random.shuffle(&mut old);
        let labels: Vec<_> = old.iter().map(|&row| data.labels[row] + 1).collect();
        let columns: Vec<_> = (0..classes)
            .flat_map(|class| old.iter().map(move |row| row * classes + class))
            .map(|at| data.probs[at])
            .collect();
        let context = &mut Context::default();
        (context.layout, context.index_base, context.max_threads) = (Layout::ColumnMajor, 1, 3);
        let examples = Examples::new(context, &labels, &columns[..], classes).unwrap();
        let (before, after) = (posterior(&data), examples.posterior(context).unwrap());
        assert!(old.iter().map(|&row| before.mislabelled[row]).eq(after.mislabelled.iter().copied()));
        assert_eq!(before.joint, after.joint);
        context.instruction_set = InstructionSet::baseline();
        assert_near(&examples.posterior(context).unwrap().mislabelled, &after.mislabelled, 1e-3, "baseline");
    }
}

#[test]
fn the_filter_ranks_by_the_posterior_and_suggests_the_true_class() {
    let (data, context) =
        (Data::made_up(&mut Rng::with_seed(6), 3_000, 6, 3.0, 0.2), &mut Context::default());
    let options = IssueOptions { filter: Filter::Posterior, ..Default::default() };
    let (ranked, posterior) =
        (data.examples(context).rank_issues(context, &options).unwrap(), posterior(&data));
    assert_eq!(ranked.len(), flagged_rows(&posterior.issues().unwrap()).len());
    assert!(ranked.is_sorted_by_key(|issue| issue.score));
    assert!(ranked.iter().all(|issue| issue.score == 1.0 - posterior.mislabelled[issue.row]));
    assert!(
        ranked.iter().filter(|issue| issue.suggested == data.truth[issue.row]).count() * 10
            > ranked.len() * 8
    );
}
