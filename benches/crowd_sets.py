"""Sets of votes: the public ones, and simulated ones."""

import csv
from dataclasses import dataclass

import numpy as np
from library import DATA
from numpy.typing import NDArray

Indices = NDArray[np.int32]


@dataclass
class Crowd:
    """Rows of dense indices. `truth` has each task's class, or -1 where it is unknown."""

    name: str
    group: str
    tasks: Indices
    workers: Indices
    labels: Indices
    truth: Indices
    n_classes: int

    @property
    def n_tasks(self) -> int:
        return len(self.truth)


def read_columns(name: str, file: str) -> Indices:
    table = np.loadtxt(DATA / "crowd" / name / file, delimiter=",", skiprows=1, dtype=np.int32)
    return np.ascontiguousarray(table.T)


def public_sets() -> list[Crowd]:
    """Every set in the data folder."""
    sets = []
    with (DATA / "crowd" / "sets.csv").open() as listing:
        for row in csv.DictReader(listing):
            tasks, workers, labels = read_columns(row["name"], "labels.csv")
            truth = np.full(int(row["tasks"]), -1, np.int32)
            if int(row["gold"]):
                known, classes = read_columns(row["name"], "truth.csv")
                truth[known] = classes
            sets.append(Crowd(row["name"], row["group"], tasks, workers, labels, truth, int(row["classes"])))
    return sets


def simulated(n: int, k: int, n_workers: int, votes: tuple[int, int] = (3, 7), skew: float = 1.0) -> Crowd:
    """About `n` shuffled rows. Workers' loads are log-normal with spread `skew`, and accuracies 55% to 95%."""
    random = np.random.default_rng(n + k)
    counts = random.integers(votes[0], votes[1] + 1, 2 * n // sum(votes))
    tasks = random.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), counts))
    load = random.lognormal(0, skew, n_workers)
    workers = random.choice(n_workers, len(tasks), p=load / load.sum()).astype(np.int32)
    truth = random.integers(0, k, len(counts), dtype=np.int32)
    wrong = random.random(len(tasks)) > random.uniform(0.55, 0.95, n_workers)[workers]
    labels = ((truth[tasks] + wrong * random.integers(1, k, len(tasks))) % k).astype(np.int32)
    return Crowd(f"{n:,} votes, K={k}", "simulated", tasks, workers, labels, truth, k)
