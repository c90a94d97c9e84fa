"""Times the classic estimator beside crowd-kit and a scipy EM, with 20 iterations on every side."""

import argparse
from functools import partial

import numpy as np
from aggregators import CLASSIC, crowd_kit, fit_options, frame, scipy_em, truelabel
from crowd_sets import Crowd, public_sets, simulated
from library import context, lib, median_seconds

N_ITER = 20
# Seconds for which each side is repeated: about one run of crowd-kit, so that all see the machine for as long.
BUDGET = 3


def compare(crowd: Crowd, with_peers: bool, budget: float) -> float:
    """Prints one row, and returns the ratio to crowd-kit."""
    options = fit_options(estimator=CLASSIC, n_iter=N_ITER, tol=-np.inf)
    out = np.empty((crowd.n_tasks, crowd.n_classes))
    ours = median_seconds(partial(truelabel, crowd, options, out), budget)
    if not with_peers:
        print(f"| {crowd.name} | {ours * 1e3:.2f} |")
        return 1
    theirs = median_seconds(partial(crowd_kit, frame(crowd), n_iter=N_ITER, tol=-np.inf), budget)
    sparse = median_seconds(partial(scipy_em, crowd, N_ITER), budget)
    times = " | ".join(f"{seconds * 1e3:,.2f}" for seconds in (ours, theirs, sparse))
    print(f"| {crowd.name} | {times} | {theirs / ours:.0f}x | {sparse / ours:.0f}x |", flush=True)
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--simulated", action="store_true", help="leave the public sets out")
    arguments = parser.parse_args()
    lib.tl_context_set_threads(context, 2)
    if not arguments.alone:
        crowd_kit(frame(simulated(100, 2, 5)))  # its import is not timed
    print("| input | truelabel, ms | crowd-kit, ms | scipy, ms | over crowd-kit | over scipy |\n" + "|---" * 6 + "|")
    for n, k, n_workers in [(10**6, 2, 2000), (10**6, 5, 2000), (10**6, 10, 2000), (10**5, 100, 50)]:
        compare(simulated(n, k, n_workers), not arguments.alone, BUDGET)
    if not arguments.simulated:
        ratios = [compare(crowd, not arguments.alone, 0.05) for crowd in public_sets()]
        print(f"\nPublic sets: geometric mean {np.exp(np.mean(np.log(ratios))):.0f}x, least {min(ratios):.0f}x")


if __name__ == "__main__":
    main()
