//! Reads the input as one or two files, split at a `~`. Two bytes after another `~` choose the options.
#![no_main]

#[path = "../tests/harness/tables.rs"]
mod harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.split(|&byte| byte == b'~');
    let first = parts.next().unwrap_or_default();
    let (second, choices) = (parts.next().unwrap_or(first), parts.next().unwrap_or_default());
    let mut bits = choices.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
    harness::read_all(first, second, &harness::options(|| bits.next().unwrap_or(false)));
});
