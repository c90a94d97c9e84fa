//! Compiles and runs every C and C++ program in `examples_c/` and `tests/c/` against the shared library, and
//! checks the C++ layer against the C header.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout.into_owned()
}

fn shared_library() -> PathBuf {
    env::current_exe().unwrap().with_file_name("libtruelabel.so")
}

/// `C_RUNNER`, such as "valgrind --error-exitcode=1", is put before the program.
fn compile_and_run(source: &Path) {
    let scratch = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(shared_library(), scratch.path().join("libtruelabel.so.0")).unwrap();
    let program = scratch.path().join("program");
    let cpp = source.extension().is_some_and(|extension| extension == "cpp");
    let compiler = cc::Build::new()
        .cargo_metadata(false)
        .target(env!("TRUELABEL_TARGET"))
        .host(env!("TRUELABEL_TARGET"))
        .opt_level(1)
        .debug(true)
        .cpp(cpp)
        .std(if cpp { "c++17" } else { "c99" })
        .flag("-pedantic")
        .warnings(true)
        .warnings_into_errors(true)
        .include(Path::new(ROOT).join("include"))
        .get_compiler();
    let libraries = ["-lm", "-ldl", "-pthread"];
    run(compiler.to_command().arg(source).arg(shared_library()).args(libraries).arg("-o").arg(&program));
    let runner = env::var("C_RUNNER").unwrap_or_default();
    let mut command = Command::new("env");
    command.args(runner.split_whitespace()).arg(program);
    run(command
        .env("LD_LIBRARY_PATH", scratch.path())
        .env("TRUELABEL_ROOT", ROOT)
        .current_dir(scratch.path()));
}

fn run_all(folder: &str, extension: &str) {
    let paths = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    assert!(!sources.is_empty(), "no programs in {folder}");
    sources.iter().for_each(|source| compile_and_run(source));
}

#[test]
fn the_examples_run() {
    run_all("examples_c", "c");
}

#[test]
#[ignore = "needs a C++17 compiler"]
fn the_cpp_examples_run() {
    run_all("examples_c", "cpp");
}

#[test]
fn the_c_tests_pass() {
    run_all("tests/c", "c");
}

#[test]
fn only_tl_symbols_are_exported() {
    let symbols = run(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(shared_library()));
    let names: Vec<_> = symbols.lines().filter_map(|line| line.split_whitespace().last()).collect();
    assert!(names.contains(&"tl_version"));
    assert!(names.iter().all(|name| name.starts_with("tl_")), "{names:?}");
}

/// The words of a header's code, without its comments.
fn words(path: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(path).unwrap();
    let code = text.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).map(String::from).collect()
}

#[test]
fn the_cpp_layer_wraps_the_whole_header() {
    /// `std::function` stands in for these types.
    const LEFT_OUT: [&str; 2] = ["tl_allreduce_fn", "tl_progress_fn"];
    let include = Path::new(ROOT).join("include");
    let parts = fs::read_dir(include.join("truelabel")).unwrap();
    let wrapped: BTreeSet<_> = parts.flat_map(|part| words(&part.unwrap().path())).collect();
    let mut declared = words(&include.join("truelabel.h"));
    declared.retain(|word| word.starts_with("tl_") || word.starts_with("TL_"));
    assert_eq!(
        declared.difference(&wrapped).collect::<Vec<_>>(),
        LEFT_OUT,
        "add these to include/truelabel/"
    );
}
