//! Ctrl-C ends the program at once, except while a file is half written.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};
use truelabel::{Error, Result};

struct Signals {
    /// Whether a signal has its usual effect.
    is_fatal: Arc<AtomicBool>,
    /// The signal that came, or 0.
    received: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { is_fatal: Arc::new(true.into()), received: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        // The first signal makes the next one fatal, in case the writing is stuck.
        flag::register_conditional_default(signal, Arc::clone(&signals.is_fatal))
            .and_then(|_| flag::register(signal, Arc::clone(&signals.is_fatal)))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&signals.received), signal as usize))
            .expect("these two signals can be caught");
    }
    signals
});

/// Holds a signal back until `write` has finished its file, or has failed a [`check`] and removed the draft.
pub fn deferred(write: impl FnOnce() -> Result<()>) -> Result<()> {
    SIGNALS.is_fatal.store(false, SeqCst);
    let outcome = write();
    SIGNALS.is_fatal.store(true, SeqCst);
    match SIGNALS.received.load(SeqCst) {
        0 => outcome,
        signal => low_level::emulate_default_handler(signal as i32).map_err(|_| Error::Cancelled),
    }
}

/// Fails if a signal is being held back.
pub fn check() -> Result<()> {
    if SIGNALS.received.load(SeqCst) == 0 { Ok(()) } else { Err(Error::Cancelled) }
}
