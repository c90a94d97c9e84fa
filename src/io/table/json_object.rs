//! Finds the members of a JSON object without copying them. A nested value is passed over, and stays text.

use crate::{Error, memory};
use std::ops::Range;

/// Where a key or a value is, without its quotes.
#[derive(Clone)]
pub struct Token {
    pub range: Range<usize>,
    pub is_string: bool,
    pub has_escapes: bool,
}

pub enum Stop {
    /// The text ends inside the object.
    End,
    /// Something else should be at the scanner's place.
    Expected(&'static str),
    Failed(Error),
}

pub struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl Scanner<'_> {
    /// Moves past an object, and lists its keys and values.
    pub fn object(&mut self, members: &mut Vec<[Token; 2]>) -> Result<(), Stop> {
        members.clear();
        self.mark(b"{", "an object")?;
        while self.peek()? != b'}' {
            let key = self.string()?;
            self.mark(b":", "a colon")?;
            memory::push(members, [key, self.value()?]).map_err(Stop::Failed)?;
            if self.mark(b",}", "a comma or a closing brace")? == b'}' {
                return Ok(());
            }
        }
        self.at += 1;
        Ok(())
    }

    /// Moves past white space, and returns the next byte.
    #[inline]
    fn peek(&mut self) -> Result<u8, Stop> {
        while self.text.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        self.text.get(self.at).copied().ok_or(Stop::End)
    }

    #[inline(always)]
    fn mark(&mut self, allowed: &[u8], what: &'static str) -> Result<u8, Stop> {
        let mark = self.peek()?;
        if !allowed.contains(&mark) {
            return Err(Stop::Expected(what));
        }
        self.at += 1;
        Ok(mark)
    }

    #[inline]
    fn string(&mut self) -> Result<Token, Stop> {
        self.mark(b"\"", "text in double quotes")?;
        let (start, mut has_escapes) = (self.at, false);
        loop {
            let rest = self.text.get(self.at..).ok_or(Stop::End)?;
            self.at += memchr::memchr3(b'"', b'\\', b'\n', rest).ok_or(Stop::End)?;
            match self.text[self.at] {
                b'"' => break,
                b'\\' => (self.at, has_escapes) = (self.at + 2, true),
                _ => return Err(Stop::Expected("a closing quote")),
            }
        }
        self.at += 1;
        Ok(Token { range: start..self.at - 1, is_string: true, has_escapes })
    }

    fn value(&mut self) -> Result<Token, Stop> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'"' => return self.string(),
            b'{' | b'[' => self.nested()?,
            _ => {
                let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                let len = self.text[start..].iter().position(|byte| !is_part(byte)).ok_or(Stop::End)?;
                // Python writes NaN and Infinity, which parse as numbers.
                let word = str::from_utf8(&self.text[start..start + len]).unwrap_or_default();
                if !matches!(word, "null" | "true" | "false") && word.parse::<f64>().is_err() {
                    return Err(Stop::Expected("a value"));
                }
                self.at += len;
            }
        }
        Ok(Token { range: start..self.at, is_string: false, has_escapes: false })
    }

    fn nested(&mut self) -> Result<(), Stop> {
        let mut depth = 0usize;
        loop {
            match self.peek()? {
                b'"' => {
                    self.string()?;
                    continue;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }
}

/// What a list of at most one value holds, which is how tools write a single choice; `None` for other tokens.
#[inline]
pub fn unwrapped(text: &[u8], token: &Token) -> Option<Token> {
    if token.is_string || text[token.range.start] != b'[' {
        return None;
    }
    let mut scanner = Scanner { text: &text[..token.range.end], at: token.range.start + 1 };
    if scanner.peek().ok()? == b']' {
        return Some(Token { range: 0..0, ..*token });
    }
    let value = scanner.value().ok()?;
    (scanner.peek().ok()? == b']').then_some(value)
}

/// Decodes a token's escapes in place, and returns where its text then is; `None` if one is not valid, or is NUL.
#[inline]
pub fn unescape(text: &mut [u8], token: &Token) -> Option<Range<usize>> {
    if !token.has_escapes {
        return Some(token.range.clone());
    }
    let (string, mut from, mut to) = (&mut text[token.range.clone()], 0, 0);
    while from < string.len() {
        if string[from] == b'\\' {
            let (character, len) = escape(&string[from..])?;
            (from, to) = (from + len, to + character.encode_utf8(&mut string[to..]).len());
        } else {
            string[to] = string[from];
            (from, to) = (from + 1, to + 1);
        }
    }
    Some(token.range.start..token.range.start + to)
}

/// The character of the escape that starts `text`, and the escape's length.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    if let Some(index) = b"\"\\/bfnrt".iter().position(|letter| text.get(1) == Some(letter)) {
        return Some((b"\"\\/\x08\x0c\n\r\t"[index].into(), 2));
    }
    let units = text.chunks_exact(6).take(2).map_while(|unit| {
        let mut digits = unit.strip_prefix(b"\\u")?.iter().map(|&digit| char::from(digit).to_digit(16));
        digits.try_fold(0, |unit: u16, digit| Some(unit << 4 | digit? as u16))
    });
    let character = char::decode_utf16(units).next()?.ok().filter(|&character| character != '\0')?;
    Some((character, 6 * character.len_utf16()))
}
