//! Status codes and warning flags. Their values never change.

use crate::Error;

/// The outcome of a call: TL_OK, or why it failed.
pub type tl_status = i32;

/// Success, perhaps with warnings.
pub const TL_OK: tl_status = 0;
/// A required pointer is NULL.
pub const TL_NULL_POINTER: tl_status = 1;
/// An argument or an option has a value that makes no sense.
pub const TL_INVALID_ARGUMENT: tl_status = 2;
/// Memory ran out; nothing is leaked.
pub const TL_OUT_OF_MEMORY: tl_status = 3;
/// The progress callback returned non-zero.
pub const TL_CANCELLED: tl_status = 4;
/// A bug in truelabel. The process is unharmed.
pub const TL_INTERNAL_ERROR: tl_status = 5;
/// A file could not be read or written.
pub const TL_IO_ERROR: tl_status = 6;
/// A table, an array file or a saved model is malformed or ambiguous.
pub const TL_FORMAT_ERROR: tl_status = 7;
/// Another rank of a sharded call failed, or the exchange with it did.
pub const TL_PEER_ERROR: tl_status = 8;

/// Warning: an iteration reached its limit first.
pub const TL_WARN_NOT_CONVERGED: u32 = 1;
/// Warning: a class has no votes, labels or counts.
pub const TL_WARN_UNSEEN_CLASS: u32 = 2;
/// Warning: a matrix is singular, so its pseudoinverse was used.
pub const TL_WARN_SINGULAR_MATRIX: u32 = 4;
/// Warning: a matrix is nearly singular.
pub const TL_WARN_ILL_CONDITIONED: u32 = 8;
/// Warning: no valid prior explains the label shares.
pub const TL_WARN_PRIOR_CLAMPED: u32 = 16;
/// Warning: a confident joint's row sums are unlike the label counts.
pub const TL_WARN_UNCALIBRATED: u32 = 32;
/// Warning: some ids matched nothing.
pub const TL_WARN_UNKNOWN_IDS: u32 = 64;
/// Warning: the votes cannot identify the model's parameters.
pub const TL_WARN_NOT_IDENTIFIABLE: u32 = 128;
/// Warning: some workers are near-copies of each other.
pub const TL_WARN_NEAR_COPIES: u32 = 256;
/// Warning: part of the input was left out or looks odd.
pub const TL_WARN_ODD_INPUT: u32 = 512;

pub(super) fn status_of(error: &Error) -> tl_status {
    match error {
        Error::NullPointer(_) => TL_NULL_POINTER,
        Error::InvalidArgument(_) => TL_INVALID_ARGUMENT,
        Error::OutOfMemory(_) => TL_OUT_OF_MEMORY,
        Error::Cancelled => TL_CANCELLED,
        Error::Io(_) => TL_IO_ERROR,
        Error::Format(_) => TL_FORMAT_ERROR,
        Error::Peer(_) => TL_PEER_ERROR,
    }
}
