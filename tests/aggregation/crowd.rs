//! Made-up crowds, and shorthands for fitting them.

use fastrand::Rng;
use truelabel::annotations::{Annotations, Column, Sizes};
use truelabel::dawid_skene::{Estimator, FitOptions, Gold, Model, fit};
use truelabel::{Context, MISSING};

pub const ESTIMATORS: [Estimator; 4] =
    [Estimator::Robust, Estimator::Classic, Estimator::OneCoin, Estimator::Majority];

#[derive(Clone, Default)]
pub struct Crowd {
    /// (task, worker, label)
    pub rows: Vec<[i32; 3]>,
    pub sizes: Sizes,
}

impl Crowd {
    /// A word is a task and a letter is one worker's vote; `.` is no row, and `?` a missing label.
    pub fn of(words: &str) -> Self {
        let tasks = words.split(' ').zip(0..);
        let cells = tasks
            .flat_map(|(word, task)| word.bytes().zip(0..).map(move |(vote, worker)| (task, worker, vote)));
        let label = |vote| if vote == b'?' { MISSING } else { i32::from(vote - b'a') };
        let rows =
            cells.filter(|cell| cell.2 != b'.').map(|(task, worker, vote)| [task, worker, label(vote)]);
        Self { rows: rows.collect(), sizes: Sizes::default() }
    }

    /// Shuffled rows from workers of 50% to 95% accuracy, who may rate a task twice.
    pub fn random(random: &mut Rng, sizes: Sizes, votes: std::ops::RangeInclusive<usize>) -> Self {
        let accuracy: Vec<_> = (0..sizes.workers).map(|_| 0.5 + 0.45 * random.f64()).collect();
        let mut rows = Vec::new();
        for task in 0..sizes.tasks {
            let truth = random.usize(..sizes.classes);
            for _ in 0..random.usize(votes.clone()) {
                let worker = random.usize(..sizes.workers);
                let label =
                    if random.f64() < accuracy[worker] { truth } else { random.usize(..sizes.classes) };
                rows.push([task, worker, label].map(|index| index as i32));
            }
        }
        random.shuffle(&mut rows);
        Self { rows, sizes }
    }

    pub fn columns(&self) -> [Vec<i32>; 3] {
        [0, 1, 2].map(|column| self.rows.iter().map(|row| row[column]).collect())
    }

    pub fn annotations_in(&self, context: &mut Context) -> truelabel::Result<Annotations> {
        let [tasks, workers, labels] = self.columns();
        Annotations::from_indices(context, &tasks, &workers, &labels, self.sizes)
    }

    pub fn annotations(&self) -> Annotations {
        self.annotations_in(&mut Context::default()).unwrap()
    }

    pub fn fit(&self, options: FitOptions) -> Model {
        fit(&mut Context::default(), &self.annotations(), &options).unwrap()
    }
}

pub fn with(estimator: Estimator) -> FitOptions<'static> {
    FitOptions { estimator, ..FitOptions::default() }
}

pub fn gold(tasks: &[i32], labels: &[i32]) -> Gold {
    let context = &mut Context::default();
    let [tasks, labels] =
        [tasks, labels].map(|values| Column::from_indices(context, "gold", values, 0).unwrap());
    Gold::new(context, tasks, labels).unwrap()
}

pub fn text(words: &str) -> Column {
    Column::from_text(&mut Context::default(), words.split(' ').map(|word| Some(word.as_bytes()))).unwrap()
}

/// The labels as letters, with `?` for none.
pub fn letters(model: &Model) -> String {
    let letter = |task| model.verdict(task).map_or('?', |verdict| char::from(b'a' + verdict.class as u8));
    (0..model.n_tasks()).map(letter).collect()
}

pub fn errors(model: &Model) -> Vec<f64> {
    let mut errors = vec![0.0; model.n_workers() * model.n_classes().pow(2)];
    model.write_errors(&Context::default(), 0..model.n_workers(), &mut errors).unwrap();
    errors
}

#[track_caller]
pub fn assert_close(got: &[f64], wanted: &[f64], tolerance: f64, what: &str) {
    assert_eq!(got.len(), wanted.len(), "{what}");
    for (at, (got, wanted)) in got.iter().zip(wanted).enumerate() {
        assert!((got - wanted).abs() <= tolerance, "{what}[{at}] is {got}, not {wanted}");
    }
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: truelabel::Result<T>, text: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(text), "{message:?} lacks {text:?}");
}
