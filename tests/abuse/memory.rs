//! Running out of memory, and how much is needed.

use crate::allocator::{counting, live_bytes};
use crate::calls::tour;
use crate::crowd::Crowd;
use crate::host::Attempt;
use crate::hosting::{Fitted, fit_predict_proba};
use crate::process::{forked, isolated, status_field, with_room_for};
use truelabel::ffi::context::{tl_context_free, tl_context_new};
use truelabel::ffi::files::options::tl_table_options_new;
use truelabel::ffi::fit_options::tl_fit_options_new;
use truelabel::ffi::noise::issue_options::tl_issue_options_new;
use truelabel::ffi::noise::latent::tl_latent_options_new;
use truelabel::ffi::status::{TL_OK, TL_OUT_OF_MEMORY};

/// Messages and reference counts are smaller. In these tests, an array by task, by vote, or by worker or class
/// where there are many, is larger.
const SIZEABLE: usize = 512;

fn fail_each_allocation(attempt: &Attempt) {
    for failing in (0..).step_by(attempt.stride()) {
        let before = live_bytes();
        let (status, allocations) = counting(SIZEABLE, Some(failing), || attempt.run());
        if allocations <= failing {
            return;
        }
        // These reserve room for the rows that a file's size suggests, and can do without it.
        if status != TL_OK || !["tl_annotations_from_file", "tl_table_read"].contains(&attempt.name) {
            attempt.assert_failed(status, TL_OUT_OF_MEMORY, before);
        }
    }
}

#[test]
fn any_sizeable_allocation_may_fail_with_many_tasks_and_workers() {
    let crowd = Crowd { has_copies: true, ..Crowd::new(600, 150, 3, 3000) };
    isolated(|| tour(crowd, 0..8, 1, fail_each_allocation));
}

/// Gives the call more and more address space, until it has enough.
fn raise_the_cap(attempt: &Attempt) {
    let mut room = 0;
    loop {
        let exit = forked(|| {
            let before = live_bytes();
            let status = with_room_for(room, || attempt.run());
            if status == TL_OUT_OF_MEMORY {
                attempt.assert_failed(status, TL_OUT_OF_MEMORY, before);
            }
            status
        });
        if exit.code() != Some(TL_OUT_OF_MEMORY) {
            let usual = if exit.success() { exit } else { forked(|| attempt.run()) };
            return assert_eq!(exit, usual, "{} with room for {room} bytes", attempt.name);
        }
        room += (room / 4).max(32 << 10);
    }
}

#[test]
fn every_call_lives_under_a_cap_on_the_address_space() {
    isolated(|| tour(Crowd::new(12_000, 500, 4, 60_000), [0, 5], 2, raise_the_cap));
}

/// Makes the call when all of the heap is taken but for one block, of one size after another.
fn use_up_the_heap(attempt: &Attempt) {
    for spare in [1, 600, 13 << 10, 15 << 10, 100 << 10, 200 << 10] {
        let exit = forked(|| {
            let kept = std::hint::black_box(vec![1u8; spare]);
            with_room_for(0, || {
                for size in (0..24).rev().map(|power| 1 << power).chain((8..1100).step_by(16)) {
                    // SAFETY: the blocks are never used.
                    while !std::hint::black_box(unsafe { libc::malloc(size) }).is_null() {}
                }
                drop(kept);
                attempt.run()
            })
        });
        assert!(exit.code().is_some_and(|code| code < 100), "{} with {spare} bytes: {exit}", attempt.name);
    }
}

#[test]
fn every_call_lives_when_even_small_allocations_fail() {
    isolated(|| tour(Crowd { has_copies: true, ..Crowd::new(60, 8, 3, 300) }, [0, 5], 1, use_up_the_heap));
}

#[test]
fn a_new_handle_is_null_without_memory() {
    isolated(|| {
        let is_null: [fn() -> bool; 4] = [
            || tl_fit_options_new().is_null(),
            || tl_issue_options_new().is_null(),
            || tl_latent_options_new().is_null(),
            || tl_table_options_new().is_null(),
        ];
        assert_eq!(is_null.map(|is_null| counting(1, Some(0), is_null)), [(true, 1); 4]);
        let (context, allocations) = counting(1, None, || tl_context_new());
        // SAFETY: the context is live.
        unsafe { tl_context_free(context) };
        let before = live_bytes();
        assert!((0..allocations).all(|failing| counting(1, Some(failing), || tl_context_new()).0.is_null()));
        assert_eq!(live_bytes(), before);
    });
}

#[test]
fn labelling_one_task_allocates_nothing() {
    isolated(|| {
        for (estimator, classes) in
            (0..4).flat_map(|estimator| [2, 5, 70].map(|classes| (estimator, classes)))
        {
            let crowd = Crowd { has_copies: true, ..Crowd::new(300, 8, classes, 1500) };
            let model = Fitted::new(&crowd, estimator);
            // Two more workers than the model knows.
            let [_, workers, labels] = Crowd { workers: 10, ..Crowd::new(1, 0, classes, 5000) }.columns();
            let mut probas = vec![0.0; classes];
            for n in [0, 1, 5, 5000] {
                let outcome =
                    counting(1, None, || model.predict_task(&workers[..n], &labels[..n], &mut probas));
                assert_eq!(outcome, (TL_OK, 0), "estimator {estimator}, {classes} classes, {n} votes");
            }
        }
    });
}

#[test]
fn a_fit_needs_16_bytes_a_vote_beyond_the_callers_arrays_and_one_table_of_probabilities() {
    isolated(|| {
        let crowd = Crowd::new(600_000, 2000, 5, 3_000_000);
        let columns = crowd.columns();
        let mut probas = vec![1.0; crowd.tasks * crowd.classes];
        for estimator in 0..4 {
            std::fs::write("/proc/self/clear_refs", "5").expect("the peak can be reset");
            let before = status_field("VmRSS");
            fit_predict_proba(&columns, estimator, 2, &mut probas);
            let beyond = ((status_field("VmHWM") - before) * 1024).saturating_sub(size_of_val(&probas[..]));
            let each = beyond as f64 / crowd.votes as f64;
            assert!(each <= 16.0, "estimator {estimator} took {each:.1} bytes a vote");
        }
    });
}
