//! The tuned kernel against an EM written for clarity, on every instruction set that this machine runs.

use crate::crowd::{Crowd, assert_close, errors, gold, with};
use fastrand::Rng;
use truelabel::annotations::Sizes;
use truelabel::dawid_skene::{Estimator, FitOptions, Stop, WorkerTables, fit};
use truelabel::{Context, InstructionSet};

const EPSILON: f64 = 1e-10;

struct Plain<'a> {
    crowd: &'a Crowd,
    one_coin: bool,
    gold: Vec<Option<usize>>,
    weights: Vec<f64>,
    history: Vec<f64>,
    /// `[task][class]`
    q: Vec<Vec<f64>>,
    priors: Vec<f64>,
    /// `[worker][observed][true]`
    errors: Vec<f64>,
}

impl Plain<'_> {
    /// The task, and where the (worker, label) row starts.
    fn votes(&self) -> impl Iterator<Item = (usize, usize)> + use<'_> {
        let k = self.crowd.sizes.classes;
        self.crowd
            .rows
            .iter()
            .map(move |&[task, worker, label]| (task as usize, (worker as usize * k + label as usize) * k))
    }

    fn normalise(&mut self) {
        for (q, gold) in self.q.iter_mut().zip(&self.gold) {
            let sum: f64 = q.iter().sum();
            q.iter_mut()
                .enumerate()
                .for_each(|(class, q)| *q = gold.map_or(*q / sum, |gold| f64::from(gold == class)));
        }
    }

    fn maximise(&mut self) {
        let k = self.crowd.sizes.classes;
        let tasks =
            |class: usize| self.q.iter().zip(&self.weights).map(|(q, weight)| q[class] * weight).sum::<f64>();
        self.priors =
            (0..k).map(|class| (tasks(class) / self.weights.iter().sum::<f64>()).max(EPSILON)).collect();
        let mut counts = self.history.clone();
        let mut given: Vec<_> = counts.chunks(k).map(|row| row.iter().any(|&count| count > 0.0)).collect();
        for (task, row) in self.votes() {
            given[row / k] = true;
            (0..k).for_each(|class| counts[row + class] += self.q[task][class] * self.weights[task]);
        }
        self.errors.clear();
        for (counts, given) in counts.chunks(k * k).zip(given.chunks(k)) {
            let accuracy = counts.iter().step_by(k + 1).sum::<f64>() / counts.iter().sum::<f64>();
            let floored =
                |label: usize, class: usize| f64::from(given[label]) * counts[label * k + class].max(EPSILON);
            let sums: Vec<f64> =
                (0..k).map(|class| (0..k).map(|label| floored(label, class)).sum()).collect();
            self.errors.extend((0..k * k).map(|at| match (self.one_coin, at / k, at % k) {
                (false, label, class) => floored(label, class) / sums[class],
                (true, label, _) if !given[label] => 0.0,
                (true, label, class) if label == class => accuracy.clamp(EPSILON, 1.0 - EPSILON),
                _ => ((1.0 - accuracy) / (k - 1) as f64).clamp(EPSILON, 1.0 - EPSILON),
            }));
        }
    }

    /// Returns the log-likelihood.
    fn expect(&mut self) -> f64 {
        let mut logs = vec![self.priors.iter().map(|prior| prior.ln()).collect::<Vec<_>>(); self.q.len()];
        for (task, row) in self.votes() {
            logs[task].iter_mut().zip(&self.errors[row..]).for_each(|(log, error)| *log += error.ln());
        }
        let mut log_likelihood = 0.0;
        for (task, logs) in logs.iter().enumerate() {
            let top = logs.iter().copied().fold(f64::MIN, f64::max);
            self.q[task] = logs.iter().map(|log| (log - top).exp()).collect();
            let any_class = top + self.q[task].iter().sum::<f64>().ln();
            log_likelihood += self.weights[task] * self.gold[task].map_or(any_class, |class| logs[class]);
        }
        self.normalise();
        log_likelihood
    }

    fn crowd_kit_objective(&self) -> f64 {
        let term = |task: usize, log: &dyn Fn(usize) -> f64| {
            self.weights[task]
                * self.q[task]
                    .iter()
                    .enumerate()
                    .filter(|q| *q.1 > 0.0)
                    .map(|(class, q)| q * log(class))
                    .sum::<f64>()
        };
        let fit: f64 = self
            .votes()
            .map(|(task, row)| term(task, &|class| (self.errors[row + class] * self.priors[class]).ln()))
            .sum();
        fit - (0..self.q.len()).map(|task| term(task, &|class| self.q[task][class].ln())).sum::<f64>()
    }

    /// Returns the loss history.
    fn run(&mut self, n_iter: usize, stop: Stop) -> Vec<f64> {
        self.q = vec![vec![0.0; self.crowd.sizes.classes]; self.crowd.sizes.tasks];
        self.crowd.rows.iter().for_each(|&[task, _, label]| self.q[task as usize][label as usize] += 1.0);
        self.normalise();
        self.maximise();
        let n: f64 = self.votes().map(|(task, _)| self.weights[task]).sum();
        let iterate = |_| {
            let history = self.history.iter().zip(&self.errors).filter(|pair| *pair.0 > 0.0);
            let likelihood = history.map(|(count, error)| count * error.ln()).sum::<f64>() + self.expect();
            self.maximise();
            (if stop == Stop::Likelihood { likelihood } else { self.crowd_kit_objective() }) / n
        };
        (0..n_iter).map(iterate).collect()
    }
}

