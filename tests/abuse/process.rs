//! Child processes, for what would disturb or kill other tests.

use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitStatus};
use std::{env, fs, thread};

const CHILD: &str = "TRUELABEL_ISOLATED_TEST";

/// Runs the calling test's `body` alone in a new process, with one thread. That must succeed, and write nothing to
/// standard error. `TEST_RUNNER`, such as an emulator, is put before the program.
pub fn isolated(body: impl FnOnce()) {
    if env::var_os(CHILD).is_some() {
        // The harness's own thread allocates until it goes to sleep, which would disturb the counts.
        let is_asleep = || fs::read_to_string("/proc/self/stat").unwrap().contains(") S ");
        while thread::current().name() != Some("main") && !is_asleep() {
            thread::yield_now();
        }
        return body();
    }
    let output = Command::new("env")
        .args(env::var("TEST_RUNNER").unwrap_or_default().split_whitespace())
        .arg(env::current_exe().unwrap())
        .args(["--exact", &test_name(), "--nocapture", "--test-threads=1"])
        .env(CHILD, "1")
        // Otherwise glibc keeps freed blocks, and reserves 64 MiB for each thread, both of which hide a cap.
        .envs([("MALLOC_MMAP_THRESHOLD_", "16384"), ("MALLOC_ARENA_MAX", "1")])
        .output()
        .unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let passed = output.status.success() && stdout.contains("1 passed") && stderr.is_empty();
    assert!(passed, "{}\n{stdout}{stderr}", output.status);
}

fn test_name() -> String {
    thread::current().name().unwrap().into()
}

/// Runs `body` in a copy of this process, which exits with what it returns; or with 101 if it panics.
pub fn forked(body: impl FnOnce() -> i32) -> ExitStatus {
    assert!(env::var_os(CHILD).is_some(), "other tests' threads may hold locks");
    let mut status = 0;
    // SAFETY: no other thread is at work, and the child never returns from here.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            // A deadlock ends as a failure.
            libc::alarm(300);
            libc::_exit(catch_unwind(AssertUnwindSafe(body)).unwrap_or(101));
        }
        assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child);
    }
    ExitStatus::from_raw(status)
}

/// [`forked`], for a body that only asserts.
pub fn survives(body: impl FnOnce()) -> bool {
    let status = forked(|| {
        body();
        0
    });
    status.success()
}

/// A number in `/proc/self/status`.
pub fn status_field(name: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    value.split_whitespace().next().unwrap().parse().unwrap()
}

/// Runs `work` with room for only `bytes` more of address space.
pub fn with_room_for<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is valid.
    assert_eq!(unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) }, 0);
    let set = |rlim_cur| {
        // SAFETY: the pointer is valid.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur, ..limit }) }, 0)
    };
    set((status_field("VmSize") * 1024 + bytes) as _);
    let result = work();
    set(limit.rlim_cur);
    result
}
