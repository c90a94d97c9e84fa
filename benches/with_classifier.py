"""Scores a fit with a classifier beside CROWDLAB, on the public sets thinned to one to three votes a task.

The classifiers are simulated. CROWDLAB is truelabel's, which the tests hold to cleanlab's numbers.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from accuracy import score
from aggregators import Probabilities, fit_options, truelabel
from crowd_sets import Crowd, Indices, public_sets
from library import call, construct, lib
from scipy.special import softmax

# Each kind's accuracy at even classes (None: chance), and the factor on its calibrated logits.
KINDS = {"good": (0.85, 1), "overconfident": (0.85, 4), "useless": (None, 4)}


def thinned(crowd: Crowd, votes: int, random: np.random.Generator) -> Crowd:
    """The tasks that have gold, with so many votes each. A tenth get at least two, since CROWDLAB needs some."""
    rows = frame_without_repeats(crowd).sample(frac=1, random_state=random)
    rows = rows[crowd.truth[rows.task] >= 0]
    wanted = np.where(random.random(crowd.n_tasks) < 0.1, max(votes, 2), votes)
    rows = rows[rows.groupby("task").cumcount() < wanted[rows.task]]
    kept, tasks = np.unique(rows.task, return_inverse=True)
    workers = np.unique(rows.worker, return_inverse=True)[1]
    columns = [np.ascontiguousarray(column, np.int32) for column in (tasks, workers, rows.label)]
    return replace(crowd, tasks=columns[0], workers=columns[1], labels=columns[2], truth=crowd.truth[kept])


def frame_without_repeats(crowd: Crowd) -> pd.DataFrame:
    rows = pd.DataFrame({"task": crowd.tasks, "worker": crowd.workers, "label": crowd.labels})
    return rows.drop_duplicates(["task", "worker"])


def classify(truth: Indices, k: int, kind: str, random: np.random.Generator) -> Probabilities:
    """The posterior from Gaussian scores in which the true class leads."""
    accuracy, sharpness = KINDS[kind]
    rivals = random.normal(size=(20_000, k - 1)).max(axis=1) - random.normal(size=20_000)
    lead = np.quantile(rivals, accuracy) if accuracy else 0
    logits = (lead or 1) * (random.normal(size=(len(truth), k)) + lead * np.eye(k)[truth])
    shares = np.bincount(truth, minlength=k) + 1 if accuracy else np.ones(k)
    return np.asarray(softmax(sharpness * (logits + np.log(shares)), axis=1))


def crowdlab(crowd: Crowd, probabilities: Probabilities) -> tuple[float, float]:
    rows, shape = (crowd.tasks, crowd.workers, crowd.labels, len(crowd.tasks)), probabilities.shape
    annotations = construct("tl_annotations_from_indices", *rows, crowd.n_tasks, 0, crowd.n_classes)
    result = construct("tl_crowdlab_fit", annotations, probabilities, *shape, 0, 0)
    labels, probas = np.empty(crowd.n_tasks, np.int32), np.empty(shape)
    call("tl_crowdlab_tasks", result, labels, None, None, None, probas, crowd.n_tasks)
    lib.tl_crowdlab_free(result)
    lib.tl_annotations_free(annotations)
    return (labels == crowd.truth).mean(), score(probas, crowd.truth)[1]


def main() -> None:
    random, runs = np.random.default_rng(2), []
    sets = [crowd for crowd in public_sets() if crowd.group in ("published", "more")]
    for votes, kind, whole in [(votes, kind, crowd) for kind in KINDS for votes in (1, 2, 3) for crowd in sets]:
        crowd = thinned(whole, votes, random)
        probabilities, options = classify(crowd.truth, crowd.n_classes, kind, random), fit_options()
        call("tl_fit_options_set_classifier", options, probabilities, *probabilities.shape)
        ours, theirs = score(truelabel(crowd, options), crowd.truth), crowdlab(crowd, probabilities)
        lib.tl_fit_options_free(options)
        alone = [score(probas, crowd.truth)[0] for probas in (truelabel(crowd), probabilities)]
        shortfalls = [max(alone) - accuracy for accuracy in (ours[0], theirs[0])]
        runs.append((kind, votes, crowd.name, *alone, *ours, *theirs, *shortfalls))
    scores = ["votes alone", "classifier alone", "truelabel", "its log-loss", "CROWDLAB", "CROWDLAB's log-loss"]
    table = pd.DataFrame(runs, columns=["classifier", "votes", "set", *scores, "short", "CROWDLAB short"])
    print(table.groupby(["classifier", "votes"])[scores].mean().round(3).to_string())
    print(f"\nMeans:\n{table[scores].mean().round(3).to_string()}\n")
    misses = table[table["short"] > 0.01].sort_values("short", ascending=False)
    print(f"Over a point under the better source: {len(misses)} of {len(table)} runs", end="")
    print(f" (CROWDLAB: {(table['CROWDLAB short'] > 0.01).sum()})")
    print(misses[["classifier", "votes", "set", "short"]].round(3).to_string(index=False))


if __name__ == "__main__":
    main()
