//! What each command does.

mod aggregate;
mod crowd;
mod noise;
mod predict;
mod workers;

pub use aggregate::aggregate;
pub use crowd::Crowd;
pub use noise::{issues, noise};
pub use predict::predict;
pub use workers::workers;

use crate::terminal::Terminal;
use std::path::Path;
use truelabel::Context;

/// What every command has.
pub struct Run<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub terminal: &'a Terminal,
    /// Where the results go, if not to standard output.
    pub output: Option<&'a Path>,
}
