//! The column that says how many times each task counts.

use crate::annotations::Column;
use crate::io::input::quoted;
use crate::io::spelling::number;
use crate::io::table::Row;
use crate::{Result, memory};

/// Gathers one count for each row.
pub struct CountReader {
    column: u32,
    counts: Vec<(f64, u64)>,
    fault: Option<Fault>,
}

/// Why a column holds no counts.
pub struct Fault {
    pub line: u64,
    pub cause: String,
}

impl CountReader {
    pub fn new(column: u32) -> Self {
        Self { column, counts: Vec::new(), fault: None }
    }

    pub fn push(&mut self, row: Row) -> Result<()> {
        if self.fault.is_some() {
            return Ok(());
        }
        let text = row.get(self.column).unwrap_or_default();
        let has_thousands = matches!(text, [b'1'..=b'9', .., b',', _, _, _]);
        let cause = match number(text) {
            Some(_) if has_thousands => "could have a decimal comma or a thousands comma",
            Some(count) if count >= 0.0 => return memory::push(&mut self.counts, (count, row.line)),
            _ => "is not a number of at least 0",
        };
        self.fault = Some(Fault { line: row.line, cause: format!("the count {} {cause}", quoted(text)) });
        Ok(())
    }

    /// The count of each task, given each row's task.
    pub fn finish(self, tasks: &Column) -> Result<std::result::Result<Vec<f64>, Fault>> {
        if let Some(fault) = self.fault {
            return Ok(Err(fault));
        }
        let mut by_task = memory::filled(tasks.ids().len(), f64::NAN)?;
        for (&task, (count, line)) in tasks.codes().iter().zip(self.counts) {
            let earlier = std::mem::replace(&mut by_task[task as usize], count);
            if !earlier.is_nan() && earlier != count {
                let task = tasks.ids().get(task as usize).quoted(0);
                return Ok(Err(Fault {
                    line,
                    cause: format!("task {task} has two counts, {earlier} and {count}"),
                }));
            }
        }
        Ok(Ok(by_task))
    }
}
