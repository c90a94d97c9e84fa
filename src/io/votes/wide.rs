//! A table with a row for each task and a column for each rater.

use super::VoteFile;
use super::counts::CountReader;
use super::raters::share_labels;
use crate::annotations::{Column, MAX_IDS, TextColumnBuilder};
use crate::error::ensure;
use crate::io::TableOptions;
use crate::io::input::{listed, quoted};
use crate::io::labels::{LabelReader, LabelRules};
use crate::io::roles::{Role, Roles};
use crate::io::spelling::{loose, merge_accents, plain_name};
use crate::io::table::{Block, Row, Table};
use crate::{Context, Error, Result, memory};

/// The cells that may be votes.
#[derive(Default)]
struct Cells {
    labels: LabelReader,
    rows: Vec<i32>,
    columns: Vec<i32>,
}

pub fn read(context: &mut Context, mut table: Table, rules: LabelRules) -> Result<VoteFile> {
    let LabelRules { name, options, .. } = rules;
    let Plan { task, count, candidates } = Plan::new(&table, options)?;
    let is_declared = options.wide || !options.raters.is_empty();
    let (mut tasks, mut cells) = (TextColumnBuilder::default(), Cells::default());
    let mut counts = count.map(CountReader::new);
    let (mut repeat, mut totals) = (None, Totals::default());
    let mut read_tasks = |block: &Block| {
        for row in block.rows() {
            totals.note(row);
            let index = tasks.codes().len();
            match task.map(|column| row.get(column)) {
                None => tasks.push(Some(index.to_string().as_bytes()))?,
                Some(None) => return Err(name.error_at(row.line, "this row has no task")),
                Some(text) => tasks.push(text)?,
            }
            if repeat.is_none() && tasks.texts().len() <= index {
                repeat = task.and_then(|column| row.get(column)).map(|text| (row.line, quoted(text)));
            }
            counts.as_mut().map_or(Ok(()), |counts| counts.push(row))?;
        }
        Ok(())
    };
    let (mut n_rows, mut first_short_row, width) = (0, None, table.header.len());
    let mut read_cells = |block: &Block| {
        for row in block.rows() {
            // In JSON, a rater's key can first appear late.
            let is_candidate =
                |column| *candidates.get(column as usize).unwrap_or(&options.raters.is_empty());
            for cell in row.cells.iter().filter(|cell| is_candidate(cell.column)) {
                cells.labels.push(row, Some(cell))?;
                memory::push(&mut cells.rows, n_rows as i32)?;
                memory::push(&mut cells.columns, cell.column as i32)?;
            }
            first_short_row = first_short_row.or(((row.width as usize) < width).then_some(row.line));
            n_rows += 1;
        }
        ensure!(
            n_rows.max(cells.rows.len()) <= MAX_IDS,
            "a wide table can have {MAX_IDS} rows and as many votes"
        );
        Ok(())
    };
    table.consume(context, &mut [&mut read_cells, &mut read_tasks])?;

    if let Some((line, task)) = repeat.filter(|_| !is_declared) {
        return Err(neither_shape(&table, &format!("line {line} repeats the task {task}")));
    }
    if let Some(line) = totals.last_line.filter(|_| !is_declared) {
        return Err(
            name.error_at(line, "this looks like a row of totals; remove it, or pass --wide if it is a task")
        );
    }
    if let Some(line) = first_short_row {
        name.warn(
            context,
            format_args!("line {line} has fewer cells than the header; the rest count as empty"),
        );
    }
    let raters = choose_raters(context, &table, options, &candidates, &cells)?;
    merge_accents(&mut tasks)?;
    let tasks = tasks.finish(context)?;
    let counts = counts.map(|counts| counts.finish(&tasks)).transpose()?.transpose();
    let counts = counts.map_err(|fault| name.error_at(fault.line, fault.cause))?;
    let workers =
        Column::from_text(context, table.header.iter().zip(&raters).map(|(name, &is)| is.then_some(name)))?;
    let n_raters = raters.iter().filter(|&&is_rater| is_rater).count();
    if workers.ids().len() < n_raters && !is_declared {
        return Err(neither_shape(&table, "two columns have one name"));
    }

    let column_name = |column: u32| quoted(table.header.get(column as usize));
    let description = format!(
        "tasks {}, raters in {}{}",
        task.map_or("numbered by row from 0".into(), |column| format!("in {}", column_name(column))),
        listed(table.header.iter().zip(&raters).filter(|column| *column.1).map(|column| column.0)),
        count.map_or(String::new(), |column| format!(", counts in {}", column_name(column)))
    );
    let [tasks, workers, labels] = cells.into_votes(context, rules, &raters, [&tasks, &workers])?;
    Ok(VoteFile { tasks, workers, labels, counts, description })
}

impl Cells {
    /// Keeps the raters' cells, given the task of each row and the worker of each column.
    fn into_votes(
        self,
        context: &mut Context,
        rules: LabelRules,
        raters: &[bool],
        [tasks, workers]: [&Column; 2],
    ) -> Result<[Column; 3]> {
        let Self { labels, mut rows, mut columns } = self;
        let kept =
            memory::collect((0..rows.len() as i32).filter(|&at| raters[columns[at as usize] as usize]))?;
        let mut is_used = memory::zeroed::<bool>(labels.builder.texts().len())?;
        for (to, &from) in kept.iter().enumerate() {
            is_used[labels.builder.codes()[from as usize] as usize] = true;
            (rows[to], columns[to]) = (rows[from as usize], columns[from as usize]);
        }
        let labels = labels.finish(context, rules, &|code| is_used[code])?;
        let from_zero = &mut Context::default();
        from_zero.max_threads = context.max_threads;
        let mut take = |column: &Column, rows: &[i32]| column.take(from_zero, "rows", &rows[..kept.len()]);
        Ok([take(tasks, &rows)?, take(workers, &columns)?, take(&labels, &kept)?])
    }
}

