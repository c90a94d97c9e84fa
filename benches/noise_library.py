"""The label-noise functions as the benchmarks call them, and made-up data for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from library import DATA, call, context, lib
from numpy.typing import NDArray

Array = NDArray[Any]
FILTERS = [
    "prune_by_noise_rate",
    "prune_by_class",
    "both",
    "confident_learning",
    "predicted_neq_given",
    "low_self_confidence",
    "low_normalized_margin",
    "posterior",
]
SCORES = ["self_confidence", "normalized_margin", "confidence_weighted_entropy"]


def public_sets() -> Iterator[tuple[str, dict[str, Array]]]:
    """Each public data set's name and arrays."""
    for folder in sorted((DATA / "noise").iterdir()):
        arrays = {path.stem: np.load(path) for path in folder.glob("*.npy")}
        yield folder.name, arrays | {"labels": arrays["labels"].astype(np.int32)}


def softmax(logits: Array) -> Array:
    """Probabilities from each row."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.asarray(weights)


def made_up(n: int, k: int) -> tuple[Array, Array]:
    """Labels of which a fifth are wrong, and a classifier that is right about four times in five."""
    random = np.random.default_rng(0)
    truth = random.integers(k, size=n)
    logits = random.standard_normal((n, k))
    logits[np.arange(n), truth] += 1.1 + 0.9 * np.sqrt(2 * np.log(k - 1))
    labels = np.where(random.random(n) < 0.2, (truth + random.integers(1, k, size=n)) % k, truth)
    return labels.astype(np.int32), softmax(2.5 * logits)


@contextmanager
def issue_options(filter_by: str = FILTERS[0], score: str = SCORES[0], joint: Array | None = None) -> Iterator[int]:
    """A tl_issue_options."""
    options = lib.tl_issue_options_new()
    lib.tl_issue_options_set_filter_by(options, FILTERS.index(filter_by))
    lib.tl_issue_options_set_score(options, SCORES.index(score))
    if joint is not None:
        call("tl_issue_options_set_confident_joint", options, np.ascontiguousarray(joint, np.float64), len(joint))
    yield options
    lib.tl_issue_options_free(options)


def call_on(name: str, labels: Array, probs: Array, *arguments: Any) -> None:
    """Calls a function of labels and probabilities, in the precision and the layout that they have."""
    lib.tl_context_set_layout(context, int(not probs.flags.c_contiguous))
    call(name + ("_f32" if probs.dtype == np.float32 else ""), labels, probs, *probs.shape, *arguments)
    lib.tl_context_set_layout(context, 0)


def find_issues(labels: Array, probs: Array, filter_by: str = FILTERS[0], joint: Array | None = None) -> Array:
    """Whether each label is flagged."""
    flags = np.empty(len(labels), np.bool_)
    with issue_options(filter_by, joint=joint) as options:
        call_on("tl_find_label_issues", labels, probs, options, flags)
    return flags


def quality_scores(labels: Array, probs: Array, score: str) -> Array:
    """Each label's score."""
    scores = np.empty(len(labels))
    with issue_options(score=score) as options:
        call_on("tl_label_quality_scores", labels, probs, options, scores)
    return scores


def confident_joint(labels: Array, probs: Array) -> tuple[Array, Array]:
    """The raw and the calibrated counts."""
    raw, calibrated = np.empty((2, probs.shape[1], probs.shape[1]))
    call_on("tl_compute_confident_joint", labels, probs, None, None, None, raw, calibrated, None)
    return raw, calibrated


def posterior(labels: Array, probs: Array) -> tuple[Array, Array]:
    """Each label's probability of being wrong, and the joint."""
    mislabelled, joint = np.empty(len(labels)), np.empty((probs.shape[1], probs.shape[1]))
    call_on("tl_label_posterior", labels, probs, mislabelled, None, joint)
    return mislabelled, joint


def row(*cells: object) -> None:
    """Prints a row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    """Starts a Markdown table."""
    print()
    row(*names)
    print("|---" * len(names) + "|")
