//! A program that uses the library: it owns handles and arrays, makes calls, and checks what each one promises.

use crate::crowd::Crowd;
use crate::outputs::Output;
use crate::{allocator, process};
use std::any::{Any, TypeId};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::rc::Rc;
use std::thread::{self, ThreadId};
use truelabel::ffi::context::*;
use truelabel::ffi::status::*;

/// Evaluates each argument, and passes their names to a macro.
macro_rules! with_arguments {
    ($then:ident $head:tt [$($named:ident)*]) => { $crate::host::$then!(@ $head $($named)*) };
    ($then:ident $head:tt [$($named:ident)*] $first:expr $(, $rest:expr)*) => {{
        let argument = $first;
        $crate::host::with_arguments!($then $head [$($named)* argument] $($rest),*)
    }};
}

/// Calls a function that takes the context and returns a status, checks it, and tells whether it succeeded.
macro_rules! call {
    (@ ($host:ident $function:ident) $($argument:ident)*) => {{
        let context = $host.context;
        // SAFETY: the host's arguments keep the header's contract.
        $host.attempt(stringify!($function), &|| unsafe { $function(context, $($argument),*) })
    }};
    ($host:ident, $function:ident($($argument:expr),* $(,)?)) => {
        $crate::host::with_arguments!(call ($host $function) [] $($argument),*)
    };
}

/// Calls any other function.
macro_rules! ask {
    (@ ($host:ident $function:ident) $($argument:ident)*) => {{
        $host.record.succeeded.insert(stringify!($function));
        #[allow(unused_unsafe)]
        // SAFETY: the host's arguments keep the header's contract.
        let answer = unsafe { $function($($argument),*) };
        answer
    }};
    ($host:ident, $function:ident($($argument:expr),* $(,)?)) => {
        $crate::host::with_arguments!(ask ($host $function) [] $($argument),*)
    };
}

pub(crate) use {ask, call, with_arguments};

pub trait Handle: 'static {
    fn free(host: &mut Host, handle: *mut Self);
}

struct Owned {
    kind: TypeId,
    pointer: *mut c_void,
    free: fn(&mut Host, *mut c_void),
}

/// What became of the calls.
#[derive(Default)]
pub struct Record {
    pub succeeded: BTreeSet<&'static str>,
    pub faults: Vec<String>,
}

impl Record {
    pub fn add(&mut self, other: Self) {
        self.succeeded.extend(other.succeeded);
        self.faults.extend(other.faults);
    }

    /// Checks that nothing went wrong, and that every function in the header got as far as a success.
    pub fn assert_sound_and_whole(&self) {
        assert!(self.faults.is_empty(), "{} faults:\n{}", self.faults.len(), self.faults.join("\n"));
        let declarations =
            include_str!("../../include/truelabel.h").lines().filter(|line| !line.starts_with([' ', '/']));
        let names = declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
        let missed: Vec<_> =
            names.filter(|name| name.starts_with("tl_") && !self.succeeded.contains(name)).collect();
        assert!(missed.is_empty(), "no call succeeded, or tests/abuse/calls lacks one: {missed:?}");
    }
}

/// The state of the progress callback.
pub struct Reports {
    /// How many reports a call may make; the next one cancels it.
    pub patience: Cell<usize>,
    pub count: Cell<usize>,
    /// A step that is reported again has taken long, which costs this much patience.
    cost_of_repeat: usize,
    last: Cell<(*const c_char, u64)>,
    thread: ThreadId,
}

pub unsafe extern "C" fn on_progress(user: *mut c_void, stage: *const c_char, done: u64, total: u64) -> i32 {
    // SAFETY: `user` is the host's `Reports`, and the stage is a C string.
    let (reports, name) = unsafe { (&*user.cast::<Reports>(), CStr::from_ptr(stage)) };
    assert_eq!(thread::current().id(), reports.thread);
    assert!(!name.is_empty() && (total == 0 || done <= total), "{name:?}: {done} of {total}");
    let cost = if reports.last.replace((stage, done)) == (stage, done) { reports.cost_of_repeat } else { 1 };
    reports.count.set(reports.count.get() + cost);
    i32::from(reports.count.get() > reports.patience.get())
}

/// One call with its arguments, which an ordeal may make again and again while it fails.
pub struct Attempt<'a> {
    pub name: &'static str,
    pub reports: &'a Reports,
    function: &'a dyn Fn() -> tl_status,
    host: &'a Host,
}

