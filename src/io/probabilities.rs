//! Reads a classifier's probabilities, from an array or a table.

use super::input::{Name, quoted};
use super::npy::Array;
use super::roles::{Role, Roles};
use super::row_ids::{IdReader, RowIds};
use super::spelling::{composed, number, plain_name, whole_number};
use super::table::{Block, Consumer, Expected, Row, Table};
use super::{Input, TableOptions};
use crate::annotations::{TextColumnBuilder, TextTable};
use crate::noise::Floats;
use crate::{Context, Layout, Result, memory};

/// What programs put before a class's name in the name of its column.
const PREFIXES: [&str; 8] =
    ["p_", "prob_", "proba_", "probability_", "pred_prob_", "pred_probs_", ".pred_", "prob."];

/// Numbers in the precision of their file.
#[derive(Debug)]
pub enum Numbers {
    /// Doubles.
    F64(Vec<f64>),
    /// Floats.
    F32(Vec<f32>),
}

impl Numbers {
    /// Borrows them.
    pub fn floats(&self) -> Floats<'_> {
        match self {
            Self::F64(values) => Floats::F64(values),
            Self::F32(values) => Floats::F32(values),
        }
    }
}

/// What the columns' classes are called, and who says so.
#[derive(Debug)]
pub(super) enum ClassNames {
    None,
    Header(TextTable),
    User(TextTable),
    /// The file has only the second of two columns, perhaps with a name.
    Second(Option<Vec<u8>>),
}

impl ClassNames {
    pub fn of_all(&self) -> Option<&TextTable> {
        if let Self::Header(names) | Self::User(names) = self { Some(names) } else { None }
    }
}

/// An `[example][class]` matrix of numbers. Whoever uses them checks that they are probabilities.
#[derive(Debug)]
pub struct ProbabilityFile {
    /// The numbers.
    pub values: Numbers,
    /// Their order, which is the file's.
    pub layout: Layout,
    /// The number of examples.
    pub rows: usize,
    /// The number of classes.
    pub classes: usize,
    pub(super) class_names: ClassNames,
    /// The columns that may hold the rows' ids, the surest first.
    pub(super) ids: Vec<RowIds>,
    pub(super) name: Name,
    /// The first row is `0,1`, which is also the header that pandas gives two classes.
    pub(super) may_start_with_header: bool,
}

impl ProbabilityFile {
    /// One number.
    #[inline]
    pub fn get(&self, row: usize, class: usize) -> f64 {
        let at = self.layout.offset([self.rows, self.classes], [row, class]);
        match &self.values {
            Numbers::F64(values) => values[at],
            Numbers::F32(values) => values[at].into(),
        }
    }

    /// Writes all the numbers in a layout.
    pub fn write(&self, layout: Layout, out: &mut [f64]) {
        for row in 0..self.rows {
            for class in 0..self.classes {
                out[layout.offset([self.rows, self.classes], [row, class])] = self.get(row, class);
            }
        }
    }

    /// Puts a table's `rows` in this order.
    pub(super) fn reorder(&mut self, rows: &[i32]) -> Result<()> {
        let mut values = memory::with_capacity(self.rows * self.classes)?;
        rows.iter()
            .for_each(|&row| values.extend((0..self.classes).map(|class| self.get(row as usize, class))));
        (self.values, self.layout) = (Numbers::F64(values), Layout::RowMajor);
        Ok(())
    }

    /// Puts the probability of the other class before a binary classifier's one column.
    fn add_complement(&mut self) -> Result<()> {
        let mut values = memory::with_capacity(2 * self.rows)?;
        values.extend((0..self.rows).map(|row| self.get(row, 0)).flat_map(|second| [1.0 - second, second]));
        let name = self.class_names.of_all().map(|names| memory::copied(names.get(0))).transpose()?;
        (self.values, self.layout) = (Numbers::F64(values), Layout::RowMajor);
        (self.classes, self.class_names) = (2, ClassNames::Second(name));
        Ok(())
    }

    /// For a table whose first row turns out to be the header `0,1`.
    pub(super) fn drop_first_row(&mut self) {
        if let Numbers::F64(values) = &mut self.values {
            values.drain(..self.classes);
            self.rows -= 1;
        }
    }
}

