//! Reads labels, and settles which are missing and which are the same class.

use super::input::{Name, listed, quoted};
use super::spelling::{composed, loose, match_names, number, truth_value};
use super::table::{Cell, Row};
use super::{Na, SimilarLabels, TableOptions};
use crate::annotations::{Column, Id, MAX_CLASSES, TextColumnBuilder, TextTable};
use crate::{Context, MISSING, Result, memory};
use std::cmp::Reverse;

/// How programs write a missing value. Without quotes, each is stored behind a NUL, which no cell has.
const MARKERS: [&[u8]; 10] =
    [b"\0NA", b"\0N/A", b"\0n/a", b"\0#N/A", b"\0<NA>", b"\0NaN", b"\0nan", b"\0NULL", b"\0null", b"\0\\N"];

#[inline]
fn marker(text: &[u8]) -> Option<&'static [u8]> {
    let could_be = text.len() <= 4 && matches!(text, [b'N' | b'n' | b'#' | b'<' | b'\\', ..]);
    could_be.then(|| MARKERS.into_iter().find(|marker| &marker[1..] == text))?
}

/// Whether a text from [`LabelReader::builder`] may stand for a missing value.
pub fn is_bare_marker(text: &[u8]) -> bool {
    text.starts_with(b"\0")
}

/// Whether a cell may stand for a missing value.
pub fn may_be_missing(text: &[u8]) -> bool {
    marker(text).is_some()
}

/// Where a text first appears.
#[derive(Clone, Copy)]
struct Sighting {
    line: u64,
    quoted: bool,
}

#[derive(Default)]
pub struct LabelReader {
    pub builder: TextColumnBuilder,
    sightings: Vec<Sighting>,
}

/// What decides the meaning of labels.
#[derive(Clone, Copy)]
pub struct LabelRules<'a> {
    pub name: &'a Name,
    pub options: &'a TableOptions,
    /// The classes of another file, which these labels must match.
    pub known: Option<&'a TextTable>,
    /// Whose those classes are, if a label outside them is an error.
    pub closed_by: Option<&'static str>,
}

impl LabelReader {
    /// Appends a label; `None` is an empty cell.
    #[inline]
    pub fn push(&mut self, row: Row, cell: Option<&Cell>) -> Result<()> {
        let Some(cell) = cell else { return self.builder.push(None) };
        let text = row.text(cell);
        self.builder.push(Some(marker(text).filter(|_| !cell.quoted).unwrap_or(text)))?;
        if self.builder.texts().len() > self.sightings.len() {
            memory::push(&mut self.sightings, Sighting { line: row.line, quoted: cell.quoted })?;
        }
        Ok(())
    }

    /// Refuses a column of free text as soon as it shows.
    pub fn check_limit(&self, name: &Name) -> Result<()> {
        let Some(sighting) = self.sightings.get(MAX_CLASSES + MARKERS.len()) else { return Ok(()) };
        let message = format!("there are over {MAX_CLASSES} different labels; is --label-column right?");
        Err(name.error_at(sighting.line, message))
    }

    /// The labels. Each distinct text whose number is not `wanted` becomes missing.
    pub fn finish(
        mut self,
        context: &mut Context,
        rules: LabelRules,
        wanted: &dyn Fn(usize) -> bool,
    ) -> Result<Column> {
        let spellings = self.spellings(context, rules, wanted)?;
        let classes = self.classes(rules, &spellings)?;
        self.check_known(rules, &classes)?;
        if !classes.texts().eq(self.builder.texts()) {
            self.builder.rename(classes);
        }
        self.builder.finish(context)
    }

    fn check_known(&self, rules: LabelRules, classes: &TextColumnBuilder) -> Result<()> {
        let (Some(known), Some(owner)) = (rules.known, rules.closed_by) else { return Ok(()) };
        let places = match_names(classes.texts(), known)?;
        let is_unknown =
            |(text, place): &(&[u8], Option<i32>)| place.is_none_or(|at| known.get(at as usize) != *text);
        let Some((class, (text, _))) =
            (0..).zip(classes.texts().zip(places)).find(|(_, class)| is_unknown(class))
        else {
            return Ok(());
        };
        let first = classes.codes().iter().take_while(|&&code| code != class).count();
        let (text, known) = (quoted(text), listed(known.iter()));
        let message = format!("the label {text} is not among the classes of {owner}, which are {known}");
        Err(rules.name.error_at(self.sightings[first].line, message))
    }

