//! The context handle, and the boundary that every fallible export goes through.

use super::arguments::{choice, free, get, new_handle, set};
use super::status::{TL_INTERNAL_ERROR, TL_OK, status_of, tl_status};
use crate::error::ensure;
use crate::{Context, Error, Layout, Peers, Progress, Result, Warnings, memory};
use std::ffi::{c_char, c_void};
use std::fmt::{self, Display, Write};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Layout: the last index runs fastest, as in C. The default.
pub const TL_ROW_MAJOR: i32 = 0;
/// Layout: the first index runs fastest, as in R, Julia and Fortran.
pub const TL_COLUMN_MAJOR: i32 = 1;

/// Told that `done` of at most `total` steps of `stage` are over (`total` is 0 if unknown). It is called
/// after each EM iteration and about every 20 ms of long work, so a step may be reported again. Return
/// non-zero to cancel. It must return normally: no longjmp, and no exception.
pub type tl_progress_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, stage: *const c_char, done: u64, total: u64) -> i32>;

/// Replaces each of `len` values by its sum over all ranks, as MPI_Allreduce does with MPI_IN_PLACE and MPI_SUM,
/// and returns 0; or non-zero if that failed. `len` is at most 2^27.
pub type tl_allreduce_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, values: *mut f64, len: usize) -> i32>;

/// The host's habits, and the last call's error and warnings. It serves one thread at a time.
pub struct tl_context {
    settings: Settings,
    error: Message,
    warning_text: Message,
    warning_flags: u32,
}

impl tl_context {
    pub(super) fn index_base(&self) -> i32 {
        self.settings.index_base
    }
}

#[derive(Clone, Copy, Default)]
struct Settings {
    threads: usize,
    index_base: i32,
    layout: i32,
    progress: tl_progress_fn,
    progress_user: *mut c_void,
    allreduce: tl_allreduce_fn,
    allreduce_user: *mut c_void,
}

/// Whether a call involves the other ranks, when the context has an allreduce callback.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Local,
    Collective,
}

/// A C string in memory reserved beforehand, so that running out of memory can be reported.
struct Message(String);

impl Message {
    const CAPACITY: usize = 4096;

    fn new() -> Option<Self> {
        let mut text = String::new();
        text.try_reserve_exact(Self::CAPACITY).ok()?;
        text.push('\0');
        Some(Self(text))
    }

    fn set(&mut self, text: impl Display) {
        self.0.clear();
        // An error only means that the text was cut to fit.
        let _ = write!(self, "{text}");
        self.0.push('\0');
    }

    fn pointer(message: Option<&Self>) -> *const c_char {
        message.map_or(c"".as_ptr(), |message| message.0.as_ptr().cast())
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            if self.0.len() + character.len_utf8() >= Self::CAPACITY {
                return Err(fmt::Error);
            }
            self.0.push(if character == '\0' { ' ' } else { character });
        }
        Ok(())
    }
}

impl Settings {
    fn run(
        self,
        role: Role,
        warnings: &mut Warnings,
        body: &mut dyn FnMut(&mut Context) -> Result<()>,
    ) -> Result<()> {
        let mut on_progress = self.progress.map(|callback| {
            move |Progress { stage, done, total }| {
                // SAFETY: the host gave this function and pointer to be called together.
                match unsafe { callback(self.progress_user, stage.as_ptr(), done, total) } {
                    0 => ControlFlow::Continue(()),
                    _ => ControlFlow::Break(()),
                }
            }
        });
        let mut allreduce = self.allreduce.filter(|_| role == Role::Collective).map(|callback| {
            // SAFETY: as above, and the values are this call's own.
            move |values: &mut [f64]| unsafe { callback(self.allreduce_user, values.as_mut_ptr(), values.len()) } == 0
        });
        let mut context = Context::default();
        // From here on, any failure reaches the other ranks.
        context.peers = allreduce.as_mut().map(|callback| Peers::new(callback));
        context.is_shard = self.allreduce.is_some();
        let base = self.index_base;
        ensure!(base == 0 || base == 1, "the context's index base is {base}, but it must be 0 or 1");
        let layouts = [("TL_ROW_MAJOR", Layout::RowMajor), ("TL_COLUMN_MAJOR", Layout::ColumnMajor)];
        context.max_threads = self.threads;
        context.index_base = base;
        context.layout = choice("the context's layout", self.layout, &layouts)?;
        context.on_progress = on_progress.as_mut().map(|callback| callback as _);
        body(&mut context)?;
        *warnings = std::mem::take(&mut context.warnings);
        Ok(())
    }
}

/// Runs the body of an export: applies the context, catches panics, and records the error or the warnings.
pub(super) unsafe fn call(
    context: *mut tl_context,
    body: impl FnOnce(&mut Context) -> Result<()>,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { call_as(Role::Local, context, body) }
}

/// [`call`], in a role.
pub(super) unsafe fn call_as(
    role: Role,
    context: *mut tl_context,
    body: impl FnOnce(&mut Context) -> Result<()>,
) -> tl_status {
    let mut body = Some(body);
    let mut checked = |context: &mut Context| {
        memory::check_headroom()?;
        body.take().map_or(Ok(()), |body| body(context))
    };
    // SAFETY: the same contract.
    unsafe { call_without_memory(role, context, &mut checked) }
}

