//! Aggregation, through the public Rust interface.

mod annotations;
mod crowd;
mod knowledge;
mod plain_em;
mod reference;
mod user_cases;
