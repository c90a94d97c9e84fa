"""The sweep's inputs: made-up data of many shapes, and the files from which every interface reads them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from crowd_sets import Crowd, simulated
from noise_library import Array, made_up, softmax


@dataclass
class Input:
    """`votes` has three rows of ids, and they and `labels` count from 1. `kind` is how a door stores the ids."""

    votes: Array
    labels: Array
    probs: Array
    kind: str = "integers"

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.votes.T, columns=["task", "worker", "label"])
        return "id-" + table.astype(str) if self.kind == "text" else table

    def write(self, folder: Path) -> None:
        for name, array in [("votes", self.votes), ("labels", self.labels), ("probs", self.probs.T)]:
            array.tofile(folder / f"{name}.bin")
        (self.table() if self.kind == "text" else self.table() - 1).to_csv(folder / "votes.csv", index=False)
        np.save(folder / "labels.npy", self.labels - 1)
        np.save(folder / "probs.npy", self.probs)


def of_crowd(crowd: Crowd, kind: str = "integers") -> Input:
    """With a classifier that is right more often than not."""
    logits = np.random.default_rng(1).standard_normal((crowd.n_tasks, crowd.n_classes))
    logits[np.arange(crowd.n_tasks), crowd.truth] += np.log(crowd.n_classes) + 0.5
    votes = np.stack([crowd.tasks, crowd.workers, crowd.labels]) + 1
    return Input(votes, crowd.truth + 1, np.asfortranarray(softmax(logits)), kind)


def of_examples(n: int, k: int) -> Input:
    labels, probs = made_up(n, k)
    return Input(np.empty((3, 0), np.int32), labels + 1, np.asfortranarray(probs))


def usual() -> Crowd:
    return simulated(10**6, 3, 2000)


def one_busy_worker() -> Crowd:
    crowd = usual()
    return replace(crowd, workers=crowd.workers * (np.random.default_rng(0).random(len(crowd.tasks)) < 0.5))


def panel() -> Crowd:
    crowd = simulated(10**6, 3, 20, (20, 20))
    crowd.workers[np.argsort(crowd.tasks, kind="stable")] = np.arange(len(crowd.tasks)) % 20
    return crowd


def passers_by() -> Crowd:
    crowd = simulated(2 * 10**6, 3, 10)
    return replace(crowd, workers=(np.random.default_rng(0).permutation(len(crowd.tasks)) // 2).astype(np.int32))


CROWDS: dict[str, Callable[[], Input]] = {
    "100 votes": lambda: of_crowd(simulated(100, 3, 10)),
    "1M votes": lambda: of_crowd(usual()),
    "1M votes, text ids": lambda: of_crowd(usual(), "text"),
    "1M votes, ids as R's doubles": lambda: of_crowd(usual(), "doubles"),
    "10M votes": lambda: of_crowd(simulated(10**7, 3, 2000)),
    "one worker with half of 1M": lambda: of_crowd(one_busy_worker()),
    "a panel of 20, 1M votes": lambda: of_crowd(panel()),
    "5,000 votes a task, 1M": lambda: of_crowd(simulated(10**6, 3, 20_000, (5000, 5000))),
    "1M workers, two votes each": lambda: of_crowd(passers_by()),
    "1,000 classes, 100k votes": lambda: of_crowd(simulated(10**5, 1000, 20)),
}
EXAMPLES: dict[str, Callable[[], Input]] = {
    "100 by 3": partial(of_examples, 100, 3),
    "1M by 10": partial(of_examples, 10**6, 10),
    "20k by 1,000": partial(of_examples, 20_000, 1000),
}
