//! Priors, noise matrices and summaries of a joint.

use super::{Step, handles};
use crate::host::{Host, ask, call};
use crate::inputs::cells;
use std::ptr::null;
use truelabel::ffi::noise::joint::*;
use truelabel::ffi::noise::latent::*;
use truelabel::ffi::noise::summary::*;

handles!(tl_latent_options: tl_latent_options_free);

pub const STEPS: &[Step] = &[options, priors, reversals, from_joint, summaries];

fn options(h: &mut Host) {
    let options = ask!(h, tl_latent_options_new());
    h.adopt(options);
    ask!(h, tl_latent_options_set_py_method(h.handle(), h.choice(5)));
    ask!(h, tl_latent_options_set_converge(h.handle(), h.choice(2)));
    ask!(h, tl_latent_options_set_min_prior(h.handle(), h.real(1e-6)));
    ask!(h, tl_latent_options_set_iterations(h.handle(), h.count(2), h.count(2)));
}

/// The number of classes, and that of a square matrix's cells.
pub fn classes(h: &mut Host) -> (usize, usize) {
    let k = h.count(h.crowd.classes);
    (k, cells(k, k))
}

fn priors(h: &mut Host) {
    let ((k, square), n) = (classes(h), h.count(h.crowd.tasks));
    let is_singular = h.seed % 8 == 6;
    let noise = if is_singular { h.array(square, &[0.0], |_, _| 1.0 / k as f64) } else { h.noise(1, k) };
    let (ps, options) = (h.shares(k), h.handle());
    call!(h, tl_compute_py_inv_noise_matrix(k, ps, noise, options, h.out_shares(k), h.out_shares(square)));
    let [shares, py, inverse] = [k, k, square].map(|len| h.out_shares(len));
    call!(h, tl_compute_ps_py_inv_noise_matrix(k, h.labels(n), n, noise, options, shares, py, inverse));
    call!(h, tl_compute_py(k, ps, noise, h.noise(1, k), h.amounts(k, 50.0), options, h.out_shares(k)));
}

fn reversals(h: &mut Host) {
    let (k, square) = classes(h);
    let (ps, matrix) = (h.shares(k), h.noise(1, k));
    let other = if h.wants() { h.shares(k) } else { null() };
    call!(h, tl_compute_inv_noise_matrix(k, ps, matrix, other, h.out_shares(square)));
    call!(h, tl_compute_noise_matrix_from_inverse(k, ps, matrix, other, h.out_shares(square)));
    let [py, noise, inverse] = [k, square, square].map(|len| h.out_shares(len));
    call!(h, tl_converge_estimates(k, ps, h.shares(k), matrix, h.handle(), py, noise, inverse));
}

fn from_joint(h: &mut Host) {
    let ((k, square), n) = (classes(h), h.count(h.crowd.tasks));
    let (counts, labels) = (h.amounts(square, 20.0), h.labels(n));
    call!(h, tl_calibrate_confident_joint(k, counts, labels, n, h.out_reals(square), h.out_shares(square)));
    let [py, noise, inverse] = [k, square, square].map(|len| h.out_shares(len));
    call!(h, tl_estimate_latent(k, counts, labels, n, h.handle(), py, noise, inverse));
}

fn summaries(h: &mut Host) {
    let ((k, square), n) = (classes(h), if h.wants() { 0 } else { h.count(h.crowd.tasks) });
    let (joint, order) = (h.amounts(square, 20.0), h.out_indices(k, k));
    call!(
        h,
        tl_class_noise(
            k,
            joint,
            n,
            order,
            h.out(k),
            h.out(k),
            h.out_shares(k),
            h.out_shares(k),
            h.out_shares(1)
        )
    );
    let (asymmetric, len) = (h.choice(2), h.count(square.saturating_sub(k) / 2));
    let [first, second] = [len; 2].map(|len| h.out_indices(len, k));
    call!(
        h,
        tl_overlapping_classes(k, joint, n, asymmetric, first, second, h.out(len), h.out_shares(len), len)
    );
}
