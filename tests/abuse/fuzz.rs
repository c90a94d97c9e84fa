//! Random sequences of calls with spoiled arguments. `FUZZ_SEEDS=1000..50000` runs other seeds.

use crate::calls::{self, context};
use crate::crowd::Crowd;
use crate::host::{Host, Record};
use crate::process::{isolated, with_room_for};
use fastrand::Rng;
use std::ops::Range;

fn seeds() -> Range<u64> {
    let seeds = std::env::var("FUZZ_SEEDS").unwrap_or("0..300".into());
    let (first, end) = seeds.split_once("..").expect("FUZZ_SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

fn any_crowd(random: &mut Rng) -> Crowd {
    let mut any_of = |counts: &[usize]| counts[random.usize(..counts.len())];
    let tasks = any_of(&[1, 2, 3, 7, 16, 33, 70, 200]);
    Crowd {
        tasks,
        workers: any_of(&[1, 2, 3, 5, 12, 40]),
        classes: any_of(&[1, 2, 2, 2, 3, 3, 4, 5, 8, 9, 17, 33]),
        votes: any_of(&[tasks.div_ceil(2), tasks, 3 * tasks, 5 * tasks + 1, 1500]),
        guessing: any_of(&[0, 3, 3, 10]) as f64 / 10.0,
        missing: any_of(&[0, 0, 1, 9]) as f64 / 10.0,
        has_copies: any_of(&[0, 1, 2]) == 0,
    }
}

fn session(seed: u64) -> Record {
    let random = &mut Rng::with_seed(!seed);
    let mut host = Host::new(seed, any_crowd(random), [0.005, 0.02, 0.06, 0.15][random.usize(..4)]);
    if random.u8(..8) > 0 {
        context::open(&mut host, random.usize(..4));
    }
    let steps = calls::steps();
    let in_any_order: Vec<_> = steps.iter().map(|_| steps[random.usize(..steps.len())]).collect();
    for step in steps.into_iter().chain(in_any_order) {
        let patience = if host.spoils() { random.usize(..6) } else { 200 };
        host.reports.patience.set(patience);
        match random.u8(..24) {
            0 | 1 => context::change_habits(&mut host),
            2 | 3 => host.free_one(),
            4 => host.crowd = any_crowd(random),
            _ => {}
        }
        calls::take(&mut host, step);
    }
    host.finish()
}

#[test]
fn no_sequence_of_calls_does_harm() {
    isolated(|| {
        let mut record = Record::default();
        // A huge count that is legal would otherwise take gigabytes, and minutes.
        with_room_for(48 << 20, || seeds().for_each(|seed| record.add(session(seed))));
        record.assert_sound_and_whole();
    });
}
