//! The host's habits, and what a call reports back besides its result.

use crate::threads::Crew;
use crate::{Error, InstructionSet, Layout, Peers, Result, Warning, Warnings};
use std::ffi::CStr;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// The label of a row that has none. It is also R's `NA`.
pub const MISSING: i32 = i32::MIN;

/// The largest weight or count. It keeps every estimated probability far above the smallest double.
pub const LARGEST_COUNT: f64 = 1e15;

/// How long work goes on before the progress callback is asked again whether to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// How far a call has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as "fitting".
    pub stage: &'static CStr,
    /// Steps done in this stage.
    pub done: u64,
    /// The most steps that the stage can take, or 0 if that is unknown.
    pub total: u64,
}

/// Settings for calls, and their warnings. Threads that a call starts end when the context is dropped.
pub struct Context<'a> {
    /// The most threads to use; 0 means all available.
    pub max_threads: usize,
    /// The first index, 0 or 1, in arrays and in messages.
    pub index_base: i32,
    /// The storage order of the caller's matrices.
    pub layout: Layout,
    /// The best that the CPU has, by default.
    pub instruction_set: InstructionSet,
    /// Called on the calling thread; `Break` cancels.
    pub on_progress: Option<&'a mut dyn FnMut(Progress) -> ControlFlow<()>>,
    /// The annotations are one shard of many, so they may be empty.
    pub is_shard: bool,
    /// The other ranks of the next sharded call, which uses them up.
    pub peers: Option<Peers<'a>>,
    /// What calls have raised so far.
    pub warnings: Warnings,
    progress: Progress,
    last_report: Option<Instant>,
    pub(crate) crew: Crew,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self {
            max_threads: 0,
            index_base: 0,
            layout: Layout::RowMajor,
            instruction_set: InstructionSet::new(),
            on_progress: None,
            is_shard: false,
            peers: None,
            warnings: Warnings::default(),
            progress: Progress { stage: c"working", done: 0, total: 0 },
            last_report: None,
            crew: Crew::default(),
        }
    }
}

impl Context<'_> {
    /// Records a doubt about the result.
    pub fn warn(&mut self, kind: Warning, message: impl AsRef<str>) {
        self.warnings.push(kind, message.as_ref());
    }

    /// A 0-based index as the caller would write it.
    pub fn shown(&self, index: usize) -> usize {
        index + self.index_base as usize
    }

    /// Tells the progress callback, and fails if it cancels.
    pub fn report(&mut self, stage: &'static CStr, done: u64, total: u64) -> Result<()> {
        self.progress = Progress { stage, done, total };
        let Some(callback) = &mut self.on_progress else { return Ok(()) };
        let answer = callback(self.progress);
        self.last_report = Some(Instant::now());
        if answer.is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Repeats the last report if it was a while ago, so that long work can be cancelled.
    pub fn poll(&mut self) -> Result<()> {
        if self.on_progress.is_none()
            || self.last_report.get_or_insert_with(Instant::now).elapsed() < POLL_INTERVAL
        {
            return Ok(());
        }
        let Progress { stage, done, total } = self.progress;
        self.report(stage, done, total)
    }
}
