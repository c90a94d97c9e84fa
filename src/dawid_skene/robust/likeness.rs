//! How alike the workers' skills are, and so how hard each is pulled towards the crowd's.
//!
//! A worker's agreement with the crowd on one label, and on another, share nothing but the worker. So their
//! covariance is the variance of the true rates, without the noise of few answers.

use crate::dawid_skene::engine::Engine;
use crate::dawid_skene::rows::weigh;
use crate::dawid_skene::table::Table;
use crate::sums::add;
use crate::{Context, Result, memory};

/// The least and the most answers at the crowd's level that are added to each worker's.
const SKILL_ANSWERS: f64 = 4.0;
const MOST_SKILL_ANSWERS: f64 = 50.0;
/// The share of the estimate that is used, since pulling a spammer up costs more than leaving a little noise.
const CAUTION: f64 = 0.5;
/// A worker weighs in proportion to its answers, once it has many more than this.
const FEW_ANSWERS: f64 = 20.0;

/// The answers to add to each worker's. `shares` are the counts of the vote shares, in two parts, of `n_tasks` tasks.
pub fn skill_answers(
    context: &mut Context,
    engine: &Engine,
    shares: [Option<&Table>; 2],
    n_tasks: f64,
) -> Result<f64> {
    let (pairs, k) = (engine.pairs, engine.k as f64);
    let tallies = context.tabulate(pairs.len(), 2 * engine.counts.stride(), |pair| {
        shares.iter().flatten().fold([0.0; 2], |[agreeing, all], table| {
            [
                agreeing + table.row(pair)[pairs.labels()[pair] as usize],
                all + weigh(table.span(pair..pair + 1), |_| 1.0),
            ]
        })
    })?;
    let mut of_labels = memory::zeroed::<[f64; 2]>(engine.k)?;
    context.in_turn(pairs.labels().iter().zip(&tallies), 2, |(&label, tally)| {
        add(&mut of_labels[label as usize], tally);
        Ok(())
    })?;
    // For each worker: the products of residuals on two labels, and how many couples of answers they stand for.
    let products = context.tabulate(pairs.n_workers(), 5 * pairs.len() / pairs.n_workers(), |worker| {
        let mut sums = [0.0; 4];
        for pair in pairs.of_worker(worker) {
            let ([agreeing, n], [typical, all]) = (tallies[pair], of_labels[pairs.labels()[pair] as usize]);
            let residual = agreeing - n * typical / all.max(1e-9);
            add(&mut sums, &[residual, residual * residual, n, n * n]);
        }
        let [residual, squares, n, n_squares] = sums;
        [residual * residual - squares, n * n - n_squares].map(|sum| sum / (n + FEW_ANSWERS))
    })?;
    let total = |rows: &[[f64; 2]]| rows.iter().fold([0.0; 2], |sum, row| [sum[0] + row[0], sum[1] + row[1]]);
    let ([product, couples], [agreeing, n_votes]) = (total(&products), total(&of_labels));
    // A vote agrees with itself, and with each of the others by a chance that depends on both skills.
    let others = 1.0 - n_tasks / n_votes;
    if couples < 1.0 || others < 1e-6 {
        return Ok(SKILL_ANSWERS);
    }
    let variance = product / couples;
    let error = products.iter().map(|[own, n]| (own - variance * n).powi(2)).sum::<f64>().sqrt() / couples;
    let above_chance = (agreeing - n_tasks) / n_votes / others - 1.0 / k;
    let edge = (above_chance.max(1e-3) * k / (k - 1.0)).sqrt().min(1.0);
    let (skill, slope) = ((1.0 + edge * (k - 1.0)) / k, others * edge);
    let of_skills = ((variance + error) / (slope * slope)).max(1e-3);
    Ok((CAUTION * (skill * (1.0 - skill) / of_skills - 1.0)).clamp(SKILL_ANSWERS, MOST_SKILL_ANSWERS))
}
