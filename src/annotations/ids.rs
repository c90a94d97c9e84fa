//! The names of tasks, workers and classes. They are numbered in sorted order, so that the order of the
//! rows never matters.

use super::text::TextTable;
use crate::error::{ensure, invalid};
use crate::{Context, Result, memory};
use std::cmp::Ordering;
use std::fmt;

/// One name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Id<'a> {
    /// A 0-based index that stands for itself.
    Index(usize),
    /// Any integer.
    Integer(i64),
    /// Any bytes, compared bytewise.
    Text(&'a [u8]),
}

impl Id<'_> {
    /// The id for a message: text in quotes, and an index in the caller's base.
    pub fn quoted(self, index_base: i32) -> String {
        match self {
            Self::Index(index) => (index + index_base as usize).to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Text(text) => format!("{:?}", String::from_utf8_lossy(text)),
        }
    }
}

impl fmt::Display for Id<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Index(index) => index.fmt(formatter),
            Self::Integer(value) => value.fmt(formatter),
            Self::Text(text) => String::from_utf8_lossy(text).fmt(formatter),
        }
    }
}

/// Distinct names in increasing order.
#[derive(Debug, PartialEq, Eq)]
pub enum Ids {
    /// The indices below this count.
    Indices(usize),
    /// Integers.
    Integers(Vec<i64>),
    /// Text.
    Text(TextTable),
}

impl Ids {
    /// How many there are.
    pub fn len(&self) -> usize {
        match self {
            Self::Indices(count) => *count,
            Self::Integers(values) => values.len(),
            Self::Text(table) => table.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Id<'_> {
        match self {
            Self::Indices(_) => Id::Index(index),
            Self::Integers(values) => Id::Integer(values[index]),
            Self::Text(table) => Id::Text(table.get(index)),
        }
    }

    /// All the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Id<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The index of a name.
    pub fn find(&self, id: Id) -> Option<usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            match self.get(middle).cmp(&id) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// For each of these names, its index in `other`. `what` says what they name, for the error.
    pub fn positions_in(&self, context: &mut Context, other: &Self, what: &str) -> Result<Vec<Option<u32>>> {
        self.check_same_kind(other, what)?;
        // Both are in order, so the next name is often at the next place.
        let mut next = 0;
        context.collect(self.iter().map(|id| {
            let found = if next < other.len() && other.get(next) == id { Some(next) } else { other.find(id) };
            next = found.map_or(next, |index| index + 1);
            found.map(|index| index as u32)
        }))
    }

    /// The names that are in either.
    pub fn union(&self, context: &mut Context, other: &Self, what: &str) -> Result<Self> {
        self.check_same_kind(other, what)?;
        let mut names = Vec::new();
        if !matches!(self, Self::Indices(_)) {
            let mut sides = [self.iter().peekable(), other.iter().peekable()];
            names = context.collect(std::iter::from_fn(|| {
                let least = sides.iter_mut().filter_map(|side| side.peek().copied()).min()?;
                sides.iter_mut().for_each(|side| _ = side.next_if_eq(&least));
                Some(least)
            }))?;
            ensure!(names.len() <= super::MAX_IDS, "there would be more than {} {what}", super::MAX_IDS);
        }
        let integers =
            names.iter().filter_map(|id| if let Id::Integer(value) = id { Some(*value) } else { None });
        let texts = names.iter().filter_map(|id| if let Id::Text(text) = id { Some(*text) } else { None });
        Ok(match self {
            Self::Indices(count) => Self::Indices(other.len().max(*count)),
            Self::Integers(_) => Self::Integers(memory::collect(integers)?),
            Self::Text(_) => Self::Text(TextTable::from_texts(texts)?),
        })
    }

    /// Fails if these ids and `other` are of different kinds, and so can never match.
    pub fn check_same_kind(&self, other: &Self, what: &str) -> Result<()> {
        let kind = |ids: &Self| match ids {
            Self::Indices(_) => "indices",
            Self::Integers(_) => "integer ids",
            Self::Text(_) => "text ids",
        };
        if kind(self) == kind(other) || self.is_empty() {
            return Ok(());
        }
        Err(invalid!("{what} given as {} cannot be matched with {what} given as {}", kind(self), kind(other)))
    }
}
