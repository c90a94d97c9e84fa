//! One self-contained page, without scripts. Every list on it is cut to a fixed length, so its size is bounded.
//! The template escapes all text.

mod classifier;
mod crowd;
mod figures;

pub use classifier::{Findings, of_classifier};
pub use crowd::of_crowd;

use crate::files;
use askama::Template;
use figures::{Cell, Figure};
use std::path::Path;
use truelabel::{Context, Result};

#[derive(Template)]
#[template(path = "page.html", config = "src/bin/truelabel/report/askama.toml")]
pub struct Page {
    title: String,
    subtitle: String,
    /// Headline numbers, each with its meaning.
    facts: Vec<(String, &'static str)>,
    warnings: Vec<String>,
    sections: Vec<Section>,
}

struct Section {
    title: &'static str,
    note: String,
    /// Whether it takes the page's whole width.
    is_wide: bool,
    figures: Vec<Figure>,
}

impl Section {
    fn new(title: &'static str, note: impl Into<String>, figure: Figure) -> Self {
        Self { title, note: note.into(), is_wide: false, figures: vec![figure] }
    }

    fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }
}

impl Page {
    const STYLE: &str = include_str!("page.css");

    pub fn write(&self, path: &Path) -> Result<()> {
        files::write(Some(path), |writer| self.write_into(writer))
    }
}

/// Only the file's own name: the page may be passed on.
fn title_of(path: &Path) -> String {
    files::name(path.file_name().map_or(path, Path::new))
}

fn warnings_of(context: &Context) -> Vec<String> {
    context.warnings.text().lines().map(String::from).collect()
}
