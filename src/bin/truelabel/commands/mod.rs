//! What each command does.

mod aggregate;
mod crowd;
mod gold;
mod noise;
mod predict;
mod workers;

pub use aggregate::aggregate;
pub use crowd::Crowd;
pub use noise::{issues, noise};
pub use predict::predict;
pub use workers::workers;

use crate::files;
use crate::terminal::Terminal;
use std::path::Path;
use truelabel::{Context, Error};

/// What every command has.
pub struct Run<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub terminal: &'a Terminal,
    /// Where the results go, if not to standard output.
    pub output: Option<&'a Path>,
}

/// Puts the name of a file of probabilities before the library's complaint about them.
fn blame(path: &Path, error: Error) -> Error {
    let Error::InvalidArgument(cause) = error else { return error };
    Error::Format(format!("{}: {cause} (rows and classes count from 0)", files::name(path)))
}
