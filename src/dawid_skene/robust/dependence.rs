//! How far the votes on a task are from independent, given its class.

use crate::dawid_skene::engine::{Engine, sum_parts};
use crate::dawid_skene::scoring::sum_rows;
use crate::dawid_skene::table::Table;
use crate::sums::add;
use crate::{Context, Result, memory};

/// The correlation that a fit hides, for each parameter per vote.
const OVERFIT: f64 = 0.1;
/// Correlation that is ignored, beyond one standard error.
const MARGIN: f64 = 0.004;
/// The standard error counts at most this much: small data do not prove independence.
const LARGEST_ERROR: f64 = 0.008;
/// The excess correlation at which the safeguards are fully on.
pub const FULL_DOUBT: f64 = 0.01;

/// Sums over tasks of a, b, a², ab and b², where a / b is the correlation of two votes' residuals, and then of a to
/// the powers [`POWER`] and one more.
pub type Moments = [f64; 7];

/// One task, such as a junk row, must not speak for all. So the largest a is left out. Sums of these high powers
/// find it, nearly, where ranks and batches can pass on nothing but sums.
const POWER: i32 = 8;

pub fn measure(context: &mut Context, engine: &Engine, residuals: &Table, probas: &[f64]) -> Result<Moments> {
    let (k, instruction_set) = (engine.k, context.instruction_set);
    let threads = context.threads_for(engine.votes.len() * (2 + k / 2));
    let parts = context.map(threads, engine.votes.split(threads), |blocks, pulse| {
        let mut moments = Moments::default();
        sum_rows(
            instruction_set,
            (engine.votes, blocks),
            residuals,
            pulse,
            #[inline(always)]
            |task, n, sums, squares| {
                let (mut a, mut b) = (0.0, 0.0);
                for ((q, sum), square) in probas[task * k..][..k].iter().zip(sums).zip(squares) {
                    a += q * (sum * sum - square);
                    b += q * square;
                }
                if n > 1 {
                    let (a, weight) = (a / (n - 1) as f64, engine.known.weight_of(task));
                    let power = a.max(0.0).powi(POWER);
                    add(
                        &mut moments,
                        &[a, b, a * a, a * b, b * b, power, a * power].map(|term| term * weight),
                    );
                }
            },
        )?;
        memory::copied(&moments)
    })?;
    let total = sum_parts(context, parts)?;
    Ok(std::array::from_fn(|i| total[i]))
}

/// Gives back the correlation that the fit hid. Each batch does so for its own fit, since early ones hide more.
pub fn with_hidden([a, b, aa, ab, bb, power, next]: Moments, parameters_per_vote: f64) -> Moments {
    let hidden = OVERFIT * parameters_per_vote;
    [a + hidden * b, b, aa + hidden * (2.0 * ab + hidden * bb), ab + hidden * bb, bb, power, next]
}

/// The correlation beyond what independent workers would show.
pub fn excess([a, b, aa, ab, bb, power, next]: Moments) -> f64 {
    if b < 1e-9 {
        // No task has two votes, so nothing speaks for the model.
        return FULL_DOUBT;
    }
    let largest = next / (power + f64::MIN_POSITIVE);
    let (correlation, aa) = ((a - largest) / b, aa - largest * largest);
    let error = (aa - 2.0 * correlation * ab + correlation * correlation * bb).max(0.0).sqrt() / b;
    (correlation - error.min(LARGEST_ERROR) - MARGIN).max(0.0)
}
