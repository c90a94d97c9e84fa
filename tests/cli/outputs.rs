//! Where results go, and what can interrupt them.

use crate::support::{Folder, Outcome, assert_has};
use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;

fn many_tasks(count: usize) -> String {
    let rows: String = (0..count).map(|task| format!("{task},w{},c{}\n", task % 3, task % 50)).collect();
    format!("task,worker,label\n{rows}")
}

#[test]
fn a_file_gets_what_standard_output_would() {
    let folder = Folder::new();
    let expected = folder.ok("aggregate votes.csv").stdout;
    let outcome = folder.write("out.csv", "old").ok("aggregate votes.csv -o out.csv --quiet");
    assert_eq!((&*outcome.stdout, &*outcome.stderr, folder.read("out.csv")), ("", "", expected.clone()));
    let piped =
        Outcome::of(folder.command("aggregate -").stdin(File::open(folder.path("votes.csv")).unwrap()));
    assert_eq!(piped.stdout, expected);
    folder.write("bad.csv", "task,worker,label\n1,2,3,4\n").fails(
        "aggregate bad.csv -o out.csv",
        1,
        "bad.csv, line 2",
    );
    assert_eq!(folder.read("out.csv"), expected);
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    let votes = folder.read("votes.csv");
    fs::hard_link(folder.path("votes.csv"), folder.path("link.csv")).unwrap();
    for arguments in ["-o ./votes.csv", "-o link.csv", "--report votes.csv", "--gold gold.csv -o gold.csv"] {
        folder.fails(&format!("aggregate votes.csv {arguments}"), 2, "would overwrite the input");
    }
    let file = || File::options().read(true).append(true).open(folder.path("votes.csv")).unwrap();
    assert_eq!(Outcome::of(folder.command("aggregate - -o votes.csv").stdin(file())).status, Some(2));
    assert_eq!(Outcome::of(folder.command("aggregate votes.csv").stdout(file())).status, Some(2));
    assert_eq!(folder.read("votes.csv"), votes);
    folder.fails("aggregate votes.csv -o a --report ./a", 2, "named for two outputs");
    folder.fails("aggregate votes.csv -o nowhere/a", 2, "cannot write nowhere/a");
}

#[test]
fn formulas_stay_text_and_ordinary_ids_stay_as_they_are() {
    let formulas = ["=1+1", "+A1", "-2+3", "@SUM(1)", "=HYPERLINK(\"a\",\"b\")", "-inf"];
    let ordinary =
        ["-1", "-0.5", "+2", "-1e-3", "-", "++", "007", "a-b", "a,b", "a;=1", "say \"hi\"", "a\nb"];
    let rows =
        formulas.iter().chain(&ordinary).map(|id| format!("\"{0}\",w,\"{0}\"\n", id.replace('"', "\"\"")));
    let folder = Folder::new();
    let outcome = folder.write("in.csv", format!("task,worker,label\n{}", rows.collect::<String>()));
    let outcome = outcome.ok("aggregate in.csv --estimator majority");
    let mut expected: Vec<_> =
        formulas.iter().map(|id| format!("'{id}")).chain(ordinary.map(String::from)).collect();
    expected.sort();
    for mut cells in [outcome.column("task"), outcome.column("label")] {
        cells.sort();
        assert_eq!(cells, expected);
    }
    assert_has(&outcome.stdout, "\"a;=1\"");
}

#[test]
fn a_files_text_cannot_steer_the_terminal() {
    let folder = Folder::new();
    let outcome =
        folder.write("in.csv", "task,worker,label\n1,\x1b[2Jw,\x1b[31mcat\n").ok("aggregate in.csv");
    assert!(!outcome.stderr.contains('\x1b'));
}

#[test]
fn numbered_tasks_come_out_in_numeric_order_on_any_threads() {
    let folder = Folder::new();
    folder.write("in.csv", many_tasks(60_000));
    for threads in [1, 3] {
        let outcome = folder.ok(&format!("aggregate in.csv --estimator majority --threads {threads}"));
        assert!(outcome.numbers("task").into_iter().eq((0..60_000).map(f64::from)));
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let mut command =
        folder.write("in.csv", many_tasks(60_000)).command("aggregate in.csv -q --estimator majority");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8(output.stderr).unwrap()), (Some(0), String::new()));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_draft_and_no_half_file() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    folder.write("in.csv", many_tasks(100_000)).write("out.csv", "old");
    let files = || fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    let mut child =
        folder.command("aggregate in.csv -q --estimator majority --probas -o out.csv").spawn().unwrap();
    while files() == before && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    // If the program has finished by now, its file must be whole.
    if child.try_wait().unwrap().is_none() {
        // SAFETY: it only signals our own child, which has not been reaped.
        unsafe { libc::kill(child.id() as i32, libc::SIGINT) };
    }
    let (status, output) = (child.wait().unwrap(), folder.read("out.csv"));
    assert!(status.signal() == Some(libc::SIGINT) && output == "old" || output.lines().count() == 100_001);
    assert_eq!(files(), before);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    fs::set_permissions(folder.write("out.csv", "old").path("out.csv"), PermissionsExt::from_mode(0o640))
        .unwrap();
    symlink("out.csv", folder.path("link.csv")).unwrap();
    folder.ok("aggregate votes.csv -o link.csv");
    assert!(folder.read("out.csv").starts_with("task,") && folder.path("link.csv").is_symlink());
    assert_eq!(fs::metadata(folder.path("out.csv")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn escaped_formulas_read_back() {
    let folder = Folder::new();
    folder.write("in.csv", "task,worker,label\n=1+1,w,-x\n'tis,w,@y\n").ok("aggregate in.csv -o out.csv");
    assert_has(&folder.ok("aggregate in.csv --score out.csv").stderr, "100.0% of 2 tasks");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_and_an_open_descriptor_are_written_through() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("new.csv", folder.path("link.csv")).unwrap();
    folder.ok("aggregate votes.csv -o link.csv");
    assert!(folder.path("link.csv").is_symlink());
    let log = File::options().append(true).open(folder.write("log", "earlier\n").path("log")).unwrap();
    Outcome::of(folder.command("aggregate votes.csv -o /dev/stdout").stdout(log));
    assert_eq!(folder.read("log"), format!("earlier\n{}", folder.read("new.csv")));
}
