//! Krippendorff's alpha and Fleiss' kappa.

use crate::support::{Crowd, assert_close, assert_fails, numbers, reference, threads};
use fastrand::Rng;
use truelabel::annotations::{Annotations, Column};
use truelabel::quality::Agreement::{self, FleissKappa, IntervalAlpha, NominalAlpha, OrdinalAlpha};
use truelabel::quality::{AgreementOptions, agreement};
use truelabel::{Context, Result};

const MEASURES: [Agreement; 4] = [NominalAlpha, OrdinalAlpha, IntervalAlpha, FleissKappa];

fn measure_with(
    crowd: &Crowd,
    measure: Agreement,
    class_values: Option<&[f64]>,
    weights: Option<&[f64]>,
) -> Result<f64> {
    agreement(
        &mut Context::default(),
        &crowd.annotations(),
        measure,
        &AgreementOptions { class_values, weights },
    )
}

fn of(words: &str, measure: Agreement) -> Result<f64> {
    measure_with(&Crowd::of(words), measure, None, None)
}

#[test]
fn nominal_alpha_matches_crowd_kit() {
    let (file, mut count) = (reference("crowd-kit"), 0);
    for case in file["cases"].as_array().unwrap() {
        if case["options"]["metric"] == "krippendorff_alpha_nominal" {
            let data = &file["datasets"][case["dataset"].as_str().unwrap()];
            let columns = ["task", "worker", "label"].map(|name| numbers(&data[name]));
            let rows = (0..columns[0].len()).map(|row| columns.each_ref().map(|column| column[row] as i32));
            let alpha =
                measure_with(&Crowd { rows: rows.collect(), ..Crowd::default() }, NominalAlpha, None, None);
            assert_close(&[alpha.unwrap()], &numbers(&case["expected"]["value"]), 1e-10);
            count += 1;
        }
    }
    assert_eq!(count, 5);
}

#[test]
fn missing_labels_are_no_class() {
    MEASURES.into_iter().for_each(|measure| assert_eq!(of("aa? bb? a?a", measure).unwrap(), 1.0));
}

#[test]
fn undefined_agreement_is_an_error() {
    for measure in MEASURES {
        assert_fails(of("a. .b", measure), "no task has two votes");
        assert_fails(of("cc cc a.", measure), "every vote on the tasks with two or more is the same");
    }
}

/// Krippendorff's own example, with four observers and gaps.
#[test]
fn krippendorffs_example() {
    let words = "aa.a bbcb cccc cccc bbbb abcd dddd aaba bbbb .eee ..aa ..c.";
    let alphas = [NominalAlpha, OrdinalAlpha, IntervalAlpha].map(|measure| of(words, measure).unwrap());
    assert_close(&alphas, &[0.743, 0.815, 0.849], 5e-4);
}

#[test]
fn kappa_counts_each_task_once() {
    // Agreement is (1 + 1/3 + 1) / 3, and the shares are 5/9 and 4/9.
    assert_close(&[of("aaa aab bbb", FleissKappa).unwrap()], &[0.55], 1e-12);
    assert_close(&[of("aa aab bbbbb a", FleissKappa).unwrap()], &[0.55], 1e-12);
}

/// Alpha from every ordered pair of votes, as it is defined.
fn alpha_by_pairs(crowd: &Crowd, measure: Agreement, values: &[f64]) -> f64 {
    let mut tasks = vec![Vec::new(); crowd.sizes.tasks];
    crowd.rows.iter().for_each(|row| tasks[row[0] as usize].push(row[2] as usize));
    tasks.retain(|votes| votes.len() >= 2);
    let all = tasks.concat();
    let count =
        |low: f64, high: f64| all.iter().filter(|&&c| (low..=high).contains(&values[c])).count() as f64;
    let distance = |a: usize, b: usize| match (measure, values[a].min(values[b]), values[a].max(values[b])) {
        (OrdinalAlpha, x, y) => (count(x, y) - (count(x, x) + count(y, y)) / 2.0).powi(2),
        (IntervalAlpha, x, y) => (x - y).powi(2),
        _ => f64::from(a != b),
    };
    let spread = |votes: &Vec<usize>| {
        let pairs = votes.iter().flat_map(|&a| votes.iter().map(move |&b| (a, b)));
        pairs.map(|(a, b)| distance(a, b)).sum::<f64>() / (votes.len() - 1) as f64
    };
    1.0 - tasks.iter().map(spread).sum::<f64>() / spread(&all)
}

