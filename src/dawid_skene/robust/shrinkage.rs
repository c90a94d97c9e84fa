//! The robust M-steps. A worker's column is shrunk towards the crowd's, bent by that worker's skill; the skill
//! towards what the crowd would score on the same tasks; and the crowd towards one coin.

use super::lightness::Lightness;
use crate::dawid_skene::engine::{Engine, add};
use crate::dawid_skene::problem::Problem;
use crate::dawid_skene::table::Table;
use crate::dawid_skene::typical::{Crowd, Typical};
use crate::{Context, InstructionSet, Result, memory};
use fearless_simd::dispatch;
use std::ops::Range;

/// Pseudo-tasks for each class in the prior.
const PRIOR_TASKS: f64 = 1.0;
/// Answers at the crowd's level that are added to each worker's.
const SKILL_ANSWERS: f64 = 4.0;
/// The answers that a column needs before its dispersion is measured.
const MEASURED_ANSWERS: f64 = 20.0;
/// Keeps every row within what the kernel can multiply.
const FLOOR: f64 = 1e-30;

/// What stays the same throughout a fit.
pub struct Setting<'a> {
    /// The counts of the vote shares, and their tasks of each class.
    pub shares: Table,
    pub share_totals: Vec<f64>,
    /// Each pair's number of votes.
    pub sizes: Vec<f64>,
    /// A worker's lightness is the weight of the vote shares in its counts.
    pub lightness: Lightness,
    /// The caller's history, and the counts of earlier batches.
    history: Option<&'a Table>,
    /// Earlier batches, pooled, and their tasks of each class.
    past: Typical,
    past_totals: Option<&'a [f64]>,
    pub fixed_prior: Option<&'a [f64]>,
}

/// Which counts an M-step starts from.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    /// These, moved by a share towards the vote shares.
    Anchored(&'a Table, f64),
    /// The latest, carried on by a share of the way that they have come from the previous ones.
    Extrapolated { latest: &'a Table, previous: &'a Table, momentum: f64 },
}

/// What the fed counts say of the crowd.
pub struct Summary {
    pub crowd: Crowd,
    pub typical: Typical,
    pub priors: Vec<f64>,
    /// Weighs the classes equally, so that a skill is a balanced accuracy. Padded with zeros, like the next.
    balance: Vec<f64>,
    diagonal: Vec<f64>,
}

/// Which model an M-step fits.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Full matrices, each column pulled by this many pseudo-answers.
    Full(f64),
    /// One skill for each worker, with its errors spread like this.
    OneSkill(&'a Typical),
    /// The mean of both.
    Both(f64, &'a Typical),
}

/// Runs `work`; if it is `HOT`, with SIMD and with the stride as a constant where that is small.
#[inline(always)]
fn by_stride<const HOT: bool>(instruction_set: InstructionSet, stride: usize, mut work: impl FnMut(usize)) {
    if !HOT {
        return work(stride);
    }
    dispatch!(instruction_set, _ => match stride {
        2 => work(2),
        4 => work(4),
        8 => work(8),
        _ => work(stride / 4 * 4),
    });
}

/// Of two padded rows, in an order that SIMD can follow.
#[inline(always)]
fn dot(a: &[f64], b: impl Fn(usize) -> f64) -> f64 {
    let mut sums = [0.0; 2];
    for (i, two) in a.as_chunks::<2>().0.iter().enumerate() {
        sums = [sums[0] + two[0] * b(2 * i), sums[1] + two[1] * b(2 * i + 1)];
    }
    sums[0] + sums[1]
}

#[inline(always)]
fn at_least(floor: f64, value: f64) -> f64 {
    if value > floor { value } else { floor }
}

/// The step from `previous` to `latest`, carried on, but at most halving a count.
#[inline(always)]
pub fn extrapolate(latest: f64, previous: f64, momentum: f64) -> f64 {
    at_least(latest / 2.0, latest + momentum * (latest - previous))
}

/// One worker's fed counts, summed.
struct Worker<'a> {
    pairs: Range<usize>,
    /// Answers on each class.
    answers: &'a [f64],
    /// Correct and all answers, plain and with the classes balanced.
    plain: [f64; 2],
    balanced: [f64; 2],
    /// The balanced accuracy of a typical worker on the same tasks.
    expected: f64,
}

