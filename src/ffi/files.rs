//! The C functions that read files.
