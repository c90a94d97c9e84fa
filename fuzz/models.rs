//! Loads the input as a saved model, whatever its checksum, and uses it.
#![no_main]

#[path = "../tests/harness/models.rs"]
mod harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    harness::use_forged(bytes.to_vec());
});
