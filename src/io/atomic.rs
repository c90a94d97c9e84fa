//! Replaces a file in one step, so that no reader ever sees half of it.

use crate::{Error, Result};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Puts at `path` what `write` writes, or on failure leaves it as it was. A link is followed, permissions are
/// kept, and a device, a pipe or an open descriptor is appended to.
/// An [`Error`] inside an [`io::Error`] is returned as it is.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write).map_err(|error| {
        error
            .downcast()
            .unwrap_or_else(|error| Error::Io(format!("cannot write {}: {error}", path.display())))
    })
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut writer = Buffered { file, bytes: [0; _], len: 0 };
        write(&mut writer).and_then(|()| writer.flush())
    };
    let open = || File::options().append(true).open(path);
    let permissions = match fs::metadata(path) {
        Ok(existing) if !existing.is_file() => return fill(&open()?),
        Ok(existing) => Some(existing.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // Links are followed one by one, since the last may lead to no file yet. A loop of them has failed above.
    let mut target = std::path::absolute(path)?;
    loop {
        if target.starts_with("/dev/fd") || target.starts_with("/proc") {
            return fill(&open()?);
        }
        let Ok(next) = fs::read_link(&target) else { break };
        target.pop();
        target.push(next);
    }
    let draft = tempfile::Builder::new()
        .prefix(".truelabel-")
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// A `BufWriter` on the stack, since making a real one aborts if memory has run out.
struct Buffered<'a> {
    file: &'a File,
    bytes: [u8; 8192],
    len: usize,
}

impl Write for Buffered<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.bytes.len() - self.len {
            self.flush()?;
        }
        let Some(room) = self.bytes.get_mut(self.len..self.len + bytes.len()) else {
            return self.file.write(bytes);
        };
        room.copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&self.bytes[..std::mem::take(&mut self.len)])
    }
}