impl Attempt<'_> {
    pub fn run(&self) -> tl_status {
        self.reports.count.set(0);
        (self.function)()
    }

    /// Every how many points of the call to strike. Intervals only repeat a fit, many times over.
    pub fn stride(&self) -> usize {
        if self.name == "tl_dawid_skene_intervals" { 13 } else { 1 }
    }

    fn fault(&self, status: tl_status) -> Option<String> {
        // SAFETY: the context is NULL or live, and its message is a C string.
        let error = unsafe { CStr::from_ptr(tl_context_error(self.host.context)) };
        let has_message = !error.is_empty() && error.to_str().is_ok();
        let explained = self.host.context.is_null() || has_message == (status != TL_OK);
        let mut outputs = self.host.outputs.iter().enumerate();
        let fault = outputs
            .find_map(|(index, output)| Some(format!("output {index} {}", output.fault(status == TL_OK)?)));
        let fault =
            fault.or((status == TL_INTERNAL_ERROR || !explained).then(|| "a bad status or message".into()))?;
        Some(format!("{fault}, with status {status} {error:?}"))
    }

    /// Checks a run that must have failed with `expected`, when `live_bytes` were allocated before it.
    pub fn assert_failed(&self, status: tl_status, expected: tl_status, live_bytes: isize) {
        assert_eq!(
            (status, allocator::live_bytes() - live_bytes),
            (expected, 0),
            "{}: status and leak",
            self.name
        );
        assert_eq!(self.fault(status), None, "{}", self.name);
    }
}

/// What a call goes through, in a copy of the process, before it is made for good.
pub type Ordeal = fn(&Attempt);

pub struct Host {
    pub seed: u64,
    pub random: fastrand::Rng,
    pub crowd: Crowd,
    pub context: *mut tl_context,
    pub base: i32,
    pub column_major: bool,
    pub folder: tempfile::TempDir,
    pub reports: Rc<Reports>,
    pub inputs: Vec<Box<dyn Any>>,
    pub outputs: Vec<Box<dyn Output>>,
    pub record: Record,
    pub ordeal: Option<Ordeal>,
    /// The chance that an argument is spoiled.
    wildness: f64,
    handles: Vec<Owned>,
}

impl Host {
    /// A host with a NULL context.
    pub fn new(seed: u64, crowd: Crowd, wildness: f64) -> Self {
        let reports = Reports {
            patience: Cell::new(usize::MAX),
            count: Cell::new(0),
            cost_of_repeat: if wildness > 0.0 { 50 } else { 1 },
            last: Cell::default(),
            thread: thread::current().id(),
        };
        Self {
            seed,
            random: fastrand::Rng::with_seed(seed),
            crowd,
            context: null_mut(),
            base: 0,
            column_major: false,
            folder: tempfile::tempdir().unwrap(),
            reports: Rc::new(reports),
            inputs: Vec::new(),
            outputs: Vec::new(),
            record: Record::default(),
            ordeal: None,
            wildness,
            handles: Vec::new(),
        }
    }

    pub fn is_wild(&self) -> bool {
        self.wildness > 0.0
    }

    pub fn spoils(&mut self) -> bool {
        self.random.f64() < self.wildness
    }

    /// Whether to pass NULL for an array of this length.
    pub fn withholds(&mut self, len: usize) -> bool {
        self.spoils() || (self.is_wild() && len > 1 << 17)
    }

    pub fn attempt(&mut self, name: &'static str, function: &dyn Fn() -> tl_status) -> bool {
        let attempt = Attempt { name, reports: &self.reports, function, host: self };
        let survived = self.ordeal.is_none_or(|ordeal| process::survives(|| ordeal(&attempt)));
        let status = attempt.run();
        if let Some(fault) = attempt.fault(status).or((!survived).then(|| "the ordeal failed".into())) {
            self.note(name, &fault);
        }
        let outputs = std::mem::take(&mut self.outputs);
        if status == TL_OK {
            self.record.succeeded.insert(name);
            outputs.iter().for_each(|output| output.hand_over(self));
        }
        status == TL_OK
    }

    fn note(&mut self, name: &str, fault: &str) {
        self.record.faults.push(format!("seed {}: {name}: {fault}; {:?}", self.seed, self.crowd));
    }

    pub fn check_finite(&mut self, name: &str, value: f64) {
        if !value.is_finite() {
            self.note(name, &value.to_string());
        }
    }

    pub fn adopt<T: Handle>(&mut self, handle: *mut T) -> *mut T {
        let free = |host: &mut Host, pointer: *mut c_void| T::free(host, pointer.cast());
        self.handles.push(Owned { kind: TypeId::of::<T>(), pointer: handle.cast(), free });
        handle
    }

    /// The newest handle of its kind, unless it is spoiled into an older one or NULL.
    pub fn handle<T: Handle>(&mut self) -> *mut T {
        let age = if self.spoils() { self.random.usize(1..4) } else { 0 };
        let mut of_kind = self.handles.iter().rev().filter(|owned| owned.kind == TypeId::of::<T>());
        of_kind.nth(age).map_or(null_mut(), |owned| owned.pointer.cast())
    }

    /// Frees any one handle, while what was made from it lives on.
    pub fn free_one(&mut self) {
        if !self.handles.is_empty() {
            let owned = self.handles.remove(self.random.usize(..self.handles.len()));
            (owned.free)(self, owned.pointer);
        }
    }

    pub fn finish(mut self) -> Record {
        while !self.handles.is_empty() {
            self.free_one();
        }
        ask!(self, tl_context_free(self.context));
        self.record
    }
}
