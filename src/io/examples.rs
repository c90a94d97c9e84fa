//! Reads one label for each example, beside a classifier's probabilities.

use super::classes::match_classes;
use super::input::{Name, quoted};
use super::npy::Array;
use super::readings::{Reading, Readings, choose};
use super::roles::{Role, Roles, is_unnamed};
use super::row_ids::{IdReader, RowIds, Standing};
use super::spelling::{loose, number, plain_name};
use super::table::{Block, Expected, Row, Table};
use super::{Input, ProbabilityFile, TableOptions, read_probabilities};
use crate::annotations::{Column, TextColumnBuilder, TextTable};
use crate::{Context, MISSING, Result, memory};

/// Labels and probabilities for the same examples.
#[derive(Debug)]
pub struct ExampleFiles {
    /// Each example's label, as a column of the probabilities, from 0.
    pub labels: Vec<i32>,
    /// The probabilities, in the order of the labels.
    pub probabilities: ProbabilityFile,
    /// Each class as the labels' file would write it.
    pub class_labels: TextTable,
    /// Each example's id, if either file has them.
    pub tasks: Option<Column>,
}

impl ExampleFiles {
    /// The name of a class's column, or if it has none, its label.
    pub fn class_name(&self, class: usize) -> &[u8] {
        self.probabilities.class_names.of_all().unwrap_or(&self.class_labels).get(class)
    }
}

struct LabelFile {
    name: Name,
    labels: TextColumnBuilder,
    /// The line on which each distinct label first appears; none for an array.
    lines: Vec<u64>,
    ids: Vec<RowIds>,
    /// Nothing showed whether the first row is a label or a header.
    may_start_with_header: bool,
}

/// Reads both files, each a `.npy` array or a table. Labels are class names or column numbers. Rows are matched
/// by their ids if both files have the same ones, and otherwise by their order.
pub fn read_examples(
    context: &mut Context,
    labels: Input,
    probabilities: Input,
    options: &TableOptions,
) -> Result<ExampleFiles> {
    let mut file =
        if labels.is_npy { from_array(context, labels)? } else { from_table(context, labels, options)? };
    let mut probabilities = read_probabilities(context, probabilities, options)?;
    let skipped = settle_headers(context, &file, &mut probabilities)?;
    let codes = &file.labels.codes()[skipped..];
    if let Some(row) = codes.iter().position(|&code| code == MISSING) {
        return Err(file.name.error(format_args!("row {} has no label", context.shown(row))));
    }
    // A header is the first distinct text, and is a class only if it appears again.
    let unused = usize::from(skipped == 1 && !codes.contains(&0));
    let texts = TextTable::from_texts(file.labels.texts().skip(unused))?;
    let base = context.index_base as usize;
    let place = |label: usize| match file.lines.get(label + unused) {
        Some(line) => format!("{}, line {line}", file.name.0),
        None => format!(
            "{}, row {}",
            file.name.0,
            base + codes.iter().take_while(|&&c| c != label as i32).count()
        ),
    };
    let classes = match_classes(&texts, &place, &probabilities)?;
    file.ids.retain(|_| skipped == 0);
    let rows = match_rows(context, &file, &probabilities)?;
    let labels = codes.iter().map(|&code| code as usize - unused);
    let [by_row, by_label] =
        choose(context, &probabilities, [rows, classes.readings], labels.clone().enumerate())?;
    let labels = memory::collect(labels.map(|label| by_label.places[label]))?;
    let class_labels = classes.names.spell(&texts, &by_label)?;

    let mut ids = file.ids;
    if by_row.places.is_sorted() {
        ids.append(&mut probabilities.ids);
    } else {
        probabilities.reorder(&by_row.places)?;
    }
    ids.retain(|ids| ids.standing == Standing::Named || ids.are_distinct() && !ids.is_counter());
    let tasks = ids.into_iter().min_by_key(|ids| ids.standing).map(|ids| ids.column);
    Ok(ExampleFiles { labels, probabilities, class_labels, tasks })
}

