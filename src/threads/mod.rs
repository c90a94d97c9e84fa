//! Loops that share the threads and can be cancelled.

mod crew;
mod sorting;

pub(crate) use crew::Crew;

use crate::{Context, Error, Progress, Result, memory};
use crew::{Job, ROOM};
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// A thread is started only for this much work, a few times what starting it costs.
const NANOSECONDS_PER_THREAD: usize = 150_000;
const MAX_THREADS: usize = 256;
/// Work is cut into steps of about this long, between which it can be cancelled.
const NANOSECONDS_PER_STEP: usize = 100_000;

/// How many items make a step, if each takes about this long.
pub fn step_len(nanoseconds: usize) -> usize {
    NANOSECONDS_PER_STEP.div_ceil(nanoseconds.max(1))
}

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

    /// [`map`](Self::map) for whole calls side by side. Each gets a context with at most `inner_threads`, which
    /// passes a cancellation on, and keeps its progress and warnings to itself.
    pub fn map_calls<I: ExactSizeIterator + Send, R: Send>(
        &mut self,
        [threads, inner_threads]: [usize; 2],
        items: I,
        call: impl Fn(I::Item, &mut Context) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (instruction_set, index_base) = (self.instruction_set, self.index_base);
        self.map(threads, items, |item, pulse| {
            let mut forward =
                |_: Progress| pulse.check().map_or(ControlFlow::Break(()), ControlFlow::Continue);
            let mut inner = Context::default();
            (inner.max_threads, inner.instruction_set) = (inner_threads, instruction_set);
            inner.index_base = index_base;
            inner.on_progress = Some(&mut forward);
            call(item, &mut inner)
        })
    }

    /// Gives `work` runs of `items`, each with the index of its first, in parallel. An item takes about
    /// `nanoseconds`.
    pub fn for_runs<T: Send>(
        &mut self,
        items: &mut [T],
        nanoseconds: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<()> {
        let (threads, step) =
            (self.threads_for(items.len().saturating_mul(nanoseconds)), step_len(nanoseconds));
        self.for_each(threads, items.chunks_mut(step).enumerate(), |(index, run), _| {
            work(index * step, run);
            Ok(())
        })
    }

    /// The `value` of each index below `len`, found in parallel. One takes about `nanoseconds`.
    pub fn tabulate<T: bytemuck::Zeroable + Send>(
        &mut self,
        len: usize,
        nanoseconds: usize,
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut values = memory::zeroed(len)?;
        self.for_runs(&mut values, nanoseconds, |first, run| {
            run.iter_mut().zip(first..).for_each(|(slot, index)| *slot = value(index))
        })?;
        Ok(values)
    }

    /// Runs `work` on every item in turn, on this thread. An item takes about `nanoseconds`.
    #[inline]
    pub fn in_turn<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        nanoseconds: usize,
        mut work: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let step = step_len(nanoseconds);
        let counted = items.into_iter().try_fold(step, |left, item| {
            work(item)?;
            if left > 1 { Ok(left - 1) } else { self.poll().map(|()| step) }
        });
        counted.map(drop)
    }

    /// [`memory::filled`], for a length that may be millions.
    pub fn filled<T: Clone>(&mut self, len: usize, value: T) -> Result<Vec<T>> {
        let mut values = memory::with_capacity(len)?;
        while values.len() < len {
            self.poll()?;
            values.resize(len.min(values.len() + step_len(1)), value.clone());
        }
        Ok(values)
    }

    /// [`memory::collect`], for items that may be millions.
    pub fn collect<T>(&mut self, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
        let items = items.into_iter();
        let mut values = memory::with_capacity(items.size_hint().0)?;
        self.in_turn(items, 10, |item| memory::push(&mut values, item))?;
        Ok(values)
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
