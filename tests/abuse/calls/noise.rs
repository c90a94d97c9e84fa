//! The functions of labels and a classifier's probabilities.

use super::latent::classes;
use super::{Step, handles};
use crate::host::{Host, ask, call};
use truelabel::ffi::noise::issue_options::*;
use truelabel::ffi::noise::issues::*;
use truelabel::ffi::noise::joint::*;

handles!(tl_issue_options: tl_issue_options_free);

pub const STEPS: &[Step] = &[options, issues, joints];

fn options(h: &mut Host) {
    let options = ask!(h, tl_issue_options_new());
    h.adopt(options);
    ask!(h, tl_issue_options_set_filter_by(h.handle(), h.choice(8)));
    ask!(h, tl_issue_options_set_frac_noise(h.handle(), h.real(0.9)));
    ask!(h, tl_issue_options_set_min_examples_per_class(h.handle(), h.count(1)));
    let score = h.choice(3);
    ask!(h, tl_issue_options_set_score(h.handle(), score));
    ask!(h, tl_issue_options_set_adjust_pred_probs(h.handle(), (score != 2 && h.wants()).into()));
    ask!(h, tl_issue_options_set_count_method(h.handle(), h.choice(2)));
    let (k, square) = classes(h);
    if if h.is_wild() { h.wants() } else { h.seed % 3 == 2 } {
        call!(h, tl_issue_options_set_thresholds(h.handle(), h.amounts(k, 0.8), k));
        call!(h, tl_issue_options_set_confident_joint(h.handle(), h.amounts(square, 20.0), k));
    }
}

/// Calls a function and its twin for floats.
macro_rules! both {
    ($h:ident, $n:ident, $k:ident, $doubles:ident, $floats:ident, $($rest:expr),*) => {
        call!($h, $doubles($h.labels($n), $h.pred_probs($n, $k), $n, $k, $($rest),*));
        call!($h, $floats($h.labels($n), $h.pred_probs($n, $k), $n, $k, $($rest),*));
    };
}

fn issues(h: &mut Host) {
    let (n, (k, _), options) = (h.count(h.crowd.tasks), classes(h), h.handle());
    let scores = |h: &mut Host| h.output(n, |score| score.is_none_or(f64::is_finite));
    both!(h, n, k, tl_find_label_issues, tl_find_label_issues_f32, options, h.out_flags(n));
    both!(
        h,
        n,
        k,
        tl_rank_label_issues,
        tl_rank_label_issues_f32,
        options,
        h.out(1),
        h.output(n, |_| true),
        h.output(n, |_| true),
        scores(h)
    );
    both!(h, n, k, tl_label_quality_scores, tl_label_quality_scores_f32, options, h.out_shares(n));
    both!(h, n, k, tl_num_label_issues, tl_num_label_issues_f32, options, h.out(1), h.out_shares(1));
}

fn joints(h: &mut Host) {
    let (n, (k, square)) = (h.count(h.crowd.tasks), classes(h));
    both!(
        h,
        n,
        k,
        tl_label_posterior,
        tl_label_posterior_f32,
        h.out_shares(n),
        h.out_indices(n, k),
        h.out_shares(square)
    );
    both!(
        h,
        n,
        k,
        tl_compute_confident_joint,
        tl_compute_confident_joint_f32,
        h.handle(),
        h.out_reals(k),
        h.out_indices(n, k),
        h.out_reals(square),
        h.out_reals(square),
        h.out_shares(square)
    );
    both!(
        h,
        n,
        k,
        tl_estimate_py_and_noise_matrices,
        tl_estimate_py_and_noise_matrices_f32,
        h.handle(),
        h.out_shares(k),
        h.out_shares(square),
        h.out_shares(square),
        h.out_reals(square)
    );
}
