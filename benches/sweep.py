"""Times every feature through every interface, on tiny and large inputs and on shapes that nothing was tuned for.

It needs a C++ compiler, R and Julia, unless `--doors` leaves them out.
"""

import argparse
import statistics
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from aggregators import crowd_kit
from cleanlab.count import estimate_py_and_noise_matrices_from_probabilities
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from library import median_seconds
from noise_library import header, row
from sweep_doors import DOORS, Timer
from sweep_inputs import CROWDS, EXAMPLES, Input

FITS = ["fit", "classic"]
USES = ["classifier", "predict", "update", "save", "workers", "tasks", "intervals", "agreement", "crowdlab"]
NOISE = ["issues", "ranking", "scores", "posterior", "noise"]
LEAST_ROUNDS, MOST_ROUNDS = 3, 41


def jobs_on(name: str, everything: bool) -> list[str]:
    if name in EXAMPLES:
        return NOISE if everything or name == "1M by 10" else ["ranking", "noise"]
    if "ids" in name or (name == "10M votes" and not everything):
        return ["fit"]
    return FITS + USES if everything or name == "1M votes" else FITS


def peer_seconds(job: str, data: Input) -> float | None:
    """crowd-kit's time for the same iterations, or cleanlab's for the same result."""
    examples = (data.labels - 1, np.ascontiguousarray(data.probs))
    if job == "classic":
        return median_seconds(partial(crowd_kit, data.table(), n_iter=20, tol=-np.inf), 1)
    if job in ("issues", "ranking"):
        find = partial(find_label_issues, *examples, return_indices_ranked_by=None)
        if job == "ranking":
            find = partial(find, return_indices_ranked_by="self_confidence")
        return min(median_seconds(partial(find, n_jobs=jobs), 1) for jobs in (1, 2))
    peers = {"scores": get_label_quality_scores, "noise": estimate_py_and_noise_matrices_from_probabilities}
    return median_seconds(partial(peers[job], *examples), 1) if job in peers else None


def medians(timers: list[Timer | None], budget: float) -> list[float | None]:
    """The doors take turns, so that drift in the machine's speed hits all alike. The first round is not counted."""
    rounds: list[list[float]] = []
    while len(rounds) <= LEAST_ROUNDS or (len(rounds) <= MOST_ROUNDS and sum(map(sum, rounds[1:])) < budget):
        rounds.append([timer() if timer else 0 for timer in timers])
    return [statistics.median(times) or None for times in zip(*rounds[1:], strict=True)]


def shown(number: float | None) -> str:
    return "" if number is None else f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--doors", nargs="+", choices=DOORS, default=list(DOORS))
    parser.add_argument("--inputs", nargs="+", choices=CROWDS | EXAMPLES, default=list(CROWDS | EXAMPLES))
    parser.add_argument("--jobs", nargs="+", choices=FITS + USES + NOISE, default=FITS + USES + NOISE)
    parser.add_argument("--everything", action="store_true", help="run every job on every shape")
    parser.add_argument("--peers", action="store_true", help="add how many times longer than C a peer takes")
    parser.add_argument("--budget", type=float, default=5, help="the seconds for which a row is repeated")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        doors = [DOORS[name](Path(scratch)) for name in arguments.doors]
        header("input", "job", *arguments.doors, *["peer"] * arguments.peers)
        for name in arguments.inputs:
            data = (CROWDS | EXAMPLES)[name]()
            data.write(Path(scratch))
            with ExitStack() as kept:
                loaded = [door(data, Path(scratch), kept) for door in doors]
                for job in (job for job in jobs_on(name, arguments.everything) if job in arguments.jobs):
                    times = medians([timer_of(job) for timer_of in loaded], arguments.budget)
                    cells = [shown(time and 1e3 * time) for time in times]
                    if arguments.peers:
                        peer = peer_seconds(job, data)
                        cells.append(f"{shown(peer / times[0])}x" if peer and times[0] else "")
                    row(name, job, *cells)


if __name__ == "__main__":
    main()
