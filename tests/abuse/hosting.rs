//! What hosts do around the library: share handles between threads, forbid threads, fork, and unload it.

use crate::crowd::Crowd;
use crate::process::{isolated, status_field, survives};
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::Barrier;
use std::thread;
use truelabel::ffi::annotations::*;
use truelabel::ffi::context::*;
use truelabel::ffi::dawid_skene::*;
use truelabel::ffi::fit_options::*;
use truelabel::ffi::pipeline::*;
use truelabel::ffi::quality::reports::*;
use truelabel::ffi::status::*;

/// Large enough that a fit starts threads.
const CROWD: Crowd = Crowd::new(20_000, 100, 3, 100_000);

fn with_context<T>(threads: usize, work: impl FnOnce(*mut tl_context) -> T) -> T {
    let context = tl_context_new();
    // SAFETY: the context is live.
    unsafe { tl_context_set_threads(context, threads) };
    let result = work(context);
    // SAFETY: the context is live, and not used again.
    unsafe { tl_context_free(context) };
    result
}

fn short_fit(estimator: i32) -> *mut tl_fit_options {
    let options = tl_fit_options_new();
    // SAFETY: the options are live.
    unsafe {
        tl_fit_options_set_estimator(options, estimator);
        tl_fit_options_set_n_iter(options, 4);
    }
    options
}

pub fn fit_predict_proba(columns: &[Vec<i32>; 3], estimator: i32, threads: usize, probas: &mut [f64]) {
    let ([tasks, workers, labels], n) = (columns.each_ref().map(|column| column.as_ptr()), columns[0].len());
    let (options, out, len) = (short_fit(estimator), probas.as_mut_ptr(), probas.len());
    // SAFETY: the handles are live, and the arrays have these lengths.
    with_context(threads, |context| unsafe {
        let status =
            tl_dawid_skene_fit_predict_proba(context, tasks, workers, labels, n, 0, 0, 0, options, out, len);
        assert_eq!(status, TL_OK);
        tl_fit_options_free(options);
    });
}

fn probas_of_fit(estimator: i32, threads: usize) -> Vec<f64> {
    let mut probas = vec![0.0; CROWD.tasks * CROWD.classes];
    fit_predict_proba(&CROWD.columns(), estimator, threads, &mut probas);
    probas
}

/// A model, with the annotations and the options that it was fitted with.
pub struct Fitted {
    votes: *mut tl_annotations,
    options: *mut tl_fit_options,
    model: *mut tl_dawid_skene,
}

// SAFETY: the header lets threads share these handles, which is what is under test.
unsafe impl Sync for Fitted {}

impl Fitted {
    pub fn new(crowd: &Crowd, estimator: i32) -> Self {
        let columns = crowd.columns();
        let [tasks, workers, labels] = columns.each_ref().map(|column| column.as_ptr());
        let (mut votes, options, mut model) = (null_mut(), short_fit(estimator), null_mut());
        // SAFETY: the handles are live, and the arrays have this length.
        let statuses = unsafe {
            let (n, k) = (crowd.votes, crowd.classes);
            let built =
                tl_annotations_from_indices(null_mut(), tasks, workers, labels, n, 0, 0, k, &mut votes);
            [built, tl_dawid_skene_fit(null_mut(), votes, options, &mut model)]
        };
        assert_eq!(statuses, [TL_OK; 2]);
        Self { votes, options, model }
    }

    pub fn predict_task(&self, workers: &[i32], labels: &[i32], probas: &mut [f64]) -> tl_status {
        let (votes, n) = ([workers.as_ptr(), labels.as_ptr()], workers.len().min(labels.len()));
        let (out, len) = (probas.as_mut_ptr(), probas.len());
        // SAFETY: the model is live, and the arrays have these lengths.
        unsafe {
            tl_dawid_skene_predict_task(null_mut(), self.model, votes[0], votes[1], n, out, len, &mut 0)
        }
    }

