"""The sweep's jobs as bare C calls. Their arrays are ready beforehand, outputs included."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from aggregators import CLASSIC, fit_options
from library import call, construct, context, lib
from sweep_inputs import Input

Jobs = dict[str, Callable[[], object]]


@contextmanager
def made(kind: str, constructor: str, *arguments: Any) -> Iterator[ctypes.c_void_p]:
    handle = construct(f"tl_{kind}_{constructor}", *arguments)
    yield handle
    getattr(lib, f"tl_{kind}_free")(handle)


def jobs(data: Input, folder: Path, kept: ExitStack) -> Jobs:
    """`kept` frees what the jobs share."""
    lib.tl_context_set_threads(context, 2)
    lib.tl_context_set_index_base(context, 1)
    lib.tl_context_set_layout(context, 1)
    return crowd_jobs(data, folder, kept) if data.votes.size else example_jobs(data)


def crowd_jobs(data: Input, folder: Path, kept: ExitStack) -> Jobs:
    (n, k), n_votes, n_workers = data.probs.shape, data.votes.shape[1], len(np.unique(data.votes[1]))
    labels, counts, ties = np.ones(n, np.int32), np.ones(n, np.uint64), np.ones(n, np.uint8)
    by_task, by_worker, probas = np.ones((3, n)), np.ones((4, n_workers)), np.ones((n, k))
    by_class, path = np.ones((2, n_workers, k)), bytes(folder / "c.model")
    source, columns = "from_ids", list[Any](data.votes.astype(np.int64))
    if data.kind == "text":
        source, columns = "from_strings", [(ctypes.c_char_p * n_votes)(*(b"id-%d" % i for i in c)) for c in columns]
    classic, with_classifier = fit_options(estimator=CLASSIC, n_iter=20, tol=-np.inf), fit_options()
    kept.callback(lib.tl_fit_options_free, with_classifier)

    def on_votes(job: Callable[[ctypes.c_void_p], object]) -> Callable[[], None]:
        def run() -> None:
            with made("annotations", source, *columns, n_votes) as votes:
                job(votes)

        return run

    @cache
    def model() -> ctypes.c_void_p:
        with made("annotations", source, *columns, n_votes) as votes:
            return kept.enter_context(made("dawid_skene", "fit", votes, None))

    def label(*making: Any) -> None:
        with made("dawid_skene", *making) as fit:
            call("tl_dawid_skene_labels", fit, labels, n)

    def classifier(votes: ctypes.c_void_p) -> None:
        call("tl_fit_options_set_classifier", with_classifier, data.probs, n, k)
        label("fit", votes, with_classifier)

    def save() -> None:
        call("tl_dawid_skene_save", model(), path)
        lib.tl_dawid_skene_free(construct("tl_dawid_skene_load", path))

    def crowdlab(votes: ctypes.c_void_p) -> None:
        with made("crowdlab", "fit", votes, data.probs, n, k, 0, 0) as fit:
            call("tl_crowdlab_tasks", fit, labels, *by_task[:2], counts, probas, n)

    intervals = (None, 0.95, 20, *by_worker[:2], n_workers, *by_class[:, 0], k)
    return {
        "fit": on_votes(lambda votes: label("fit", votes, None)),
        "classic": on_votes(lambda votes: label("fit", votes, classic)),
        "classifier": on_votes(classifier),
        "predict": on_votes(lambda votes: call("tl_dawid_skene_predict", model(), votes, n, k, labels, ties, probas)),
        "update": on_votes(lambda votes: label("update", model(), votes, None)),
        "save": save,
        "workers": lambda: call("tl_dawid_skene_worker_report", model(), *by_worker, *by_class, n_workers),
        "tasks": lambda: call("tl_dawid_skene_task_report", model(), *by_task, labels, n),
        "intervals": on_votes(lambda votes: call("tl_dawid_skene_intervals", votes, *intervals)),
        "agreement": on_votes(lambda votes: call("tl_annotations_agreement", votes, 0, None, k, None, n, by_task)),
        "crowdlab": on_votes(crowdlab),
    }


def example_jobs(data: Input) -> Jobs:
    n, k = data.probs.shape
    flags, rows, classes, scores = (np.ones(n, kind) for kind in (np.uint8, np.int64, np.int32, np.float64))
    examples, count, py, squares = (data.labels, data.probs, n, k), np.ones(1, np.uintp), np.ones(k), np.ones((3, k, k))
    return {
        "issues": lambda: call("tl_find_label_issues", *examples, None, flags),
        "ranking": lambda: call("tl_rank_label_issues", *examples, None, count, rows, classes, scores),
        "scores": lambda: call("tl_label_quality_scores", *examples, None, scores),
        "posterior": lambda: call("tl_label_posterior", *examples, scores, classes, squares[0]),
        "noise": lambda: call("tl_estimate_py_and_noise_matrices", *examples, None, py, *squares),
    }
