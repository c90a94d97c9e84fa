//! Parallel loops. A context starts its threads at the first loop that needs them and keeps them until it
//! is dropped, because an EM iteration is often shorter than starting a thread.

use crate::{Context, Error, Result, memory};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A thread is started only for this much work, a few times what starting it costs.
const NANOSECONDS_PER_THREAD: usize = 150_000;
/// An idle thread spins this long before it sleeps: waking it would take longer than most gaps.
const SPIN: Duration = Duration::from_micros(200);
const MAX_THREADS: usize = 256;
/// The standard library aborts if a thread's small allocations fail, so one starts only with this much to spare.
const ROOM: usize = 8 << 20;
/// With this much to spare, the caller need not wait for a thread to finish starting.
const PLENTY: usize = 1 << 30;

impl Context<'_> {
    /// How many threads to use for work that would take one thread about this long.
    pub fn threads_for(&mut self, nanoseconds: usize) -> usize {
        let useful = (nanoseconds / NANOSECONDS_PER_THREAD).min(MAX_THREADS);
        if useful < 2 {
            return 1;
        }
        if self.max_threads == 0 {
            if memory::check_room(ROOM).is_err() {
                return 1;
            }
            self.max_threads = thread::available_parallelism().map_or(1, usize::from);
        }
        useful.min(self.max_threads)
    }

    /// Runs `work` on every item, on up to `threads` threads, and returns the error of the first item that
    /// has one. Any thread may take any item; if none can be started, the calling thread takes them all.
    /// The progress callback can cancel between items.
    pub fn for_each<I: Iterator + Send>(
        &mut self,
        threads: usize,
        items: I,
        work: impl Fn(I::Item, &mut Pulse) -> Result<()> + Sync,
    ) -> Result<()> {
        let queue = Mutex::new(items.enumerate());
        self.drain(threads, &|pulse| {
            let (index, item) = lock(&queue).next()?;
            Some(work(item, pulse).map_err(|error| (index, error)))
        })
    }

    /// [`for_each`](Self::for_each) for filling the caller's arrays, which a cancelled call must not touch.
    pub fn for_each_uncancelled<I: Iterator + Send>(
        &mut self,
        threads: usize,
        items: I,
        work: impl Fn(I::Item) + Sync,
    ) -> Result<()> {
        let on_progress = self.on_progress.take();
        let outcome = self.for_each(threads, items, |item, _| {
            work(item);
            Ok(())
        });
        self.on_progress = on_progress;
        outcome
    }

    /// [`for_each`](Self::for_each), keeping each item's result, in order.
    pub fn map<I: ExactSizeIterator + Send, R: Send>(
        &mut self,
        threads: usize,
        items: I,
        work: impl Fn(I::Item, &mut Pulse) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = memory::collect((0..items.len()).map(|_| None))?;
        self.for_each(threads, items.zip(&mut results), |(item, result), pulse| {
            work(item, pulse).map(|value| *result = Some(value))
        })?;
        memory::collect(results.into_iter().map(|result| result.expect("every item has run")))
    }

    fn drain(&mut self, threads: usize, step: &Step) -> Result<()> {
        let cancelled = AtomicBool::new(false);
        let failed = AtomicBool::new(false);
        let first_failure = Mutex::new(None::<(usize, Error)>);
        let take_items = |poll: &mut dyn FnMut() -> Result<()>| {
            let mut pulse = Pulse { cancelled: &cancelled, poll };
            while !failed.load(Relaxed) && pulse.check().is_ok() {
                let Some(outcome) = step(&mut pulse) else { break };
                if let Err(failure) = outcome {
                    failed.store(true, Relaxed);
                    let mut first = lock(&first_failure);
                    if first.as_ref().is_none_or(|first| failure.0 < first.0) {
                        *first = Some(failure);
                    }
                }
            }
        };
        match self.crew.muster(threads.saturating_sub(1)) {
            None => take_items(&mut || self.poll()),
            Some(board) => {
                let job: Job = &|| take_items(&mut || Ok(()));
                let posting = board.post(&job, threads - 1);
                self.crew.wake(threads - 1);
                take_items(&mut || self.poll());
                posting.finish(|| drop(Pulse { cancelled: &cancelled, poll: &mut || self.poll() }.check()));
            }
        }
        if cancelled.into_inner() {
            return Err(Error::Cancelled);
        }
        lock(&first_failure).take().map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// Takes one item and works on it; `None` when there are no more.
type Step<'a> = dyn Fn(&mut Pulse) -> Option<std::result::Result<(), (usize, Error)>> + Sync + 'a;
type Job<'a> = &'a (dyn Fn() + Sync);

/// Lets a long item of a parallel loop notice that the call was cancelled.
pub struct Pulse<'a> {
    cancelled: &'a AtomicBool,
    poll: &'a mut dyn FnMut() -> Result<()>,
}

impl Pulse<'_> {
    /// Fails once the call is cancelled. Call it every few milliseconds.
    pub fn check(&mut self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        (self.poll)().inspect_err(|_| self.cancelled.store(true, Relaxed))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The threads that help the calling one.
#[derive(Default)]
pub(crate) struct Crew {
    board: Option<Arc<Board>>,
    helpers: Vec<JoinHandle<()>>,
    /// The system refused a thread, so no more are asked for.
    exhausted: bool,
}

impl Crew {
    /// Starts helpers until there are `wanted`, and returns where to post a job if there are any.
    fn muster(&mut self, wanted: usize) -> Option<Arc<Board>> {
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

    fn wake(&self, helpers: usize) {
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
struct Board {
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
    fn post<'a>(&'a self, job: &'a Job<'a>, helpers: usize) -> Posting<'a> {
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
struct Posting<'a>(&'a Board);

impl Posting<'_> {
    fn finish(self, while_waiting: impl FnMut()) {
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
