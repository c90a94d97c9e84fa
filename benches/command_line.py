"""`truelabel aggregate` beside pandas and crowd-kit, from a CSV file with text ids to a CSV file of labels."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "target" / "release" / "truelabel"
CLASSES = ["bird", "cat", "dog", "fox", "rabbit"]
WORKERS = 2000


def write_votes(path: Path, rows: int) -> None:
    """Made-up votes in random order: 3 to 7 a task, from unevenly busy workers."""
    import numpy as np

    random = np.random.default_rng(0)
    tasks = np.repeat(np.arange(rows // 3), random.integers(3, 8, rows // 3))[:rows]
    random.shuffle(tasks)
    load = random.lognormal(size=WORKERS)
    workers = random.choice(WORKERS, rows, p=load / load.sum())
    knows = random.random(rows) < random.uniform(0.3, 0.95, WORKERS)[workers]
    labels = np.where(knows, random.integers(len(CLASSES), size=rows)[tasks], random.integers(len(CLASSES), size=rows))
    task_ids = [f"item-{number:012x}" for number in random.choice(1 << 48, tasks.max() + 1, replace=False)]
    worker_ids = [f"A{number:013X}" for number in random.choice(1 << 52, WORKERS, replace=False)]
    with path.open("w") as file:
        file.write("task,worker,label\n")
        votes = zip(tasks.tolist(), workers.tolist(), labels.tolist(), strict=True)
        file.writelines(f"{task_ids[task]},{worker_ids[worker]},{CLASSES[label]}\n" for task, worker, label in votes)


def run_peer(votes: Path, output: Path, iterations: int) -> None:
    """The same job in Python. It prints its seconds, which leave out the imports."""
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    start = time.perf_counter()
    model = DawidSkene(n_iter=iterations, tol=-float("inf")).fit(pd.read_csv(votes))
    assert len(model.loss_history_) == iterations and model.probas_ is not None
    pd.DataFrame({"label": model.labels_, "confidence": model.probas_.max(axis=1)}).to_csv(output)
    print(time.perf_counter() - start)


def measure(command: list[object]) -> tuple[float, float]:
    """A process's seconds (those that it prints, if it does) and its peak memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{command} failed")
        printed = process.communicate()[0]
    return float(printed or seconds), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def compare(ours: Path, theirs: Path) -> None:
    """Prints how far the two outputs are apart."""
    import pandas as pd

    both = pd.read_csv(ours).merge(pd.read_csv(theirs), on="task", how="outer", validate="1:1")
    gap = (both.confidence_x - both.confidence_y).abs().max()
    print(f"{(both.label_x != both.label_y).sum()} of {len(both):,} labels differ; confidences by at most {gap:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--iterations", type=int, default=20)
    # A child starts with its parent's peak memory, so everything large happens in a process of its own.
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--peer", type=Path, nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write:
        return write_votes(arguments.write, arguments.rows)
    if arguments.peer:
        return run_peer(arguments.peer[0], arguments.peer[1], arguments.iterations)

    with tempfile.TemporaryDirectory() as folder:
        votes, ours, theirs = (Path(folder) / name for name in ("votes.csv", "ours.csv", "theirs.csv"))
        script: list[object] = [sys.executable, __file__, *sys.argv[1:]]
        measure([*script, "--write", votes])
        print(f"{arguments.rows:,} rows, {votes.stat().st_size / 1e6:.0f} MB, {arguments.iterations} iterations")
        equal_work = ["--estimator", "classic", "--stop", "crowd-kit", "--n-iter", arguments.iterations, "--tol=-inf"]
        results = {}
        for name, flags in (("truelabel, defaults", []), ("truelabel", equal_work)):
            runs = [measure([PROGRAM, "aggregate", votes, "--quiet", "-o", ours, *flags]) for _ in range(5)]
            results[name] = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
        peer = results["pandas and crowd-kit"] = measure([*script, "--peer", votes, theirs])
        for name, (seconds, peak) in results.items():
            print(f"{name:22} {seconds:8.2f} s {peer[0] / seconds:6.0f}x {peak:8.0f} MB {peak / peer[1]:6.1%}")
        compare(ours, theirs)


if __name__ == "__main__":
    main()
