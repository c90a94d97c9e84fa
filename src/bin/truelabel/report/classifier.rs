//! The page for labels that were checked against a classifier.

use super::figures::{classes_to_map, heat_map_note};
use super::{Cell, Figure, Page, Section, title_of, warnings_of};
use crate::arguments::{FILTERS, Issues, name_of};
use crate::names::{counted, grouped, percent, short};
use truelabel::annotations::Id;
use truelabel::io::ExampleFiles;
use truelabel::noise::{Issue, Latent, Summary};
use truelabel::{Context, Result, memory};

const MAPPED_CLASSES: usize = 12;
const LISTED_CLASSES: usize = 12;
const LISTED_ISSUES: usize = 20;

pub struct Findings<'a> {
    pub arguments: &'a Issues,
    pub files: &'a ExampleFiles,
    pub issues: &'a [Issue],
    pub latent: &'a Latent,
    pub summary: &'a Summary,
}

impl Findings<'_> {
    fn class(&self, class: usize) -> String {
        short(Id::Text(self.files.class_name(class)))
    }
}

pub fn of_classifier(context: &Context, findings: &Findings) -> Result<Page> {
    let Findings { arguments, files, issues, latent, summary } = *findings;
    let (name, k) = (|class| findings.class(class), latent.py.len());
    let mapped =
        classes_to_map(&latent.noise_matrix, &latent.py, &memory::collect(0..k as u32)?, MAPPED_CLASSES);
    let noise = Figure::heat_map(String::new(), &latent.noise_matrix, &mapped, &name, &|_| true);
    let support = files
        .labels
        .iter()
        .enumerate()
        .map(|(row, &label)| (files.probabilities.get(row, label as usize), 1.0));
    let sections = vec![
        Section::new("Noise matrix", heat_map_note(mapped.len(), k), noise),
        overlaps(findings)?,
        noisiest_classes(findings)?,
        Section::new(
            "Support for the labels",
            "The probability that the classifier gives each label.",
            Figure::histogram(support, "examples"),
        ),
        worst_labels(findings),
    ];
    let facts = vec![
        (grouped(files.labels.len()), "examples"),
        (grouped(k), "classes"),
        (grouped(issues.len()), "labels flagged"),
        (percent(1.0 - summary.health()), "estimated to be wrong"),
    ];
    let (probs, filter) = (title_of(&arguments.files.probs), name_of(FILTERS, arguments.filter_by));
    let (title, subtitle) =
        (title_of(&arguments.files.labels), format!("checked against {probs}, by {filter}"));
    Ok(Page { title, subtitle, facts, warnings: warnings_of(context), sections })
}

fn overlaps(findings: &Findings) -> Result<Section> {
    let pairs = findings.summary.overlaps(false, LISTED_CLASSES)?;
    let rows = pairs.iter().filter(|pair| pair.count > 0).map(|pair| {
        let [first, second] = [pair.first, pair.second].map(|class| Cell::Text(findings.class(class)));
        vec![first, second, Cell::Bar(100.0 * pair.share / pairs[0].share), Cell::count(pair.count as f64)]
    });
    let table = Figure::table(&["Class", "Class", "", "Examples"], rows.collect());
    Ok(Section::new(
        "Overlapping classes",
        "Pairs that are taken for each other, in either direction.",
        table,
    ))
}

fn noisiest_classes(findings: &Findings) -> Result<Section> {
    let classes = findings.summary.classes()?;
    let rows = classes.iter().take(LISTED_CLASSES).map(|class| {
        let length = 100.0 * class.noise / classes[0].noise.max(f64::MIN_POSITIVE);
        let share = Cell::percent(findings.latent.py[class.class]);
        vec![Cell::Text(findings.class(class.class)), Cell::Bar(length), Cell::percent(class.noise), share]
    });
    let table = Figure::table(&["Label", "", "Wrong", "True share"], rows.collect());
    Ok(Section::new("Noisiest labels", "How many of the examples with each label belong elsewhere.", table))
}

fn worst_labels(findings: &Findings) -> Section {
    let Findings { files, issues, .. } = *findings;
    let rows = issues.iter().take(LISTED_ISSUES).map(|issue| {
        let task =
            files.tasks.as_ref().map(|tasks| short(tasks.ids().get(tasks.codes()[issue.row] as usize)));
        let classes = [files.labels[issue.row] as usize, issue.suggested].into_iter().flat_map(|class| {
            [Cell::Text(findings.class(class)), Cell::percent(files.probabilities.get(issue.row, class))]
        });
        [Cell::Text(issue.row.to_string()), Cell::Text(task.unwrap_or_default())]
            .into_iter()
            .chain(classes)
            .collect()
    });
    let rest = issues.len().saturating_sub(LISTED_ISSUES);
    let gap = (rest > 0).then(|| vec![Cell::Gap(format!("{} in the results", counted(rest, "more label")))]);
    let id = if files.tasks.is_some() { "Id" } else { "" };
    let headings = ["Row", id, "Given", "Its probability", "Suggested", "Its probability"];
    Section::new("Worst labels", "Rows count from 0.", Figure::table(&headings, rows.chain(gap).collect()))
        .wide()
}
