//! Noise matrices, latent priors and label issues.

mod bad_input;
mod by_definition;
mod degenerate;
mod posterior;
mod properties;
mod reference;
mod support;
