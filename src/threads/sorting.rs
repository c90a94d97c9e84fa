//! A sort that shares the threads and can be cancelled: partitions, down to pieces for the standard sort.

use crate::{Context, Pulse, Result, memory};

/// The standard sort takes about 10 ms on this many items.
const LONGEST_PIECE: usize = 1 << 18;
/// A pivot is the median of this many items.
const SAMPLE: usize = 63;
/// After this many rounds of poor pivots, the standard sort takes what is left.
const MOST_ROUNDS: usize = 40;

impl Context<'_> {
    /// Sorts by `key`. The order of equal keys may depend on the threads.
    pub fn sort_by_key<T: Copy + Send, K: Ord + Copy>(
        &mut self,
        items: &mut [T],
        key: impl Fn(&T) -> K + Sync,
    ) -> Result<()> {
        let threads = self.threads_for(items.len().saturating_mul(20));
        if threads == 1 && items.len() <= LONGEST_PIECE {
            items.sort_unstable_by_key(key);
            return Ok(());
        }
        let (longest, mut pieces) = (LONGEST_PIECE.min(items.len() / threads / 2), memory::collect([items])?);
        for round in 0..=MOST_ROUNDS {
            let halves = self.map(threads, pieces.into_iter(), |piece, pulse| {
                if piece.len() > longest && round < MOST_ROUNDS {
                    return split(piece, &key, pulse);
                }
                piece.sort_unstable_by_key(&key);
                Ok([&mut [][..], &mut []])
            })?;
            pieces = memory::collect(halves.into_iter().flatten().filter(|piece| piece.len() > 1))?;
            if pieces.is_empty() {
                break;
            }
        }
        Ok(())
    }
}

/// The items below a pivot, and the others; those equal to it may be left out between the two.
fn split<'a, T: Copy, K: Ord + Copy>(
    items: &'a mut [T],
    key: impl Fn(&T) -> K,
    pulse: &mut Pulse,
) -> Result<[&'a mut [T]; 2]> {
    let mut sample: [K; SAMPLE] = std::array::from_fn(|i| key(&items[(items.len() - 1) * i / (SAMPLE - 1)]));
    sample.sort_unstable();
    let pivot = sample[SAMPLE / 2];
    let (lower, mut upper) = partition(items, |item| key(item) < pivot, pulse)?;
    if sample[SAMPLE / 2 + 1] == pivot {
        (_, upper) = partition(upper, |item| key(item) == pivot, pulse)?;
    }
    Ok([lower, upper])
}

/// Lomuto's, without a branch.
fn partition<'a, T: Copy>(
    items: &'a mut [T],
    goes_first: impl Fn(&T) -> bool,
    pulse: &mut Pulse,
) -> Result<(&'a mut [T], &'a mut [T])> {
    let mut boundary = 0;
    for start in (0..items.len()).step_by(LONGEST_PIECE) {
        pulse.check()?;
        for at in start..items.len().min(start + LONGEST_PIECE) {
            let is_first = goes_first(&items[at]);
            items.swap(at, boundary);
            boundary += usize::from(is_first);
        }
    }
    Ok(items.split_at_mut(boundary))
}
