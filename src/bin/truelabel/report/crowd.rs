//! The page for a crowd's votes.

use super::figures::{classes_to_map, heat_map_note};
use super::{Cell, Figure, Page, Section, title_of, warnings_of};
use crate::commands::Crowd;
use crate::names::{counted, grouped, in_order, percent, short, top};
use truelabel::quality::{self, Intervals, noise_matrices};
use truelabel::{Context, Result, memory};

/// With more workers than both together, only this many of the worst and of the best are listed.
const LISTED_WORKERS: [usize; 2] = [16, 8];
const LISTED_TASKS: usize = 10;
/// A task with this confidence is not worth sending back.
const SETTLED: f64 = 0.99;
/// The classes in the crowd's heat map, and in a worker's.
const MAPPED_CLASSES: [usize; 2] = [12, 6];
const MAPPED_WORKERS: usize = 4;
/// A heat map is cut from a whole matrix, which with more classes would take too much memory.
const MOST_CLASSES_TO_MAP: usize = 4096;

pub fn of_crowd(context: &mut Context, crowd: &Crowd) -> Result<Page> {
    let model = &crowd.model;
    let intervals = crowd.intervals(context)?;
    let interval =
        |class: usize| Cell::interval(intervals.as_ref().map(|intervals| &intervals.priors[class]));
    let shares = Figure::shares(
        model.priors(),
        &|class| crowd.class(class),
        (interval_heading(&intervals), &interval),
    );
    let confidences =
        || (0..model.n_tasks()).filter_map(|task| Some((model.verdict(task)?.confidence, crowd.count(task))));
    let mut sections = vec![
        Section::new("Class shares", "The estimated shares of the true classes.", shares),
        Section::new(
            "Confidence",
            "How sure the fit is of each task's label.",
            Figure::histogram(confidences(), "tasks"),
        ),
        workers(crowd, &intervals),
    ];
    if model.n_workers() > LISTED_WORKERS.iter().sum() {
        let accuracies =
            Figure::histogram(crowd.workers.iter().map(|worker| (worker.accuracy, 1.0)), "workers");
        sections.push(Section::new("All workers", "Their estimated accuracy.", accuracies).wide());
    }
    let tasks = tasks_to_send_back(context, crowd)?;
    if model.n_classes() <= MOST_CLASSES_TO_MAP {
        let [pooled, by_worker] = confusion(context, crowd)?;
        sections.extend([pooled, tasks, by_worker]);
    } else {
        sections.push(tasks.wide());
    }

    let votes = crowd.annotations.votes().tasks().map(|(task, votes)| votes.len() as f64 * crowd.count(task));
    let tasks = (0..model.n_tasks()).map(|task| crowd.count(task));
    let mut facts = vec![
        (grouped(votes.sum::<f64>().round() as usize), "votes"),
        (grouped(tasks.sum::<f64>().round() as usize), "tasks"),
        (grouped(model.n_workers()), "workers"),
        (grouped(model.n_classes()), "classes"),
    ];
    let (sure, all) = confidences().fold((0.0, 0.0), |(sure, all), (confidence, count)| {
        (if confidence >= 0.9 { sure + count } else { sure }, all + count)
    });
    facts.push((percent(sure / all), "of tasks at least 90% sure"));
    facts.extend(crowd.agreement.map(|alpha| (format!("{alpha:.2}"), "Krippendorff's alpha")));
    let (title, subtitle) = (title_of(&crowd.arguments.file), crowd.convergence());
    Ok(Page { title, subtitle, facts, warnings: warnings_of(context), sections })
}

fn interval_heading(intervals: &Option<Intervals>) -> &'static str {
    if intervals.is_some() { "95% interval" } else { "" }
}