impl Worker<'_> {
    /// The accuracy, without the `own` correct and all answers.
    #[inline(always)]
    fn skill(&self, crowd: f64, own: [f64; 2]) -> f64 {
        (self.plain[0] - own[0] + SKILL_ANSWERS * crowd) / (self.plain[1] - own[1] + SKILL_ANSWERS)
    }

    /// By how much the worker's odds of being right exceed a typical worker's, without `own`.
    #[inline(always)]
    fn boost(&self, own: [f64; 2]) -> f64 {
        let right = self.balanced[0] - own[0];
        let wrong = at_least(0.0, self.balanced[1] - own[1] - right);
        let expected = self.expected;
        (right / expected + SKILL_ANSWERS) / (wrong / (1.0 - expected) + SKILL_ANSWERS) - 1.0
    }
}

/// A typical entry, for a worker with this boost. `diagonal` is the typical entry of the same class.
#[inline(always)]
pub fn bent(typical: f64, on_diagonal: bool, diagonal: f64, boost: f64) -> f64 {
    typical * if on_diagonal { 1.0 + boost } else { 1.0 } / (1.0 + diagonal * boost)
}

/// An entry of the one-skill model, where this share of the class's errors has the label.
#[inline(always)]
pub fn one_skill_entry(skill: f64, on_diagonal: bool, spread: f64) -> f64 {
    if on_diagonal { skill } else { (1.0 - skill) * spread }
}

impl<'a> Setting<'a> {
    pub fn new(
        context: &mut Context,
        problem: &Problem<'a>,
        engine: &Engine,
        (shares, share_totals): (Table, Vec<f64>),
        history: Option<&'a Table>,
    ) -> Result<Self> {
        let sizes =
            memory::collect(shares.values().chunks_exact(shares.stride()).map(|row| dot(row, |_| 1.0)))?;
        let lightness = Lightness::measure(context, problem, engine, &sizes)?;
        let mut past = Typical::zeros(engine.pairs, engine.k)?;
        problem
            .past_counts()?
            .inspect(|counts| past.pool(engine.pairs.labels(), counts.values(), counts.stride()));
        let (past_totals, fixed_prior) = (problem.past_totals(), problem.options.prior);
        Ok(Self { shares, share_totals, sizes, lightness, history, past, past_totals, fixed_prior })
    }

