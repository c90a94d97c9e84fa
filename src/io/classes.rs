//! Matches labels to the columns of a probability file.

use super::ProbabilityFile;
use super::input::{listed, quoted};
use super::probabilities::ClassNames;
use super::readings::{Reading, Readings, first_outside};
use super::spelling::{match_names, stem_and_number, truth_value, whole_number};
use crate::annotations::TextTable;
use crate::{Result, memory};

/// The ways to match labels to columns.
pub struct ClassMatch {
    pub readings: Readings,
    pub names: ColumnNames,
}

/// What the columns' classes are called, in the way of the labels.
pub enum ColumnNames {
    Texts(TextTable),
    /// Each column's class, counted from the base of the reading.
    Numbers(Vec<i32>),
}

impl ColumnNames {
    pub fn spell(self, labels: &TextTable, reading: &Reading) -> Result<TextTable> {
        let numbers = match self {
            Self::Texts(names) => return Ok(names),
            Self::Numbers(numbers) => numbers,
        };
        let mut names = TextTable::default();
        for (column, number) in (0..).zip(numbers) {
            // Booleans keep their spelling, and there are at most two.
            let mut placed = labels.iter().zip(&reading.places).take(2);
            let boolean = placed.find(|&(label, &place)| place == column && truth_value(label).is_some());
            names.push(boolean.map_or((number + reading.base).to_string().as_bytes(), |found| found.0))?;
        }
        Ok(names)
    }
}

/// Matches distinct `labels` by name if the columns have their names, and otherwise as numbers. `place` says where
/// a label first appears.
pub fn match_classes(
    labels: &TextTable,
    place: &dyn Fn(usize) -> String,
    file: &ProbabilityFile,
) -> Result<ClassMatch> {
    let unmatched = |label: usize, cause: &str| {
        file.name.error(format_args!("the label {} ({}) {cause}", quoted(labels.get(label)), place(label)))
    };
    let by_name = |columns, names| Ok(ClassMatch { readings: Readings::only(columns, None), names });
    let numbers = memory::collect(labels.iter().map(|label| whole_number(label).or(truth_value(label))))?;
    let (k, mut order) = (file.classes, None);
    if let Some(names) = file.class_names.of_all() {
        let columns = match_names(labels.iter(), names)?;
        let Some(label) = columns.iter().position(Option::is_none) else {
            let names = ColumnNames::Texts(TextTable::from_texts(names.iter())?);
            return by_name(memory::collect(columns.into_iter().flatten())?, names);
        };
        let no_column = |label| {
            unmatched(
                label,
                &format!("has no column; they are {}, and --classes renames them", listed(names.iter())),
            )
        };
        if numbers.contains(&None) {
            return Err(no_column(label));
        }
        match numbers_in(names)? {
            Some(named) if counts_from(&named, 0)? || counts_from(&named, 1)? => order = Some(named),
            Some(named) => {
                let columns =
                    numbers.iter().map(|&number| named.iter().position(|&other| Some(other) == number));
                let columns = memory::collect(columns.map_while(|column| Some(column? as i32)))?;
                if columns.len() < labels.len() {
                    return Err(no_column(columns.len()));
                }
                return by_name(columns, ColumnNames::Numbers(named));
            }
            None if names.iter().any(|name| whole_number(name).is_some()) => return Err(no_column(label)),
            None => {}
        }
    }
    if let (ClassNames::Second(Some(name)), 2) = (&file.class_names, labels.len())
        && let Some(second) = match_names([&name[..]].into_iter(), labels)?[0]
    {
        let names =
            TextTable::from_texts([1 - second, second].map(|label| labels.get(label as usize)).into_iter())?;
        return by_name(vec![1 - second, second], ColumnNames::Texts(names));
    }
    if let Some(label) = numbers.iter().position(Option::is_none) {
        return Err(unmatched(
            label,
            "is no column number, and the columns have no names; list them in --classes",
        ));
    }
    if let Some(label) = first_outside(&numbers, k) {
        return Err(unmatched(
            label,
            &format!("is not one of the {k} columns, from 0; --classes names them"),
        ));
    }
    let is_boolean = labels.iter().any(|label| truth_value(label).is_some());
    by_number(&memory::collect(numbers.into_iter().flatten())?, is_boolean, order, file)
}

/// For labels that count the columns: in the `order` of the numbers in their names, or else from left to right.
fn by_number(
    numbers: &[i32],
    is_boolean: bool,
    order: Option<Vec<i32>>,
    file: &ProbabilityFile,
) -> Result<ClassMatch> {
    let (k, first) = (file.classes, order.iter().flatten().min().copied());
    let words = ["labels", "column", "list the columns' classes in --classes"];
    // Names from 1, such as R's V1 and V2, may only count the columns.
    let is_from_zero = is_boolean || first == Some(0) || matches!(file.class_names, ClassNames::Second(_));
    let mut readings = Readings::of_numbers(numbers, k, is_from_zero.then_some(0).or(first), words)?;
    readings.candidates.truncate(if is_from_zero { 1 } else { 2 });
    let classes = match order {
        Some(order) => memory::collect(order.iter().map(|number| number - first.unwrap_or(0)))?,
        None => memory::collect(0..k as i32)?,
    };
    let mut columns = memory::zeroed::<i32>(k)?;
    (0..).zip(&classes).for_each(|(column, &class)| columns[class as usize] = column);
    for Reading { places, base, assumption } in &mut readings.candidates {
        places.iter_mut().for_each(|place| *place = columns[*place as usize]);
        let advice = "if not, list the classes in --classes";
        match &file.class_names {
            ClassNames::Header(names) if first.is_none() => {
                let names = listed(names.iter());
                *assumption = Some(format!(
                    "the labels from {base} up were taken for {names}, in that order; {advice}"
                ));
            }
            ClassNames::Second(_) => {
                *assumption =
                    Some(format!("the one column was taken for the probability of {}; {advice}", *base + 1));
            }
            _ => {}
        }
    }
    Ok(ClassMatch { readings, names: ColumnNames::Numbers(classes) })
}

/// The class that each name stands for, if they are numbers, booleans, or like `class_0` and `class_1`.
fn numbers_in(names: &TextTable) -> Result<Option<Vec<i32>>> {
    let stem = stem_and_number(names.get(0)).map(|name| name.0);
    let suffix = |name| stem_and_number(name).filter(|name| Some(name.0) == stem).map(|name| name.1);
    let numbers = names.iter().map_while(|name| whole_number(name).or(truth_value(name)).or(suffix(name)));
    Ok(Some(memory::collect(numbers)?).filter(|numbers| numbers.len() == names.len()))
}

/// Whether these are all the numbers from `base` up, in any order.
fn counts_from(numbers: &[i32], base: i32) -> Result<bool> {
    let mut sorted = memory::copied(numbers)?;
    sorted.sort_unstable();
    Ok(sorted.into_iter().zip(base..).all(|(number, count)| number == count))
}