/// The ways to give each label a row of probabilities.
fn match_rows(
    context: &mut Context,
    labels: &LabelFile,
    probabilities: &ProbabilityFile,
) -> Result<Readings> {
    let in_order = memory::collect(0..probabilities.rows as i32)?;
    let pairs =
        || labels.ids.iter().flat_map(|ours| probabilities.ids.iter().map(move |theirs| (ours, theirs)));
    let same_ids = pairs().filter(|(ours, theirs)| ours.column.ids() == theirs.column.ids());
    let other = &labels.name.0;
    match same_ids.min_by_key(|(ours, theirs)| ours.standing.max(theirs.standing)) {
        Some((ours, theirs)) if ours.is_counter() && theirs.is_counter() => {}
        Some((ours, theirs)) if ours.column.codes() == theirs.column.codes() => {
            return Ok(Readings::only(in_order, None));
        }
        Some((ours, theirs)) if ours.are_distinct() => {
            let mut row_of = memory::zeroed::<i32>(in_order.len())?;
            (0..).zip(theirs.column.codes()).for_each(|(row, &code)| row_of[code as usize] = row);
            let joined = memory::collect(ours.column.codes().iter().map(|&code| row_of[code as usize]))?;
            let mut readings = Readings::only(
                joined,
                Some(format!("the rows were put in the order of {other}, by their ids")),
            );
            // A shuffled table keeps its index, while the probabilities that were made from it get a new one.
            if ours.is_counter() || theirs.is_counter() {
                let assumption = format!(
                    "the rows were matched to {other} by order and not by index, as the classifier then agrees more"
                );
                readings.candidates.push(Reading { places: in_order, base: 0, assumption: Some(assumption) });
            }
            return Ok(readings);
        }
        _ => {}
    }
    let mut assumption = None;
    for (ours, theirs) in pairs().filter(|(ours, theirs)| !ours.is_counter() && !theirs.is_counter()) {
        let shared = ours.column.ids().iter().filter(|&id| theirs.column.ids().find(id).is_some()).count();
        let must_match =
            ours.standing.max(theirs.standing) == Standing::Named || 2 * shared > ours.column.ids().len();
        if let Some(row) =
            (0..in_order.len()).find(|&row| must_match && ours.of_row(row) != theirs.of_row(row))
        {
            let [ours, theirs] = [ours, theirs].map(|ids| ids.of_row(row).quoted(0));
            let (row, other) = (context.shown(row), &probabilities.name.0);
            return Err(labels.name.error(format_args!(
                "row {row} is for {ours}, but in {other} it is for {theirs}; both need the same ids, once each"
            )));
        }
        assumption = Some(format!("the ids are unlike those in {other}, so the rows were matched by order"));
    }
    Ok(Readings::only(in_order, assumption))
}

/// Uses the numbers of rows to decide the first rows that were in doubt. Returns how many labels to skip.
fn settle_headers(
    context: &mut Context,
    labels: &LabelFile,
    probabilities: &mut ProbabilityFile,
) -> Result<usize> {
    let (codes, rows) = (labels.labels.codes(), probabilities.rows);
    let first = labels.labels.texts().next().unwrap_or_default();
    let is_class = probabilities
        .class_names
        .of_all()
        .into_iter()
        .flat_map(TextTable::iter)
        .any(|name| loose(name) == loose(first));
    let is_lone_word =
        || !is_class && number(first).is_none() && !codes.iter().skip(1).any(|&code| code == 0);
    // pandas calls an unnamed column 0.
    let labels_in_doubt = labels.may_start_with_header && (first == b"0" || is_lone_word());
    if codes.len() == rows && labels_in_doubt && probabilities.may_start_with_header {
        let message = "the first row here and in the probabilities could be a header or data; pass --header or --no-header";
        return Err(labels.name.error(message));
    }
    if codes.len() == rows + 1 && labels_in_doubt {
        labels.name.warn(
            context,
            format_args!("there is one row too many, so {} was read as a header", quoted(first)),
        );
        return Ok(1);
    }
    if codes.len() + 1 == rows && probabilities.may_start_with_header {
        probabilities.name.warn(context, "there is one row too many, so 0,1 was read as a header");
        probabilities.drop_first_row();
    }
    if codes.len() != probabilities.rows {
        let (count, other) = (codes.len(), &probabilities.name.0);
        return Err(labels.name.error(format_args!("there are {count} labels, but {other} has {rows} rows")));
    }
    Ok(0)
}

