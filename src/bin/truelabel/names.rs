//! Ids and numbers as people like to see them.

use truelabel::annotations::{Id, Ids};
use truelabel::{Result, memory};

/// With control characters spelt out, so that a file's text cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.chars().fold(String::new(), |mut shown, character| {
        if character.is_control() {
            shown.extend(character.escape_default())
        } else {
            shown.push(character)
        }
        shown
    })
}

/// An id for the summary or the report.
pub fn short(id: Id) -> String {
    cut(&printable(&id.to_string()), 48)
}

/// At most this many characters. Paths and numbered names differ at the end, so that stays.
pub fn cut(text: &str, most: usize) -> String {
    let len = text.chars().count();
    if len <= most {
        return text.into();
    }
    text.chars().take((most - 1) / 2).chain(['…']).chain(text.chars().skip(len - most / 2)).collect()
}

/// The indices of `ids` in the order for output: theirs, except that whole numbers go by size.
pub fn in_order(ids: &Ids) -> Result<Vec<u32>> {
    const LONGEST: usize = 20;
    let digits = |id| match id {
        Id::Text(text) if text.len() <= LONGEST && text.iter().all(u8::is_ascii_digit) => Some(text.len()),
        _ => None,
    };
    let mut order = memory::collect(0..ids.len() as u32)?;
    let mut starts = [0; LONGEST + 1];
    if ids.iter().try_for_each(|id| digits(id).map(|len| starts[len] += 1)).is_some() {
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for (index, len) in (0..).zip(ids.iter().filter_map(digits)) {
            order[starts[len]] = index;
            starts[len] += 1;
        }
    }
    Ok(order)
}

/// The `most` indices below `count` with the largest keys, largest first. NaN is left out.
pub fn top(count: usize, most: usize, key: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut best: Vec<(f64, usize)> = Vec::new();
    for (key, index) in (0..count).map(|index| (key(index), index)).filter(|(key, _)| !key.is_nan()) {
        if best.len() < most || best.last().is_some_and(|last| key > last.0) {
            best.insert(best.partition_point(|other| other.0 >= key), (key, index));
            best.truncate(most);
        }
    }
    best.into_iter().map(|(_, index)| index).collect()
}

/// A count with commas between thousands.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// "1 task", "2 tasks".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{} {noun}{ending}", grouped(count))
}

pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
        percent if (99.95..100.0 - 1e-9).contains(&percent) => ">99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}
