//! NumPy's `.npy` arrays. Nothing in a header is trusted: memory follows the bytes that are there.

use super::Input;
use super::input::{NPY_MAGIC, quoted};
use crate::annotations::TextColumnBuilder;
use crate::{Context, Layout, Result, memory};
use bytemuck::Pod;

/// NumPy's own headers are far shorter.
const LONGEST_HEADER: usize = 1 << 16;
const LONGEST_STRING: usize = 1 << 16;
/// The bytes read at a time.
const STEP: usize = 1 << 20;

pub struct Array<'a> {
    input: Input<'a>,
    pub shape: Vec<usize>,
    pub layout: Layout,
    len: usize,
    /// NumPy's letter for the kind of element.
    kind: u8,
    item_size: usize,
    is_big_endian: bool,
}

impl<'a> Array<'a> {
    /// Reads the header.
    pub fn open(mut input: Input<'a>) -> Result<Self> {
        let name = input.name.clone();
        let damaged = || name.error("the .npy header is damaged");
        let mut read = |count: usize| {
            let mut bytes = vec![0; count];
            if input.fill(&mut bytes)? == count { Ok(bytes) } else { Err(damaged()) }
        };
        let length = match read(NPY_MAGIC.len() + 2)?[NPY_MAGIC.len()] {
            1 => read(2)?,
            2 | 3 => read(4)?,
            version => return Err(name.error(format_args!("version {version} of .npy is unknown"))),
        };
        let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        let header = read(Some(length).filter(|&length| length <= LONGEST_HEADER).ok_or_else(damaged)?)?;
        let header = String::from_utf8_lossy(&header).replace('"', "'").replace(' ', "");
        let value =
            |key: &str| header.split_once(&format!("'{key}':")).map(|(_, value)| value).ok_or_else(damaged);

        let layout = match value("fortran_order")? {
            order if order.starts_with("True") => Layout::ColumnMajor,
            order if order.starts_with("False") => Layout::RowMajor,
            _ => return Err(damaged()),
        };
        let axes =
            value("shape")?.strip_prefix('(').and_then(|axes| axes.split_once(')')).ok_or_else(damaged)?.0;
        let shape = axes.split_terminator(',').map(|axis| axis.trim_end_matches('L').parse::<usize>());
        let shape = shape.collect::<std::result::Result<Vec<_>, _>>().map_err(|_| damaged())?;
        let len = shape.iter().try_fold(1usize, |len, &axis| len.checked_mul(axis)).ok_or_else(damaged)?;

        let dtype = value("descr")?.strip_prefix('\'').and_then(|dtype| dtype.split('\'').next());
        let dtype = dtype.ok_or_else(|| name.error("this is a structured array; save a plain one"))?;
        let (is_big_endian, kind, item_size) = parse_dtype(dtype).ok_or_else(|| {
            let dtype = quoted(dtype.as_bytes());
            name.error(format_args!(
                "the dtype {dtype} cannot be read; save numbers, or strings with astype(str)"
            ))
        })?;
        len.checked_mul(item_size).ok_or_else(damaged)?;
        Ok(Self { input, shape, layout, len, kind, item_size, is_big_endian })
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, b'U' | b'S')
    }

    /// Whether `f32` holds every element exactly.
    pub fn is_single(&self) -> bool {
        self.kind == b'f' && self.item_size <= 4
    }

    /// An error about the array's shape.
    pub fn wrong_shape(&self, needed: &str) -> crate::Error {
        let shape = &self.shape[..self.shape.len().min(8)];
        self.input.name.error(format_args!("the array has the shape {shape:?}, but {needed}"))
    }

    /// Passes on the elements' bytes, a run at a time, in little-endian order.
    fn for_each_run(
        &mut self,
        context: &mut Context,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let total = self.len * self.item_size;
        let mut buffer = memory::zeroed::<u8>(total.min(STEP / self.item_size * self.item_size))?;
        let mut done = 0;
        while done < total {
            context.report(c"reading", done as u64, total as u64)?;
            let wanted = buffer.len().min(total - done);
            let count = self.input.fill(&mut buffer[..wanted])?;
            done += count;
            if count < wanted {
                let message = format!("the file is cut short: it has {done} of the array's {total} bytes");
                return Err(self.input.name.error(message));
            }
            if self.is_big_endian && self.kind != b'S' {
                let unit = if self.kind == b'U' { 4 } else { self.item_size };
                buffer[..count].chunks_exact_mut(unit).for_each(<[u8]>::reverse);
            }
            visit(&buffer[..count])?;
        }
        Ok(())
    }

    /// The elements of a numeric array, in the order in which they are stored.
    pub fn numbers<T: Pod>(&mut self, context: &mut Context, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let (kind, item_size) = (self.kind, self.item_size);
        let mut values = memory::with_capacity(self.len.min(self.input.size as usize / item_size))?;
        self.for_each_run(context, |bytes| {
            memory::reserve(&mut values, bytes.len() / item_size)?;
            macro_rules! extend {
                ($type:ty) => {
                    extend!($type, |value| value as f64)
                };
                ($type:ty, $widen:expr) => {{
                    let items = bytes.as_chunks().0.iter().map(|&item| <$type>::from_le_bytes(item));
                    values.extend(items.map($widen).map(&convert))
                }};
            }
            match (kind, item_size) {
                (b'f', 2) => extend!(half::f16, half::f16::to_f64_const),
                (b'f', 4) => extend!(f32),
                (b'f', _) => extend!(f64, |value| value),
                (b'i', 1) => extend!(i8),
                (b'i', 2) => extend!(i16),
                (b'i', 4) => extend!(i32),
                (b'i', _) => extend!(i64),
                (_, 1) => extend!(u8),
                (_, 2) => extend!(u16),
                (_, 4) => extend!(u32),
                _ => extend!(u64),
            }
            Ok(())
        })?;
        Ok(values)
    }

    /// The elements of an array of strings. An empty one is missing.
    pub fn texts(&mut self, context: &mut Context) -> Result<TextColumnBuilder> {
        let (kind, item_size, name) = (self.kind, self.item_size, self.input.name.clone());
        let (mut texts, mut text) = (TextColumnBuilder::default(), String::new());
        self.for_each_run(context, |bytes| {
            for item in bytes.chunks_exact(item_size) {
                let not_text =
                    || name.error(format_args!("element {} is not valid text", texts.codes().len()));
                text.clear();
                if kind == b'S' {
                    text.push_str(str::from_utf8(item).map_err(|_| not_text())?);
                } else {
                    for &unit in item.as_chunks().0 {
                        text.push(char::from_u32(u32::from_le_bytes(unit)).ok_or_else(not_text)?);
                    }
                }
                let text = text.split('\0').next().unwrap_or_default().trim();
                texts.push(Some(text.as_bytes()).filter(|text| !text.is_empty()))?;
            }
            Ok(())
        })?;
        Ok(texts)
    }
}

/// The byte order, the kind and the bytes of a type such as `<f4`.
fn parse_dtype(dtype: &str) -> Option<(bool, u8, usize)> {
    let plain = dtype.trim_start_matches(['<', '>', '|', '=']);
    let (kind, size) = (*plain.as_bytes().first()?, plain.get(1..)?.parse::<usize>().ok()?);
    let item_size = match (kind, size) {
        (b'f', 2 | 4 | 8) | (b'i' | b'u', 1 | 2 | 4 | 8) | (b'b', 1) | (b'S', 1..=LONGEST_STRING) => size,
        (b'U', 1..=LONGEST_STRING) => 4 * size,
        _ => return None,
    };
    Some((dtype.starts_with('>'), kind, item_size))
}
