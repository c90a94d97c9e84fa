"""Measures, on large input, how long a cancellation can wait, the peak memory of a fit, and how its time grows."""

import argparse
import ctypes
import re
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from aggregators import fit_options
from crowd_sets import Crowd, simulated
from library import call, construct, context, lib, median_seconds
from noise_library import FILTERS, SCORES, issue_options, made_up

ESTIMATORS = ["robust", "classic", "one-coin", "majority"]
Progress = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_uint64, ctypes.c_uint64)
LONGEST_GAP = 0.1
# A call is cancelled after this many seconds, by when it only repeats itself.
PATIENCE = 20


def watch(note: str, name: str, *arguments: Any) -> None:
    """Makes a call, and prints the longest stretch of it without a progress report."""
    marks = [(time.perf_counter(), "start")]

    def report(_user: int, stage: bytes, done: int, _total: int) -> bool:
        marks.append((time.perf_counter(), f"{stage.decode()} {done}"))
        return marks[-1][0] - marks[0][0] > PATIENCE

    callback = Progress(report)
    lib.tl_context_set_progress(context, callback, None)
    try:
        call(name, *arguments)
    except RuntimeError as error:
        if "cancelled" not in str(error):
            raise
        note += " (cancelled)"
    marks.append((time.perf_counter(), "return"))
    lib.tl_context_set_progress(context, None, None)
    gap, where = max((later[0] - earlier[0], f"{earlier[1]} to {later[1]}") for earlier, later in pairwise(marks))
    verdict = " (too long)" if gap > LONGEST_GAP else ""
    whole = marks[-1][0] - marks[0][0]
    print(f"| {name} | {note} | {whole * 1e3:,.0f} | {gap * 1e3:,.0f}{verdict} | {where} |", flush=True)


def watch_new(note: str, name: str, *arguments: Any) -> ctypes.c_void_p:
    """`watch`, for a call that makes a handle."""
    handle = ctypes.c_void_p()
    watch(note, name, *arguments, ctypes.byref(handle))
    return handle


def rows(crowd: Crowd) -> tuple[Any, ...]:
    return crowd.tasks, crowd.workers, crowd.labels, len(crowd.tasks)


