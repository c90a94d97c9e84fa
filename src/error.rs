//! Why a call fails.

/// The result of every fallible function in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Its text names the cause and the place.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The named argument is a null pointer.
    #[error("{0} is NULL")]
    NullPointer(&'static str),
    /// An argument or an option has a value that makes no sense.
    #[error("{0}")]
    InvalidArgument(String),
    /// An allocation of this many bytes failed. It holds no text, so that reporting it needs no memory.
    #[error("out of memory: {0} more bytes were needed")]
    OutOfMemory(usize),
    /// The progress callback asked to stop.
    #[error("cancelled by the progress callback")]
    Cancelled,
    /// A file could not be read or written.
    #[error("{0}")]
    Io(String),
    /// A table, an array file or a saved model is malformed or ambiguous.
    #[error("{0}")]
    Format(String),
    /// Another rank of a sharded call failed, or the exchange with it did.
    #[error("{0}")]
    Peer(String),
}

/// An [`Error::InvalidArgument`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::memory::format(format_args!($($message)*)).map_or_else(|shortage| shortage, $crate::Error::InvalidArgument)
    };
}

/// Returns [`invalid!`] unless the condition holds. A comparison with NaN does not hold.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::invalid!($($message)*));
        }
    };
}

pub(crate) use {ensure, invalid};
