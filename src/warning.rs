//! Doubts about a result that is still usable.

/// A kind of doubt. The value is its bit in [`Warnings::flags`], and is part of the C ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Warning {
    /// An iteration reached its limit first.
    NotConverged = 1,
    /// A class has no votes, labels or counts.
    UnseenClass = 2,
    /// A matrix is singular, so its pseudoinverse was used.
    SingularMatrix = 4,
    /// A matrix is nearly singular.
    IllConditioned = 8,
    /// No valid prior explains the label shares.
    PriorClamped = 16,
    /// A confident joint's row sums are unlike the label counts.
    Uncalibrated = 32,
    /// Some ids matched nothing.
    UnknownIds = 64,
    /// The votes cannot identify the model's parameters.
    NotIdentifiable = 128,
    /// Some workers are near-copies of each other.
    NearCopies = 256,
    /// Part of the input was left out or looks odd.
    OddInput = 512,
}

/// The doubts that a call raised.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Warnings {
    flags: u32,
    text: String,
}

impl Warnings {
    /// Warnings as [`flags`](Self::flags) and [`text`](Self::text) gave them.
    pub fn from_parts(flags: u32, text: String) -> Self {
        Self { flags, text }
    }

    /// Adds a one-line message, unless it is there already.
    pub fn push(&mut self, kind: Warning, message: &str) {
        self.flags |= kind as u32;
        self.push_line(message);
    }

    /// Adds all of `other`.
    pub fn extend(&mut self, other: &Self) {
        self.flags |= other.flags;
        other.text.lines().for_each(|line| self.push_line(line));
    }

    fn push_line(&mut self, message: &str) {
        if self.text.lines().any(|line| line == message) {
            return;
        }
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(message);
    }

    /// Whether this kind was raised.
    pub fn has(&self, kind: Warning) -> bool {
        self.flags & kind as u32 != 0
    }

    /// One bit for each kind raised.
    pub fn flags(&self) -> u32 {
        self.flags
    }

    /// The messages, one on each line.
    pub fn text(&self) -> &str {
        &self.text
    }
}