    /// Writes the fed counts to `rows`. `totals` are their tasks of each class.
    pub fn feed(
        &self,
        context: &mut Context,
        engine: &Engine,
        feed: Feed,
        totals: &[f64],
        rows: &mut Table,
    ) -> Result<Summary> {
        let (pairs, instruction_set, stride) = (engine.pairs, context.instruction_set, rows.stride());
        let parts = engine.fold_workers(
            context,
            rows,
            || self.past.blank(),
            |pooled, workers, rows| {
                let own = pairs.of_workers(workers);
                by_stride::<true>(
                    instruction_set,
                    stride,
                    #[inline(always)]
                    |stride| {
                        for (pair, row) in own.clone().zip(rows.chunks_exact_mut(stride)) {
                            let shares = &self.shares.values()[pair * stride..][..stride];
                            let mut weight = self.lightness.of_workers[pairs.workers()[pair] as usize];
                            let mut scale = 1.0;
                            match feed {
                                Feed::Anchored(counts, anchor) => {
                                    row.copy_from_slice(&counts.values()[pair * stride..][..stride]);
                                    weight += anchor * (1.0 - weight);
                                }
                                Feed::Extrapolated { latest, previous, momentum } => {
                                    let [latest, previous] = [latest, previous]
                                        .map(|table| &table.values()[pair * stride..][..stride]);
                                    (0..stride).for_each(|class| {
                                        row[class] = extrapolate(latest[class], previous[class], momentum)
                                    });
                                    scale = self.sizes[pair] / at_least(f64::MIN_POSITIVE, dot(row, |_| 1.0));
                                }
                            }
                            (0..stride).for_each(|class| {
                                row[class] = row[class] * scale * (1.0 - weight) + shares[class] * weight
                            });
                        }
                        pooled.pool(&pairs.labels()[own.clone()], rows, stride);
                    },
                );
            },
        )?;
        let mut pooled = self.past.blank()?;
        parts.iter().chain([&self.past]).for_each(|part| add(pooled.rows.values_mut(), part.rows.values()));
        let mut totals = memory::copied(totals)?;
        add(&mut totals, self.past_totals.unwrap_or_default());

        let (k, crowd) = (engine.k, Crowd::new(pooled, &totals)?);
        let all = totals.iter().sum::<f64>() + k as f64 * PRIOR_TASKS;
        let shares = memory::collect(totals.iter().map(|tasks| (tasks + PRIOR_TASKS) / all))?;
        let typical = crowd.typical()?;
        let padded = |value: &dyn Fn(usize) -> f64| {
            memory::collect((0..stride).map(|class| if class < k { value(class) } else { 0.0 }))
        };
        let (balance, diagonal) =
            (padded(&|class| 1.0 / (k as f64 * shares[class]))?, padded(&|class| typical.diagonal[class])?);
        let priors = self.fixed_prior.map_or(Ok(shares), crate::dawid_skene::likelihood::floored_shares)?;
        Ok(Summary { crowd, typical, priors, balance, diagonal })
    }

    /// Calls `work(worker, its rows, scratch, sums, stride)` for each worker, and returns the total sums.
    #[inline(always)]
    fn for_each_worker<const HOT: bool>(
        &self,
        context: &mut Context,
        (engine, summary): (&Engine, &Summary),
        rows: &mut Table,
        work: impl Fn(&Worker, &mut [f64], &mut [f64], &mut [f64; 2], usize) + Sync,
    ) -> Result<[f64; 2]> {
        let (pairs, instruction_set, stride) = (engine.pairs, context.instruction_set, rows.stride());
        let start = || Ok((Table::new(2, stride)?, [0.0; 2]));
        let parts = engine.fold_workers(context, rows, start, |(scratch, sums), workers, mut rest| {
            by_stride::<HOT>(
                instruction_set,
                stride,
                #[inline(always)]
                |stride| {
                    let (answers, scratch) = scratch.values_mut()[..2 * stride].split_at_mut(stride);
                    let (balance, diagonal) = (&summary.balance[..stride], &summary.diagonal[..stride]);
                    for own in workers.clone().map(|worker| pairs.of_worker(worker)) {
                        let rows = rest.split_off_mut(..own.len() * stride).unwrap_or_default();
                        let (mut right, mut balanced_right) = (0.0, 0.0);
                        answers.fill(0.0);
                        for table in [Some(&*rows), self.history.map(|history| history.span(own.clone()))]
                            .into_iter()
                            .flatten()
                        {
                            for (row, &label) in table.chunks_exact(stride).zip(&pairs.labels()[own.clone()])
                            {
                                add(answers, row);
                                right += row[label as usize];
                                balanced_right += row[label as usize] * balance[label as usize];
                            }
                        }
                        let balanced = [balanced_right, dot(answers, |class| balance[class])];
                        let typical_right = dot(answers, |class| balance[class] * diagonal[class]);
                        let expected = (typical_right + 1e-9 * summary.crowd.accuracy) / (balanced[1] + 1e-9);
                        let worker = Worker {
                            pairs: own,
                            answers,
                            plain: [right, dot(answers, |_| 1.0)],
                            balanced,
                            expected,
                        };
                        scratch.fill(0.0);
                        work(&worker, rows, scratch, sums, stride);
                    }
                },
            );
        })?;
        Ok(parts.iter().fold([0.0; 2], |total, (_, sums)| [total[0] + sums[0], total[1] + sums[1]]))
    }

