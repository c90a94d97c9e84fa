//! `workers`: a row for each worker.

use super::{Crowd, Run};
use crate::arguments::Workers;
use crate::names::in_order;
use truelabel::{Result, quality};

const COLUMNS: [&str; 8] = [
    "worker",
    "answers",
    "accuracy",
    "accuracy_low",
    "accuracy_high",
    "informedness",
    "information",
    "copy_of",
];

pub fn workers(mut run: Run, arguments: &Workers) -> Result<()> {
    let crowd = Crowd::fit(&mut run, &arguments.fit, None)?;
    let names = crowd.model.names();
    let intervals = crowd.intervals(run.context)?;
    let originals = crowd.near_copies(run.context)?;
    let rates = arguments.per_class.then(|| quality::class_rates(run.context, &crowd.model)).transpose()?;
    let (workers, classes) = (in_order(&names.workers)?, in_order(&names.classes)?);
    let mut header = Vec::from(COLUMNS.map(String::from));
    for class in
        classes.iter().filter(|_| arguments.per_class).map(|&class| names.classes.get(class as usize))
    {
        header.extend([format!("sensitivity_{class}"), format!("specificity_{class}")]);
    }
    run.write_table(&header, workers.len(), |row, cells| {
        let worker = workers[row] as usize;
        let record = &crowd.workers[worker];
        cells.id(names.workers.get(worker)).number(record.answers).number(record.accuracy);
        match &intervals {
            Some(intervals) => {
                cells.number(intervals.accuracy[worker].low).number(intervals.accuracy[worker].high)
            }
            None => cells.empty().empty(),
        };
        cells.number(record.informedness).number(record.information);
        match originals[worker] as usize {
            original if original == worker => cells.empty(),
            original => cells.id(names.workers.get(original)),
        };
        let Some(rates) = &rates else { return };
        for at in classes.iter().map(|&class| worker * classes.len() + class as usize) {
            cells.number(rates.sensitivity[at]).number(rates.specificity[at]);
        }
    })
}
