//! `issues` and `noise`: one label for each example, and a classifier's probabilities.

use super::crowd::class_shares;
use super::{Run, blame};
use crate::arguments::{ExampleTables, FILTERS, Issues, Noise, name_of};
use crate::names::{counted, percent, short};
use crate::{files, report};
use truelabel::annotations::Id;
use truelabel::io::{ExampleFiles, read_examples};
use truelabel::noise::{Examples, IssueOptions, LatentOptions, Matrix, Summary};
use truelabel::{Result, Warning};

pub fn issues(mut run: Run, arguments: &Issues) -> Result<()> {
    let files = read(&mut run, &arguments.files)?;
    let examples = check(&mut run, &arguments.files, &files)?;
    let options =
        IssueOptions { filter: arguments.filter_by, score: arguments.rank_by, ..IssueOptions::default() };
    let issues = examples.rank_issues(run.context, &options)?;
    let (share, filter) =
        (percent(issues.len() as f64 / examples.rows() as f64), name_of(FILTERS, options.filter));
    run.terminal.say("flagged", &format!("{} ({share}), by {filter}", counted(issues.len(), "label")));
    let (latent, joint) = examples.estimate_latent(run.context, &LatentOptions::default())?;
    warn_if_unrelated(&mut run, &joint, examples.classes());
    let summary = Summary::new(run.context, &joint, Some(examples.rows()))?;
    summarise(&run, &files, &latent.py, &summary)?;
    if let Some(path) = &arguments.report {
        let findings = report::Findings {
            arguments,
            files: &files,
            issues: &issues,
            latent: &latent,
            summary: &summary,
        };
        report::of_classifier(run.context, &findings)?.write(path)?;
    }

    let mut header = Vec::from(["row", "given", "suggested", "score"].map(String::from));
    header.extend(files.tasks.as_ref().map(|_| "task".into()));
    let class = |class: usize| files.class_labels.get(class);
    run.write_table(&header, issues.len(), |index, cells| {
        let issue = &issues[index];
        cells.number(issue.row as f64).text(class(files.labels[issue.row] as usize));
        cells.text(class(issue.suggested)).number(issue.score);
        if let Some(tasks) = &files.tasks {
            cells.id(tasks.ids().get(tasks.codes()[issue.row] as usize));
        }
    })
}

pub fn noise(mut run: Run, arguments: &Noise) -> Result<()> {
    let files = read(&mut run, &arguments.files)?;
    let examples = check(&mut run, &arguments.files, &files)?;
    let options =
        LatentOptions { py_method: arguments.py_method, converge: arguments.converge, ..Default::default() };
    let (latent, joint) = examples.estimate_latent(run.context, &options)?;
    warn_if_unrelated(&mut run, &joint, examples.classes());
    summarise(&run, &files, &latent.py, &Summary::new(run.context, &joint, Some(examples.rows()))?)?;
    let header = ["true", "given", "prior", "noise", "inverse_noise", "count"].map(String::from);
    let k = examples.classes();
    run.write_table(&header, k * k, |row, cells| {
        let (truth, given) = (row / k, row % k);
        cells
            .text(files.class_labels.get(truth))
            .text(files.class_labels.get(given))
            .number(latent.py[truth]);
        cells
            .number(latent.noise_matrix.row(given)[truth])
            .number(latent.inverse_noise_matrix.row(truth)[given]);
        cells.number(joint.row(given)[truth]);
    })
}

fn read(run: &mut Run, arguments: &ExampleTables) -> Result<ExampleFiles> {
    let (labels, probabilities) = (files::open(&arguments.labels)?, files::open(&arguments.probs)?);
    let files = read_examples(run.context, labels, probabilities, &arguments.table.options())?;
    let (examples, classes) =
        (counted(files.labels.len(), "example"), counted(files.probabilities.classes, "class"));
    run.terminal.say("read", &format!("{examples}, {classes}"));
    Ok(files)
}

fn check<'a>(run: &mut Run, arguments: &ExampleTables, files: &'a ExampleFiles) -> Result<Examples<'a>> {
    let probabilities = &files.probabilities;
    run.context.layout = probabilities.layout;
    Examples::new(run.context, &files.labels, probabilities.values.floats(), probabilities.classes)
        .map_err(|error| blame(&arguments.probs, error))
}

/// Warns unless Cohen's kappa of the confident joint is clearly above 0.
fn warn_if_unrelated(run: &mut Run, joint: &Matrix, classes: usize) {
    let given = |class: usize| joint.row(class).iter().sum::<f64>();
    let found = |class: usize| (0..classes).map(|row| joint.row(row)[class]).sum::<f64>();
    let total: f64 = (0..classes).map(given).sum();
    let agreed: f64 = (0..classes).map(|class| joint.row(class)[class]).sum();
    let by_chance = (0..classes).map(|class| given(class) * found(class)).sum::<f64>() / total;
    if (agreed - by_chance) / (total - by_chance) < (2.0 / total.sqrt()).min(0.25) {
        let message = "the classifier agrees with the labels no better than chance; are the rows and the classes in the same order in both files?";
        run.context.warn(Warning::OddInput, message);
    }
}

fn summarise(run: &Run, files: &ExampleFiles, prior: &[f64], summary: &Summary) -> Result<()> {
    let name = |class: usize| short(Id::Text(files.class_name(class)));
    run.terminal
        .say("noise", &format!("an estimated {} of the labels are wrong", percent(1.0 - summary.health())));
    run.terminal.say("class shares", &class_shares(prior, &name));
    let overlaps = summary.overlaps(false, 3)?.into_iter().filter(|pair| pair.count > 0);
    let overlaps: Vec<_> = overlaps
        .map(|pair| format!("{} and {} ({})", name(pair.first), name(pair.second), pair.count))
        .collect();
    if !overlaps.is_empty() {
        run.terminal.say("most confused", &overlaps.join(", "));
    }
    Ok(())
}
