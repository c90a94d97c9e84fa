//! Recorded results of cleanlab 2.9.0 and 0.1.0.

use crate::support::{FILTERS, assert_near, flagged_rows, square};
use serde_json::Value;
use truelabel::Context;
use truelabel::noise::{
    self, CountMethod, Examples, IssueOptions, Latent, LatentOptions, Matrix, PyMethod, Score, Summary,
};

struct Case {
    name: String,
    inputs: Value,
    expected: Value,
    /// What 0.1.0 gives.
    old: Value,
}

/// The cases that record more than a fault of cleanlab's, with their data set among the inputs.
fn cases(function: &str) -> Vec<Case> {
    let path = format!("{}/tests/reference/cleanlab/{function}.json", env!("CARGO_MANIFEST_DIR"));
    let file: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let all = file["cases"].as_array().unwrap().iter();
    let cases: Vec<_> = all
        .filter(|case| case["kind"] == "regular" || case["kind"] == "boundary")
        .map(|case| {
            let mut inputs = case["inputs"].clone();
            if let Some(dataset) = case["inputs"]["dataset"].as_str() {
                inputs
                    .as_object_mut()
                    .unwrap()
                    .extend(file["datasets"][dataset].as_object().unwrap().clone());
            }
            let old = case.get("expected_0_1_0").unwrap_or(&case["expected"]).clone();
            Case { name: case["name"].to_string(), inputs, expected: case["expected"].clone(), old }
        })
        .collect();
    assert!(cases.len() >= 5, "{function}");
    cases
}

fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(numbers).collect())
}

impl Case {
    fn optional(&self, key: &str) -> Option<Vec<f64>> {
        (!self.inputs[key].is_null()).then(|| numbers(&self.inputs[key]))
    }

    fn vector(&self, key: &str) -> Vec<f64> {
        self.optional(key).unwrap()
    }

    fn matrix(&self, key: &str) -> Matrix {
        square(&self.vector(key))
    }

    fn labels(&self) -> Vec<i32> {
        self.vector("labels").into_iter().map(|label| label as i32).collect()
    }

    fn label_counts(&self, classes: usize) -> Vec<usize> {
        noise::label_counts(&Context::default(), &self.labels(), classes).unwrap()
    }

    fn options(&self, min_prior: f64) -> LatentOptions {
        let py_method = match self.inputs["py_method"].as_str() {
            Some("eqn") => PyMethod::Eqn,
            Some("marginal") => PyMethod::Marginal,
            Some("marginal_ps") => PyMethod::MarginalPs,
            _ => PyMethod::Cnt,
        };
        LatentOptions {
            py_method,
            converge: self.inputs["converge"] == true,
            min_prior,
            ..Default::default()
        }
    }

    /// Each version's floor on the prior, and its results.
    fn versions(&self, old_floor: f64) -> [(LatentOptions, &Value); 2] {
        [
            (self.options(LatentOptions::default().min_prior), &self.expected),
            (self.options(old_floor), &self.old),
        ]
    }

    fn with_examples(&self, test: impl FnOnce(&mut Context, &Examples)) {
        let (labels, probs, context) = (self.labels(), self.vector("pred_probs"), &mut Context::default());
        let examples = Examples::new(context, &labels, &probs[..], probs.len() / labels.len()).unwrap();
        test(context, &examples);
    }

    #[track_caller]
    fn check(&self, expected: &Value, key: &str, got: &[f64]) {
        assert_near(got, &numbers(&expected[key]), 1e-9, &format!("{} {key}", self.name));
    }

    #[track_caller]
    fn check_rows(&self, key: &str, rows: impl IntoIterator<Item = usize>) {
        self.check(&self.expected, key, &rows.into_iter().map(|row| row as f64).collect::<Vec<_>>());
    }

    #[track_caller]
    fn check_latent(&self, expected: &Value, latent: &Latent) {
        self.check(expected, "py", &latent.py);
        self.check(expected, "noise_matrix", latent.noise_matrix.values());
        self.check(expected, "inverse_noise_matrix", latent.inverse_noise_matrix.values());
    }
}

fn score(name: &Value) -> Option<Score> {
    name.as_str().map(|name| match name {
        "self_confidence" => Score::SelfConfidence,
        "normalized_margin" => Score::NormalizedMargin,
        _ => Score::ConfidenceWeightedEntropy,
    })
}

#[test]
fn compute_py_inv_noise_matrix() {
    for case in cases("compute_py_inv_noise_matrix") {
        for (options, expected) in case.versions(1e-3) {
            let (ps, noise) = (case.vector("ps"), case.matrix("noise_matrix"));
            let (py, inverse) =
                noise::compute_py_inv_noise_matrix(&mut Context::default(), &ps, &noise, &options).unwrap();
            case.check(expected, "py", &py);
            case.check(expected, "inverse_noise_matrix", inverse.values());
        }
    }
}