    /// The results of many ways to use the handles, if they are of [`CROWD`].
    fn everything(&self) -> Vec<Vec<f64>> {
        let Crowd { tasks, workers, classes: k, .. } = CROWD;
        let lens = [tasks * k, tasks * k, tasks * k, tasks * k, tasks, workers * k * k, k];
        let mut results = lens.map(|len| vec![0.0; len]);
        let [read, predicted, refitted, updated, gain, errors, _] =
            results.each_mut().map(|out| out.as_mut_ptr());
        let (mut refit, mut update) = (null_mut(), null_mut());
        // SAFETY: the handles are live, and the arrays have these lengths.
        with_context(2, |context| unsafe {
            let statuses = [
                tl_dawid_skene_probas(context, self.model, read, tasks * k),
                tl_dawid_skene_predict(
                    context,
                    self.model,
                    self.votes,
                    tasks,
                    k,
                    null_mut(),
                    null_mut(),
                    predicted,
                ),
                tl_dawid_skene_fit(context, self.votes, self.options, &mut refit),
                tl_dawid_skene_probas(context, refit, refitted, tasks * k),
                tl_dawid_skene_update(context, self.model, self.votes, self.options, &mut update),
                tl_dawid_skene_probas(context, update, updated, tasks * k),
                tl_dawid_skene_task_report(
                    context,
                    self.model,
                    null_mut(),
                    null_mut(),
                    gain,
                    null_mut(),
                    tasks,
                ),
                tl_dawid_skene_errors(context, self.model, errors, workers * k * k),
            ];
            assert_eq!(statuses, [TL_OK; 8]);
            tl_dawid_skene_free(refit);
            tl_dawid_skene_free(update);
        });
        assert_eq!(self.predict_task(&[0, 1, 2], &[1, 1, 0], &mut results[6]), TL_OK);
        results.into()
    }
}

impl Drop for Fitted {
    fn drop(&mut self) {
        // SAFETY: the handles are live, and not used again.
        unsafe {
            tl_annotations_free(self.votes);
            tl_fit_options_free(self.options);
            tl_dawid_skene_free(self.model);
        }
    }
}

#[test]
fn eight_threads_share_one_model() {
    for estimator in [TL_ESTIMATOR_ROBUST, TL_ESTIMATOR_CLASSIC] {
        // The shared model is new, so that whatever it computes on first use is raced for.
        let (alone, shared) = (Fitted::new(&CROWD, estimator).everything(), Fitted::new(&CROWD, estimator));
        let start = Barrier::new(8);
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    start.wait();
                    assert!(shared.everything() == alone);
                });
            }
        });
    }
}

#[test]
fn a_forked_child_fits_and_uses_its_parents_model() {
    isolated(|| {
        let fitted = Fitted::new(&CROWD, TL_ESTIMATOR_ROBUST);
        let in_parent = fitted.everything();
        assert!(survives(|| assert!(fitted.everything() == in_parent)));
    });
}

#[test]
fn the_calling_thread_does_the_work_when_no_other_can_start() {
    isolated(|| {
        let with_threads = [0, 1, 2, 3].map(|estimator| probas_of_fit(estimator, 4));
        assert!(survives(|| {
            const NOBODY: libc::uid_t = 65534;
            // SAFETY: these change only the limits and the user of this child. The limit does not bind root.
            unsafe {
                assert!(libc::geteuid() != 0 || libc::setuid(NOBODY) == 0);
                assert_eq!(
                    libc::setrlimit(libc::RLIMIT_NPROC, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }),
                    0
                );
            }
            assert!(thread::Builder::new().spawn(|| ()).is_err());
            assert!([0, 1, 2, 3].map(|estimator| probas_of_fit(estimator, 4)) == with_threads);
        }));
    });
}

/// Loads the shared library, labels the tasks with it, and unloads it.
fn load_fit_unload(columns: &[Vec<i32>; 3]) -> Vec<i32> {
    type Column = *const i32;
    type Handle = *const c_void;
    type FitPredict = unsafe extern "C" fn(
        Handle,
        Column,
        Column,
        Column,
        usize,
        usize,
        usize,
        usize,
        Handle,
        *mut i32,
        usize,
    ) -> i32;
    let path = std::env::current_exe().unwrap().with_file_name("libtruelabel.so");
    let path = CString::new(path.to_str().unwrap()).unwrap();
    let ([tasks, workers, labels], n) = (columns.each_ref().map(|column| column.as_ptr()), columns[0].len());
    let mut out = vec![0; CROWD.tasks];
    // SAFETY: the function has this type in the header, and is called with sound arguments while it is loaded.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "{path:?}");
        let symbol = libc::dlsym(library, c"tl_dawid_skene_fit_predict".as_ptr());
        let function = std::mem::transmute::<*mut c_void, Option<FitPredict>>(symbol).unwrap();
        assert_eq!(
            function(null(), tasks, workers, labels, n, 0, 0, 0, null(), out.as_mut_ptr(), out.len()),
            TL_OK
        );
        assert_eq!(libc::dlclose(library), 0);
    }
    out
}

#[test]
fn the_library_can_be_loaded_and_unloaded_again_and_again() {
    isolated(|| {
        let columns = CROWD.columns();
        // Each thread ends after the unloading, and so runs any destructor that the library left on it.
        let cycle = || thread::scope(|scope| scope.spawn(|| load_fit_unload(&columns)).join().unwrap());
        let (first, _) = (cycle(), cycle());
        let size = status_field("VmSize");
        (0..20).for_each(|_| assert!(cycle() == first));
        assert!(status_field("VmSize") < size + 4096, "the process grew from {size} kB");
    });
}
