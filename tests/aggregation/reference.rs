//! Recorded results of other programs.

use crate::crowd::{Crowd, assert_close, errors, gold, with};
use serde_json::Value;
use truelabel::Context;
use truelabel::dawid_skene::{Estimator, FitOptions, Stop, WorkerTables};

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        _ => vec![value.as_f64().unwrap()],
    }
}

fn indices(value: &Value) -> Vec<i32> {
    numbers(value).into_iter().map(|number| number as i32).collect()
}

#[test]
fn every_crowd_kit_fit_is_reproduced() {
    let reference: Value = serde_json::from_str(include_str!("../reference/crowd-kit.json")).unwrap();
    let fits =
        reference["cases"].as_array().unwrap().iter().filter(|case| case["options"]["estimator"].is_string());
    assert_eq!(fits.clone().count(), 45);
    for case in fits {
        let (settings, expected) = (&case["options"], &case["expected"]);
        let data = &reference["datasets"][case["dataset"].as_str().unwrap()];
        let [tasks, workers, labels] = ["task", "worker", "label"].map(|column| indices(&data[column]));
        let rows = (0..tasks.len()).map(|row| [tasks[row], workers[row], labels[row]]).collect();
        let gold =
            settings.get("gold").map(|known| gold(&indices(&known["task"]), &indices(&known["label"])));
        let initial_errors = settings.get("initial_errors").map(|errors| {
            let [n_workers, k] = [errors, &errors[0]].map(|axis| axis.as_array().unwrap().len());
            WorkerTables::errors(&mut Context::default(), &numbers(errors), n_workers, k).unwrap()
        });
        let model = Crowd { rows, ..Crowd::default() }.fit(FitOptions {
            estimator: match settings["estimator"].as_str().unwrap() {
                "classic" => Estimator::Classic,
                "one-coin" => Estimator::OneCoin,
                _ => Estimator::Majority,
            },
            stop: Stop::CrowdKit,
            n_iter: settings["n_iter"].as_u64().unwrap_or(100) as usize,
            tol: settings["tol"].as_f64().unwrap_or(f64::NEG_INFINITY),
            gold: gold.as_ref(),
            initial_errors: initial_errors.as_ref(),
            ..FitOptions::default()
        });
        for (name, wanted) in expected.as_object().unwrap() {
            let got = match name.as_str() {
                "probas" => model.probas(),
                "priors" => model.priors(),
                "errors" => &errors(&model),
                _ => model.loss_history(),
            };
            assert_close(got, &numbers(wanted), 1e-7, &format!("{} {settings}: {name}", case["dataset"]));
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_anesthesia_example_has_its_published_values() {
    let read = |file| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/crowd/anesthesia");
        std::fs::read_to_string(format!("{folder}/{file}")).unwrap()
    };
    let row = |line: &str| {
        line.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap()
    };
    let crowd = Crowd { rows: read("labels.csv").lines().skip(1).map(row).collect(), ..Crowd::default() };
    let model = crowd.fit(FitOptions { tol: 1e-10, ..with(Estimator::Classic) });
    let expected: Value = serde_json::from_str(&read("expected.json")).unwrap();
    assert_close(model.priors(), &numbers(&expected["marginals"]), 0.0051, "priors");
    assert_close(model.probas(), &numbers(&expected["posteriors"]), 0.0051, "probas");
    let errors = errors(&model);
    let transposed: Vec<_> =
        (0..errors.len()).map(|at| errors[at / 16 * 16 + at % 4 * 4 + at / 4 % 4]).collect();
    assert_close(&transposed, &numbers(&expected["error_rates_worker_true_observed"]), 0.0051, "errors");
    let labels: Vec<_> = (0..45).map(|task| model.verdict(task).unwrap().class as i32).collect();
    assert_eq!(labels, indices(&expected["final_class_0based"]));
    assert!((model.log_likelihood() + 192.8909).abs() < 1e-4, "{}", model.log_likelihood());
}
