//! The envelope of a saved model and the values inside it, as `docs/model-format.md` describes them.

use crate::annotations::{Id, Ids, TextTable};
use crate::dawid_skene::table::Table;
use crate::{Context, Error, Result, memory};
use std::io;

const MAGIC: [u8; 8] = *b"\x89TLM\r\n\x1a\n";
const VERSION: u32 = 1;
/// The magic, the version and the length of the whole.
pub const HEAD_LEN: usize = 20;
const CHECKSUM_LEN: usize = 4;

/// The bytes handled between two chances to cancel.
pub const STEP: usize = 1 << 20;

/// Takes a file's bytes, a few thousand at a time.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

/// Writes values, or only measures them.
pub struct Writer<'a> {
    sink: Option<Sink<'a>>,
    checksum: crc32fast::Hasher,
    len: usize,
    /// The checksum is slow on a few bytes at a time.
    pending: [u8; 8192],
    n_pending: usize,
}

impl<'a> Writer<'a> {
    fn new(sink: Option<Sink<'a>>) -> Self {
        Self { sink, checksum: crc32fast::Hasher::new(), len: 0, pending: [0; _], n_pending: 0 }
    }

    /// The length of the file whose contents `body` writes.
    pub fn measure(body: impl Fn(&mut Writer) -> io::Result<()>) -> usize {
        let mut writer = Writer::new(None);
        // Without a sink, nothing fails.
        let _ = body(&mut writer);
        HEAD_LEN + writer.len + CHECKSUM_LEN
    }

    /// Writes that file.
    pub fn seal(sink: Sink<'a>, body: impl Fn(&mut Writer) -> io::Result<()>) -> io::Result<()> {
        let mut writer = Self::new(Some(sink));
        writer.bytes(&MAGIC)?;
        writer.bytes(&VERSION.to_le_bytes())?;
        writer.count(Self::measure(&body))?;
        body(&mut writer)?;
        writer.flush()?;
        writer.bytes(&writer.checksum.clone().finalize().to_le_bytes())?;
        writer.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        let bytes = &self.pending[..std::mem::take(&mut self.n_pending)];
        self.checksum.update(bytes);
        self.sink.as_mut().map_or(Ok(()), |sink| sink(bytes))
    }

    fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.values(bytes, u8::to_le_bytes)
    }

    #[inline]
    fn values<T: Copy, const N: usize>(
        &mut self,
        mut values: &[T],
        encode: impl Fn(T) -> [u8; N],
    ) -> io::Result<()> {
        self.len += values.len() * N;
        while self.sink.is_some() && !values.is_empty() {
            let room = self.pending[self.n_pending..].as_chunks_mut::<N>().0;
            let count = room.len().min(values.len());
            room.iter_mut().zip(values).for_each(|(bytes, &value)| *bytes = encode(value));
            (values, self.n_pending) = (&values[count..], self.n_pending + count * N);
            if !values.is_empty() {
                self.flush()?;
            }
        }
        Ok(())
    }

    pub fn count(&mut self, count: usize) -> io::Result<()> {
        self.bytes(&(count as u64).to_le_bytes())
    }

    pub fn indices(&mut self, values: &[u32]) -> io::Result<()> {
        self.values(values, u32::to_le_bytes)
    }

    pub fn numbers(&mut self, values: &[f64]) -> io::Result<()> {
        self.values(values, f64::to_le_bytes)
    }

    pub fn text(&mut self, text: &[u8]) -> io::Result<()> {
        self.count(text.len())?;
        self.bytes(text)
    }

    pub fn table(&mut self, table: &Table) -> io::Result<()> {
        (0..table.n_rows()).try_for_each(|row| self.numbers(table.row(row)))
    }

    pub fn ids(&mut self, ids: &Ids) -> io::Result<()> {
        self.count(match ids {
            Ids::Indices(_) => 0,
            Ids::Integers(_) => 1,
            Ids::Text(_) => 2,
        })?;
        self.count(ids.len())?;
        match ids {
            Ids::Indices(_) => Ok(()),
            Ids::Integers(values) => self.values(values, i64::to_le_bytes),
            Ids::Text(_) => {
                ids.iter().try_for_each(|id| if let Id::Text(text) = id { self.text(text) } else { Ok(()) })
            }
        }
    }
}

/// The length that a file's first bytes declare.
pub fn declared_len(bytes: &[u8]) -> Result<u64> {
    let fail = |message: String| Err(Error::Format(message));
    if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return fail("this is not a saved truelabel model".into());
    }
    let Some(head) = bytes.first_chunk::<HEAD_LEN>() else {
        return fail(format!("the model is truncated: it has only {} bytes", bytes.len()));
    };
    match u32::from_le_bytes(std::array::from_fn(|i| head[8 + i])) {
        VERSION => Ok(u64::from_le_bytes(std::array::from_fn(|i| head[12 + i]))),
        0 => Err(damaged("its version")),
        version => fail(format!(
            "the model has format version {version}, but this truelabel reads up to {VERSION}; upgrade it"
        )),
    }
}

pub fn damaged(what: &str) -> Error {
    Error::Format(format!("the model is damaged: {what} cannot be right"))
}

