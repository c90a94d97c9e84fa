//! Made-up crowds whose truth is known, and shorthands.

use fastrand::Rng;
use serde_json::Value;
use truelabel::annotations::{Annotations, Column, Sizes};
use truelabel::dawid_skene::{Estimator, FitOptions, Gold, Model, fit};
use truelabel::{Context, MISSING};

pub fn estimators() -> [Estimator; 4] {
    [Estimator::default(), Estimator::Classic, Estimator::OneCoin, Estimator::Majority]
}

/// A worker's `[true][answer]` probabilities.
pub type Habits = Vec<Vec<f64>>;

pub fn coin(k: usize, accuracy: f64) -> Habits {
    let chance = |right: bool| if right { accuracy } else { (1.0 - accuracy) / (k - 1) as f64 };
    (0..k).map(|class| (0..k).map(|answer| chance(answer == class)).collect()).collect()
}

fn draw(random: &mut Rng, shares: &[f64]) -> usize {
    let mut left = random.f64();
    shares
        .iter()
        .position(|share| {
            left -= share;
            left < 0.0
        })
        .unwrap_or(shares.len() - 1)
}

#[derive(Clone, Default)]
pub struct Crowd {
    /// (task, worker, label)
    pub rows: Vec<[i32; 3]>,
    pub sizes: Sizes,
    pub truth: Vec<i32>,
}

impl Crowd {
    /// A word is a task and a letter is one worker's vote; `.` is no row, and `?` a missing label.
    pub fn of(words: &str) -> Self {
        let mut rows = Vec::new();
        for (word, task) in words.split(' ').zip(0..) {
            for (vote, worker) in word.bytes().zip(0..).filter(|cell| cell.0 != b'.') {
                rows.push([task, worker, if vote == b'?' { MISSING } else { i32::from(vote - b'a') }]);
            }
        }
        Self { rows, ..Self::default() }
    }

    /// Each task gets votes from so many different workers.
    pub fn simulate(
        seed: u64,
        tasks: usize,
        prior: &[f64],
        workers: &[Habits],
        votes: std::ops::RangeInclusive<usize>,
    ) -> Self {
        let random = &mut Rng::with_seed(seed);
        let sizes = Sizes { tasks, workers: workers.len(), classes: prior.len() };
        let mut crowd = Self { sizes, ..Self::default() };
        for task in 0..tasks {
            let (truth, n_votes) = (draw(random, prior), random.usize(votes.clone()));
            for worker in random.choose_multiple(0..workers.len(), n_votes) {
                crowd
                    .rows
                    .push([task, worker, draw(random, &workers[worker][truth])].map(|index| index as i32));
            }
            crowd.truth.push(truth as i32);
        }
        crowd
    }

    /// Even classes, and workers of 55% to 90% accuracy.
    pub fn ordinary(
        seed: u64,
        tasks: usize,
        k: usize,
        workers: usize,
        votes: std::ops::RangeInclusive<usize>,
    ) -> Self {
        let workers: Vec<_> =
            (0..workers).map(|w| coin(k, 0.55 + 0.35 * w as f64 / workers as f64)).collect();
        Self::simulate(seed, tasks, &vec![1.0 / k as f64; k], &workers, votes)
    }

    pub fn annotations(&self) -> Annotations {
        let [tasks, workers, labels] =
            [0, 1, 2].map(|i| self.rows.iter().map(|row| row[i]).collect::<Vec<_>>());
        Annotations::from_indices(&mut Context::default(), &tasks, &workers, &labels, self.sizes).unwrap()
    }

    pub fn fit(&self, options: FitOptions) -> Model {
        fit(&mut Context::default(), &self.annotations(), &options).unwrap()
    }

    /// A fit that is told every task's class.
    pub fn fit_to(&self, truth: &[i32]) -> Model {
        self.fit(FitOptions { gold: Some(&gold_for_all(truth)), ..with(Estimator::Classic) })
    }
}

pub fn with(estimator: Estimator) -> FitOptions<'static> {
    FitOptions { estimator, ..FitOptions::default() }
}

pub fn threads(count: usize) -> Context<'static> {
    let mut context = Context::default();
    context.max_threads = count;
    context
}

pub fn gold(tasks: &[i32], labels: &[i32]) -> Gold {
    let context = &mut Context::default();
    let [tasks, labels] =
        [tasks, labels].map(|values| Column::from_indices(context, "gold", values, 0).unwrap());
    Gold::new(context, tasks, labels).unwrap()
}

pub fn gold_for_all(truth: &[i32]) -> Gold {
    gold(&(0..truth.len() as i32).collect::<Vec<_>>(), truth)
}

pub fn reference(file: &str) -> Value {
    let path = format!("{}/tests/reference/{file}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// The numbers in nested lists; the text "NaN" is one.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::String(text) => vec![text.parse().unwrap()],
        _ => vec![value.as_f64().unwrap()],
    }
}

pub fn each<T>(items: &[T], field: impl Fn(&T) -> f64) -> Vec<f64> {
    items.iter().map(field).collect()
}

/// NaN is close to NaN alone.
#[track_caller]
pub fn assert_close(got: &[f64], wanted: &[f64], tolerance: f64) {
    assert_eq!(got.len(), wanted.len());
    for (at, (got, wanted)) in got.iter().zip(wanted).enumerate() {
        let close = (got - wanted).abs() <= tolerance || (got.is_nan() && wanted.is_nan());
        assert!(close, "[{at}] is {got}, not {wanted}");
    }
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: truelabel::Result<T>, text: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(text), "{message:?} lacks {text:?}");
}
