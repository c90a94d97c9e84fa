//! Lists the cells of a matrix that have a label.

use crate::{Buffer, Context, MISSING, Result};
use fearless_simd::{dispatch, i32x16, prelude::*};

/// The line, the position in it and the label of each, all in the context's base. A line has `line_len` cells.
pub(super) fn cells(context: &mut Context, labels: &[i32], line_len: usize) -> Result<[Buffer<i32>; 3]> {
    const STEP: usize = 1 << 16;
    let (base, instruction_set) = (context.index_base, context.instruction_set);
    let threads = context.threads_for(labels.len() / 2);
    let counts = context.map(threads, labels.chunks(STEP), |cells, _| {
        Ok(dispatch!(instruction_set, _ => cells.iter().map(|&label| u32::from(label != MISSING)).sum::<u32>()) as usize)
    })?;
    let n = counts.iter().sum();
    super::check_row_count(n)?;
    let mut columns = [Buffer::zeroed(n)?, Buffer::zeroed(n)?, Buffer::zeroed(n)?];
    let mut rest = columns.each_mut().map(|column| &mut column[..]);
    let parts = counts
        .iter()
        .map(|&count| rest.each_mut().map(|rest| rest.split_off_mut(..count).unwrap_or_default()));
    context.for_each(threads, labels.chunks(STEP).zip(parts).enumerate(), |(step, (cells, [lines, positions, given])), _| {
        // Offsets come first, a mask at a time: which cells are missing cannot be predicted.
        let ((groups, tail), mut found) = (cells.as_chunks::<64>(), 0);
        dispatch!(instruction_set, simd => for (index, group) in groups.iter().enumerate() {
            let mut present = 0;
            for (quarter, cells) in group.as_chunks::<16>().0.iter().enumerate() {
                present |= i32x16::load_array(simd, *cells).simd_gt(MISSING).to_bitmask() << (16 * quarter);
            }
            while present != 0 {
                positions[found] = (index * 64) as i32 + present.trailing_zeros() as i32;
                (found, present) = (found + 1, present & (present - 1));
            }
        });
        let last = (cells.len() - tail.len()..cells.len()).filter(|&offset| cells[offset] != MISSING);
        positions[found..].iter_mut().zip(last).for_each(|(position, offset)| *position = offset as i32);
        let (first_line, skipped) = ((step * STEP / line_len) as i32 + base, (step * STEP % line_len) as u32);
        for ((line, position), label) in lines.iter_mut().zip(positions).zip(given) {
            let offset = *position as u32 + skipped;
            *label = cells[*position as usize];
            (*line, *position) = (first_line + (offset / line_len as u32) as i32, (offset % line_len as u32) as i32 + base);
        }
        Ok(())
    })?;
    Ok(columns)
}
