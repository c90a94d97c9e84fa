//! How to call every function in the header.

mod annotations;
pub mod context;
mod files;
mod fitting;
mod latent;
mod noise;
mod quality;

use crate::crowd::Crowd;
use crate::host::{Host, Ordeal, Record};

/// A few related calls.
pub type Step = fn(&mut Host);

/// All the steps, each after those that make its handles.
pub fn steps() -> Vec<Step> {
    [files::STEPS, annotations::STEPS, fitting::STEPS, quality::STEPS, latent::STEPS, noise::STEPS].concat()
}

pub fn take(host: &mut Host, step: Step) {
    step(host);
    host.inputs.clear();
}

/// Puts every call through an ordeal, with sound arguments, once for each seed. The seeds 0 and 5 together
/// reach every function, and the first eight every enumerator.
pub fn tour(crowd: Crowd, seeds: impl IntoIterator<Item = u64>, threads: usize, ordeal: Ordeal) {
    let mut record = Record::default();
    for seed in seeds {
        let mut host = Host::new(seed, crowd, 0.0);
        context::open(&mut host, threads);
        host.ordeal = Some(ordeal);
        steps().into_iter().for_each(|step| take(&mut host, step));
        record.add(host.finish());
    }
    record.assert_sound_and_whole();
}

/// Says how each kind of handle is freed.
macro_rules! handles {
    ($($kind:ident: $free:ident),*) => {$(
        impl $crate::host::Handle for $kind {
            fn free(host: &mut Host, handle: *mut Self) {
                let null = std::ptr::null_mut();
                ask!(host, $free(null));
                ask!(host, $free(handle));
            }
        }
    )*};
}

use handles;
