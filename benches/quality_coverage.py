"""How often the 95% intervals hold the truth, on simulated crowds.

Usage: benches/run quality_coverage [RUNS [ESTIMATOR]]
"""

import sys
from dataclasses import dataclass

import numpy as np
from aggregators import ROBUST, fit_options
from library import call, construct, lib
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass
class Design:
    """Each worker's sensitivities lie within 0.1 of a skill drawn from `skills`; the errors fall unevenly."""

    tasks: int
    workers: int
    votes: int
    prior: tuple[float, ...]
    skills: tuple[float, float] = (0.65, 0.88)


DESIGNS = [
    Design(1000, 3, 3, (0.6, 0.4)),
    Design(200, 10, 5, (0.5, 0.5)),
    Design(1000, 20, 5, (0.7, 0.3)),
    Design(2000, 20, 5, (0.9, 0.1)),
    Design(1000, 15, 3, (0.5, 0.3, 0.2)),
    Design(500, 12, 6, (0.5, 0.3, 0.2), (0.3, 0.88)),
    Design(1000, 30, 5, (0.3, 0.25, 0.2, 0.15, 0.1), (0.45, 0.88)),
    Design(1000, 20, 4, (0.1,) * 10, (0.45, 0.88)),
    Design(10000, 10, 4, (0.7, 0.3)),
    Design(5000, 100, 3, (0.8, 0.2)),
    Design(1000, 200, 5, (0.7, 0.3)),
    Design(1000, 300, 3, (0.5, 0.3, 0.2)),
]


def habits(design: Design, random: np.random.Generator) -> Floats:
    """[worker][true][answer] probabilities."""
    k = len(design.prior)
    right = random.uniform(*design.skills, (design.workers, 1, 1)) + random.uniform(-0.1, 0.1, (design.workers, k, 1))
    wrong = random.gamma(2, size=(design.workers, k, k)) * (1 - np.eye(k))
    return np.asarray(right * np.eye(k) + (1 - right) * wrong / wrong.sum(axis=2, keepdims=True))


def run(design: Design, seed: int, options: object) -> list[float]:
    """The coverage and the mean width of one crowd's intervals for accuracy, and then for the prior."""
    random, prior, k = np.random.default_rng(seed), np.array(design.prior), len(design.prior)
    answers = habits(design, random)
    truth = random.choice(k, design.tasks, p=prior)
    tasks = np.repeat(np.arange(design.tasks), design.votes)
    workers = random.random((design.tasks, design.workers)).argsort(axis=1)[:, : design.votes].ravel()
    labels = (answers[workers, truth[tasks]].cumsum(axis=1)[:, :-1] < random.random((len(tasks), 1))).sum(axis=1)
    columns = [column.astype(np.int32) for column in (tasks, workers, labels)]
    annotations = construct("tl_annotations_from_indices", *columns, len(tasks), 0, design.workers, k)
    accuracy, shares = np.empty((2, design.workers)), np.empty((2, k))
    call("tl_dawid_skene_intervals", annotations, options, 0.95, 0, *accuracy, design.workers, *shares, k)
    lib.tl_annotations_free(annotations)
    figures = []
    for (low, high), true in ((accuracy, answers.diagonal(axis1=1, axis2=2) @ prior), (shares, prior)):
        figures += [float(np.mean((low <= true) & (true <= high))), float(np.mean(high - low))]
    return figures


def main() -> None:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    options = fit_options(estimator=int(sys.argv[2]) if len(sys.argv) > 2 else ROBUST)
    print("| tasks | workers | votes a task | classes | largest class | accuracy | width | prior | width |")
    print("|---" * 9 + "|")
    for design in DESIGNS:
        accuracy, accuracy_width, prior, prior_width = np.mean([run(design, s, options) for s in range(runs)], axis=0)
        print(
            f"| {design.tasks:,} | {design.workers} | {design.votes} | {len(design.prior)} | {max(design.prior):.0%} "
            f"| {accuracy:.1%} | {accuracy_width:.3f} | {prior:.1%} | {prior_width:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
