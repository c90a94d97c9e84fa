//! Any report of any call can cancel it.

use crate::allocator::live_bytes;
use crate::calls::tour;
use crate::crowd::Crowd;
use crate::host::Attempt;
use crate::process::isolated;
use truelabel::ffi::status::{TL_CANCELLED, TL_OK};

fn cancel_at_each_report(attempt: &Attempt) {
    for patience in (0..).step_by(attempt.stride()) {
        attempt.reports.patience.set(patience);
        let (before, status) = (live_bytes(), attempt.run());
        if attempt.reports.count.get() <= patience {
            let is_fit = attempt.name == "tl_dawid_skene_fit" && status == TL_OK;
            assert!(patience > 0 || !is_fit, "a fit made no report");
            return;
        }
        attempt.assert_failed(status, TL_CANCELLED, before);
        assert_eq!(attempt.reports.count.get(), patience + 1, "{} went on reporting", attempt.name);
    }
}

#[test]
fn every_report_of_every_estimator_and_filter_can_cancel() {
    isolated(|| {
        tour(Crowd { has_copies: true, ..Crowd::new(300, 12, 3, 1800) }, 0..8, 1, cancel_at_each_report)
    });
}

#[test]
fn cancelling_stops_the_threads_too() {
    isolated(|| tour(Crowd::new(12_000, 50, 4, 60_000), [0, 5], 3, cancel_at_each_report));
}
