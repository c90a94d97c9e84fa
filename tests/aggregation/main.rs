//! Aggregation, through the public Rust interface.

mod annotations;
mod classifier;
mod crowd;
mod knowledge;
mod pipeline;
mod plain_em;
mod reference;
mod robust;
mod saved;
mod shards;
mod simulation;
mod user_cases;
