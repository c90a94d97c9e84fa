"""CROWDLAB against cleanlab, from annotations or from a matrix with gaps to every result, with a check that they agree.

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


def consensus(annotations: Any, probs: Floats) -> tuple[Labels, Floats, Floats]:
    """Each example's label and quality, and each annotator's quality. The other results are read too."""
    n, k = probs.shape
    found = construct("tl_crowdlab_fit", annotations, probs, n, k, 0, 0)
    classes, by_task, by_worker = np.empty(n, np.int32), np.empty((2, n)), np.empty((3, ANNOTATORS))
    call("tl_crowdlab_tasks", found, classes, *by_task, np.empty(n, np.uint64), np.empty((n, k)), n)
    answers, worst = np.empty(ANNOTATORS, np.uint64), np.empty(ANNOTATORS, np.int32)
    call("tl_crowdlab_workers", found, *by_worker, answers, worst, ANNOTATORS)
    lib.tl_crowdlab_free(found)
    return classes, by_task[0], by_worker[0]


def active_learning(annotations: Any, probs: Floats) -> Floats:
    scores = np.empty(len(probs))
    call("tl_active_learning_scores", annotations, probs, *probs.shape, None, 0, scores, None)
    return scores


def from_matrix(job: Callable[[Any, Floats], Any], labels: Labels, probs: Floats) -> Any:
    annotations = annotations_of(labels, probs.shape[1])
    result = job(annotations, probs)
    lib.tl_annotations_free(annotations)
    return result


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        return work(), time.perf_counter() - start


def cleanlab_seconds(labels: Labels, probs: Floats) -> list[float]:
    from cleanlab import multiannotator  # importing it takes seconds

    complete = bool((labels != MISSING).all())
    table = labels if complete else np.where(labels == MISSING, np.nan, labels)
    theirs, seconds = timed(lambda: multiannotator.get_label_quality_multiannotator(table, probs, verbose=False))
    classes, quality, annotator_quality = from_matrix(consensus, labels, probs)
    np.testing.assert_array_equal(classes, theirs["label_quality"]["consensus_label"])
    np.testing.assert_allclose(quality, theirs["label_quality"]["consensus_quality_score"], atol=1e-9)
    np.testing.assert_allclose(annotator_quality, theirs["annotator_stats"].sort_index()["annotator_quality"])
    (scores, _), active_seconds = timed(lambda: multiannotator.get_active_learning_scores(table, probs))
    # With gaps, cleanlab fits its temperature to the wrong classes.
    if complete:
        np.testing.assert_allclose(from_matrix(active_learning, labels, probs), scores, atol=1e-9)
    return [seconds, active_seconds]


def main() -> None:
    alone = "--alone" in sys.argv
    jobs: dict[str, Callable[[Any, Floats], Any]] = {"consensus": consensus, "active learning": active_learning}
    print("| examples | classes | votes an example | job | cleanlab | from annotations | from the matrix |")
    print("|---" * 7 + "|")
    for n, k, votes in SIZES + LARGER * alone:
        labels, probs = made_up(n, k, votes)
        theirs = [0.0] * len(jobs) if alone else cleanlab_seconds(labels, probs)
        annotations = annotations_of(labels, k)
        for (name, job), peer in zip(jobs.items(), theirs, strict=True):
            cells = [f"{peer:.2f} s" if peer else ""]
            for work in (partial(job, annotations, probs), partial(from_matrix, job, labels, probs)):
                ours = median_seconds(work, 0.2)
                cells.append(f"{1000 * ours:,.1f} ms" + (f" ({peer / ours:,.0f}x)" if peer else ""))
            print(f"| {n:,} | {k:,} | {votes} | {name} | " + " | ".join(cells) + " |", flush=True)
        lib.tl_annotations_free(annotations)


if __name__ == "__main__":
    main()
