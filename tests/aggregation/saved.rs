//! Saving and loading.

#[path = "../harness/models.rs"]
mod harness;

use crate::crowd::{Crowd, ESTIMATORS, assert_fails, errors, text, with};
use fastrand::Rng;
use harness::{bytes_of, use_forged};
use truelabel::Context;
use truelabel::annotations::{Annotations, Column, Id, Sizes};
use truelabel::dawid_skene::{Estimator, FitOptions, Model, fit};

/// Integer tasks, text workers and index classes.
fn mixed(seed: u64, tasks: usize) -> Annotations {
    let context = &mut Context::default();
    let [tasks, workers, labels] =
        Crowd::random(&mut Rng::with_seed(seed), Sizes { tasks, workers: 4, classes: 3 }, 0..=4).columns();
    let workers = Column::from_text(
        &mut Context::default(),
        workers.iter().map(|&worker| Some(["ann", "bo", "", "é"][worker as usize].as_bytes())),
    )
    .unwrap();
    let (tasks, labels) = (
        Column::from_integers(&mut Context::default(), &tasks, false).unwrap(),
        Column::from_indices(context, "labels", &labels, 5).unwrap(),
    );
    Annotations::from_columns(context, &tasks, &workers, &labels).unwrap()
}

#[test]
fn a_loaded_model_gives_the_same_bits() {
    let (context, batch) = (&mut Context::default(), mixed(2, 40));
    for estimator in ESTIMATORS {
        let model = fit(context, &mixed(1, 60), &with(estimator)).unwrap();
        let loaded = Model::from_bytes(&mut Context::default(), &bytes_of(&model)).unwrap();
        assert_eq!(bytes_of(&loaded), bytes_of(&model));
        assert!(
            loaded.names() == model.names()
                && loaded.warnings() == model.warnings()
                && errors(&loaded) == errors(&model)
        );
        let [ours, theirs] = [&model, &loaded].map(|model| {
            let predicted = model.predict(context, &batch).unwrap().probas().to_vec();
            (predicted, bytes_of(&model.update(context, &batch, &FitOptions::default()).unwrap()))
        });
        assert_eq!(ours, theirs);
    }
}

#[test]
fn a_file_is_replaced_whole_and_errors_name_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, model) = (folder.path().join("day.model"), Crowd::of("aab bbb").fit(FitOptions::default()));
    assert_fails(Model::load(&mut Context::default(), &path), "cannot read");
    std::fs::write(&path, "task,worker,label\n").unwrap();
    assert_fails(
        Model::load(&mut Context::default(), &path),
        "day.model: this is not a saved truelabel model",
    );
    model.save(&mut Context::default(), &path).unwrap();
    assert_eq!(Model::load(&mut Context::default(), &path).unwrap().probas(), model.probas());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_fails(
        model.save(&mut Context::default(), &folder.path().join("absent/day.model")),
        "cannot write",
    );
}

#[test]
fn truncated_altered_and_newer_files_are_refused() {
    let bytes = bytes_of(&Crowd::of("aab bbb").fit(FitOptions::default()));
    for at in 1..bytes.len() {
        assert_fails(Model::from_bytes(&mut Context::default(), &bytes[..at]), "truncated");
        let mut altered = bytes.clone();
        altered[at] ^= 0x10;
        assert_fails(
            Model::from_bytes(&mut Context::default(), &altered),
            if at >= 20 { "checksum" } else { "model" },
        );
    }
    let mut newer = bytes.clone();
    newer[8] = 2;
    assert_fails(Model::from_bytes(&mut Context::default(), &newer), "format version 2");
}

#[test]
fn forged_files_with_a_good_checksum_do_no_harm() {
    let (random, context) = (&mut Rng::with_seed(3), &mut Context::default());
    let originals =
        ESTIMATORS.map(|estimator| bytes_of(&fit(context, &mixed(1, 8), &with(estimator)).unwrap()));
    let mut accepted = 0;
    for _ in 0..6000 {
        let mut bytes = originals[random.usize(..4)].clone();
        for _ in 0..random.usize(1..4) {
            let end = if random.bool() { 300 } else { bytes.len() };
            bytes[random.usize(20..end)] = [0, 1, 2, 0x7f, 0xff, random.u8(..)][random.usize(..6)];
        }
        accepted += usize::from(use_forged(bytes));
    }
    assert!((1000..5500).contains(&accepted), "{accepted}");
}

/// These files were saved once, and are never made again: every release must open them.
#[test]
fn version_1_files_open_whole() {
    let files: [(&[u8], _, _, _); 2] = [
        (
            include_bytes!("../models/v1-robust.model"),
            Estimator::Robust,
            [0.911791687258441, 0.4146269025316761],
            0.896800836375297,
        ),
        (include_bytes!("../models/v1-classic.model"), Estimator::Classic, [1.0, 0.25], 0.38756598111310997),
    ];
    let context = &mut Context::default();
    let new =
        Annotations::from_columns(context, &text("n n n"), &text("w1 w3 w9"), &text("cat fox cat")).unwrap();
    for (bytes, estimator, stored, predicted) in files {
        let model = Model::from_bytes(&mut Context::default(), bytes).unwrap();
        assert_eq!((model.estimator(), [model.posterior(0)[0], model.priors()[0]]), (estimator, stored));
        assert_eq!((model.names().tasks.get(4), model.verdict(4)), (Id::Text(b"t5"), None));
        assert!((model.predict(context, &new).unwrap().posterior(0)[0] - predicted).abs() < 1e-12);
        assert_eq!(model.update(context, &new, &FitOptions::default()).unwrap().n_workers(), 4);
        assert_eq!(bytes_of(&model), bytes);
    }
}
