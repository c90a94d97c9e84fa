//! The default estimator.

use crate::crowd::{Crowd, assert_close, errors, gold, letters};
use crate::simulation::{Sample, World, score};
use fastrand::Rng;
use truelabel::annotations::Sizes;
use truelabel::dawid_skene::{FitOptions, near_copies};
use truelabel::{Context, Warning};

#[track_caller]
fn assert_near_oracle(sample: &Sample, what: &str) {
    let ours = score(sample.crowd.fit(FitOptions::default()).probas(), &sample.truth);
    let oracle = score(&sample.oracle, &sample.truth);
    assert!(ours.0 >= oracle.0 - 0.015 && ours.1 <= oracle.1 + 0.04, "{what}: {ours:?} against {oracle:?}");
}

#[test]
fn it_is_close_to_the_posterior_that_knows_the_parameters() {
    let random = &mut Rng::with_seed(1);
    for k in 2..=5 {
        for (votes, skewed) in [(4, false), (4, true), (15, false), (15, true)] {
            let sample = World::new(random, 30, k, skewed).sample(random, 30 * 600 / votes, votes);
            assert_near_oracle(&sample, &format!("K={k}, {votes} votes, skewed: {skewed}"));
        }
    }
}

#[test]
fn workers_who_invert_or_never_vary_are_handled() {
    let random = &mut Rng::with_seed(2);
    let mut world = World::new(random, 24, 2, false);
    world.errors[..16].copy_from_slice(&[0.1, 0.9, 0.9, 0.1].repeat(4));
    world.errors[16..32].copy_from_slice(&[1.0, 1.0, 0.0, 0.0].repeat(4));
    let sample = world.sample(random, 3000, 5);
    assert_near_oracle(&sample, "hostile");
    assert_close(
        &errors(&sample.crowd.fit(FitOptions::default()))[..32],
        &world.errors[..32],
        0.09,
        "errors",
    );
}

#[test]
fn equal_workers_are_not_ranked_by_their_luck() {
    let (random, runs) = (&mut Rng::with_seed(5), 20);
    let world = World { priors: vec![0.5; 2], errors: [0.72, 0.28, 0.28, 0.72].repeat(100) };
    let shortfall = |_| {
        let sample = world.sample(random, 1000, 5);
        let ours = score(sample.crowd.fit(FitOptions::default()).probas(), &sample.truth);
        score(&sample.oracle, &sample.truth).0 - ours.0
    };
    let mean = (0..runs).map(shortfall).sum::<f64>() / f64::from(runs);
    assert!(mean < 0.025, "{mean}");
}

#[test]
fn one_junk_task_leaves_the_other_confidences_alone() {
    for tasks in [100, 300] {
        let random = &mut Rng::with_seed(4);
        let mut crowd = World::new(random, 12, 3, false).sample(random, tasks, 5).crowd;
        let confidence = |crowd: &Crowd| {
            let model = crowd.fit(FitOptions::default());
            (0..tasks).map(|task| model.verdict(task).unwrap().confidence).sum::<f64>() / tasks as f64
        };
        let before = confidence(&crowd);
        crowd.rows.extend((0..8).map(|worker| [tasks as i32, worker, 3 + worker]));
        crowd.sizes = Sizes::default();
        assert!(confidence(&crowd) > before - 0.05, "{tasks} tasks: {} against {before}", confidence(&crowd));
    }
}

#[test]
fn the_reported_parameters_converge_to_the_true_ones() {
    let random = &mut Rng::with_seed(3);
    for (k, skewed) in [(2, true), (3, false)] {
        let world = World::new(random, 8, k, skewed);
        for (tasks, tolerance) in [(4_000, 0.04), (200_000, 0.006)] {
            let model = world.sample(random, tasks, 5).crowd.fit(FitOptions::default());
            let gaps =
                errors(&model).into_iter().zip(&world.errors).map(|(ours, truth)| (ours - truth).abs());
            let gap = gaps.sum::<f64>() / world.errors.len() as f64;
            assert!(gap < tolerance, "K={k}, {tasks} tasks: {gap}");
            assert_close(model.priors(), &world.priors, tolerance, "priors");
        }
    }
}

#[test]
fn a_lone_vote_counts_but_is_not_certain() {
    assert_eq!(letters(&Crowd::of("aa. aa. aa. bb. ..b").fit(FitOptions::default())), "aaabb");
    let lone = Crowd::of("aa bb a.").fit(FitOptions::default()).posterior(2)[0];
    assert!(lone > 0.6 && lone < 0.92, "{lone}");
}

#[test]
fn with_one_vote_a_task_the_votes_stand() {
    let random = &mut Rng::with_seed(9);
    for (k, skewed) in [(2, false), (2, true), (4, true)] {
        let crowd = World::new(random, 40, k, skewed).sample(random, 3000, 1).crowd;
        let model = crowd.fit(FitOptions::default());
        assert!(
            crowd.rows.iter().all(|row| model.verdict(row[0] as usize).unwrap().class == row[2] as usize)
        );
    }
}

