//! Sorts many short runs of equal length, eight at a time, with a sorting network.

use crate::InstructionSet;
use fearless_simd::{dispatch, prelude::*, u32x8};

const LANES: usize = 8;
/// Longer runs go to the standard sort.
const LONGEST: usize = 64;

/// Sorts each `len` consecutive values.
pub(super) fn sort_runs(instruction_set: InstructionSet, values: &mut [u32], len: usize) {
    if len < 2 {
        return;
    }
    let in_networks = if len <= LONGEST { values.len() / (LANES * len) * (LANES * len) } else { 0 };
    let (groups, rest) = values.split_at_mut(in_networks);
    if !groups.is_empty() {
        dispatch!(instruction_set, simd => sort_groups(simd, groups, len));
    }
    rest.chunks_exact_mut(len).for_each(<[u32]>::sort_unstable);
}

#[inline(always)]
fn sort_groups<S: Simd>(simd: S, values: &mut [u32], len: usize) {
    let (network, size) = network(len);
    let mut columns = [[0; LANES]; LONGEST];
    for group in values.chunks_exact_mut(LANES * len) {
        for (position, column) in columns[..len].iter_mut().enumerate() {
            *column = std::array::from_fn(|run| group[run * len + position]);
        }
        for &(low, high) in &network[..size] {
            let (low, high) = (usize::from(low) % LONGEST, usize::from(high) % LONGEST);
            let (a, b) = (u32x8::load_array(simd, columns[low]), u32x8::load_array(simd, columns[high]));
            (columns[low], columns[high]) = (a.min(b).to_array(), a.max(b).to_array());
        }
        for (position, column) in columns[..len].iter().enumerate() {
            (0..LANES).for_each(|run| group[run * len + position] = column[run]);
        }
    }
}

/// The comparisons of Batcher's odd-even merge sort, and their number: 543 for the longest run.
fn network(len: usize) -> ([(u8, u8); 543], usize) {
    let (mut comparisons, mut size) = ([(0, 0); 543], 0);
    for level in 0..len.next_power_of_two().ilog2() {
        for distance in (0..=level).rev().map(|step| 1 << step) {
            for low in 0..len - distance {
                let in_one_merge = low >> (level + 1) == (low + distance) >> (level + 1);
                if in_one_merge && (low & distance == 0) == (distance == 1 << level) {
                    comparisons[size] = (low as u8, (low + distance) as u8);
                    size += 1;
                }
            }
        }
    }
    (comparisons, size)
}
