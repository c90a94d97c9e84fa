//! The committed header is the generated one.
#![cfg(feature = "header")]

use std::fs;

#[test]
fn the_committed_header_is_current() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/truelabel.h"));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/truelabel.h");
    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(path, generated).unwrap();
    }
    let current = fs::read_to_string(path).unwrap() == generated;
    assert!(current, "include/truelabel.h is stale: run `UPDATE_HEADER=1 cargo test --test header`");
}
