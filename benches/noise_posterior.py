"""How well the posterior filter finds wrong labels, beside cleanlab's default filter.

It fails if the posterior does worse on average in any table, or has a mean F1 below 0.84 on CIFAR-10.
"""

import sys
from collections.abc import Iterator

import numpy as np
from cleanlab.count import estimate_joint
from cleanlab.filter import find_label_issues
from noise_library import SCORES, Array, header, posterior, public_sets, quality_scores, row, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

COLUMNS = ("F1, cleanlab", "F1, posterior", "joint error, cleanlab", "joint error, posterior", "calibration error")
Problem = tuple[Array, Array, Array]
random = np.random.default_rng(2024)


def measures(labels: Array, probs: Array, truth: Array) -> list[float]:
    """The COLUMNS. Joint error is a sum of absolute differences; calibration error is over ten equal bins."""
    wrong, (mislabelled, joint) = labels != truth, posterior(labels, probs)
    true_joint = np.zeros_like(joint)
    np.add.at(true_joint, (labels, truth), 1 / len(labels))
    probs = np.minimum(probs, 1)
    bins = np.minimum(mislabelled * 10, 9).astype(int)
    return [
        f1_score(wrong, find_label_issues(labels, probs, n_jobs=1)),
        f1_score(wrong, mislabelled > 0.5),
        abs(estimate_joint(labels, probs) - true_joint).sum(),
        abs(joint - true_joint).sum(),
        abs(np.bincount(bins, mislabelled - wrong)).sum() / len(labels),
    ]


def table(title: str, columns: tuple[str, ...], results: dict[str, list[float]]) -> Array:
    """Prints the results and their means, and returns the means."""
    header(title, *columns)
    means = np.mean(list(results.values()), axis=0)
    for name, values in (results | {"mean": list(means)}).items():
        row(name, *(f"{value:.3f}" for value in values))
    return np.asarray(means)


def noisy_labels(truth: Array, k: int) -> Iterator[tuple[Array, Array]]:
    """Labels and their noise matrix: 10% wrong at random, 20% to the next class, 25% half of each, and 15% to 45%
    to three classes."""
    few = np.zeros((k, k))
    few[(np.arange(k) + random.integers(1, k, (3, k))) % k, np.arange(k)] = random.random((3, k))
    anywhere, following = (1 - np.eye(k)) / (k - 1), np.roll(np.eye(k), 1, axis=0)
    patterns = [anywhere, following, anywhere + following, few]
    rates: list[float | Array] = [0.1, 0.2, 0.25, random.uniform(0.15, 0.45, k)]
    for targets, rate in zip(patterns, rates, strict=True):
        noise = targets / targets.sum(axis=0) * rate + np.eye(k) * (1 - rate)
        below = (random.random((len(truth), 1)) > noise.cumsum(axis=0).T[truth]).sum(axis=1)
        yield np.minimum(below, k - 1).astype(np.int32), noise


def made_up_problems() -> Iterator[tuple[str, Problem]]:
    """Gaussian classes in 24 dimensions, whose sizes differ up to fourfold, with three kinds of classifier."""
    for k, n, distance in [(2, 5_000, 1.5), (5, 5_000, 2.5), (30, 10_000, 4.0), (1_000, 50_000, 6.0)]:
        centres = random.standard_normal((k, 24))
        centres *= distance / np.linalg.norm(centres, axis=1, keepdims=True)
        sizes = np.geomspace(1, 4, k)
        truth = random.choice(k, n, p=sizes / sizes.sum())
        features = centres[truth] + random.standard_normal((n, 24))
        clean = softmax(features @ centres.T + np.log(sizes)).astype(np.float32)
        for labels, noise in noisy_labels(truth, k):
            yield f"{k:,} classes, ideal for clean labels", (labels, clean, truth)
            yield f"{k:,} classes, ideal for noisy labels", (labels, clean @ noise.T.astype(np.float32), truth)
            if k < 100:
                fitted = cross_val_predict(LogisticRegression(), features, labels, cv=3, method="predict_proba")
                yield f"{k:,} classes, fitted to noisy labels", (labels, fitted, truth)


def relabelled_test_sets() -> Iterator[tuple[str, Problem]]:
    """Real classifiers that were trained on nearly clean labels, with made-up noise in the test labels."""
    for name, arrays in public_sets():
        if "verified_errors" in arrays:
            truth, probs = (np.delete(arrays[key], arrays["verified_errors"], 0) for key in ("labels", "pred_probs"))
            yield from ((name, (labels, probs, truth)) for labels, _ in noisy_labels(truth, probs.shape[1]))


def averaged(problems: Iterator[tuple[str, Problem]]) -> dict[str, list[float]]:
    """The mean measures of the problems of each name."""
    groups: dict[str, list[list[float]]] = {}
    for name, problem in problems:
        groups.setdefault(name, []).append(measures(*problem))
    return {name: list(np.mean(group, axis=0)) for name, group in groups.items()}


def ranking(arrays: dict[str, Array]) -> list[float]:
    """How well the margin and the posterior put the verified errors first among the reviewed rows."""
    labels, probs, reviewed = arrays["labels"], arrays["pred_probs"], arrays["reviewed"]
    verified = np.isin(reviewed, arrays["verified_errors"])
    scores = [-quality_scores(labels, probs, SCORES[1]), posterior(labels, probs)[0]]
    return [area(verified, score[reviewed]) for area in (roc_auc_score, average_precision_score) for score in scores]


def main() -> None:
    sets = dict(public_sets())
    known = ((name, (a["labels"], a["pred_probs"], a["true_labels"])) for name, a in sets.items() if "true_labels" in a)
    found = [
        table("data set", COLUMNS, averaged(known)),
        table("with added noise", COLUMNS, averaged(relabelled_test_sets())),
        table("made up", COLUMNS, averaged(made_up_problems())),
    ]
    columns = ("AUROC, margin", "AUROC, posterior", "precision, margin", "precision, posterior")
    ranked = table("data set", columns, {name: ranking(a) for name, a in sets.items() if "reviewed" in a})
    better = all(means[1] > means[0] and means[3] < means[2] for means in found)
    sys.exit(not (better and found[0][1] >= 0.84 and ranked[1] >= ranked[0] and ranked[3] >= ranked[2]))


if __name__ == "__main__":
    main()
