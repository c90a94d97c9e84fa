//! The threads that help the calling one. A context starts them at the first loop that needs them and keeps
//! them until it is dropped, because an EM iteration is often shorter than starting a thread.

use crate::memory;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// An idle thread spins this long before it sleeps: waking it would take longer than most gaps.
const SPIN: Duration = Duration::from_micros(200);
/// The standard library aborts if a thread's small allocations fail, so one starts only with this much to spare.
pub const ROOM: usize = 8 << 20;
/// With this much to spare, the caller need not wait for a thread to finish starting.
const PLENTY: usize = 1 << 30;

pub type Job<'a> = &'a (dyn Fn() + Sync);

#[derive(Default)]
pub struct Crew {
    board: Option<Arc<Board>>,
    helpers: Vec<JoinHandle<()>>,
    /// The system refused a thread, so no more are asked for.
    exhausted: bool,
}

impl Crew {
    /// Starts helpers until there are `wanted`, and returns where to post a job if there are any.
    pub fn muster(&mut self, wanted: usize) -> Option<Arc<Board>> {
        while self.helpers.len() < wanted && !self.exhausted {
            self.exhausted = self.start_helper().is_none();
        }
        self.board.clone().filter(|_| wanted > 0 && !self.helpers.is_empty())
    }

    fn start_helper(&mut self) -> Option<()> {
        let is_tight = memory::check_room(PLENTY).is_err();
        if is_tight && memory::check_room(ROOM).is_err() {
            return None;
        }
        let (board, rank) = (self.board.get_or_insert_default(), self.helpers.len());
        let own = Arc::clone(board);
        self.helpers.push(thread::Builder::new().spawn(move || own.serve(rank)).ok()?);
        while is_tight && board.started.load(SeqCst) <= rank {
            relax();
        }
        Some(())
    }

    pub fn wake(&self, helpers: usize) {
        self.helpers.iter().take(helpers).for_each(|helper| helper.thread().unpark());
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        if let Some(board) = &self.board {
            board.closed.store(true, SeqCst);
            self.wake(usize::MAX);
            self.helpers.drain(..).for_each(|helper| drop(helper.join()));
        }
    }
}

/// Where the calling thread posts a job for the helpers.
#[derive(Default)]
pub struct Board {
    /// A `*const Job`, or null.
    job: AtomicPtr<()>,
    /// How many jobs have been posted.
    postings: AtomicUsize,
    /// How many helpers the job wants.
    wanted: AtomicUsize,
    /// How many helpers may be using `job`.
    busy: AtomicUsize,
    /// How many helpers are running.
    started: AtomicUsize,
    panicked: AtomicBool,
    closed: AtomicBool,
}

impl Board {
    pub fn post<'a>(&'a self, job: &'a Job<'a>, helpers: usize) -> Posting<'a> {
        self.wanted.store(helpers, SeqCst);
        self.job.store(std::ptr::from_ref(job).cast_mut().cast(), SeqCst);
        self.postings.fetch_add(1, SeqCst);
        Posting(self)
    }

    fn serve(&self, rank: usize) {
        self.started.fetch_add(1, SeqCst);
        let (mut seen, mut idle_since) = (0, Instant::now());
        while !self.closed.load(SeqCst) {
            let postings = self.postings.load(SeqCst);
            if postings == seen || rank >= self.wanted.load(SeqCst) {
                if idle_since.elapsed() < SPIN {
                    relax()
                } else {
                    thread::park()
                }
                continue;
            }
            seen = postings;
            self.busy.fetch_add(1, SeqCst);
            // SAFETY: the pointer is null or comes from `post`. The `Posting` borrows the job, and its drop
            // clears the pointer and then waits for `busy`, which was raised before this load, to fall.
            if let Some(job) = unsafe { self.job.load(SeqCst).cast::<Job>().as_ref() }
                && catch_unwind(AssertUnwindSafe(job)).is_err()
            {
                self.panicked.store(true, SeqCst);
            }
            self.busy.fetch_sub(1, SeqCst);
            idle_since = Instant::now();
        }
    }
}

/// Keeps a posted job borrowed until no helper runs it, even if the calling thread unwinds.
pub struct Posting<'a>(&'a Board);

impl Posting<'_> {
    pub fn finish(self, while_waiting: impl FnMut()) {
        self.retract(while_waiting);
        assert!(!self.0.panicked.swap(false, SeqCst), "a helper thread panicked");
    }

    fn retract(&self, mut while_waiting: impl FnMut()) {
        self.0.job.store(std::ptr::null_mut(), SeqCst);
        while self.0.busy.load(SeqCst) != 0 {
            while_waiting();
            relax();
        }
    }
}

impl Drop for Posting<'_> {
    fn drop(&mut self) {
        self.retract(|| ());
    }
}

/// Waits a moment. Yielding matters when there are more threads than cores.
fn relax() {
    (0..16).for_each(|_| std::hint::spin_loop());
    thread::yield_now();
}
