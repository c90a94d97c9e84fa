//! A named stream of bytes, and messages about it.

use crate::{Context, Error, Result, Warning};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

/// How other formats start, and what they are.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a zip archive, such as .xlsx or .npz; save it as CSV or .npy"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (b"\x1f\x8b", "compressed with gzip; unpack it, or pipe it in through zcat"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or pipe it in through zstdcat"),
    (b"PAR1\x15", "a Parquet file; save it as CSV"),
    (b"\x80\x04\x95", "a Python pickle; save it as CSV or .npy"),
];
pub(super) const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// A file, or any other source of bytes, that is read once.
pub struct Input<'a> {
    pub(super) name: Name,
    /// Its length in bytes, or 0 if that is unknown.
    pub(super) size: u64,
    pub(super) is_npy: bool,
    reader: Box<dyn Read + Send + 'a>,
}

impl<'a> Input<'a> {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Error::Io(format!("cannot read {name}: {error}")))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        Ok(Self { size, ..Self::new(&name, file)? })
    }

    /// Wraps a reader. Messages call it `name`.
    pub fn new(name: &str, mut reader: impl Read + Send + 'a) -> Result<Self> {
        let (name, mut start) = (Name(name.to_owned()), Vec::new());
        reader.by_ref().take(8).read_to_end(&mut start).map_err(|error| name.unreadable(&error))?;
        if let Some((_, format)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(name.error(format_args!("this is {format}")));
        }
        let is_npy = start.starts_with(NPY_MAGIC);
        Ok(Self { name, size: 0, is_npy, reader: Box::new(Cursor::new(start).chain(reader)) })
    }

    /// Fills `buffer`, or as much of it as there are bytes left, and returns how much that is.
    pub(super) fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.reader.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(self.name.unreadable(&error)),
            }
        }
        Ok(filled)
    }
}

/// What messages call an input.
#[derive(Clone, Debug)]
pub(super) struct Name(pub String);

impl Name {
    pub fn error(&self, message: impl Display) -> Error {
        Error::Format(format!("{}: {message}", self.0))
    }

    /// Lines count from 1, as in an editor.
    pub fn error_at(&self, line: u64, message: impl Display) -> Error {
        Error::Format(format!("{}, line {line}: {message}", self.0))
    }

    pub fn warn(&self, context: &mut Context, message: impl Display) {
        context.warn(Warning::OddInput, format!("{}: {message}", self.0));
    }

    fn unreadable(&self, error: &io::Error) -> Error {
        Error::Io(format!("cannot read {}: {error}", self.0))
    }
}

/// The user's text for a message: in quotes, with control characters escaped, and cut short.
pub(super) fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    format!("{shown:?}{}", if text.len() > LONGEST { "..." } else { "" })
}

/// The first few of some texts, for a message.
pub(super) fn listed<'a>(mut texts: impl Iterator<Item = &'a [u8]>) -> String {
    let shown = texts.by_ref().take(12).map(quoted).collect::<Vec<_>>().join(", ");
    match texts.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
