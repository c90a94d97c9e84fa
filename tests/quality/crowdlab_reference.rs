//! CROWDLAB against what cleanlab 2.9.0 gave. Its `quirk` cases fit the temperature to the wrong classes, and
//! are no target.

use crate::support::{assert_close, each, numbers, reference};
use serde_json::Value;
use truelabel::annotations::{Annotations, Sizes};
use truelabel::noise::Probabilities;
use truelabel::quality::{Consensus, CrowdlabOptions, active_learning_scores, crowdlab, majority_vote};
use truelabel::{Context, Layout, MISSING};

struct Case<'a> {
    context: Context<'static>,
    inputs: &'a Value,
    expected: &'a Value,
    labels: &'a [i32],
    annotations: &'a Annotations,
    pred_probs: Probabilities<'a>,
}

fn stored(layout: Layout, rows: &Value) -> (Vec<f64>, usize, usize) {
    let (values, n) = (numbers(rows), rows.as_array().unwrap().len());
    let (mut out, k) = (values.clone(), values.len() / n);
    layout.write(&values, k, &mut out);
    (out, n, k)
}

/// Checks every regular case in both layouts, and returns how many there are.
fn for_regular_cases(function: &str, check: impl Fn(Case)) -> usize {
    let file = reference(&format!("cleanlab/{function}"));
    let cases: Vec<_> =
        file["cases"].as_array().unwrap().iter().filter(|case| case["kind"] == "regular").collect();
    for (case, layout) in
        cases.iter().flat_map(|case| [(case, Layout::RowMajor), (case, Layout::ColumnMajor)])
    {
        println!("{} {layout:?}", case["name"]);
        let (inputs, expected) = (&case["inputs"], &case["expected"]);
        let data = &file["datasets"][inputs["dataset"].as_str().unwrap()];
        let (values, n, k) = stored(layout, &data["pred_probs"]);
        let label = |&value: &f64| if value < 0.0 { MISSING } else { value as i32 };
        let labels: Vec<_> = numbers(&data["labels_multiannotator"]).iter().map(label).collect();
        let mut context = Context::default();
        let sizes = Sizes { tasks: n, workers: labels.len() / n, classes: 0 };
        let annotations = &Annotations::from_matrix(&mut context, &labels, sizes).unwrap();
        context.layout = layout;
        let pred_probs = Probabilities::new(&mut context, "pred_probs", &values[..], n, k).unwrap();
        check(Case { context, inputs, expected, labels: &labels, annotations, pred_probs });
    }
    cases.len()
}

#[test]
fn majority_votes_match() {
    let count = for_regular_cases("get_majority_vote_label", |mut case| {
        let labels = majority_vote(&mut case.context, case.annotations, Some(&case.pred_probs)).unwrap();
        assert_eq!(each(&labels, |label| label.unwrap().into()), numbers(&case.expected["labels"]));
    });
    assert_eq!(count, 8);
}

#[test]
fn consensus_and_qualities_match() {
    let count = for_regular_cases("get_label_quality_multiannotator", |mut case| {
        let by_majority = case.inputs["consensus_method"] == "majority_vote";
        let options = CrowdlabOptions {
            consensus: if by_majority { Consensus::MajorityVote } else { Consensus::BestQuality },
            calibrate: case.inputs["calibrate_probs"] == true,
        };
        let found = crowdlab(&mut case.context, case.annotations, &case.pred_probs, &options).unwrap();
        let (tasks, workers, k) = (&found.tasks, &found.workers, found.n_classes());
        let of_vote = |(at, &label): (usize, &i32)| match label {
            MISSING => f64::NAN,
            _ => found.probas[at / workers.len() * k + label as usize],
        };
        for (name, got) in [
            ("consensus_label", each(tasks, |task| task.label.into())),
            ("consensus_quality_score", each(tasks, |task| task.quality)),
            ("annotator_agreement", each(tasks, |task| task.agreement)),
            ("num_annotations", each(tasks, |task| task.votes.into())),
            ("detailed_label_quality", case.labels.iter().enumerate().map(of_vote).collect()),
            ("model_weight", vec![found.model_weight]),
            ("annotator_weight", each(workers, |worker| worker.weight)),
            ("annotator_quality", each(workers, |worker| worker.quality)),
            ("agreement_with_consensus", each(workers, |worker| worker.agreement)),
            ("worst_class", each(workers, |worker| worker.worst_class.unwrap().into())),
            ("num_examples_labeled", each(workers, |worker| worker.answers.into())),
        ] {
            println!("  {name}");
            assert_close(&got, &numbers(&case.expected[name]), 1e-9);
        }
    });
    assert_eq!(count, 20);
}

#[test]
fn active_learning_scores_match() {
    let count = for_regular_cases(
        "get_active_learning_scores",
        |Case { mut context, inputs, expected, annotations, pred_probs, .. }| {
            let (values, n, k) = stored(context.layout, &inputs["pred_probs_unlabeled"]);
            let pool = Probabilities::new(&mut context, "pool", &values[..], n, k).unwrap();
            let scores =
                active_learning_scores(&mut context, Some((annotations, &pred_probs)), Some(&pool)).unwrap();
            assert_close(&scores.tasks, &numbers(&expected["labeled"]), 1e-9);
            assert_close(&scores.unlabelled, &numbers(&expected["unlabeled"]), 1e-9);
        },
    );
    assert_eq!(count, 5);
}