def building(n: int) -> None:
    crowd = simulated(n, 5, 2000)
    ids = [column.astype(np.int64) * 1_000_003 for column in rows(crowd)[:3]]
    texts = np.arange(crowd.n_tasks).astype("S12")
    strings = [texts.ctypes.data + texts.itemsize * column.astype(np.uintp) for column in rows(crowd)[:3]]
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pd.DataFrame({"task": crowd.tasks, "worker": crowd.workers, "label": crowd.labels}).to_csv(file, index=False)
        file.flush()
        sources: dict[str, tuple[Any, ...]] = {
            "indices": (*rows(crowd), 0, 0, 0),
            "ids": (*ids, len(crowd.tasks)),
            "strings": (*strings, len(crowd.tasks)),
            "matrix": (crowd.labels, len(crowd.tasks) // 10, 10, 0),
            "file": (file.name.encode(), None),
        }
        for source, arguments in sources.items():
            lib.tl_annotations_free(watch_new(crowd.name, f"tl_annotations_from_{source}", *arguments))


def fits(n: int) -> None:
    shapes: dict[str, tuple[Any, ...]] = {
        "K=5": (n, 5, 2000),
        "a worker for each 5 votes": (n // 2, 5, n // 10),
        "5,000 votes a task": (n // 2, 5, 20_000, (4000, 6000)),
        "K=1,000": (n // 50, 1000, 20),
    }
    for shape, arguments in shapes.items():
        votes = watch_new(shape, "tl_annotations_from_indices", *rows(simulated(*arguments)), 0, 0, 0)
        for estimator, name in enumerate(ESTIMATORS):
            options = fit_options(estimator=estimator, n_iter=3)
            lib.tl_dawid_skene_free(watch_new(f"{shape}, {name}", "tl_dawid_skene_fit", votes, options))
        lib.tl_annotations_free(votes)


def uses(n: int) -> None:
    crowd = simulated(n, 5, 2000)
    tasks, k, options = crowd.n_tasks, crowd.n_classes, fit_options(n_iter=3)
    votes = construct("tl_annotations_from_indices", *rows(crowd), 0, 0, 0)
    model = construct("tl_dawid_skene_fit", votes, options)
    probas, labels, scores = np.ones((tasks, k)), np.ones(tasks, np.int32), np.ones(tasks)
    saved = np.ones(lib.tl_dawid_skene_n_bytes(model), np.uint8)
    watch_here, new_here = partial(watch, crowd.name), partial(watch_new, crowd.name)
    watch_here("tl_dawid_skene_labels", model, labels, tasks)
    watch_here("tl_dawid_skene_probas", model, probas, probas.size)
    watch_here("tl_dawid_skene_predict", model, votes, tasks, k, labels, None, probas)
    lib.tl_dawid_skene_free(new_here("tl_dawid_skene_update", model, votes, options))
    watch_here("tl_dawid_skene_to_bytes", model, saved, len(saved))
    lib.tl_dawid_skene_free(new_here("tl_dawid_skene_from_bytes", saved, len(saved)))
    watch_here("tl_annotations_near_copies", votes, None, labels, 2000)
    watch_here("tl_annotations_agreement", votes, 0, None, k, None, tasks, scores)
    gold = (np.arange(tasks, dtype=np.int32), crowd.truth, tasks)
    watch_here("tl_dawid_skene_score", model, *gold, None, scores, *[None] * 5, 0)
    watch_here("tl_dawid_skene_task_report", model, None, None, scores, labels, tasks)
    watch_here("tl_dawid_skene_intervals", votes, options, 0, 10, scores, None, 2000, None, None, k)
    lib.tl_crowdlab_free(new_here("tl_crowdlab_fit", votes, probas, tasks, k, 0, 1))
    watch_here("tl_majority_vote", votes, probas, tasks, k, labels)
    watch_here("tl_active_learning_scores", votes, probas, tasks, k, None, 0, scores, None)
    lib.tl_dawid_skene_free(model)
    lib.tl_annotations_free(votes)


def label_noise(n: int) -> None:
    for examples, k in [(n // 2, 4), (n // 400, 1000)]:
        labels, probs = made_up(examples, k)
        shape, data = f"{examples:,} by {k:,}", (labels, probs, examples, k)
        count, out, joint, noise = np.ones(1, np.uintp), np.ones(examples), np.ones((k, k)), np.ones((k, k))
        for filter_by in FILTERS:
            with issue_options(filter_by) as options:
                watch(f"{shape}, {filter_by}", "tl_rank_label_issues", *data, options, count, None, None, out)
        with issue_options(score=SCORES[2]) as options:
            watch(shape, "tl_label_quality_scores", *data, options, out)
        watch(shape, "tl_label_posterior", *data, out, None, joint)
        watch(shape, "tl_estimate_py_and_noise_matrices", *data, None, None, noise, None, joint)
    shares, pairs = np.full(k, 1 / k), k * (k - 1) // 2
    watch(f"K={k:,}", "tl_overlapping_classes", k, joint, 0, 0, None, None, None, np.ones(pairs), pairs)
    singular = noise.copy()
    singular[:, 0] = singular[:, 1]
    for method, matrix, note in [(1, noise, "eqn"), (4, noise, "mle"), (1, singular, "eqn, singular")]:
        latent = lib.tl_latent_options_new()
        lib.tl_latent_options_set_py_method(latent, method)
        watch(f"K={k:,}, {note}", "tl_compute_py_inv_noise_matrix", k, shares, matrix, latent, out, joint)
        lib.tl_latent_options_free(latent)


def whole_fits(n: int, **settings: float) -> Iterator[tuple[str, partial[None], Crowd]]:
    """For each estimator, a call that goes from about `n` rows to probabilities, in an array that is in memory."""
    crowd = simulated(n, 5, 2000)
    out = np.ones((crowd.n_tasks, crowd.n_classes))
    for estimator, name in enumerate(ESTIMATORS):
        arguments = (*rows(crowd), 0, 0, 0, fit_options(estimator=estimator, **settings), out, out.size)
        yield name, partial(call, "tl_dawid_skene_fit_predict_proba", *arguments), crowd


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def memory() -> None:
    print("| estimator | peak beyond the caller's arrays, MB | less a table of probabilities, bytes a vote |")
    print("|---" * 3 + "|")
    for name, fit, crowd in whole_fits(50_000_000, n_iter=3):
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before = resident_bytes("VmRSS")
        fit()
        peak = resident_bytes("VmHWM") - before
        each = (peak - 8 * crowd.n_tasks * crowd.n_classes) / len(crowd.tasks)
        print(f"| {name} | {peak / 1e6:,.0f} | {each:.1f} |", flush=True)


def growth() -> None:
    print("| estimator, 20 iterations | 3M votes, ms | 30M votes, ms | growth |\n" + "|---" * 4 + "|")
    small, large = (
        [median_seconds(fit, budget) for _, fit, _ in whole_fits(n, n_iter=20, tol=-np.inf)]
        for n, budget in [(3_000_000, 1.0), (30_000_000, 3.0)]
    )
    for name, before, after in zip(ESTIMATORS, small, large, strict=True):
        print(f"| {name} | {before * 1e3:,.0f} | {after * 1e3:,.0f} | {after / before:.1f}x |")


def main() -> None:
    gaps = {"building": building, "fits": fits, "uses": uses, "noise": label_noise}
    others = {"memory": memory, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*gaps, *others], default=[*gaps, *others], help="parts to run")
    parser.add_argument("--votes", type=int, default=20_000_000, help="the size of the input for the gaps")
    arguments = parser.parse_args()
    lib.tl_context_set_threads(context, 2)
    for part in arguments.only:
        if part in gaps:
            print("| call | input | whole call, ms | longest gap, ms | where |\n" + "|---" * 5 + "|")
            gaps[part](arguments.votes)
        else:
            others[part]()
        print()


if __name__ == "__main__":
    main()
