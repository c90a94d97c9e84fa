//! Opens the user's files, and keeps the inputs from being overwritten.

use crate::interrupt;
use same_file::Handle;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use truelabel::io::{Input, write_atomically};
use truelabel::{Error, Result};

/// `-` is standard input or standard output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn open(path: &Path) -> Result<Input<'static>> {
    if is_standard(path) { Input::new(&name(path), io::stdin()) } else { Input::open(path) }
}

/// Writes a file atomically, or without a path to standard output, whose reader may leave early.
pub fn write(path: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if let Some(path) = path.filter(|path| !is_standard(path)) {
        return interrupt::deferred(|| write_atomically(path, fill));
    }
    let mut stdout = io::stdout().lock();
    match fill(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error
            .downcast()
            .unwrap_or_else(|error| Error::Io(format!("cannot write the results: {error}")))),
        _ => Ok(()),
    }
}

/// Refuses, before any work, outputs that would replace an input or each other, or that have no folder.
pub fn check(inputs: &[&Path], outputs: &[&Path]) -> std::result::Result<(), String> {
    if inputs.iter().filter(|path| is_standard(path)).count() > 1 {
        return Err("only one file can come from standard input".into());
    }
    let input_of = |output: Option<Handle>| {
        let is_same = |input: &&&Path| output.is_some() && identity(input, Handle::stdin) == output;
        inputs.iter().find(is_same).map(|input| name(input))
    };
    if let Some(input) = input_of(identity(Path::new("-"), Handle::stdout)) {
        return Err(format!("standard output goes to {input}, which is an input"));
    }
    let mut places = Vec::new();
    for output in outputs.iter().filter(|path| !is_standard(path)) {
        let shown = output.display();
        if let Some(input) = input_of(identity(output, Handle::stdout)) {
            return Err(format!("writing {shown} would overwrite the input {input}"));
        }
        if output.is_dir() {
            return Err(format!("cannot write {shown}: it is a folder"));
        }
        let place = place_of(output).map_err(|error| format!("cannot write {shown}: {error}"))?;
        if places.contains(&place) && (output.is_file() || !output.exists()) {
            return Err(format!("{shown} is named for two outputs"));
        }
        places.push(place);
    }
    Ok(())
}

/// What a regular file is, through any link. A pipe is not opened, since that could wait for ever.
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = if is_standard(path) {
        standard()
    } else {
        Handle::from_path(Some(path).filter(|path| path.is_file())?)
    };
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}

/// The full path of a file that need not exist yet.
fn place_of(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    Ok(path.canonicalize().unwrap_or_else(|_| folder.join(path.file_name().unwrap_or_default())))
}
