"""CROWDLAB against cleanlab, from a matrix of labels with gaps to every result, with a check that they agree.

Usage: benches/run crowdlab [--alone]    (--alone leaves cleanlab out, and adds larger inputs)
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from library import call, construct, lib, median_seconds
from numpy.typing import NDArray

MISSING = np.iinfo(np.int32).min
ANNOTATORS = 50
# Examples, classes, and the mean number of votes an example.
SIZES = [(20_000, 2, 3), (20_000, 10, 5), (20_000, 10, 50)]
LARGER = [(200_000, 10, 5), (2_000_000, 10, 5), (20_000, 1000, 5)]
Labels = NDArray[np.int32]
Floats = NDArray[np.float64]


def made_up(n: int, k: int, votes: int) -> tuple[Labels, Floats]:
    random = np.random.default_rng(n + k + votes)
    truth, shape = random.integers(0, k, (n, 1), dtype=np.int32), (n, ANNOTATORS)
    wrong = random.random(shape, np.float32) > random.uniform(0.55, 0.95, ANNOTATORS)
    labels = (truth + wrong * random.integers(1, k, shape, dtype=np.int32)) % k
    given = random.random(shape, np.float32) < (votes - 1) / (ANNOTATORS - 1)
    given[np.arange(n), random.integers(0, ANNOTATORS, n)] = True
    powers = np.exp(random.normal(size=(n, k)) + 2.5 * (np.arange(k) == truth))
    return np.where(given, labels, MISSING).astype(np.int32), powers / powers.sum(axis=1, keepdims=True)


def annotations_of(labels: Labels, k: int) -> Any:
    return construct("tl_annotations_from_matrix", labels, *labels.shape, k)


def consensus(labels: Labels, probs: Floats) -> tuple[Labels, Floats, Floats]:
    """Each example's label and quality, and each annotator's quality. The other results are read too."""
    n, k = probs.shape
    annotations = annotations_of(labels, k)
    found = construct("tl_crowdlab_fit", annotations, probs, n, k, 0, 0)
    classes, by_task, by_worker = np.empty(n, np.int32), np.empty((2, n)), np.empty((3, ANNOTATORS))
    call("tl_crowdlab_tasks", found, classes, *by_task, np.empty(n, np.uint64), np.empty((n, k)), n)
    answers, worst = np.empty(ANNOTATORS, np.uint64), np.empty(ANNOTATORS, np.int32)
    call("tl_crowdlab_workers", found, *by_worker, answers, worst, ANNOTATORS)
    lib.tl_crowdlab_free(found)
    lib.tl_annotations_free(annotations)
    return classes, by_task[0], by_worker[0]


def active_learning(labels: Labels, probs: Floats) -> Floats:
    annotations, scores = annotations_of(labels, probs.shape[1]), np.empty(len(probs))
    call("tl_active_learning_scores", annotations, probs, *probs.shape, None, 0, scores, None)
    lib.tl_annotations_free(annotations)
    return scores


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        return work(), time.perf_counter() - start


def cleanlab_seconds(labels: Labels, probs: Floats) -> list[float]:
    from cleanlab import multiannotator  # importing it takes seconds

    complete = bool((labels != MISSING).all())
    table = labels if complete else np.where(labels == MISSING, np.nan, labels)
    theirs, seconds = timed(lambda: multiannotator.get_label_quality_multiannotator(table, probs, verbose=False))
    classes, quality, annotator_quality = consensus(labels, probs)
    np.testing.assert_array_equal(classes, theirs["label_quality"]["consensus_label"])
    np.testing.assert_allclose(quality, theirs["label_quality"]["consensus_quality_score"], atol=1e-9)
    np.testing.assert_allclose(annotator_quality, theirs["annotator_stats"].sort_index()["annotator_quality"])
    (scores, _), active_seconds = timed(lambda: multiannotator.get_active_learning_scores(table, probs))
    # With gaps, cleanlab fits its temperature to the wrong classes.
    if complete:
        np.testing.assert_allclose(active_learning(labels, probs), scores, atol=1e-9)
    return [seconds, active_seconds]


def main() -> None:
    alone = "--alone" in sys.argv
    print("| examples | classes | votes an example | job | truelabel | cleanlab | ratio |\n" + "|---" * 7 + "|")
    for n, k, votes in SIZES + LARGER * alone:
        labels, probs = made_up(n, k, votes)
        theirs = [] if alone else cleanlab_seconds(labels, probs)
        jobs: dict[str, Callable[[Labels, Floats], object]] = {"consensus": consensus, "active learning": active_learning}
        for index, (name, job) in enumerate(jobs.items()):
            ours = median_seconds(partial(job, labels, probs), 0.2)
            peer = f"{theirs[index]:.1f} s | {theirs[index] / ours:,.0f}x" if theirs else " | "
            print(f"| {n:,} | {k:,} | {votes} | {name} | {1000 * ours:,.1f} ms | {peer} |", flush=True)


if __name__ == "__main__":
    main()
