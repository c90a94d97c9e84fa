//! Matches labels to the columns of a probability file.

use super::ProbabilityFile;
use super::input::{listed, quoted};
use super::spelling::{loose, whole_number};
use crate::annotations::{TextColumnBuilder, TextTable};
use crate::{Context, Result, memory};

pub struct ClassMatch {
    /// The column of each label.
    pub columns: Vec<i32>,
    /// What to call each column's class, in the way of the labels.
    pub names: TextTable,
}

/// Matches distinct `labels` by name if the columns have their names, and otherwise as column numbers.
/// `place` says where a label first appears.
pub fn match_classes(
    context: &mut Context,
    labels: &TextTable,
    place: &dyn Fn(usize) -> String,
    file: &ProbabilityFile,
) -> Result<ClassMatch> {
    let numbers = memory::collect(labels.iter().map(whole_number))?;
    let unmatched = |label: usize, cause: String| {
        file.name.error(format_args!("the label {} ({}) {cause}", quoted(labels.get(label)), place(label)))
    };
    if let Some(names) = &file.class_names {
        let columns = by_name(labels, names)?;
        let Some(label) = columns.iter().position(Option::is_none) else {
            let columns = memory::collect(columns.into_iter().flatten())?;
            return Ok(ClassMatch { columns, names: TextTable::from_texts(names.iter())? });
        };
        let count_columns = (0..).zip(names.iter()).all(|(column, name)| whole_number(name) == Some(column));
        if numbers.contains(&None) || !count_columns && names.iter().any(|name| whole_number(name).is_some())
        {
            let names = listed(names.iter());
            return Err(unmatched(
                label,
                format!("has no column; they are {names}, and --classes renames them"),
            ));
        }
    }
    if let Some(label) = numbers.iter().position(Option::is_none) {
        return Err(unmatched(
            label,
            "is no column number, and the columns have no names; list them in --classes".into(),
        ));
    }
    let (k, numbers) = (file.classes as i64, numbers.iter().flatten().map(|&number| i64::from(number)));
    let base = i64::from(numbers.clone().min() >= Some(1) && numbers.clone().max() == Some(k));
    if let Some(label) = numbers.clone().position(|number| !(base..base + k).contains(&number)) {
        return Err(unmatched(label, format!("is not one of the {k} columns, from 0; --classes names them")));
    }
    if base == 1 {
        file.name
            .warn(context, format_args!("the labels go up to {k} and none is 0, so 1 is the first column"));
    }
    let mut names = TextTable::default();
    (base..base + k).try_for_each(|number| names.push(number.to_string().as_bytes()))?;
    Ok(ClassMatch { columns: memory::collect(numbers.map(|number| (number - base) as i32))?, names })
}

/// Each label's column: the one with its name, or else the only one with nearly its name.
fn by_name(labels: &TextTable, names: &TextTable) -> Result<Vec<Option<i32>>> {
    let (mut exact, mut near, mut owners) =
        (TextColumnBuilder::default(), TextColumnBuilder::default(), Vec::new());
    for (column, name) in (0..).zip(names.iter()) {
        exact.code(name)?;
        match owners.get_mut(near.code(&loose(name))? as usize) {
            Some(owner) => *owner = None,
            None => memory::push(&mut owners, Some(column))?,
        }
    }
    let mut columns = memory::with_capacity(labels.len())?;
    for label in labels.iter() {
        let column = Some(exact.code(label)?).filter(|&column| (column as usize) < names.len());
        columns.push(column.or(owners.get(near.code(&loose(label))? as usize).copied().flatten()));
    }
    Ok(columns)
}
