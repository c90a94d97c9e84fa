//! When two texts mean the same, and which texts are numbers.

use crate::annotations::{Id, Ids, TextColumnBuilder, TextTable};
use crate::{Result, memory};
use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Longer texts are compared as they are, which keeps the copies made here small.
const LONGEST: usize = 1024;

fn short(text: &[u8]) -> Option<&str> {
    str::from_utf8(text).ok().filter(|text| text.len() <= LONGEST)
}

/// With each accent joined to its letter. macOS stores them apart, and the two look the same.
pub fn composed(text: &[u8]) -> Cow<'_, [u8]> {
    match short(text).filter(|text| !text.is_ascii() && !is_nfc(text)) {
        Some(text) => text.nfc().collect::<String>().into_bytes().into(),
        None => text.into(),
    }
}

/// The same for texts that differ only in case, width, stray quotes, a final period or a number's form.
/// `007` is not `7`.
pub fn loose(text: &[u8]) -> Cow<'_, [u8]> {
    let Some(short) = short(text) else { return text.into() };
    let lower = if short.is_ascii() { short.to_owned() } else { short.nfkc().collect() }.to_lowercase();
    let bare = Some(lower.trim_matches('"').trim_end_matches('.')).filter(|bare| !bare.is_empty());
    let bare = bare.unwrap_or(&lower);
    let is_decimal = bare.contains(['.', ',']) || bare.contains("e+") || bare.contains("e-");
    let value = number(bare.as_bytes()).filter(|_| is_decimal);
    value.map_or_else(|| bare.to_owned(), |value| (value + 0.0).to_string()).into_bytes().into()
}

/// A column's name in lower case, without spaces and punctuation.
pub fn plain_name(text: &[u8]) -> String {
    let letters = short(text).unwrap_or_default().chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// A finite number, with a decimal point or a decimal comma.
#[inline]
pub fn number(text: &[u8]) -> Option<f64> {
    let text = short(text)?;
    let value =
        text.parse().ok().or_else(|| text.contains(',').then(|| text.replacen(',', ".", 1).parse().ok())?);
    value.filter(|value: &f64| value.is_finite())
}

/// A number without a fraction that fits an `i32`, such as `3`, `3.0` or `3e0`.
pub fn whole_number(text: &[u8]) -> Option<i32> {
    number(text).filter(|&value| value == f64::from(value as i32)).map(|value| value as i32)
}

/// 1 for `true` and 0 for `false`, in any case.
pub fn truth_value(text: &[u8]) -> Option<i32> {
    (0..)
        .zip(["false", "true"])
        .find(|(_, word)| text.eq_ignore_ascii_case(word.as_bytes()))
        .map(|found| found.0)
}

/// A name such as `rater12`, as `rater` and 12.
pub fn stem_and_number(name: &[u8]) -> Option<(&[u8], i32)> {
    let (stem, digits) =
        name.split_at(name.len() - name.iter().rev().take_while(|c| c.is_ascii_digit()).count());
    Some((stem, whole_number(digits)?))
}

/// The first of these texts, if they count up from 0 or 1.
pub fn counter_start<'a>(mut texts: impl Iterator<Item = &'a [u8]>) -> Option<i32> {
    let start = whole_number(texts.next()?).filter(|start| (0..=1).contains(start))?;
    texts.zip(start + 1..).all(|(text, count)| whole_number(text) == Some(count)).then_some(start)
}

/// Whether a spreadsheet would evaluate this text. It leaves signed numbers and bare signs, such as `++`, alone.
/// The readers drop an apostrophe before such text, since that is how it is kept from running.
#[inline]
pub fn is_formula(text: &[u8]) -> bool {
    match text {
        [b'=' | b'@' | b'\t' | b'\r', _, ..] => true,
        [b'+' | b'-', rest @ ..] => {
            let is_number = rest.first().is_some_and(|first| first.is_ascii_digit() || *first == b'.')
                && number(rest).is_some();
            !is_number && !rest.iter().all(|byte| b"+-/".contains(byte))
        }
        _ => false,
    }
}

/// Ids of any kind, as a file would spell them.
pub fn spelt(ids: &Ids) -> Result<TextTable> {
    let mut texts = TextTable::default();
    ids.iter().try_for_each(|id| match id {
        Id::Text(text) => texts.push(text),
        number => texts.push(number.to_string().as_bytes()),
    })?;
    Ok(texts)
}

/// Where each of `texts` is among distinct `names`: the one that is the same, or else the only one that differs
/// in no more than case, width or a number's form.
pub fn match_names<'a>(texts: impl Iterator<Item = &'a [u8]>, names: &TextTable) -> Result<Vec<Option<i32>>> {
    let (mut exact, mut near, mut owners) =
        (TextColumnBuilder::default(), TextColumnBuilder::default(), Vec::new());
    for (place, name) in (0..).zip(names.iter()) {
        exact.code(name)?;
        match owners.get_mut(near.code(&loose(name))? as usize) {
            Some(owner) => *owner = None,
            None => memory::push(&mut owners, Some(place))?,
        }
    }
    let mut places = Vec::new();
    for text in texts {
        let same = Some(exact.code(text)?).filter(|&place| (place as usize) < names.len());
        let similar = owners.get(near.code(&loose(text))? as usize).copied().flatten();
        memory::push(&mut places, same.or(similar))?;
    }
    Ok(places)
}

/// Merges ids that differ only in how their accents are stored. Other ids stay as they were written, so
/// that results can be joined to the user's own tables.
pub fn merge_accents(ids: &mut TextColumnBuilder) -> Result<()> {
    let mut forms = TextColumnBuilder::default();
    let accented = ids.texts().filter(|text| !text.is_ascii());
    accented.map(composed).try_for_each(|form| forms.push(Some(&form)))?;
    if forms.texts().len() == forms.codes().len() {
        return Ok(());
    }
    let mut spellings = memory::zeroed::<u32>(forms.texts().len())?;
    forms.codes().iter().for_each(|&form| spellings[form as usize] += 1);
    let (mut forms, mut renamed) = (forms.codes().iter(), TextColumnBuilder::default());
    for text in ids.texts() {
        let merges = !text.is_ascii() && forms.next().is_some_and(|&form| spellings[form as usize] > 1);
        renamed.push(Some(&if merges { composed(text) } else { text.into() }))?;
    }
    ids.rename(renamed);
    Ok(())
}