/// Reads values. It trusts nothing: a count is checked against the bytes left before any memory is reserved.
pub struct Reader<'a, 'c> {
    pub context: &'a mut Context<'c>,
    rest: &'a [u8],
}

impl<'a, 'c> Reader<'a, 'c> {
    /// Checks the envelope.
    pub fn open(context: &'a mut Context<'c>, bytes: &'a [u8]) -> Result<Self> {
        let (declared, len) = (declared_len(bytes)?, bytes.len() as u64);
        if len != declared {
            let fault = if len < declared { "truncated" } else { "damaged" };
            return Err(Error::Format(format!(
                "the model is {fault}: it has {len} bytes, and should have {declared}"
            )));
        }
        let ((sealed, checksum), mut hasher) =
            (bytes.split_at(bytes.len() - CHECKSUM_LEN), crc32fast::Hasher::new());
        for step in sealed.chunks(STEP) {
            context.poll()?;
            hasher.update(step);
        }
        match sealed.get(HEAD_LEN..) {
            Some(rest) if hasher.finalize().to_le_bytes() == checksum => Ok(Self { context, rest }),
            _ => Err(Error::Format("the model is damaged: its checksum does not match".into())),
        }
    }

    pub fn finish(self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(damaged("its length")) }
    }

    fn take<const N: usize>(&mut self, n: usize, what: &str) -> Result<&'a [[u8; N]]> {
        let bytes = n.checked_mul(N).and_then(|len| self.rest.split_off(..len));
        bytes.map(|bytes| bytes.as_chunks().0).ok_or_else(|| damaged(what))
    }

    /// Fails unless `n` values of `size` bytes could still follow.
    pub fn expect(&self, n: usize, size: usize, what: &str) -> Result<()> {
        if n.saturating_mul(size) <= self.rest.len() { Ok(()) } else { Err(damaged(what)) }
    }

    /// A count of at most `most`.
    pub fn count(&mut self, most: usize, what: &str) -> Result<usize> {
        let count = u64::from_le_bytes(self.take(1, what)?[0]);
        usize::try_from(count).ok().filter(|&count| count <= most).ok_or_else(|| damaged(what))
    }

    /// `n` indices below `bound`.
    pub fn indices(&mut self, n: usize, bound: usize, what: &str) -> Result<Vec<u32>> {
        let indices = memory::collect(self.take(n, what)?.iter().map(|&bytes| u32::from_le_bytes(bytes)))?;
        if indices.iter().all(|&index| (index as usize) < bound) { Ok(indices) } else { Err(damaged(what)) }
    }

    /// Fills `out` with finite numbers that are at least `least`.
    pub fn fill(&mut self, out: &mut [f64], least: f64, what: &str) -> Result<()> {
        let stored = self.take(out.len(), what)?;
        for (out, stored) in out.chunks_mut(STEP).zip(stored.chunks(STEP)) {
            self.context.poll()?;
            decode(stored, out, least, what)?;
        }
        Ok(())
    }

    pub fn numbers(&mut self, n: usize, least: f64, what: &str) -> Result<Vec<f64>> {
        self.expect(n, 8, what)?;
        let mut numbers = memory::zeroed(n)?;
        self.fill(&mut numbers, least, what).map(|()| numbers)
    }

    pub fn array<const N: usize>(&mut self, least: f64, what: &str) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        self.fill(&mut numbers, least, what).map(|()| numbers)
    }

    pub fn text(&mut self, what: &str) -> Result<&'a [u8]> {
        let len = self.count(usize::MAX, what)?;
        Ok(self.take::<1>(len, what)?.as_flattened())
    }

    pub fn table(&mut self, rows: usize, k: usize, what: &str) -> Result<Table> {
        let stored = self.take(rows.saturating_mul(k), what)?;
        let mut table = Table::new(rows, k)?;
        self.context.in_turn(stored.chunks_exact(k).enumerate(), 2 * k, |(row, stored)| {
            decode(stored, table.row_mut(row), 0.0, what)
        })?;
        Ok(table)
    }

    /// At most `most` ids.
    pub fn ids(&mut self, most: usize, what: &str) -> Result<Ids> {
        let (kind, n) = (self.count(2, what)?, self.count(most, what)?);
        let ids = match kind {
            0 => return Ok(Ids::Indices(n)),
            1 => Ids::Integers(memory::collect(
                self.take(n, what)?.iter().map(|&bytes| i64::from_le_bytes(bytes)),
            )?),
            _ => {
                let mut table = TextTable::default();
                for index in 0..n {
                    table.push(self.text(what)?)?;
                    if index % (1 << 16) == 0 {
                        self.context.poll()?;
                    }
                }
                Ids::Text(table)
            }
        };
        if ids.iter().is_sorted_by(|a, b| a < b) { Ok(ids) } else { Err(damaged(what)) }
    }
}

#[inline]
fn decode(stored: &[[u8; 8]], out: &mut [f64], least: f64, what: &str) -> Result<()> {
    let mut are_valid = true;
    for (out, &bytes) in out.iter_mut().zip(stored) {
        *out = f64::from_le_bytes(bytes);
        are_valid &= (*out >= least) & (*out <= f64::MAX);
    }
    if are_valid { Ok(()) } else { Err(damaged(what)) }
}