    /// Each distinct text as a class, or empty if it is missing.
    fn spellings(
        &self,
        context: &mut Context,
        rules: LabelRules,
        wanted: &dyn Fn(usize) -> bool,
    ) -> Result<TextTable> {
        let LabelRules { name, options, known, .. } = rules;
        let others = || {
            let texts = self.builder.texts().zip(&self.sightings).enumerate();
            texts.filter(|&(code, (text, _))| wanted(code) && !is_bare_marker(text)).map(|(_, other)| other)
        };
        // R puts text in quotes and leaves a missing value bare; and among numbers or booleans, a word is no class.
        let stands_out = others()
            .all(|(text, sighting)| sighting.quoted || number(text).is_some() || truth_value(text).is_some());
        let mut spellings = TextTable::default();
        for (code, (stored, sighting)) in self.builder.texts().zip(&self.sightings).enumerate() {
            let (text, line) = (stored.strip_prefix(b"\0").unwrap_or(stored), sighting.line);
            let is_class = match (options.na, known) {
                _ if !wanted(code) => false,
                _ if marker(text).is_none() => true,
                (Some(na), _) => na == Na::Class,
                (None, Some(known)) if known.iter().all(|class| class != text) => false,
                (None, Some(_)) if !(is_bare_marker(stored) && stands_out) => true,
                (None, _) if !is_bare_marker(stored) || stands_out => {
                    let (meaning, other) = if is_bare_marker(stored) {
                        ("a missing label", "class")
                    } else {
                        ("a class", "missing")
                    };
                    let text = quoted(text);
                    name.warn(
                        context,
                        format_args!("{text} (line {line}) was read as {meaning}; if not, pass --na {other}"),
                    );
                    !is_bare_marker(stored)
                }
                (None, _) => {
                    let text = quoted(text);
                    let message = format!(
                        "{text} could be a missing label or a class; pass --na missing or --na class"
                    );
                    return Err(name.error_at(line, message));
                }
            };
            spellings.push(&composed(if is_class { text } else { b"" }))?;
        }
        Ok(spellings)
    }

    /// A row for each spelling, with the class that it stands for.
    fn classes(&self, rules: LabelRules, spellings: &TextTable) -> Result<TextColumnBuilder> {
        let known = rules.known.into_iter().flat_map(TextTable::iter);
        let mut order =
            memory::collect((0..spellings.len()).filter(|&code| !spellings.get(code).is_empty()))?;
        let policy = rules.options.similar_labels;
        if policy == Some(SimilarLabels::Merge) {
            let mut votes = memory::zeroed::<usize>(spellings.len())?;
            let present = self.builder.codes().iter().filter(|&&code| code != MISSING);
            present.for_each(|&code| votes[code as usize] += 1);
            order.sort_unstable_by_key(|&code| (Reverse(votes[code]), spellings.get(code)));
        }
        let candidates = known.map(|text| (text, None));
        let candidates = candidates.chain(order.iter().map(|&code| (spellings.get(code), Some(code))));
        let (mut groups, mut leaders) = (TextColumnBuilder::default(), Vec::new());
        let mut classes = memory::collect(spellings.iter())?;
        for (text, code) in candidates.filter(|_| policy != Some(SimilarLabels::Keep)) {
            let group = groups.code(&loose(text))? as usize;
            if group == leaders.len() {
                memory::push(&mut leaders, (text, code))?;
            }
            let (leader, leader_code) = leaders[group];
            let is_known = || rules.known.is_some_and(|known| known.iter().any(|class| class == text));
            let Some(code) = code.filter(|_| leader != text && !is_known()) else { continue };
            // pandas writes 1 as 1.0 in a file with gaps, and not in one without.
            let is_known_number = leader_code.is_none() && number(text).is_some();
            if policy.is_none() && !is_known_number {
                let other = match leader_code {
                    Some(leader_code) => {
                        format!("{} on line {}", quoted(leader), self.sightings[leader_code].line)
                    }
                    None => format!("the class {}", quoted(leader)),
                };
                let message = format!(
                    "the label {} is nearly the same as {other}; pass --similar-labels merge if they are one \
                     class, or --similar-labels keep if they are two",
                    quoted(text)
                );
                return Err(rules.name.error_at(self.sightings[code].line, message));
            }
            classes[code] = leader;
        }
        let mut builder = TextColumnBuilder::default();
        builder.extend(classes.into_iter().map(|text| Some(text).filter(|text| !text.is_empty())))?;
        Ok(builder)
    }
}

/// The text of an id that was read from a file.
pub fn text_of(id: Id<'_>) -> Option<&[u8]> {
    if let Id::Text(text) = id { Some(text) } else { None }
}