#[test]
fn compute_ps_py_inv_noise_matrix() {
    for case in cases("compute_ps_py_inv_noise_matrix") {
        let (context, noise) = (&mut Context::default(), case.matrix("noise_matrix"));
        let ps = noise::label_shares(context, &case.labels(), noise.classes()).unwrap();
        let (py, inverse) =
            noise::compute_py_inv_noise_matrix(context, &ps, &noise, &Default::default()).unwrap();
        case.check(&case.expected, "ps", &ps);
        case.check(&case.expected, "py", &py);
        case.check(&case.expected, "inverse_noise_matrix", inverse.values());
    }
}

#[test]
fn compute_py() {
    for case in cases("compute_py") {
        let (noise, inverse) = (case.matrix("noise_matrix"), case.matrix("inverse_noise_matrix"));
        let (ps, counts) = (case.vector("ps"), case.optional("true_labels_class_counts"));
        for (options, expected) in case.versions(1e-5) {
            let py = noise::compute_py(
                &mut Context::default(),
                &ps,
                &noise,
                &inverse,
                counts.as_deref(),
                &options,
            );
            case.check(expected, "py", &py.unwrap());
        }
    }
}

#[test]
fn estimate_latent() {
    for case in cases("estimate_latent") {
        let joint = case.matrix("confident_joint");
        for (options, expected) in case.versions(1e-5) {
            let counts = case.label_counts(joint.classes());
            let latent = noise::estimate_latent(&mut Context::default(), &joint, &counts, &options).unwrap();
            case.check_latent(expected, &latent);
        }
    }
}

#[test]
fn bayes_reversals() {
    let context = &mut Context::default();
    for case in cases("compute_inv_noise_matrix") {
        let (py, noise, ps) = (case.vector("py"), case.matrix("noise_matrix"), case.optional("ps"));
        let inverse = noise::compute_inv_noise_matrix(context, &py, &noise, ps.as_deref()).unwrap();
        case.check(&case.expected, "inverse_noise_matrix", inverse.values());
    }
    for case in cases("compute_noise_matrix_from_inverse") {
        let (ps, inverse, py) = (case.vector("ps"), case.matrix("inverse_noise_matrix"), case.optional("py"));
        let noise = noise::compute_noise_matrix_from_inverse(context, &ps, &inverse, py.as_deref()).unwrap();
        case.check(&case.expected, "noise_matrix", noise.values());
    }
}

#[test]
fn converge_estimates() {
    for case in cases("converge_estimates") {
        let options = LatentOptions {
            inner_iterations: case.vector("inner")[0] as usize,
            outer_iterations: case.vector("outer")[0] as usize,
            ..Default::default()
        };
        let (ps, py, noise) = (case.vector("ps"), case.vector("py"), case.matrix("noise_matrix"));
        let latent = noise::converge_estimates(&mut Context::default(), &ps, &py, &noise, &options).unwrap();
        case.check_latent(&case.expected, &latent);
    }
}

#[test]
fn thresholds() {
    for case in cases("get_confident_thresholds") {
        case.with_examples(|context, examples| {
            case.check(&case.expected, "thresholds", examples.thresholds(context, None).unwrap().values());
        });
    }
}

#[test]
fn confident_joint() {
    for case in cases("compute_confident_joint") {
        case.with_examples(|context, examples| {
            let thresholds = examples.thresholds(context, case.optional("thresholds").as_deref()).unwrap();
            let joint =
                examples.confident_joint(context, &thresholds, case.inputs["calibrate"] == true).unwrap();
            case.check(&case.expected, "confident_joint", joint.values());
            let guesses = examples.guesses(context, &thresholds).unwrap().zip(case.labels());
            let wrong: Vec<_> =
                guesses.map(|(guess, label)| guess.is_some_and(|guess| guess != label as usize)).collect();
            case.check_rows("off_diagonal_indices", flagged_rows(&wrong));
        });
    }
}

#[test]
fn calibration() {
    let context = &mut Context::default();
    for case in cases("calibrate_confident_joint") {
        let joint = case.matrix("confident_joint");
        let calibrated =
            noise::calibrate_confident_joint(context, &joint, &case.label_counts(joint.classes()));
        case.check(&case.expected, "confident_joint", calibrated.unwrap().values());
    }
    for case in cases("round_preserving_row_totals") {
        let matrix = case.matrix("matrix");
        let totals: Vec<_> = matrix.rows().map(|row| row.iter().sum::<f64>().round() as usize).collect();
        let rounded = noise::calibrate_confident_joint(context, &matrix, &totals).unwrap();
        case.check(&case.expected, "matrix", rounded.values());
    }
}

#[test]
fn joint() {
    for case in cases("estimate_joint") {
        case.with_examples(|context, examples| {
            let counts = match case.optional("confident_joint") {
                Some(counts) => {
                    noise::calibrate_confident_joint(context, &square(&counts), examples.label_counts())
                }
                None => examples.confident_joint(context, &examples.thresholds(context, None).unwrap(), true),
            };
            case.check(
                &case.expected,
                "joint",
                noise::joint_from_counts(context, &counts.unwrap()).unwrap().values(),
            );
        });
    }
}

