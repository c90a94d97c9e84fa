//! Standard error: the summary, warnings and a progress bar.

use crate::names::printable;
use indicatif::{ProgressBar, ProgressStyle};
use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};
use truelabel::Progress;

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Terminal {
    quiet: bool,
    started: Instant,
    bar: RefCell<Option<ProgressBar>>,
    stage: Cell<&'static CStr>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, started: Instant::now(), bar: RefCell::default(), stage: Cell::new(c"") }
    }

    /// The bar draws itself only if standard error is a terminal.
    pub fn show_progress(&self, Progress { stage, done, total }: Progress) -> ControlFlow<()> {
        if self.quiet || self.started.elapsed() < PATIENCE {
            return ControlFlow::Continue(());
        }
        let mut bar = self.bar.borrow_mut();
        let bar = bar.get_or_insert_with(ProgressBar::no_length);
        if self.stage.replace(stage) != stage || bar.length() != Some(total) {
            let template = if total == 0 {
                "{msg:24} {spinner} {elapsed}"
            } else {
                "{msg:24} {bar:36} {percent}% {elapsed}"
            };
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            bar.set_length(total);
            bar.set_message(stage.to_string_lossy());
        }
        bar.set_position(done);
        ControlFlow::Continue(())
    }

    pub fn clear_progress(&self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    /// A line of the summary.
    pub fn say(&self, topic: &str, text: &str) {
        if !self.quiet {
            self.answer(topic, text);
        }
    }

    /// A line of the summary that the user asked for, which `--quiet` does not hide.
    pub fn answer(&self, topic: &str, text: &str) {
        self.line(&format!("{topic:<15} {text}"));
    }

    /// A warning or an error, which `--quiet` does not hide.
    pub fn alert(&self, kind: &str, text: &str) {
        self.line(&format!("{kind}: {text}"));
    }

    fn line(&self, text: &str) {
        self.clear_progress();
        // If standard error is closed, there is nobody to tell.
        let _ = writeln!(io::stderr(), "{}", printable(text));
    }
}
