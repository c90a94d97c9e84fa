//! The C functions for workers, tasks and agreement.
