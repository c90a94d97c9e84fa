//! The C interface: check, convert, call, copy out. The doc comments here become `truelabel.h`.
//!
//! # Safety
//!
//! Every function has the one contract stated at the top of the header: a pointer is NULL or valid for
//! the length given with it, a handle is live, and an output overlaps no input.
#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod arguments;
mod outputs;

pub mod annotations;
pub mod columns;
pub mod context;
pub mod dawid_skene;
pub mod files;
pub mod fit_options;
pub mod ids;
pub mod noise;
pub mod pipeline;
pub mod quality;
pub mod status;
