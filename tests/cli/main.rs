//! The command line, and the file readers behind it.
#![cfg(feature = "cli")]

mod arrays;
mod commands;
mod interning;
mod mutation;
mod outputs;
mod real_sets;
mod report;
mod support;
mod tables;
mod wide;
