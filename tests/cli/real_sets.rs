//! The program gives what the library gives, on public data.

use crate::support::{Folder, assert_near, column};
use std::fs;
use std::path::{Path, PathBuf};
use truelabel::Context;
use truelabel::annotations::{Annotations, Sizes};
use truelabel::dawid_skene::{Estimator, FitOptions, Stop, fit};

fn sets(kind: &str) -> impl Iterator<Item = PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(kind);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_crowd_sets_aggregate_as_their_indices_do() {
    let folder = Folder::new();
    for set in sets("crowd") {
        let table = fs::read_to_string(set.join("labels.csv")).unwrap();
        let [tasks, workers, labels] = ["task", "worker", "label"]
            .map(|name| column(&table, name).iter().map(|cell| cell.parse().unwrap()).collect::<Vec<i32>>());
        let context = &mut Context::default();
        let annotations =
            Annotations::from_indices(context, &tasks, &workers, &labels, Sizes::default()).unwrap();
        let options =
            FitOptions { estimator: Estimator::Classic, stop: Stop::CrowdKit, ..FitOptions::default() };
        let model = fit(context, &annotations, &options).unwrap();
        let outcome = folder
            .write("in.csv", table)
            .ok("aggregate in.csv --estimator classic --stop crowd-kit --probas");
        let expected: Vec<_> =
            outcome.numbers("task").iter().map(|&task| model.posterior(task as usize)[1]).collect();
        assert_near(&outcome.numbers("p_1"), &expected, 1e-6);
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn numpys_own_files_are_read() {
    let folder = Folder::new();
    for set in sets("noise") {
        for name in ["labels.npy", "pred_probs.npy"] {
            folder.write(name, fs::read(set.join(name)).unwrap());
        }
        let scores = folder.ok("issues --labels labels.npy --probs pred_probs.npy").numbers("score");
        assert!(!scores.is_empty() && scores.is_sorted(), "{}", set.display());
    }
}
