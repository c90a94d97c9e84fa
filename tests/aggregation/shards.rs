//! Fits sharded by task, with threads standing in for ranks.

use crate::classifier::classify;
use crate::crowd::{Crowd, ESTIMATORS, assert_close, assert_fails, errors, gold, with};
use crate::simulation::World;
use fastrand::Rng;
use std::ops::ControlFlow;
use std::sync::{Barrier, Mutex};
use truelabel::dawid_skene::{Classifier, FitOptions, Model, fit};
use truelabel::noise::{Examples, Probabilities};
use truelabel::{Context, Peers, Result};

/// Runs `work` as each of `ranks` ranks. The last one cancels at report `cancel_at`.
fn on_ranks<T: Send>(
    ranks: usize,
    cancel_at: Option<usize>,
    work: impl Fn(usize, &mut Context) -> T + Sync,
) -> Vec<T> {
    let (posted, barrier) = (Mutex::new(vec![Vec::new(); ranks]), Barrier::new(ranks));
    let rank = |rank: usize| {
        let mut allreduce = |values: &mut [f64]| {
            posted.lock().unwrap()[rank] = values.to_vec();
            barrier.wait();
            let all: Vec<Vec<f64>> = posted.lock().unwrap().clone();
            barrier.wait();
            assert!(all.iter().all(|theirs| theirs.len() == values.len()));
            values
                .iter_mut()
                .enumerate()
                .for_each(|(i, value)| *value = all.iter().map(|theirs| theirs[i]).sum());
            true
        };
        let mut reports = 0..;
        let mut progress = |_| {
            if rank + 1 == ranks && reports.next() == cancel_at {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let mut context = Context::default();
        context.is_shard = true;
        context.peers = Some(Peers::new(&mut allreduce));
        context.on_progress = Some(&mut progress);
        work(rank, &mut context)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..ranks).map(|index| scope.spawn(move || rank(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// Tasks 0 to 99, none, 100 to 109, and the rest.
const BOUNDS: [i32; 5] = [0, 100, 100, 110, 400];

fn shard(crowd: &Crowd, rank: usize) -> Crowd {
    let rows = crowd.rows.iter().filter(|row| (BOUNDS[rank]..BOUNDS[rank + 1]).contains(&row[0]));
    let mut shard =
        Crowd { rows: rows.map(|row| [row[0] - BOUNDS[rank], row[1], row[2]]).collect(), sizes: crowd.sizes };
    shard.sizes.tasks = 0;
    shard
}

/// With a near-copy, a repeated rating, and a worker whom one rank alone sees.
fn crowd() -> Crowd {
    let random = &mut Rng::with_seed(1);
    let mut crowd = World::new(random, 6, 3, false).sample(random, 400, 5).crowd;
    let copied = crowd
        .rows
        .iter()
        .filter(|row| row[1] == 0)
        .map(|row| [row[0], 6, if row[0] % 70 == 0 { 0 } else { row[2] }]);
    crowd.rows.extend(copied.chain([[3, 7, 1], [105, 2, 0], [105, 2, 0]]).collect::<Vec<_>>());
    crowd.sizes.workers = 8;
    crowd
}

#[test]
fn ranks_get_the_result_of_one_process() {
    let (with_copy, known) = (crowd(), gold(&[1, 2, 3], &[0, 1, 2]));
    let mut without_copy = with_copy.clone();
    without_copy.rows.retain(|row| row[1] != 6);
    for (estimator, crowd) in
        ESTIMATORS.into_iter().flat_map(|estimator| [(estimator, &with_copy), (estimator, &without_copy)])
    {
        let options = FitOptions { gold: Some(&known), ..with(estimator) };
        let whole = crowd.fit(options);
        let updated = whole.update(&mut Context::default(), &crowd.annotations(), &options).unwrap();
        for (earlier, wanted) in [(None, &whole), (Some(&whole), &updated)] {
            let models: Vec<Model> = on_ranks(4, None, |rank, context| {
                let annotations = shard(crowd, rank).annotations_in(context).unwrap();
                let options = FitOptions { gold: options.gold.filter(|_| rank == 0), ..options };
                match earlier {
                    Some(model) => model.update(context, &annotations, &options).unwrap(),
                    None => fit(context, &annotations, &options).unwrap(),
                }
            });
            let probas: Vec<_> = models.iter().flat_map(|model| model.probas()).copied().collect();
            assert_close(&probas, wanted.probas(), 1e-9, &format!("{estimator:?}"));
            for model in &models {
                assert_close(&errors(model), &errors(wanted), 1e-9, "errors");
                assert_close(model.loss_history(), wanted.loss_history(), 1e-9, "loss");
                assert_eq!(model.warnings(), wanted.warnings());
            }
        }
    }
}

#[test]
fn a_failure_on_one_rank_ends_the_fit_on_all() {
    let crowd = crowd();
    let run = |cancel_at, change: &(dyn Fn(&mut Crowd, &mut FitOptions) + Sync)| -> Vec<Result<Model>> {
        on_ranks(4, cancel_at, |rank, context| {
            let (mut shard, mut options) = (shard(&crowd, rank), FitOptions::default());
            if rank == 3 {
                change(&mut shard, &mut options);
            }
            let annotations = shard.annotations_in(context).unwrap();
            fit(context, &annotations, &options)
        })
    };
    let expect = |outcomes: Vec<Result<Model>>, others, last| {
        outcomes
            .into_iter()
            .enumerate()
            .for_each(|(rank, outcome)| assert_fails(outcome, if rank == 3 { last } else { others }));
    };
    (2..8).for_each(|report| expect(run(Some(report), &|_, _| ()), "1 of 4 ranks failed", "cancelled by"));
    expect(run(None, &|_, options| options.tol = f64::NAN), "1 of 4 ranks failed", "tol is NaN");
    expect(run(None, &|_, options| options.n_iter = 7), "disagree on the options", "disagree on the options");
    expect(
        run(None, &|shard, _| shard.sizes.workers += 1),
        "disagree on the workers",
        "disagree on the workers",
    );
    expect(
        run(None, &|shard, _| shard.sizes.classes += 1),
        "disagree on the classes",
        "disagree on the classes",
    );
}

#[test]
fn a_classifier_and_the_confident_joint_shard_too() {
    let (crowd, random) = (crowd(), &mut Rng::with_seed(2));
    let labels: Vec<_> = (0..400).map(|task| crowd.rows[5 * task][2]).collect();
    let (probabilities, classifier) =
        classify(random, &labels.iter().map(|&label| label as usize).collect::<Vec<_>>(), 3, 1.5, 1.0);
    let own = |rank: usize| BOUNDS[rank] as usize..BOUNDS[rank + 1] as usize;
    let own_probabilities = |rank| &probabilities[3 * own(rank).start..3 * own(rank).end];

    let models = on_ranks(4, None, |rank, context| {
        let view = Probabilities::new(context, "probabilities", own_probabilities(rank), own(rank).len(), 3)
            .unwrap();
        let (annotations, classifier) =
            (shard(&crowd, rank).annotations_in(context).unwrap(), Classifier::new(&view).unwrap());
        fit(context, &annotations, &FitOptions { classifier: Some(&classifier), ..FitOptions::default() })
            .unwrap()
    });
    let whole = crowd.fit(FitOptions { classifier: Some(&classifier), ..FitOptions::default() });
    assert!(whole.classifier_trust() > 0.0);
    assert_close(
        &models.iter().flat_map(|model| model.probas()).copied().collect::<Vec<_>>(),
        whole.probas(),
        1e-9,
        "probas",
    );

    let joint = |context: &mut Context, labels: &[i32], probabilities: &[f64]| {
        let examples = Examples::new(context, labels, probabilities, 3).unwrap();
        let thresholds = examples.thresholds(context, None).unwrap();
        let joint = examples.confident_joint(context, &thresholds, true);
        (thresholds.values().to_vec(), context.conclude(joint).unwrap().values().to_vec())
    };
    let whole = joint(&mut Context::default(), &labels, &probabilities);
    for ranks in
        on_ranks(4, None, |rank, context| joint(context, &labels[own(rank)], own_probabilities(rank)))
    {
        assert_eq!(ranks, whole);
    }
}