/// Reads a `.npy` array, or a table with a column for each class. A single column is the second of two.
pub fn read_probabilities(
    context: &mut Context,
    input: Input,
    options: &TableOptions,
) -> Result<ProbabilityFile> {
    let mut file =
        if input.is_npy { from_array(context, input)? } else { from_table(context, input, options)? };
    if file.rows == 0 {
        return Err(file.name.error("there are no rows"));
    }
    if file.classes == 1 {
        file.add_complement()?;
    }
    if !options.classes.is_empty() {
        let (named, columns) = (options.classes.len(), file.classes);
        if named != columns {
            return Err(file
                .name
                .error(format_args!("there are {columns} classes, but --classes names {named}")));
        }
        file.class_names = ClassNames::User(TextTable::from_texts(
            options.classes.iter().map(|name| name.trim().as_bytes()),
        )?);
    }
    let mut distinct = TextColumnBuilder::default();
    for (index, name) in file.class_names.of_all().into_iter().flat_map(TextTable::iter).enumerate() {
        if distinct.code(&composed(name))? as usize != index {
            let name = quoted(name);
            return Err(file.name.error(format_args!("two columns are for the class {name}")));
        }
    }
    Ok(file)
}

fn from_array(context: &mut Context, input: Input) -> Result<ProbabilityFile> {
    let name = input.name.clone();
    let mut array = Array::open(input)?;
    let (rows, classes) = match array.shape[..] {
        [rows] => (rows, 1),
        [rows, classes @ (1..)] => (rows, classes),
        _ => {
            return Err(
                array.wrong_shape("probabilities need a row for each example and a column for each class")
            );
        }
    };
    let values = match array.is_single() {
        _ if array.is_text() => return Err(name.error("this array holds text, not probabilities")),
        true => Numbers::F32(array.numbers(context, |value| value as f32)?),
        false => Numbers::F64(array.numbers(context, |value| value)?),
    };
    let (layout, class_names, ids) = (array.layout, ClassNames::None, Vec::new());
    Ok(ProbabilityFile {
        values,
        layout,
        rows,
        classes,
        class_names,
        ids,
        name,
        may_start_with_header: false,
    })
}

fn from_table(context: &mut Context, input: Input, options: &TableOptions) -> Result<ProbabilityFile> {
    let mut table = Table::open(context, input, options, &Expected { is_header: &|_| false, numeric: true })?;
    let has_header = table.is_json() || options.header.unwrap_or_else(|| starts_with_header(&table));
    let is_zero_one = |row: Row| row.texts().eq([b"0", b"1"]);
    let may_start_with_header =
        options.header.is_none() && !has_header && table.sample().next().is_some_and(is_zero_one);
    table.take_header(has_header)?;
    let name = table.name.clone();
    let (mut ids, columns) = choose_columns(&table, options)?;
    // Beside a predicted label, a single number is that label's probability, and not one class's.
    let is_alone = |only| (0..table.header.len() as u32).all(|column| column == only || ids.reads(column));
    if columns.len() < 2 && !columns.first().is_some_and(|&only| is_alone(only)) {
        let message = "probabilities need a column of numbers for each of at least 2 classes";
        return Err(name.error_at(table.header_line, message));
    }
    let header = || columns.iter().map(|&column| table.header.get(column as usize));
    let class_names = match has_header {
        true => ClassNames::Header(TextTable::from_texts(header().map(without_prefix))?),
        false => ClassNames::None,
    };
    let column_names = TextTable::from_texts(header())?;
    table.require(&memory::collect(columns.iter().copied().chain(ids.named()))?)?;

    // Parsing numbers is the slow part, so each block's rows are shared out between two consumers.
    let mut halves = [0, 1].map(|half| Half { half, values: Vec::new(), ends: Vec::new() });
    let columns = &columns[..];
    let [mut first, mut second] =
        halves.each_mut().map(|half| |block: &Block| half.read(block, columns, &column_names, &name));
    let mut read_ids = |block: &Block| ids.read(block, &name);
    table.consume(context, &mut [&mut first as Consumer, &mut second, &mut read_ids])?;
    let mut values = memory::with_capacity(halves.iter().map(|half| half.values.len()).sum())?;
    for block in 0..halves[0].ends.len() {
        for Half { values: part, ends, .. } in &halves {
            values
                .extend_from_slice(&part[block.checked_sub(1).map_or(0, |before| ends[before])..ends[block]]);
        }
    }
    Ok(ProbabilityFile {
        rows: values.len() / columns.len(),
        classes: columns.len(),
        values: Numbers::F64(values),
        layout: Layout::RowMajor,
        class_names,
        ids: ids.finish(context)?,
        name,
        may_start_with_header,
    })
}

/// The numbers in the first or the second half of each block.
struct Half {
    half: usize,
    values: Vec<f64>,
    /// Where each block's numbers end.
    ends: Vec<usize>,
}

