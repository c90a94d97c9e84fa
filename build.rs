//! Names the shared library and writes the C header into the build directory.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET").expect("cargo sets TARGET");
    // The tests tell the `cc` crate what to compile for.
    println!("cargo::rustc-env=TRUELABEL_TARGET={target}");
    if target.contains("apple") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libtruelabel.0.dylib");
    } else if env::var_os("CARGO_CFG_UNIX").is_some() {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libtruelabel.so.0");
        // Rust's runtime leaves a destructor on threads that called in, so `dlclose` must not unmap it.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    #[cfg(feature = "header")]
    write_header();
}

#[cfg(feature = "header")]
fn write_header() {
    println!("cargo::rerun-if-changed=cbindgen.toml");
    println!("cargo::rerun-if-changed=src/ffi");
    let out_dir = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    let builder = cbindgen::Builder::new().with_config(config);
    match builder.with_src("src/ffi/mod.rs").generate() {
        Ok(header) => drop(header.write_to_file(std::path::Path::new(&out_dir).join("truelabel.h"))),
        // The compiler explains a syntax error better.
        Err(error) => println!("cargo::warning=no header was generated: {error}"),
    }
}
