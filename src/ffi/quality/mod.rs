//! The C functions that judge workers, tasks and whole sets of votes.

pub mod crowdlab;
pub mod data;
pub mod reports;

use super::outputs::Out;
