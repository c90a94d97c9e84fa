//! Reports on workers and tasks, agreement, scoring and CROWDLAB, through the Rust interface.

mod agreement;
mod crowdlab;
mod crowdlab_reference;
mod intervals;
mod noise_matrices;
mod scoring;
mod support;
mod tasks;
mod workers;
