//! Made-up votes, in which a task's class is its number modulo the classes.

use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
pub struct Crowd {
    pub tasks: usize,
    pub workers: usize,
    pub classes: usize,
    pub votes: usize,
    /// The share of labels that are guesses.
    pub guessing: f64,
    pub missing: f64,
    /// The first two workers vote on every task, and alike.
    pub has_copies: bool,
}

impl Crowd {
    pub const fn new(tasks: usize, workers: usize, classes: usize, votes: usize) -> Self {
        Self { tasks, workers, classes, votes, guessing: 0.3, missing: 0.01, has_copies: false }
    }

    pub fn label(&self, random: &mut Rng, task: usize) -> usize {
        if random.f64() < self.guessing { random.usize(..self.classes) } else { task % self.classes }
    }

    /// The task, the worker and the label in a row.
    pub fn vote(&self, row: usize) -> [Option<usize>; 3] {
        let (task, round) = (row % self.tasks, row / self.tasks);
        let copies = self.has_copies && round < 2;
        let random = &mut Rng::with_seed(if copies { task } else { row } as u64);
        let worker = if copies { round % self.workers } else { random.usize(..self.workers) };
        [Some(task), Some(worker), (random.f64() >= self.missing).then(|| self.label(random, task))]
    }

    /// The three columns, from 0.
    pub fn columns(&self) -> [Vec<i32>; 3] {
        let index = |value: Option<usize>| value.map_or(truelabel::MISSING, |value| value as i32);
        [0, 1, 2].map(|axis| (0..self.votes).map(|row| index(self.vote(row)[axis])).collect())
    }
}
