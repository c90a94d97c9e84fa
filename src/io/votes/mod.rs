//! Reads a crowd's votes from a long table or a wide one.

mod counts;
mod footer;
mod long;
mod raters;
mod shapes;
mod wide;

use super::input::{Name, quoted};
use super::labels::{LabelRules, text_of};
use super::roles::{Role, Roles, is_called};
use super::spelling::{loose, spelt};
use super::table::{Expected, Row, Table};
use super::{Input, TableOptions};
use crate::annotations::{Annotations, Column, Ids, Names, TextColumnBuilder, TextTable};
use crate::{Context, MISSING, Result};

/// The votes in a file, as three columns of text ids.
#[derive(Debug)]
pub struct VoteFile {
    /// Each vote's task. Its ids include the tasks that have no votes.
    pub tasks: Column,
    /// Each vote's worker.
    pub workers: Column,
    /// Each vote's label.
    pub labels: Column,
    /// How many times each of the tasks' ids counts, if a column says so.
    pub counts: Option<Vec<f64>>,
    /// Which columns were used for what, in words.
    pub description: String,
}

impl VoteFile {
    /// Groups the votes for a fit.
    pub fn annotations(&self, context: &mut Context) -> Result<Annotations> {
        Annotations::from_columns(context, &self.tasks, &self.workers, &self.labels)
    }
}

/// Reads votes. `known_classes` are those of a model that the labels must match.
pub fn read_votes(
    context: &mut Context,
    input: Input,
    options: &TableOptions,
    known_classes: Option<&Ids>,
) -> Result<VoteFile> {
    read(context, input, options, known_classes, None)
}

/// Reads votes for a model with these `names` to label. Its workers' columns are raters', and a label that is not
/// one of its classes is an error.
pub fn read_votes_for_model(
    context: &mut Context,
    input: Input,
    options: &TableOptions,
    names: &Names,
) -> Result<VoteFile> {
    read(context, input, options, Some(&names.classes), Some(&spelt(&names.workers)?))
}

fn read(
    context: &mut Context,
    input: Input,
    options: &TableOptions,
    known_classes: Option<&Ids>,
    model_workers: Option<&TextTable>,
) -> Result<VoteFile> {
    const NEEDED: [Role; 3] = [Role::Task, Role::Worker, Role::Label];
    let is_header = |row: Row| match options.raters.first() {
        Some(rater) => row.texts().any(|name| is_called(name, rater)),
        None => !options.wide && NEEDED.iter().all(|role| role.is_among(row.texts(), options)),
    };
    let mut table =
        Table::open(context, input, options, &Expected { is_header: &is_header, numeric: false })?;
    if options.header == Some(false) {
        shapes::refuse_plain_header(&table)?;
    }
    table.take_header(options.header != Some(false))?;

    let is_named = |role: Role| role.chosen(options).is_some() || role.is_among(table.header.iter(), options);
    let is_numbered = options.header == Some(false) && !table.is_json();
    let is_long = !options.wide
        && options.raters.is_empty()
        && (is_numbered || {
            let surely =
                |role: Role| table.header.iter().filter(|name| role.rank(name) == Some(0)).count() == 1;
            let is_hinted = [Role::Worker, Role::Label]
                .iter()
                .any(|&role| surely(role) || role.chosen(options).is_some());
            is_hinted || is_named(Role::Worker) && is_named(Role::Label)
        });
    let name = table.name.clone();
    let known = known_classes.map(spelt).transpose()?;
    let rules = LabelRules {
        name: &name,
        options,
        known: known.as_ref(),
        closed_by: model_workers.map(|_| "the model"),
    };
    let votes = if is_long {
        let mut roles = Roles::new(&table, options, true)?;
        let mut columns = [0; 3];
        for (position, role) in NEEDED.into_iter().enumerate() {
            columns[position] = match roles.find(role)? {
                Some(column) => column,
                None if is_numbered && position < table.header.len() && roles.is_free(position as u32) => {
                    roles.take(position as u32)
                }
                None => return Err(roles.lacking(role)),
            };
        }
        let count = if roles.has_sure_count() { roles.find(Role::Count)? } else { None };
        if is_numbered {
            shapes::warn_if_wide(context, &table, columns);
        }
        long::read(context, table, rules, columns, count)?
    } else {
        wide::read(context, table, rules, model_workers)?
    };
    if votes.labels.codes().iter().all(|&label| label == MISSING) {
        return Err(name.error(format_args!("there are no votes ({})", votes.description)));
    }
    warn_of_similar_workers(context, &name, votes.workers.ids())?;
    Ok(votes)
}

fn warn_of_similar_workers(context: &mut Context, name: &Name, workers: &Ids) -> Result<()> {
    let texts = || workers.iter().filter_map(text_of);
    // Two ids can be alike only if one of them has something that `loose` changes.
    if texts()
        .flatten()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(byte))
    {
        return Ok(());
    }
    let mut groups = TextColumnBuilder::default();
    for (index, worker) in texts().enumerate() {
        let group = groups.code(&loose(worker))? as usize;
        if group < index {
            let (first, second) = (workers.get(group).quoted(0), quoted(worker));
            name.warn(
                context,
                format_args!("the workers {first} and {second} look alike, but were kept apart"),
            );
            break;
        }
    }
    Ok(())
}