    /// A pair's history, or zeros.
    #[inline(always)]
    fn history_of<'s>(&'s self, pair: usize, stride: usize) -> &'s [f64] {
        match self.history {
            Some(history) => &history.values()[pair * stride..][..stride],
            None => &self.past.rows.values()[..stride],
        }
    }

    /// Turns the fed counts into the rows of the next pass. Each row leaves one of its own votes out, on
    /// average, so that a vote does not vouch for itself. Returns the summed dispersion of the well-measured
    /// columns about their expectation, and their number.
    pub fn step(
        &self,
        context: &mut Context,
        engine: &Engine,
        summary: &Summary,
        step: Step,
        rows: &mut Table,
    ) -> Result<[f64; 2]> {
        let (labels, others) = (engine.pairs.labels(), engine.k as f64 - 1.0);
        self.for_each_worker::<true>(
            context,
            (engine, summary),
            rows,
            #[inline(always)]
            |worker, rows, squares, sums, stride| {
                let (balance, diagonal, answers) =
                    (&summary.balance[..stride], &summary.diagonal[..stride], &worker.answers[..stride]);
                let squares = &mut squares[..stride];
                for (pair, row) in worker.pairs.clone().zip(rows.chunks_exact_mut(stride)) {
                    let (label, one) = (labels[pair] as usize, 1.0 / at_least(1.0, self.sizes[pair]));
                    let skill = match step {
                        Step::Full(_) => 0.0,
                        _ => worker.skill(summary.crowd.accuracy, [row[label] * one, dot(row, |_| one)]),
                    };
                    if let Step::Full(pull) | Step::Both(pull, _) = step {
                        let boost = worker.boost([
                            row[label] * balance[label] * one,
                            dot(row, |class| balance[class]) * one,
                        ]);
                        let (typical, history) =
                            (&summary.typical.row(label)[..stride], self.history_of(pair, stride));
                        for class in 0..stride {
                            let expected =
                                at_least(FLOOR, bent(typical[class], class == label, diagonal[class], boost));
                            let (count, own) = (row[class] + history[class], row[class] * one);
                            squares[class] += count * count / expected;
                            row[class] = at_least(
                                FLOOR,
                                (count - own + pull * expected) / (answers[class] - own + pull),
                            );
                        }
                    }
                    if let Step::OneSkill(spread) | Step::Both(_, spread) = step {
                        let (spread, share) =
                            (&spread.row(label)[..stride], if let Step::Both(..) = step { 0.5 } else { 1.0 });
                        for class in 0..stride {
                            let entry = one_skill_entry(skill, class == label, spread[class]);
                            row[class] = at_least(FLOOR, share * entry + (1.0 - share) * row[class]);
                        }
                    }
                }
                if worker.plain[1] >= MEASURED_ANSWERS {
                    for (&n, &square) in
                        answers.iter().zip(squares.iter()).filter(|column| *column.0 >= MEASURED_ANSWERS)
                    {
                        *sums = [
                            sums[0] + excess_chi_squared(square, n, others) / (n * (n - 1.0)),
                            sums[1] + 1.0,
                        ];
                    }
                }
            },
        )
    }

    /// The dispersion of the fed columns about plain one-coin matrices.
    pub fn one_coin_misfit(
        &self,
        context: &mut Context,
        engine: &Engine,
        summary: &Summary,
        rows: &mut Table,
    ) -> Result<f64> {
        let (labels, others) = (engine.pairs.labels(), engine.k as f64 - 1.0);
        let sums = self.for_each_worker::<false>(
            context,
            (engine, summary),
            rows,
            |worker, rows, squares, sums, stride| {
                let skill = worker.skill(summary.crowd.accuracy, [0.0; 2]);
                let (on, off) = (1.0 / skill, others / at_least(FLOOR, 1.0 - skill));
                for (pair, row) in worker.pairs.clone().zip(rows.chunks_exact(stride)) {
                    for (class, ((square, fed), history)) in
                        squares.iter_mut().zip(row).zip(self.history_of(pair, stride)).enumerate()
                    {
                        *square +=
                            (fed + history).powi(2) * if class == labels[pair] as usize { on } else { off };
                    }
                }
                for (&n, &square) in worker.answers.iter().zip(squares.iter()) {
                    let weight = 1.0 / (n + 1.0);
                    *sums = [
                        sums[0] + excess_chi_squared(square, n, others) * weight,
                        sums[1] + n * at_least(0.0, n - 1.0) * weight,
                    ];
                }
            },
        )?;
        Ok(sums[0] / (sums[1] + 1e-9))
    }

    /// Turns the fed counts into residuals: whether the vote is right, less the chance of that, for each class.
    /// Returns about how many parameters the matrices have.
    pub fn residuals(
        &self,
        context: &mut Context,
        engine: &Engine,
        summary: &Summary,
        pull: f64,
        rows: &mut Table,
    ) -> Result<f64> {
        let (labels, k) = (engine.pairs.labels(), engine.k as f64);
        let sums = self.for_each_worker::<false>(
            context,
            (engine, summary),
            rows,
            |worker, rows, chances, sums, stride| {
                for (pair, row) in worker.pairs.clone().zip(rows.chunks_exact(stride)) {
                    let label = labels[pair] as usize;
                    chances[label] = row[label] + self.history_of(pair, stride)[label];
                }
                let boost = worker.boost([0.0; 2]);
                for ((chance, &typical), &n) in chances.iter_mut().zip(&summary.diagonal).zip(worker.answers)
                {
                    *chance = (*chance + pull * bent(typical, true, typical, boost)) / (n + pull);
                    sums[0] += n / (n + k);
                }
                for (pair, row) in worker.pairs.clone().zip(rows.chunks_exact_mut(stride)) {
                    row.iter_mut().zip(chances.iter()).for_each(|(residual, chance)| *residual = -chance);
                    row[labels[pair] as usize] += 1.0;
                }
            },
        )?;
        Ok(sums[0] * (k - 1.0))
    }

    /// Turns the fed counts into the reported matrices, with nothing left out. Returns each worker's boost.
    pub fn report(
        &self,
        context: &mut Context,
        engine: &Engine,
        summary: &Summary,
        pull: f64,
        rows: &mut Table,
    ) -> Result<Vec<f64>> {
        use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
        let (pairs, boosts) = (engine.pairs, memory::zeroed::<AtomicU64>(engine.pairs.n_workers())?);
        self.for_each_worker::<false>(context, (engine, summary), rows, |worker, rows, _, _, stride| {
            let boost = worker.boost([0.0; 2]);
            for (pair, row) in worker.pairs.clone().zip(rows.chunks_exact_mut(stride)) {
                boosts[pairs.workers()[pair] as usize].store(boost.to_bits(), Relaxed);
                let label = pairs.labels()[pair] as usize;
                let (typical, history) = (summary.typical.row(label), self.history_of(pair, stride));
                for class in 0..stride {
                    let expected = bent(typical[class], class == label, summary.diagonal[class], boost);
                    row[class] =
                        (row[class] + history[class] + pull * expected) / (worker.answers[class] + pull);
                }
            }
        })?;
        memory::collect(boosts.into_iter().map(|boost| f64::from_bits(boost.into_inner())))
    }
}

/// For a column of `n` answers whose squared counts over their expectations sum to `squares`. Its mean is
/// n (n - 1) times the dispersion of the true columns.
#[inline(always)]
fn excess_chi_squared(squares: f64, n: f64, others: f64) -> f64 {
    (squares - n * n) / others - n
}
