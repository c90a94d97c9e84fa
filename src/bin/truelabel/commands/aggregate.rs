//! `aggregate`: a label for each task.

use super::{Crowd, Run};
use crate::arguments::Aggregate;
use crate::names::{counted, in_order, percent};
use crate::{files, report};
use truelabel::annotations::Ids;
use truelabel::dawid_skene::Posteriors;
use truelabel::{Result, memory, quality};

pub fn aggregate(mut run: Run, arguments: &Aggregate) -> Result<()> {
    let crowd = Crowd::fit(&mut run, &arguments.fit, arguments.score.as_deref())?;
    let model = &crowd.model;
    if let Some(gold) = &crowd.held_out {
        let scores = quality::score(run.context, model, gold)?;
        let (accuracy, tasks) = (percent(scores.accuracy), counted(scores.n_tasks, "task"));
        let (f1, log_loss) = (scores.macro_f1, scores.log_loss);
        run.terminal.answer(
            "score",
            &format!("{accuracy} of {tasks} right, macro F1 {f1:.3}, log-loss {log_loss:.3}"),
        );
    }
    if let Some(path) = &arguments.save {
        files::write(Some(path), |writer| model.write_to(writer))?;
    }
    if let Some(path) = &arguments.report {
        report::of_crowd(run.context, &crowd)?.write(path)?;
    }
    write_labels(&mut run, model, [&model.names().tasks, &model.names().classes], arguments.probas)
}

pub fn write_labels(
    run: &mut Run,
    posteriors: &Posteriors,
    [tasks, classes]: [&Ids; 2],
    with_probas: bool,
) -> Result<()> {
    let mut verdicts = memory::zeroed::<(f64, u32, bool)>(tasks.len())?;
    posteriors.write_verdicts(run.context, &mut verdicts, |verdict| {
        verdict
            .map_or((f64::NAN, 0, false), |verdict| (verdict.confidence, verdict.class as u32, verdict.tied))
    })?;
    let unlabelled = verdicts.iter().filter(|(confidence, ..)| confidence.is_nan()).count();
    let tied = verdicts.iter().filter(|(.., tied)| *tied).count();
    for (topic, count, fate) in [
        ("no votes", unlabelled, "left without a label"),
        ("ties", tied, "given the first of the tied classes"),
    ] {
        if count > 0 {
            run.terminal.say(topic, &format!("{} {fate}", counted(count, "task")));
        }
    }

    let rows = in_order(tasks)?;
    let columns = if with_probas { in_order(classes)? } else { Vec::new() };
    let mut header = Vec::from(["task", "label", "confidence"].map(String::from));
    header.extend(columns.iter().map(|&class| format!("p_{}", classes.get(class as usize))));
    run.write_table(&header, rows.len(), |row, cells| {
        let task = rows[row] as usize;
        cells.id(tasks.get(task));
        match verdicts[task] {
            (confidence, ..) if confidence.is_nan() => cells.empty().empty(),
            (confidence, class, _) => cells.id(classes.get(class as usize)).number(confidence),
        };
        columns.iter().for_each(|&class| _ = cells.number(posteriors.posterior(task)[class as usize]));
    })
}