fn workers(crowd: &Crowd, intervals: &Option<Intervals>) -> Section {
    let (records, [n_worst, n_best]) = (&crowd.workers, LISTED_WORKERS);
    let interval = |worker: usize| intervals.as_ref().map(|intervals| &intervals.accuracy[worker]);
    let bounds = |worker: usize| match (records[worker].accuracy, interval(worker)) {
        (accuracy, Some(interval)) if !accuracy.is_nan() => (interval.low, interval.high),
        (accuracy, _) => (accuracy, accuracy),
    };
    // Choosing by the interval keeps out those who are at the ends only by luck.
    let mut worst = top(records.len(), n_worst, |worker| -bounds(worker).1);
    let mut best =
        top(
            records.len(),
            n_best,
            |worker| if worst.contains(&worker) { f64::NAN } else { bounds(worker).0 },
        );
    let between =
        records.iter().filter(|record| record.answers > 0.0).count().saturating_sub(worst.len() + best.len());
    if between == 0 {
        worst.append(&mut best);
    }
    let rows = |mut workers: Vec<usize>| {
        workers.sort_by(|&a, &b| records[a].accuracy.total_cmp(&records[b].accuracy));
        workers.into_iter().map(|worker| {
            let record = &records[worker];
            vec![
                Cell::Text(crowd.worker(worker)),
                Cell::count(record.answers),
                Cell::estimate(record.accuracy, interval(worker)),
                Cell::percent(record.accuracy),
                Cell::interval(interval(worker)),
                Cell::Number(format!("{:.2}", record.informedness)),
            ]
        })
    };
    let gap = (between > 0).then(|| {
        vec![Cell::Gap(format!("{} between; “truelabel workers” lists all", counted(between, "worker")))]
    });
    let headings =
        ["Worker", "Answers", "0 to 100%", "Accuracy", interval_heading(intervals), "Informedness"];
    let note = "Least accurate first. Informedness is 1 for always right, 0 for guessing, and below 0 for swapping classes.";
    Section::new(
        "Workers",
        note,
        Figure::table(&headings, rows(worst).chain(gap).chain(rows(best)).collect()),
    )
    .wide()
}

fn confusion(context: &mut Context, crowd: &Crowd) -> Result<[Section; 2]> {
    let (model, name) = (&crowd.model, |class| crowd.class(class));
    let order = in_order(&model.names().classes)?;
    let mut map = |worker: Option<usize>| {
        let noise = noise_matrices(context, model, worker)?.noise_matrix;
        let classes =
            classes_to_map(&noise, model.priors(), &order, MAPPED_CLASSES[usize::from(worker.is_some())]);
        let caption = worker.map(|worker| crowd.worker(worker)).unwrap_or_default();
        let pairs = worker.map_or(0..model.pairs().len(), |worker| model.pairs().of_worker(worker));
        let is_seen =
            |class: usize| pairs.clone().map(|pair| model.pair_counts(pair)[class]).sum::<f64>() >= 0.5;
        Ok((
            Figure::heat_map(caption, &noise, &classes, &name, &is_seen),
            heat_map_note(classes.len(), order.len()),
        ))
    };
    let (pooled, note) = map(None)?;
    let maps = crowd.worst_workers(MAPPED_WORKERS)?.into_iter().map(|worker| map(Some(worker)));
    let (figures, mut notes): (_, Vec<_>) = maps.collect::<Result<_>>()?;
    let title = "Confusion of the least accurate workers";
    Ok([
        Section::new("Confusion of the crowd", note, pooled),
        Section { title, note: notes.pop().unwrap_or_default(), is_wide: true, figures },
    ])
}

fn tasks_to_send_back(context: &mut Context, crowd: &Crowd) -> Result<Section> {
    let model = &crowd.model;
    let report = quality::task_report(context, model)?;
    let mut votes = memory::zeroed::<u32>(model.n_tasks())?;
    crowd.annotations.votes().tasks().for_each(|(task, its_votes)| votes[task] = its_votes.len() as u32);
    let tasks = top(report.len(), LISTED_TASKS, |task| {
        if report[task].confidence < SETTLED { report[task].gain } else { f64::NAN }
    });
    let rows = tasks.into_iter().map(|task| {
        let (posterior, label) = (model.posterior(task), model.verdict(task).map(|verdict| verdict.class));
        let rival =
            top(posterior.len(), 2, |class| posterior[class]).into_iter().find(|&class| Some(class) != label);
        let name =
            |class: Option<usize>| Cell::Text(class.map(|class| crowd.class(class)).unwrap_or_default());
        let id = Cell::Text(short(model.names().tasks.get(task)));
        vec![
            id,
            Cell::count(votes[task].into()),
            name(label),
            Cell::percent(report[task].confidence),
            name(rival),
        ]
    });
    let table = Figure::table(&["Task", "Votes", "Label", "Confidence", "Or else"], rows.collect());
    Ok(Section::new("Tasks to send back", "Where one more vote would help the most.", table))
}
