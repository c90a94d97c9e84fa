//! A table with a row for each task and a column for each rater.

use super::VoteFile;
use super::counts::CountReader;
use super::footer::Footer;
use super::raters;
use super::shapes::{self, neither_shape};
use crate::annotations::{Column, MAX_IDS, TextColumnBuilder, TextTable};
use crate::error::ensure;
use crate::io::TableOptions;
use crate::io::input::{listed, quoted};
use crate::io::labels::{LabelReader, LabelRules};
use crate::io::roles::{Role, Roles, is_unnamed};
use crate::io::spelling::{loose, match_names, merge_accents, number, stem_and_number};
use crate::io::table::{Block, Table};
use crate::{Context, Result, memory};

/// The cells that may be votes.
#[derive(Default)]
struct Cells {
    labels: LabelReader,
    rows: Vec<i32>,
    columns: Vec<i32>,
}

pub fn read(
    context: &mut Context,
    mut table: Table,
    rules: LabelRules,
    model_workers: Option<&TextTable>,
) -> Result<VoteFile> {
    let LabelRules { name, options, .. } = rules;
    // A row of votes can be the same as a header of numbers.
    if table.header.iter().any(|name| !name.is_empty() && number(name).is_none())
        && !shapes::are_named_as_labels(&table, &memory::collect(0..table.header.len() as u32)?)?
    {
        table.skip_repeated_headers();
    }
    let Plan { task, count, candidates } =
        Plan::new(context, &table, options, &veterans(&table, model_workers)?)?;
    // In JSON, a rater's key can first appear late.
    let is_candidate = |column: usize| *candidates.get(column).unwrap_or(&options.raters.is_empty());
    let used = (0..).zip(&candidates).map(|(column, &is_candidate)| is_candidate || task == Some(column));
    table.refuse_nested(memory::collect(used)?, options.raters.is_empty());
    task.inspect(|&task| table.recognise_missing_ids(task, options));
    let is_declared = options.wide || !options.raters.is_empty();
    let (mut tasks, mut cells) = (TextColumnBuilder::default(), Cells::default());
    let mut counts = count.map(CountReader::new);
    let (mut repeat, mut after_gap, mut footer) = (None, None, Footer::default());
    let mut read_tasks = |block: &Block| {
        for row in block.rows() {
            let index = tasks.codes().len();
            footer.note(row, task.and_then(|column| row.get(column)));
            match task.map(|column| row.get(column)) {
                None => {
                    after_gap =
                        after_gap.or((row.empty_rows_before > 0 && index > 0).then_some((row.line, index)));
                    tasks.push(Some(index.to_string().as_bytes()))?
                }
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
            for cell in row.cells.iter().filter(|cell| is_candidate(cell.column as usize)) {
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
    let refuse_footer = |line: Option<u64>| match line.filter(|_| !options.wide) {
        Some(line) => {
            Err(name
                .error_at(line, "this looks like a row of totals; remove it, or pass --wide if it is a task"))
        }
        None => Ok(()),
    };
    refuse_footer(footer.total())?;
    if let Some(line) = first_short_row {
        name.warn(
            context,
            format_args!("line {line} has fewer cells than the header; the rest count as empty"),
        );
    }
    if let Some((line, task)) = after_gap.filter(|_| count.is_none()) {
        name.warn(
            context,
            format_args!(
                "empty rows get no number, so line {line} is task {task}; to keep them, add a column of ids"
            ),
        );
    }
    let mut raters = memory::collect((0..table.header.len()).map(is_candidate))?;
    if options.raters.is_empty() {
        let known = [&raters[..], &veterans(&table, model_workers)?];
        raters = raters::choose(context, &table, rules, known, (&cells.labels.builder, &cells.columns))?;
        shapes::refuse_pairs(&table, &raters)?;
    }
    refuse_footer(
        footer.figures(&TextTable::from_texts(cells.labels.builder.texts())?, cells.votes(&raters))?,
    )?;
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

/// Whether each column has the name of one of a model's workers.
fn veterans(table: &Table, workers: Option<&TextTable>) -> Result<Vec<bool>> {
    let found = match_names(table.header.iter(), workers.unwrap_or(&TextTable::default()))?;
    memory::collect(found.iter().map(Option::is_some))
}

impl Cells {
    /// The row and the label's number of each of the raters' cells.
    fn votes(&self, raters: &[bool]) -> impl Iterator<Item = (usize, usize)> {
        let cells = self.rows.iter().zip(self.labels.builder.codes()).zip(&self.columns);
        cells
            .filter(|&(_, &column)| raters[column as usize])
            .map(|((&row, &label), _)| (row as usize, label as usize))
    }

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
    fn new(context: &mut Context, table: &Table, options: &TableOptions, veterans: &[bool]) -> Result<Self> {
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
        let named = roles.find(Role::Task)?;
        let may_guess = named.is_none() && veterans.first() == Some(&false) && roles.is_free(0);
        let task = if may_guess && first_column_names_rows(table)? { Some(roles.take(0)) } else { named };
        if !options.raters.is_empty() {
            return Ok(Self { task, count, candidates });
        }
        (0..).zip(&mut candidates).for_each(|(column, candidate)| *candidate = roles.is_free(column));
        let columns =
            memory::collect((0..candidates.len() as u32).filter(|&column| candidates[column as usize]))?;
        let is_sure_header = options.header.is_some()
            || table.is_json()
            || named.or(count).is_some()
            || veterans.contains(&true)
            || table.header.iter().next().is_some_and(is_unnamed);
        if !is_sure_header && shapes::are_named_as_labels(table, &columns)? {
            shapes::doubt_header(context, table, &columns)?;
        }
        if !options.wide && !veterans.contains(&true) {
            shapes::refuse_tallies(table, &columns)?;
            task.filter(|_| named.is_none())
                .map_or(Ok(()), |task| shapes::doubt_orientation(context, table, task))?;
        }
        Ok(Self { task, count, candidates })
    }
}

/// Whether the first column has no name, or holds mostly values that the others lack.
fn first_column_names_rows(table: &Table) -> Result<bool> {
    if is_unnamed(table.header.get(0)) {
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
    let mut stems = table.header.iter().map(|name| Some(stem_and_number(name)?.0));
    let is_named_as_next = stems.next().flatten().is_some_and(|stem| stems.next() == Some(Some(stem)));
    // Numbered rows can share their first few numbers with the labels.
    Ok(own > 1 && 2 * own > distinct || distinct == rows && (own > 0 && !is_named_as_next || rows > 8))
}
