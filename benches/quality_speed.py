"""Each report's time beside that of the default fit, in milliseconds."""

from collections.abc import Callable

import numpy as np
from crowd_sets import Crowd, simulated
from library import call, construct, lib, median_seconds

# Votes, classes and workers.
SIZES = [(10**6, 2, 2000), (10**6, 10, 2000), (10**7, 2, 2000), (5 * 10**6, 3, 10**6), (10**5, 1000, 200)]


def times(crowd: Crowd, w: int) -> dict[str, float]:
    n, k = crowd.n_tasks, crowd.n_classes
    annotations = construct(
        "tl_annotations_from_indices", crowd.tasks, crowd.workers, crowd.labels, len(crowd.tasks), n, w, k
    )
    model = construct("tl_dawid_skene_fit", annotations, None)
    by_worker, rates, by_task, matrices = np.zeros((4, w)), np.zeros((2, w, k)), np.zeros((3, n)), np.zeros((2, k, k))
    ranking, tasks, one = np.zeros(n, np.int32), np.arange(n, dtype=np.int32), np.zeros(1)
    jobs: dict[str, Callable[[], object]] = {
        "fit": lambda: lib.tl_dawid_skene_free(construct("tl_dawid_skene_fit", annotations, None)),
        "workers": lambda: call("tl_dawid_skene_worker_report", model, *by_worker, *rates, w),
        "tasks": lambda: call("tl_dawid_skene_task_report", model, *by_task, None, n),
        "tasks, ranked": lambda: call("tl_dawid_skene_task_report", model, *by_task, ranking, n),
        "score": lambda: call("tl_dawid_skene_score", model, tasks, crowd.truth, n, None, one, *[None] * 5, 0),
        "nominal alpha": lambda: call("tl_annotations_agreement", annotations, 0, None, 0, None, 0, one),
        "ordinal alpha": lambda: call("tl_annotations_agreement", annotations, 1, None, 0, None, 0, one),
        "pooled noise": lambda: call("tl_dawid_skene_noise_matrices", model, -1, k, None, None, *matrices),
    }
    found = {name: median_seconds(job) for name, job in jobs.items()}
    lib.tl_dawid_skene_free(model)
    lib.tl_annotations_free(annotations)
    return found


def main() -> None:
    for row, (n, k, workers) in enumerate(SIZES):
        found = times(simulated(n, k, workers), workers)
        if row == 0:
            print("| votes | classes | workers | " + " | ".join(found) + " |\n" + "|---" * (3 + len(found)) + "|")
        cells = " | ".join(f"{1000 * seconds:,.1f}" for seconds in found.values())
        print(f"| {n:,} | {k:,} | {workers:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