#[test]
fn scores() {
    for case in cases("get_label_quality_scores") {
        case.with_examples(|context, examples| {
            let (score, adjust) =
                (score(&case.inputs["method"]).unwrap(), case.inputs["adjust_pred_probs"] == true);
            case.check(&case.expected, "scores", &examples.scores(context, score, adjust).unwrap());
        });
    }
}

/// cleanlab can leave a class fewer than `min_examples_per_class`. Such cases follow that row of the table
/// of differences in docs/label-noise.md: the class's most self-confident issues are released.
fn keep_min_examples(issues: &mut Vec<usize>, labels: &[i32], examples: &Examples, least: usize) {
    for (class, size) in examples.label_counts().iter().enumerate() {
        let own = |row: usize| examples.probabilities().get(row, class);
        let mut members: Vec<_> =
            issues.iter().copied().filter(|&row| labels[row] as usize == class).collect();
        members.sort_by(|&a, &b| own(a).total_cmp(&own(b)));
        issues.retain(|row| !members.iter().skip(size.saturating_sub(least)).any(|released| released == row));
    }
}

#[test]
fn find_label_issues() {
    for case in cases("find_label_issues") {
        let joint = case.optional("confident_joint").map(|counts| square(&counts));
        let ranked_by = score(&case.inputs["return_indices_ranked_by"]);
        let options = IssueOptions {
            filter: FILTERS.iter().find(|(name, _)| case.inputs["filter_by"] == *name).unwrap().1,
            frac_noise: case.vector("frac_noise")[0],
            min_examples_per_class: case.vector("min_examples_per_class")[0] as usize,
            score: ranked_by.unwrap_or_default(),
            confident_joint: joint.as_ref(),
            ..Default::default()
        };
        case.with_examples(|context, examples| {
            let rows: Vec<_> = match ranked_by {
                Some(_) => {
                    examples.rank_issues(context, &options).unwrap().iter().map(|issue| issue.row).collect()
                }
                None => flagged_rows(&examples.find_issues(context, &options).unwrap()),
            };
            let mut wanted: Vec<_> =
                numbers(&case.expected["indices"]).iter().map(|&row| row as usize).collect();
            if FILTERS[..3].iter().any(|&(_, pruning)| pruning == options.filter) {
                keep_min_examples(&mut wanted, &case.labels(), examples, options.min_examples_per_class);
            }
            assert_eq!(rows, wanted, "{}", case.name);
        });
    }
}

#[test]
fn num_label_issues() {
    for case in cases("num_label_issues") {
        let joint = case.optional("confident_joint").map(|counts| square(&counts));
        let plain = case.inputs["estimation_method"] == "off_diagonal";
        let count_method = if plain { CountMethod::OffDiagonal } else { CountMethod::Calibrated };
        let options = IssueOptions { count_method, confident_joint: joint.as_ref(), ..Default::default() };
        case.with_examples(|context, examples| {
            case.check_rows("count", examples.count_issues(context, &options))
        });
    }
}

#[test]
fn health_summary() {
    for case in cases("health_summary") {
        case.with_examples(|context, examples| {
            let issues = examples.count_issues(context, &Default::default()).unwrap();
            case.check(&case.expected, "health_score", &[examples.health(issues)]);
            let (_, counts) = examples.estimate_latent(context, &Default::default()).unwrap();
            let summary = Summary::new(context, &counts, None).unwrap();

            let mut classes = summary.classes().unwrap();
            assert!(classes.is_sorted_by(|a, b| a.noise >= b.noise));
            classes.sort_by_key(|class| class.class);
            let check = |key, field: fn(&noise::ClassNoise) -> f64| {
                case.check(&case.expected["classes"], key, &classes.iter().map(field).collect::<Vec<_>>());
            };
            check("label_issues", |class| class.issues as f64);
            check("inverse_label_issues", |class| class.inverse_issues as f64);
            check("label_noise", |class| class.noise);
            check("inverse_label_noise", |class| class.inverse_noise);

            let mut pairs = summary.overlaps(case.inputs["asymmetric"] == true, usize::MAX).unwrap();
            assert!(pairs.is_sorted_by(|a, b| a.share >= b.share));
            pairs.sort_by_key(|pair| (pair.first, pair.second));
            let check = |key, field: fn(&noise::Overlap) -> f64| {
                case.check(&case.expected["overlaps"], key, &pairs.iter().map(field).collect::<Vec<_>>());
            };
            check("class_index_a", |pair| pair.first as f64);
            check("class_index_b", |pair| pair.second as f64);
            check("num_overlapping_examples", |pair| pair.count as f64);
            check("joint_probability", |pair| pair.share);
        });
    }
}
