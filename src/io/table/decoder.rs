//! Bytes in any encoding to UTF-8, without replacing what is not valid.

use crate::error::invalid;
use crate::io::Input;
use crate::{Result, memory};
use encoding_rs::{DecoderResult, Encoding, UTF_8};

/// The bytes read at a time. A block of this size and its cells fit the second-level cache.
const STEP: usize = 128 << 10;

pub struct Decoder<'a> {
    pub input: Input<'a>,
    pub bytes_read: u64,
    pub finished: bool,
    decoder: encoding_rs::Decoder,
    raw: Vec<u8>,
}

impl<'a> Decoder<'a> {
    pub fn new(input: Input<'a>, label: Option<&str>) -> Result<Self> {
        let encoding = label.map_or(Ok(UTF_8), |label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                invalid!("the encoding {label:?} is unknown; try windows-1252, shift_jis, gbk or utf-16le")
            })
        })?;
        let raw = memory::zeroed(STEP)?;
        Ok(Self { input, bytes_read: 0, finished: false, decoder: encoding.new_decoder(), raw })
    }

    /// Appends more to `text`, which starts on `line`.
    pub fn append(&mut self, text: &mut Vec<u8>, line: u64) -> Result<()> {
        let count = self.input.fill(&mut self.raw)?;
        self.bytes_read += count as u64;
        self.finished = count < STEP;
        let start = text.len();
        let room = self.decoder.max_utf8_buffer_length_without_replacement(count).unwrap_or(4 * STEP);
        memory::reserve(text, room)?;
        text.resize(start + room, 0);
        let (outcome, _, written) = self.decoder.decode_to_utf8_without_replacement(
            &self.raw[..count],
            &mut text[start..],
            self.finished,
        );
        text.truncate(start + written);
        let error =
            |at: usize, message: &str| self.input.name.error_at(line + line_breaks(&text[..at]), message);
        if let Some(at) = memchr::memchr(0, &text[start..]) {
            return Err(error(
                start + at,
                "a NUL byte is not text; if this is UTF-16, pass --encoding utf-16le",
            ));
        }
        if outcome != DecoderResult::InputEmpty {
            let encoding = self.decoder.encoding().name();
            let message = format!(
                "some bytes are not valid {encoding}; name the file's encoding, as in --encoding windows-1252"
            );
            return Err(error(text.len(), &message));
        }
        Ok(())
    }
}

/// How many lines end in `text`, with LF, CRLF or CR.
pub fn line_breaks(text: &[u8]) -> u64 {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text);
    breaks.filter(|&at| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n')).count() as u64
}
