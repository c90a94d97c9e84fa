//! `aggregate` and `predict`: a label for each task.

use super::{Crowd, Run, crowd};
use crate::arguments::Aggregate;
use crate::names::{counted, in_order, percent};
use crate::report;
use truelabel::dawid_skene::Model;
use truelabel::{Result, quality};

pub fn aggregate(mut run: Run, arguments: &Aggregate) -> Result<()> {
    let crowd = Crowd::fit(&mut run, &arguments.fit)?;
    let model = &crowd.model;
    if let Some(path) = &arguments.score {
        let gold = crowd::gold(run.context, path, &arguments.fit, &model.names().classes)?;
        let scores = quality::score(run.context, model, &gold)?;
        let (accuracy, tasks) = (percent(scores.accuracy), counted(scores.n_tasks, "task"));
        let (f1, log_loss) = (scores.macro_f1, scores.log_loss);
        run.terminal
            .say("score", &format!("{accuracy} of {tasks} right, macro F1 {f1:.3}, log-loss {log_loss:.3}"));
    }
    if let Some(path) = &arguments.report {
        report::of_crowd(run.context, &crowd)?.write(path)?;
    }
    write_labels(&mut run, model, arguments.probas)
}

fn write_labels(run: &mut Run, model: &Model, with_probas: bool) -> Result<()> {
    let names = model.names();
    let mut doubts = truelabel::memory::zeroed::<[bool; 2]>(model.n_tasks())?;
    model.write_verdicts(run.context, &mut doubts, |verdict| {
        [verdict.is_none(), verdict.is_some_and(|v| v.tied)]
    })?;
    for (kind, (topic, meaning)) in
        [("no votes", "left without a label"), ("ties", "given the first of the tied classes")]
            .into_iter()
            .enumerate()
    {
        let count = doubts.iter().filter(|doubt| doubt[kind]).count();
        if count > 0 {
            run.terminal.say(topic, &format!("{} {meaning}", counted(count, "task")));
        }
    }

    let tasks = in_order(&names.tasks)?;
    let classes = if with_probas { in_order(&names.classes)? } else { Vec::new() };
    let mut header = Vec::from(["task", "label", "confidence"].map(String::from));
    header.extend(classes.iter().map(|&class| format!("p_{}", names.classes.get(class as usize))));
    run.write_table(&header, tasks.len(), |row, cells| {
        let task = tasks[row] as usize;
        cells.id(names.tasks.get(task));
        match model.verdict(task) {
            Some(verdict) => cells.id(names.classes.get(verdict.class)).number(verdict.confidence),
            None => cells.empty().empty(),
        };
        classes.iter().for_each(|&class| _ = cells.number(model.posterior(task)[class as usize]));
    })
}