fn instruction_sets() -> Vec<InstructionSet> {
    let best = InstructionSet::new();
    #[cfg(target_arch = "x86_64")]
    let all = [
        best.as_sse2().map(InstructionSet::Sse2),
        best.as_sse4_2().map(InstructionSet::Sse4_2),
        best.as_avx2().map(InstructionSet::Avx2),
        best.as_avx512().map(InstructionSet::Avx512),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let all = [Some(best)];
    all.into_iter().flatten().collect()
}

fn compare(crowd: &Crowd, estimator: Estimator, stop: Stop, [has_gold, has_weights, has_history]: [bool; 3]) {
    let (Sizes { tasks, workers, classes: k }, random) = (crowd.sizes, &mut Rng::with_seed(3));
    let mut plain = Plain {
        crowd,
        one_coin: estimator == Estimator::OneCoin,
        gold: (0..tasks).map(|_| (has_gold && random.u8(..5) == 0).then(|| random.usize(..k))).collect(),
        weights: (0..tasks)
            .map(|_| if has_weights { f64::from(random.u8(1..6)) / 2.0 } else { 1.0 })
            .collect(),
        history: (0..workers * k * k)
            .map(|_| f64::from(has_history && random.usize(..2 * k) == 0) * 3.0)
            .collect(),
        q: Vec::new(),
        priors: Vec::new(),
        errors: Vec::new(),
    };
    let losses = plain.run(if estimator == Estimator::Majority { 0 } else { 3 }, stop);
    let labels: Vec<_> =
        plain.gold.iter().map(|gold| gold.map_or(truelabel::MISSING, |class| class as i32)).collect();
    let gold = gold(&(0..tasks as i32).collect::<Vec<_>>(), &labels);
    let history = WorkerTables::history(&mut Context::default(), &plain.history, workers, k).unwrap();
    let options = FitOptions {
        stop,
        n_iter: 3,
        tol: f64::NEG_INFINITY,
        gold: has_gold.then_some(&gold),
        weights: has_weights.then_some(&plain.weights),
        history: has_history.then_some(&history),
        ..with(estimator)
    };
    for (instruction_set, threads) in instruction_sets().into_iter().zip([1, 3, 2, 4]) {
        let context = &mut Context::default();
        (context.instruction_set, context.max_threads) = (instruction_set, threads);
        let annotations = crowd.annotations_in(context).unwrap();
        let model = fit(context, &annotations, &options).unwrap();
        let what = format!("{:?} {estimator:?} {stop:?} {instruction_set:?}", crowd.sizes);
        assert_close(model.probas(), &plain.q.concat(), 1e-8, &format!("{what} probas"));
        assert_close(model.priors(), &plain.priors, 1e-9, &format!("{what} priors"));
        assert_close(&errors(&model), &plain.errors, 1e-8, &format!("{what} errors"));
        assert_close(model.loss_history(), &losses, 1e-9, &format!("{what} loss"));
    }
}

#[test]
fn every_width_and_task_length_agrees() {
    let random = &mut Rng::with_seed(1);
    for classes in [2, 3, 4, 5, 8, 9, 12, 13, 16, 17, 41] {
        for (tasks, workers, votes) in [(300, 9, 1..=12), (120, 30, 60..=70), (9, 20, 90..=400)] {
            let crowd = Crowd::random(random, Sizes { tasks, workers, classes }, votes);
            for estimator in [Estimator::Classic, Estimator::OneCoin, Estimator::Majority] {
                let stop = if random.bool() { Stop::Likelihood } else { Stop::CrowdKit };
                compare(&crowd, estimator, stop, [false; 3]);
                compare(&crowd, estimator, stop, [random.bool(), random.bool(), random.bool()]);
            }
        }
    }
}

#[test]
fn inputs_large_enough_for_threads_agree() {
    let random = &mut Rng::with_seed(2);
    for (tasks, workers, classes) in [(30_000, 300, 2), (20_000, 400, 5), (3_000, 10, 40)] {
        let crowd = Crowd::random(random, Sizes { tasks, workers, classes }, 1..=9);
        compare(&crowd, Estimator::Classic, Stop::CrowdKit, [false; 3]);
        compare(&crowd, Estimator::OneCoin, Stop::Likelihood, [true; 3]);
    }
}

#[test]
fn a_class_that_trails_beyond_the_range_of_a_double_can_still_win() {
    // Sixty near-perfect workers say a before seventy say b; the other tasks show how good they are.
    let split = format!("{}{}", "a".repeat(60), "b".repeat(70));
    let mut crowd = Crowd::of(&[split, "a".repeat(130), "b".repeat(130)].join(" "));
    crowd.sizes = Sizes { tasks: 3, workers: 130, classes: 2 };
    let sure: Vec<_> = [1.0, 0.0, 0.0, 1.0].repeat(130);
    let initial = WorkerTables::errors(&mut Context::default(), &sure, 130, 2).unwrap();
    let model =
        crowd.fit(FitOptions { n_iter: 1, initial_errors: Some(&initial), ..with(Estimator::Classic) });
    assert!((model.posterior(0)[0] / 1e-100 - 1.0).abs() < 0.5, "{:?}", model.posterior(0));
}

#[test]
fn the_likelihood_never_falls_and_an_early_stop_changes_nothing_else() {
    let random = &mut Rng::with_seed(4);
    for case in 0..40 {
        let sizes = Sizes { tasks: 60, workers: 7, classes: random.usize(2..6) };
        let crowd = Crowd::random(random, sizes, 1..=6);
        let stop = if case % 2 == 0 { Stop::Likelihood } else { Stop::CrowdKit };
        let options = FitOptions { stop, ..with(Estimator::Classic) };
        let stopped = crowd.fit(options);
        let counted =
            crowd.fit(FitOptions { n_iter: stopped.loss_history().len(), tol: f64::NEG_INFINITY, ..options });
        assert_close(stopped.probas(), counted.probas(), 1e-14, "probas");
        assert_eq!(errors(&stopped), errors(&counted));
        assert!(stop == Stop::CrowdKit || stopped.loss_history().is_sorted_by(|a, b| *b > a - 1e-9));
    }
}