/// What the header and the first rows say of the columns.
struct Plan {
    task: Option<u32>,
    count: Option<u32>,
    /// Whether each column may be a rater's.
    candidates: Vec<bool>,
}

impl Plan {
    fn new(table: &Table, options: &TableOptions) -> Result<Self> {
        let mut roles = Roles::new(table, options, true)?;
        let mut candidates = memory::filled(table.header.len(), options.raters.is_empty())?;
        for rater in &options.raters {
            let column = roles.named(rater)?;
            candidates[roles.take(column) as usize] = true;
        }
        // Beside named tasks, or raters named by letter, `n` can mean something else.
        let is_unlike_patterns = table
            .header
            .iter()
            .any(|name| Role::Task.rank(name).is_some() || name.eq_ignore_ascii_case(b"m"));
        let count =
            if is_unlike_patterns && !roles.has_sure_count() { None } else { roles.find(Role::Count)? };
        let task = match roles.find(Role::Task)? {
            None if !candidates.is_empty() && roles.is_free(0) && first_column_names_rows(table)? => {
                Some(roles.take(0))
            }
            task => task,
        };
        if options.raters.is_empty() {
            (0..).zip(&mut candidates).for_each(|(column, candidate)| *candidate = roles.is_free(column));
        }
        Ok(Self { task, count, candidates })
    }
}

/// Whether the first column has no name, or holds mostly values that the others lack.
fn first_column_names_rows(table: &Table) -> Result<bool> {
    if matches!(&*plain_name(table.header.get(0)), "" | "unnamed0") {
        return Ok(true);
    }
    let (mut values, mut firsts) = (TextColumnBuilder::default(), TextColumnBuilder::default());
    for row in table.sample() {
        let Some(first) = row.get(0) else { return Ok(false) };
        firsts.code(&loose(first))?;
        row.texts().skip(1).try_for_each(|text| values.code(&loose(text)).map(drop))?;
    }
    let (labels, distinct, rows) = (values.texts().len(), firsts.texts().len(), table.sample().len());
    values.extend(firsts.texts().map(Some))?;
    let own = values.texts().len() - labels;
    // Numbered rows can share their first few numbers with the labels.
    Ok(own > 1 && 2 * own > distinct || distinct == rows && (own > 0 || rows > 8))
}

/// Finds a spreadsheet's row of totals: the last row, and the only one that starts with such a word.
#[derive(Default)]
struct Totals {
    rows: usize,
    last_line: Option<u64>,
}

impl Totals {
    fn note(&mut self, row: Row) {
        let start = row.text(&row.cells[0]);
        let is_total = ["total", "totals", "sum", "grand total"]
            .iter()
            .any(|word| start.eq_ignore_ascii_case(word.as_bytes()));
        self.rows += usize::from(is_total);
        self.last_line = (is_total && self.rows == 1).then_some(row.line);
    }
}

/// Whether each column is a rater's.
fn choose_raters(
    context: &mut Context,
    table: &Table,
    options: &TableOptions,
    candidates: &[bool],
    cells: &Cells,
) -> Result<Vec<bool>> {
    let width = table.header.len();
    let is_candidate = |column: usize| *candidates.get(column).unwrap_or(&options.raters.is_empty());
    if !options.raters.is_empty() {
        return memory::collect((0..width).map(is_candidate));
    }
    let roles = Roles::new(table, options, true)?;
    let mut raters = share_labels(&cells.labels.builder, &cells.columns, width)?;
    if options.wide && raters.iter().enumerate().all(|(column, &shares)| !shares || !is_candidate(column)) {
        raters.fill(true);
    }
    let is_open = |column: usize| is_candidate(column) && roles.is_free(column as u32);
    for (column, (is_rater, name)) in raters.iter_mut().zip(table.header.iter()).enumerate() {
        *is_rater &= is_open(column) && !name.is_empty() && Role::Gold.rank(name).is_none();
    }
    if raters.iter().filter(|&&is_rater| is_rater).count() < if options.wide { 1 } else { 2 } {
        return Err(neither_shape(table, "no two columns have labels in common"));
    }
    let others = (0..width).filter(|&column| is_open(column) && !raters[column]);
    if others.clone().next().is_some() {
        let names = listed(others.map(|column| table.header.get(column)));
        table.name.warn(
            context,
            format_args!("left out as not a rater's: {names}; --raters or --ignore settles it"),
        );
    }
    Ok(raters)
}

fn neither_shape(table: &Table, cause: &str) -> Error {
    let message = format!(
        "the columns are {}. None is named worker or label, and they do not look like one for each rater, \
         since {cause}. Name them with --task-column, --worker-column and --label-column, or with --raters; \
         pass --no-header if this line is data",
        listed(table.header.iter())
    );
    table.name.error_at(table.header_line, message)
}