impl Half {
    fn read(&mut self, block: &Block, columns: &[u32], column_names: &TextTable, name: &Name) -> Result<()> {
        let share = block.rows().len().div_ceil(2);
        for row in block.rows().skip(self.half * share).take(share) {
            memory::reserve(&mut self.values, columns.len())?;
            let mut cells = row.cells.iter();
            for (index, &column) in columns.iter().enumerate() {
                let cell = cells.find(|cell| cell.column == column).or_else(|| row.cell(column));
                let text = cell.map_or(&b""[..], |cell| row.text(cell));
                let Some(value) = number(text) else {
                    let (text, column) = (quoted(text), quoted(column_names.get(index)));
                    return Err(
                        name.error_at(row.line, format_args!("{text} in column {column} is not a number"))
                    );
                };
                self.values.push(value);
            }
        }
        memory::push(&mut self.ends, self.values.len())
    }
}

/// Whether the first row has a word above numbers, or whole numbers that cannot be probabilities.
fn starts_with_header(table: &Table) -> bool {
    let Some(first) = table.sample().next() else { return false };
    let second = table.sample().nth(1).filter(|row| row.texts().any(|text| number(text).is_some()));
    let above_number =
        |column| second.is_none_or(|row| row.get(column).is_some_and(|text| number(text).is_some()));
    let is_missing_value = |text: &[u8]| matches!(&*plain_name(text), "nan" | "na" | "inf");
    let has_fraction = first.texts().any(|text| number(text).is_some_and(|value| 0.0 < value && value < 1.0));
    let is_word = |text| number(text).is_none() && !(has_fraction && is_missing_value(text));
    let words =
        first.cells.iter().filter(|cell| is_word(first.text(cell)) && above_number(cell.column)).count();
    let are_classes = first.texts().map(whole_number).all(|class| class.is_some())
        && first.texts().filter_map(whole_number).any(|class| class != 0 && class != 1);
    let is_id_and_two_classes = first.get(0).is_some_and(is_word)
        && first.texts().skip(1).eq([b"0", b"1"])
        && second.is_some_and(|row| row.get(1).and_then(whole_number).is_none());
    words > usize::from(has_fraction) || are_classes || is_id_and_two_classes || first.cells[0].column == 1
}

fn without_prefix(name: &[u8]) -> &[u8] {
    let has = |prefix: &&str| {
        name.len() > prefix.len() && name[..prefix.len()].eq_ignore_ascii_case(prefix.as_bytes())
    };
    &name[PREFIXES.into_iter().find(has).map_or(0, str::len)..]
}

/// A reader for the ids, and the classes' columns.
fn choose_columns(table: &Table, options: &TableOptions) -> Result<(IdReader, Vec<u32>)> {
    let (mut has_number, mut has_fraction) =
        (memory::zeroed::<bool>(table.header.len())?, memory::zeroed::<bool>(table.header.len())?);
    for row in table.sample() {
        for cell in row.cells.iter().filter(|cell| (cell.column as usize) < table.header.len()) {
            let value = number(row.text(cell));
            has_number[cell.column as usize] |= value.is_some();
            has_fraction[cell.column as usize] |= value.is_some_and(|value| value.fract() != 0.0);
        }
    }
    let mut roles = Roles::new(table, options, false)?;
    let name = |column: u32| table.header.get(column as usize);
    let all = 0..table.header.len() as u32;
    let has_prefix = |column: u32| without_prefix(name(column)).len() < name(column).len();
    let prefixed = all.clone().filter(|&column| has_prefix(column)).count() >= 2;
    let is_class = |column: u32| {
        let is_other = [Role::Task, Role::Label, Role::Gold]
            .iter()
            .any(|role| role.is_among([name(column)].into_iter(), options))
            || matches!(
                &*plain_name(name(column)),
                "unnamed0" | "index" | "row" | "fold" | "pred" | "prediction"
            )
            || name(column).is_empty();
        if prefixed {
            has_prefix(column)
        } else {
            has_fraction[column as usize] || has_number[column as usize] && !is_other
        }
    };
    let columns = memory::collect(all.filter(|&column| is_class(column) && roles.is_free(column)))?;
    columns
        .iter()
        .filter(|&&column| Role::Task.rank(name(column)).is_some())
        .for_each(|&column| _ = roles.take(column));
    let named = roles.find(Role::Task)?;
    Ok((IdReader::new(table, &roles, named, &columns)?, columns))
}