fn from_array(context: &mut Context, input: Input) -> Result<LabelFile> {
    let name = input.name.clone();
    let mut array = Array::open(input)?;
    if !matches!(array.shape[..], [_] | [_, 1] | [1, _]) {
        return Err(array.wrong_shape("labels need one number or name for each example"));
    }
    let labels = if array.is_text() {
        array.texts(context)?
    } else {
        as_text(&array.numbers(context, |value| value)?)?
    };
    Ok(LabelFile { name, labels, lines: Vec::new(), ids: Vec::new(), may_start_with_header: false })
}

/// Numbers as a table would hold them. NaN is missing.
fn as_text(numbers: &[f64]) -> Result<TextColumnBuilder> {
    let (mut labels, mut texts) = (TextColumnBuilder::default(), TextColumnBuilder::default());
    for number in numbers {
        labels.push((!number.is_nan()).then_some(&number.to_le_bytes()[..]))?;
    }
    for bytes in labels.texts().filter_map(|bytes| bytes.first_chunk()) {
        texts.push(Some((f64::from_le_bytes(*bytes) + 0.0).to_string().as_bytes()))?;
    }
    labels.rename(texts);
    Ok(labels)
}

fn from_table(context: &mut Context, input: Input, options: &TableOptions) -> Result<LabelFile> {
    // On its own, a weaker name such as `y` is as likely a label as a header.
    let is_sure_header = |row: Row| row.texts().any(|name| plain_name(name) == "label");
    let mut table =
        Table::open(context, input, options, &Expected { is_header: &is_sure_header, numeric: false })?;
    let is_header = |row: Row| {
        let may_be_weak = row.width > 1 || options.label_column.is_some();
        is_sure_header(row)
            || may_be_weak && [Role::Label, Role::Task].iter().any(|role| role.is_among(row.texts(), options))
    };
    let recurs = |first: Row| table.sample().skip(1).any(|row| row.texts().eq(first.texts()));
    let is_named =
        table.sample().next().is_some_and(|row| is_header(row) && !recurs(row) || row.cells[0].column == 1);
    let has_header = table.is_json() || options.header.unwrap_or(is_named);
    table.take_header(has_header)?;
    let mut roles = Roles::new(&table, options, false)?;
    if let Some(wanted) = &options.label_column {
        roles.named(wanted)?;
    }
    let (label, task) = (roles.find(Role::Label)?, roles.find(Role::Task)?);
    let is_index = |column: u32| {
        is_unnamed(table.header.get(column as usize)) && table.header.len() > 1 || Some(column) == task
    };
    let filled = table.sample().map(|row| row.extent()).max().unwrap_or(1).min(table.header.len() as u32);
    let mut others = (0..filled).filter(|&column| !is_index(column) && roles.is_free(column));
    let label = match (label, others.next(), others.next()) {
        (Some(label), ..) | (None, Some(label), None) => label,
        _ => return Err(roles.lacking(Role::Label)),
    };

    let (name, mut ids) = (table.name.clone(), IdReader::new(&table, &roles, task, &[label])?);
    table.require(&[label, task.unwrap_or(label)])?;
    let (mut labels, mut lines) = (TextColumnBuilder::default(), Vec::new());
    let mut read = |block: &Block| {
        for row in block.rows() {
            labels.push(Some(
                row.get(label).ok_or_else(|| name.error_at(row.line, "this row has no label"))?,
            ))?;
            if labels.texts().len() > lines.len() {
                memory::push(&mut lines, row.line)?;
            }
        }
        ids.read(block, &name)
    };
    table.consume(context, &mut [&mut read])?;
    let may_start_with_header = !has_header && options.header.is_none();
    Ok(LabelFile { name, labels, lines, ids: ids.finish(context)?, may_start_with_header })
}
