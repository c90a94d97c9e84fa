"""Whether buying votes by expected gain beats spreading them evenly, on the public sets.

Each task with gold starts with a few of its real votes, in random order. More are revealed in rounds, with a fit
before each, until the budget is spent. Tasks without gold keep the starting votes.
"""

from dataclasses import replace

import numpy as np
from aggregators import fitted, probas
from crowd_sets import Crowd, public_sets
from library import call
from numpy.typing import NDArray

ROUNDS = 10
SEEDS = 5
BUDGETS = [(1, 2), (2, 3)]
Counts = NDArray[np.int64]


def shuffled_places(crowd: Crowd, random: np.random.Generator) -> Counts:
    """Each row's place in a random order of its task's rows."""
    order = np.lexsort((random.random(len(crowd.tasks)), crowd.tasks))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(crowd.tasks[order], crowd.tasks[order])
    return places


def revealed(crowd: Crowd, places: Counts, bought: Counts) -> Crowd:
    kept = places < bought[crowd.tasks]
    return replace(crowd, tasks=crowd.tasks[kept], workers=crowd.workers[kept], labels=crowd.labels[kept])


def gains(crowd: Crowd) -> NDArray[np.float64]:
    gain = np.empty(crowd.n_tasks)
    with fitted(crowd) as model:
        call("tl_dawid_skene_task_report", model, None, None, gain, None, len(gain))
    return gain


def experiment(crowd: Crowd, start: int, end: int, seed: int, by_gain: bool) -> tuple[float, float]:
    """The accuracy and the Brier score once tasks with gold have `end` votes on average."""
    random = np.random.default_rng(seed)
    places, available = shuffled_places(crowd, random), np.bincount(crowd.tasks, minlength=crowd.n_tasks)
    scored = np.flatnonzero((crowd.truth >= 0) & (available > 0))
    bought = np.minimum(available, start)
    for batch in np.array_split(np.arange((end - start) * len(scored)), ROUNDS):
        open_tasks = random.permutation(scored[bought[scored] < available[scored]])
        priority = -gains(revealed(crowd, places, bought)) if by_gain else bought
        bought[open_tasks[np.argsort(priority[open_tasks], kind="stable")[: len(batch)]]] += 1
    with fitted(revealed(crowd, places, bought)) as model:
        posterior, truth = probas(model)[scored], np.eye(crowd.n_classes)[crowd.truth[scored]]
    accuracy = np.mean(posterior.argmax(axis=1) == crowd.truth[scored])
    return float(accuracy), float(((posterior - truth) ** 2).sum(axis=1).mean())


def has_votes_to_withhold(crowd: Crowd) -> bool:
    available = np.bincount(crowd.tasks, minlength=crowd.n_tasks)[crowd.truth >= 0]
    return len(available) >= 100 and bool(available.mean() >= 4)


def main() -> None:
    sets = [crowd for crowd in public_sets() if has_votes_to_withhold(crowd)]
    for start, end in BUDGETS:
        print(f"\nFrom {start} to {end} votes a task\n")
        print("| set | accuracy, evenly | by gain | Brier, evenly | by gain |\n|---|---|---|---|---|")
        rows = []
        for crowd in sets:
            runs = [[experiment(crowd, start, end, seed, way) for way in (False, True)] for seed in range(SEEDS)]
            rows.append(np.mean(runs, axis=0).T.ravel())
            print(f"| {crowd.name} | " + " | ".join(f"{value:.4f}" for value in rows[-1]) + " |", flush=True)
        print("| mean | " + " | ".join(f"{value:.4f}" for value in np.mean(rows, axis=0)) + " |")
        print(f"\nMore accurate by gain on {sum(row[1] > row[0] for row in rows)} of {len(rows)} sets.")


if __name__ == "__main__":
    main()
