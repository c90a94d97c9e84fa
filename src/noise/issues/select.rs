//! Finds where the largest few of many keys end. Among equal keys the lower row comes first.

use crate::{Result, memory};

/// Up to this many keys are kept in order as they come.
const FEW: usize = 8;
/// From this many keys on, a sample narrows the search.
const MANY: usize = 2048;

/// The last key, and its row, that a selection takes.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    pub key: f64,
    last_row: usize,
}

impl Cutoff {
    /// Admits nothing.
    pub const NONE: Self = Self { key: f64::INFINITY, last_row: 0 };

    /// The cutoff that admits the `count` largest `keys`. `row` gives the row of the key at an index.
    pub fn of_largest(
        keys: &[f64],
        row: impl Fn(usize) -> usize,
        count: usize,
        scratch: &mut Vec<i64>,
    ) -> Result<Self> {
        if count == 0 || keys.is_empty() {
            return Ok(Self::NONE);
        }
        if count >= keys.len() {
            return Ok(Self { key: keys.iter().copied().fold(f64::MAX, f64::min), last_row: usize::MAX });
        }
        let key = nth_largest(keys, count, scratch)?;
        if keys.iter().filter(|&&other| other >= key).count() <= count {
            return Ok(Self { key, last_row: usize::MAX });
        }
        let places = count - keys.iter().filter(|&&other| other > key).count();
        let mut tied = memory::collect((0..keys.len()).filter(|&index| keys[index] == key).map(row))?;
        Ok(Self { key, last_row: *tied.select_nth_unstable(places - 1).1 })
    }

    #[inline(always)]
    pub fn admits(self, key: f64, row: usize) -> bool {
        (key > self.key) | ((key == self.key) & (row <= self.last_row))
    }
}

/// An integer that sorts as the number does.
#[inline(always)]
pub(super) fn ordered(value: f64) -> i64 {
    flip_negative((value + 0.0).to_bits() as i64)
}

#[inline(always)]
fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// The key of rank `rank`, counting from 1 for the largest.
fn nth_largest(keys: &[f64], rank: usize, scratch: &mut Vec<i64>) -> Result<f64> {
    if rank <= FEW {
        return Ok(nth_of_few(keys, rank));
    }
    let take = |values: &mut [i64], rank: usize| {
        f64::from_bits(flip_negative(*values.select_nth_unstable(values.len() - rank).1) as u64)
    };
    if scratch.len() < keys.len() {
        *scratch = memory::zeroed(keys.len())?;
    }
    if keys.len() >= MANY {
        // A sample brackets the answer, nearly always; only the keys inside the bracket are then ordered.
        let step = (keys.len() as f64).cbrt() as usize;
        let sample = &mut scratch[..keys.len() / step];
        sample.iter_mut().zip(keys.iter().step_by(step)).for_each(|(out, &key)| *out = ordered(key));
        let (expected, spread) = (rank / step, 3 * (rank / step).isqrt() + 3);
        let high = if expected > spread { take(sample, expected - spread) } else { f64::INFINITY };
        let low = if expected + spread <= sample.len() { take(sample, expected + spread) } else { f64::MIN };
        let (mut above, mut inside) = (0, 0);
        for &key in keys {
            scratch[inside] = key.to_bits() as i64;
            above += usize::from(key > high);
            inside += usize::from((key >= low) & (key <= high));
        }
        if above < rank && rank <= above + inside {
            scratch[..inside].iter_mut().for_each(|bits| *bits = flip_negative(*bits));
            return Ok(take(&mut scratch[..inside], rank - above));
        }
    }
    scratch.iter_mut().zip(keys).for_each(|(out, &key)| *out = ordered(key));
    Ok(take(&mut scratch[..keys.len()], rank))
}

fn nth_of_few(keys: &[f64], rank: usize) -> f64 {
    let mut largest = [f64::NEG_INFINITY; FEW];
    let largest = &mut largest[..rank];
    for &key in keys {
        if key > largest[rank - 1] {
            let mut carried = key;
            for kept in largest.iter_mut() {
                (*kept, carried) = if carried > *kept { (carried, *kept) } else { (*kept, carried) };
            }
        }
    }
    largest[rank - 1]
}

/// Keeps some of the items offered to it, without a branch on which.
pub(super) struct Sieve<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Copy> Sieve<T> {
    /// A sieve that will keep at most this many.
    pub fn new(most: usize) -> Result<Self> {
        Ok(Self { items: memory::with_capacity(most + 1)?, len: 0 })
    }

    #[inline(always)]
    pub fn offer(&mut self, item: T, keep: bool) {
        self.items.spare_capacity_mut()[self.len].write(item);
        self.len += usize::from(keep);
    }

    pub fn kept(mut self) -> Vec<T> {
        // SAFETY: `offer` has written every element before `len`, each within the capacity.
        unsafe { self.items.set_len(self.len) };
        self.items
    }
}
