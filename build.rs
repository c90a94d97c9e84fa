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

/// The header's sections, each with its files in `src/ffi`. A type comes before its first use.
#[cfg(feature = "header")]
const SECTIONS: [(&str, &[&str]); 11] = [
    ("Statuses and warnings", &["status"]),
    ("The context", &["context"]),
    ("Ids and columns", &["ids", "columns"]),
    ("Annotations", &["annotations"]),
    ("Options of a fit", &["fit_options"]),
    ("Fitting, and reading a model", &["dawid_skene"]),
    ("Predicting, updating and saving", &["pipeline"]),
    ("Workers, tasks and agreement", &["quality/reports", "quality/data"]),
    ("Label noise", &["noise/latent", "noise/issue_options", "noise/joint", "noise/issues", "noise/summary"]),
    ("CROWDLAB", &["quality/crowdlab"]),
    ("Reading files", &["files/mod"]),
];

/// cbindgen puts all constants before all functions, so it runs on one file at a time.
#[cfg(feature = "header")]
fn write_header() {
    println!("cargo::rerun-if-changed=cbindgen.toml");
    println!("cargo::rerun-if-changed=src/ffi");
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    let mut body = Vec::new();
    for (number, (title, files)) in (1..).zip(SECTIONS) {
        body.extend(format!("/* {:=<106} */\n\n", format!("==== {number}. {title} ")).bytes());
        for file in files {
            match cbindgen::Builder::new()
                .with_config(config.clone())
                .with_src(format!("src/ffi/{file}.rs"))
                .generate()
            {
                Ok(declarations) => declarations.write(&mut body),
                // The compiler explains a syntax error better.
                Err(error) => return println!("cargo::warning=no header was generated: {error}"),
            }
            body.push(b'\n');
        }
    }
    let body = String::from_utf8_lossy(&body).replace("/**\n * ", "/** ").replace("\n */", " */");
    let header = include_str!("src/ffi/header.h.in").replace("@DECLARATIONS@\n\n", &body);
    let out_dir = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(std::path::Path::new(&out_dir).join("truelabel.h"), header)
        .expect("OUT_DIR can be written");
}
