//! The C functions for label noise.