#[test]
fn alpha_follows_its_definition_for_any_class_values() {
    for seed in 0..30 {
        let (random, k) = (&mut Rng::with_seed(seed), 3 + seed as usize % 5);
        let crowd = Crowd::ordinary(seed, 25, k, 6, 0..=5);
        let values: Vec<_> =
            [-7.5, 9.0].into_iter().chain((2..k).map(|_| f64::from(random.i32(-2..3)))).collect();
        for measure in [NominalAlpha, OrdinalAlpha, IntervalAlpha] {
            let wanted = alpha_by_pairs(&crowd, measure, &values);
            for (scale, shift) in [(1.0, 0.0), (-1e300, 0.0), (1e-300, 0.0), (1.0, 1e12)] {
                let moved: Vec<_> = values.iter().map(|value| value * scale + shift).collect();
                assert_close(&[measure_with(&crowd, measure, Some(&moved), None).unwrap()], &[wanted], 1e-10);
            }
        }
    }
}

#[test]
fn a_weight_is_the_task_written_out() {
    for measure in MEASURES {
        let weighted =
            measure_with(&Crowd::of("aab bc. ccc aca"), measure, None, Some(&[2.0, 3.0, 1.0, 0.0]));
        assert_close(&[weighted.unwrap()], &[of("aab aab bc. bc. bc. ccc", measure).unwrap()], 1e-12);
    }
}

#[test]
fn classes_named_by_numbers_stand_for_them_and_other_names_need_values() {
    let interval = |labels: &str| {
        let text = |words: &str| {
            Column::from_text(&mut Context::default(), words.split(' ').map(|word| Some(word.as_bytes())))
                .unwrap()
        };
        let (context, tasks, workers) = (&mut Context::default(), text("s s t t u u"), text("v w v w v w"));
        let annotations = Annotations::from_columns(context, &tasks, &workers, &text(labels)).unwrap();
        agreement(context, &annotations, IntervalAlpha, &AgreementOptions::default())
    };
    let wanted = measure_with(&Crowd::of("ab bb cc"), IntervalAlpha, Some(&[1.0, 2.5, 10.0]), None).unwrap();
    assert_close(&[interval("1 2.5 2.5 2.5 10 10").unwrap()], &[wanted], 1e-12);
    assert_close(
        &[interval("no yes no no yes yes").unwrap()],
        &[of("ab aa bb", NominalAlpha).unwrap()],
        1e-12,
    );
    assert_fails(interval("low mid mid mid high high"), "the class \"high\" is not a number");
}

#[test]
fn threads_change_only_rounding() {
    let annotations = Crowd::ordinary(1, 60_000, 4, 10, 0..=6).annotations();
    for measure in MEASURES {
        let on = |count| agreement(&mut threads(count), &annotations, measure, &Default::default()).unwrap();
        assert_close(&[on(3)], &[on(1)], 1e-10);
    }
}

#[test]
fn bad_options_are_named() {
    let with = |values, weights| measure_with(&Crowd::of("ab bb"), IntervalAlpha, values, weights);
    assert_fails(with(Some(&[1.0]), None), "1 class values, but 2 classes");
    assert_fails(with(Some(&[1.0, f64::NAN]), None), "class_values[1] is NaN");
    assert_fails(with(None, Some(&[1.0])), "1 weights, but 2 tasks");
    assert_fails(with(None, Some(&[1.0, -1.0])), "weights[1] is -1.0");
    assert_fails(with(None, Some(&[0.0, 0.0])), "no task has two votes and a weight above 0");
    assert_fails(with(None, Some(&[0.125, 0.125])), "the weights make 0.5 votes");
}
