//! Runs the program in a scratch folder, and calls the readers on bytes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use truelabel::annotations::Column;
use truelabel::io::{Input, TableOptions, VoteFile, read_votes};
use truelabel::{Context, MISSING};

/// A folder that starts with a copy of the samples.
pub struct Folder(tempfile::TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for sample in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("samples")).unwrap() {
            let sample = sample.unwrap();
            fs::copy(sample.path(), folder.0.path().join(sample.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_truelabel"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", outcome.stderr);
        outcome
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, message: &str) {
        let outcome = self.run(arguments);
        assert_eq!((outcome.status, &*outcome.stdout), (Some(status), ""), "{arguments}: {}", outcome.stderr);
        assert_has(&outcome.stderr, message);
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn header(&self) -> &str {
        self.stdout.lines().next().unwrap()
    }

    pub fn column(&self, name: &str) -> Vec<String> {
        column(&self.stdout, name)
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }
}

pub fn column(table: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let at = reader.headers().unwrap().iter().position(|heading| heading == name).expect(name);
    reader.records().map(|record| record.unwrap()[at].to_owned()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
pub fn assert_near(a: &[f64], b: &[f64], tolerance: f64) {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).for_each(|(a, b)| assert!((a - b).abs() <= tolerance, "{a} is not {b}"));
}

pub fn input(bytes: &[u8]) -> truelabel::Result<Input<'_>> {
    Input::new("file", bytes)
}

/// Each row's text, with `?` for a missing one.
pub fn texts(column: &Column) -> Vec<String> {
    let text = |&code| if code == MISSING { "?".into() } else { column.ids().get(code as usize).to_string() };
    column.codes().iter().map(text).collect()
}

/// The votes and the warnings, or the error.
pub fn try_read(bytes: impl AsRef<[u8]>, options: &TableOptions) -> Result<(VoteFile, String), String> {
    let mut context = Context::default();
    let votes = input(bytes.as_ref()).and_then(|input| read_votes(&mut context, input, options, None));
    votes.map(|votes| (votes, context.warnings.text().into())).map_err(|error| error.to_string())
}

/// The votes as `task/worker/label` words, and the warnings.
#[track_caller]
pub fn read_with(bytes: impl AsRef<[u8]>, options: &TableOptions) -> (String, String) {
    let (votes, warnings) = try_read(bytes, options).unwrap();
    let [tasks, workers, labels] = [&votes.tasks, &votes.workers, &votes.labels].map(texts);
    let words: Vec<_> =
        (0..tasks.len()).map(|i| format!("{}/{}/{}", tasks[i], workers[i], labels[i])).collect();
    (words.join(" "), warnings)
}

#[track_caller]
pub fn read(bytes: impl AsRef<[u8]>) -> String {
    read_with(bytes, &TableOptions::default()).0
}

#[track_caller]
pub fn refuses(bytes: impl AsRef<[u8]>, message: &str) {
    assert_has(&try_read(bytes, &TableOptions::default()).map(drop).unwrap_err(), message);
}

/// A version 1 `.npy` file.
pub fn npy(dtype: &str, fortran_order: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if fortran_order { "True" } else { "False" };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}), }}   \n");
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
    start.into_iter().chain(data).collect()
}