#[test]
fn a_judge_entered_three_times_counts_once() {
    let random = &mut Rng::with_seed(4);
    let once = World::new(random, 5, 2, false).sample(random, 200, 5).crowd;
    let mut thrice = Crowd { sizes: Sizes::default(), ..once.clone() };
    let copied = once.rows.iter().filter(|row| row[1] == 1);
    thrice.rows.extend(copied.flat_map(|&[task, _, label]| [[task, 5, label], [task, 6, label]]));

    let groups = |crowd: &Crowd| {
        near_copies(&mut Context::default(), &crowd.annotations(), &FitOptions::default()).unwrap()
    };
    assert_eq!((groups(&once), groups(&thrice)), (vec![0, 1, 2, 3, 4], vec![0, 1, 2, 3, 4, 1, 1]));
    let (plain, model) = (once.fit(FitOptions::default()), thrice.fit(FitOptions::default()));
    assert_close(model.probas(), plain.probas(), 1e-9, "probas");
    assert!(model.warnings().has(Warning::NearCopies) && model.warnings().text().contains("5 of 1, 6 of 1"));
    assert_eq!(errors(&model)[4..8], errors(&model)[24..28]);
    let answers: f64 = model.pairs().of_worker(6).flat_map(|pair| model.pair_counts(pair)).sum();
    assert!((answers - 200.0).abs() < 1e-9);

    thrice.rows.iter_mut().filter(|row| row[1] > 4 && row[0] % 50 == row[1]).for_each(|row| row[2] ^= 1);
    assert_eq!(groups(&thrice), [0, 1, 2, 3, 4, 1, 1]);
}

#[test]
fn excellent_independent_workers_are_no_copies() {
    let random = &mut Rng::with_seed(5);
    for accuracies in [[0.97; 6], [0.95, 0.95, 0.95, 0.7, 0.7, 0.7]] {
        let errors = accuracies.iter().flat_map(|&right| [right, 1.0 - right, 1.0 - right, right]).collect();
        let crowd = World { priors: vec![0.5; 2], errors }.sample(random, 1000, 6).crowd;
        assert!(!crowd.fit(FitOptions::default()).warnings().has(Warning::NearCopies));
    }
}

#[test]
fn repeated_ratings_share_one_vote() {
    let random = &mut Rng::with_seed(6);
    let once = World::new(random, 9, 3, false).sample(random, 300, 3).crowd;
    let mut repeated = once.clone();
    let again = once
        .rows
        .iter()
        .step_by(4)
        .flat_map(|&[task, worker, label]| [[task, worker, label], [task, worker, (label + 1) % 3]]);
    repeated.rows.extend(again);
    assert_close(
        repeated.fit(FitOptions::default()).probas(),
        once.fit(FitOptions::default()).probas(),
        1e-9,
        "probas",
    );
}

#[test]
fn gold_corrects_overconfidence_that_the_votes_cannot_show() {
    // On a fifth of the tasks the whole crowd has the same wrong idea.
    let random = &mut Rng::with_seed(7);
    let mut sample = World::new(random, 20, 2, false).sample(random, 3000, 9);
    sample.truth.iter_mut().step_by(5).for_each(|class| *class ^= 1);
    let given: Vec<_> = sample.truth[..300].iter().map(|&class| class as i32).collect();
    let known = gold(&(0..300).collect::<Vec<_>>(), &given);
    let [without, with] = [None, Some(&known)].map(|gold| {
        score(
            &sample.crowd.fit(FitOptions { gold, ..FitOptions::default() }).probas()[600..],
            &sample.truth[300..],
        )
        .1
    });
    assert!(with < without - 0.1, "{with} against {without}");
}

#[test]
fn any_small_input_gives_probabilities() {
    let random = &mut Rng::with_seed(8);
    for _ in 0..400 {
        let sizes = Sizes {
            tasks: random.usize(1..30),
            workers: random.usize(1..9),
            classes: [1, 2, 3, 5, 11, 20][random.usize(..6)],
        };
        let mut crowd = Crowd::random(random, sizes, 0..=5);
        crowd.rows.push([0; 3]);
        let weights: Vec<_> =
            (0..sizes.tasks).map(|task| [1.0, 0.0, 0.01, 1e8][random.usize(..4.min(task + 1))]).collect();
        let mut prior = vec![0.0; sizes.classes];
        prior[0] = 1.0;
        let known = gold(&[random.i32(0..sizes.tasks as i32)], &[sizes.classes as i32 - 1]);
        let model = crowd.fit(FitOptions {
            n_iter: [0, 1, 100][random.usize(..3)],
            weights: random.bool().then_some(&weights),
            prior: random.bool().then_some(&prior),
            gold: random.bool().then_some(&known),
            ..FitOptions::default()
        });
        let (k, errors) = (sizes.classes, errors(&model));
        let columns = errors
            .chunks(k * k)
            .flat_map(|matrix| (0..k).map(|class| matrix[class..].iter().step_by(k).sum()));
        let sums: Vec<f64> = model.probas().chunks(k).map(|row| row.iter().sum()).chain(columns).collect();
        assert_close(&sums, &vec![1.0; sums.len()], 1e-6, &format!("{sizes:?}"));
        assert!(model.log_likelihood().is_finite() && errors.iter().all(|&error| error >= 0.0));
        let mut bytes = Vec::new();
        model.write_to(&mut bytes).unwrap();
        truelabel::dawid_skene::Model::from_bytes(&mut Context::default(), &bytes).unwrap();
    }
}