/// [`call_as`], for a body that allocates nothing.
pub(super) unsafe fn call_without_memory(
    role: Role,
    context: *mut tl_context,
    body: &mut dyn FnMut(&mut Context) -> Result<()>,
) -> tl_status {
    // SAFETY: the context is NULL or live. No reference to it is held while a callback could use it.
    let settings = unsafe { get(context, |context| context.settings) };
    let mut warnings = Warnings::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| settings.run(role, &mut warnings, body)));
    // SAFETY: the context is NULL or live, and serves this thread alone.
    unsafe {
        set(context, |context| {
            context.warning_flags = warnings.flags();
            context.warning_text.set(warnings.text());
            match &outcome {
                Ok(Ok(())) => context.error.set(""),
                Ok(Err(error)) => context.error.set(error),
                Err(panic) => {
                    let text = panic.downcast_ref::<String>().map(String::as_str);
                    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown");
                    context.error.set(format_args!("a bug in truelabel: {text}"));
                }
            }
        });
    }
    outcome.map_or(TL_INTERNAL_ERROR, |result| result.map_or_else(|error| status_of(&error), |()| TL_OK))
}

/// [`call`] for an export that makes a handle: `*out` is the handle, or NULL after any failure.
pub(super) unsafe fn construct<T>(
    context: *mut tl_context,
    out: *mut *mut T,
    make: impl FnOnce(&mut Context) -> Result<T>,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { construct_as(Role::Local, context, out, make) }
}

/// [`construct`], in a role.
pub(super) unsafe fn construct_as<T>(
    role: Role,
    context: *mut tl_context,
    out: *mut *mut T,
    make: impl FnOnce(&mut Context) -> Result<T>,
) -> tl_status {
    // SAFETY: `out` is NULL or points to a pointer that may be written, and the context is NULL or live.
    unsafe {
        set(out, |out| *out = std::ptr::null_mut());
        call_as(role, context, |context| {
            let out = out.as_mut().ok_or(Error::NullPointer("out"))?;
            *out = Box::into_raw(memory::boxed(make(context)?)?);
            Ok(())
        })
    }
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn tl_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A context with all threads, index base 0 and row-major layout; NULL if memory ran out.
#[unsafe(no_mangle)]
pub extern "C" fn tl_context_new() -> *mut tl_context {
    let Some((error, warning_text)) = Message::new().zip(Message::new()) else { return std::ptr::null_mut() };
    new_handle(tl_context { settings: Settings::default(), error, warning_text, warning_flags: 0 })
}

/// Frees a context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_free(context: *mut tl_context) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(context) }
}

/// The most threads that a call may use; 0, the default, means all available. Small inputs use one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_set_threads(context: *mut tl_context, threads: usize) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(context, |context| context.settings.threads = threads) }
}

/// The first index of tasks, workers, classes and rows, in arrays and in messages: 0 (default) or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_set_index_base(context: *mut tl_context, base: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(context, |context| context.settings.index_base = base) }
}

/// The storage order of every matrix passed in or out: TL_ROW_MAJOR or TL_COLUMN_MAJOR.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_set_layout(context: *mut tl_context, layout: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(context, |context| context.settings.layout = layout) }
}

/// Sets the progress callback, or removes it with NULL. `user` is passed back to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_set_progress(
    context: *mut tl_context,
    callback: tl_progress_fn,
    user: *mut c_void,
) {
    // SAFETY: the handle is NULL or live.
    unsafe {
        set(context, |context| (context.settings.progress, context.settings.progress_user) = (callback, user))
    }
}

/// Shards this context's work by task, or stops that with NULL. Every rank must then call tl_dawid_skene_fit,
/// _update, the one-call tier and tl_compute_confident_joint together, with the same workers, classes and options.
/// Each gets the whole model and its own tasks' results. Its annotations may be empty if it declares the sizes.
/// If a rank fails or is cancelled, or the ranks disagree, the others get TL_PEER_ERROR; so a rank that could not
/// build its annotations still makes the call, with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_set_allreduce(
    context: *mut tl_context,
    callback: tl_allreduce_fn,
    user: *mut c_void,
) {
    // SAFETY: the handle is NULL or live.
    unsafe {
        set(context, |context| {
            (context.settings.allreduce, context.settings.allreduce_user) = (callback, user)
        })
    }
}

/// Why the last call failed, or "". Never NULL; valid until the next call with this context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_error(context: *const tl_context) -> *const c_char {
    // SAFETY: the handle is NULL or live.
    Message::pointer(unsafe { context.as_ref() }.map(|context| &context.error))
}

/// The last call's TL_WARN_ flags, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_warnings(context: *const tl_context) -> u32 {
    // SAFETY: the handle is NULL or live.
    unsafe { get(context, |context| context.warning_flags) }
}

/// The last call's warnings, one on each line, or "". Never NULL; valid until the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_context_warning_text(context: *const tl_context) -> *const c_char {
    // SAFETY: the handle is NULL or live.
    Message::pointer(unsafe { context.as_ref() }.map(|context| &context.warning_text))
}
