"""Times aggregation through the C interface on shapes and kinds of id that nothing was tuned for."""

import ctypes
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from aggregators import CLASSIC, fit_options, truelabel
from crowd_sets import Crowd, simulated
from library import construct, lib, median_seconds


def shapes() -> list[Crowd]:
    usual, random = simulated(10**6, 3, 2000), np.random.default_rng(0)
    n, panel = len(usual.tasks), simulated(10**6, 3, 20, (20, 20))
    by_task = np.argsort(panel.tasks, kind="stable")
    seats = np.empty_like(panel.workers)
    seats[by_task] = np.arange(len(by_task)) % 20
    sparse = simulated(2 * 10**6, 3, 10)
    pairs = (random.permutation(len(sparse.tasks)) // 2).astype(np.int32)
    return [
        replace(simulated(100, 3, 10), name="100 votes"),
        replace(usual, name="the usual: 2,000 workers, 3 to 7 votes"),
        replace(simulated(10**7, 3, 2000), name="ten times that"),
        replace(usual, name="one worker has half the votes", workers=usual.workers * (random.random(n) < 0.5)),
        replace(panel, name="a complete panel of 20", workers=seats),
        replace(sparse, name="a million workers, two votes each", workers=pairs),
        replace(simulated(10**6, 3, 20_000, (5000, 5000)), name="5,000 votes a task"),
        replace(simulated(10**5, 1000, 20), name="1,000 classes, 20 workers"),
    ]


def build(name: str, columns: list[Any], n: int) -> None:
    lib.tl_annotations_free(construct(name, *columns, n))


def main() -> None:
    classic = fit_options(estimator=CLASSIC, n_iter=20, tol=-np.inf)
    print("| shape | votes | classic, 20 iterations, ms | default, ms |\n" + "|---" * 4 + "|")
    for crowd in shapes():
        times = [median_seconds(partial(truelabel, crowd, options), 0.3) * 1e3 for options in (classic, None)]
        print(f"| {crowd.name} | {len(crowd.tasks):,} | {times[0]:,.2f} | {times[1]:,.2f} |", flush=True)
    crowd = simulated(10**6, 3, 2000)
    columns, n = [crowd.tasks, crowd.workers, crowd.labels], len(crowd.tasks)
    kinds: list[tuple[str, str, list[Any]]] = [
        ("integers close together", "ids", [column.astype(np.int64) + 10**9 for column in columns]),
        ("scattered integers", "ids", [column.astype(np.int64) * 7_919_000_003 for column in columns]),
        ("strings", "strings", [(ctypes.c_char_p * n)(*(b"id-%d" % i for i in column)) for column in columns]),
    ]
    for kind, name, ids in kinds:
        seconds = median_seconds(partial(build, f"tl_annotations_from_{name}", ids, n), 0.3)
        print(f"annotations from {n:,} rows of {kind}: {seconds * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
