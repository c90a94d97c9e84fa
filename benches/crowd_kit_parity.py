"""Fails unless the classic estimator gives crowd-kit's probabilities and iteration count on every public set."""

import sys

import numpy as np
from aggregators import CLASSIC, CROWD_KIT_STOP, crowd_kit, crowd_kit_probas, fit_options, fitted, frame, probas
from crowd_sets import public_sets
from library import lib


def main() -> None:
    options = fit_options(estimator=CLASSIC, stop=CROWD_KIT_STOP)
    outcomes = []
    for crowd in public_sets():
        theirs = crowd_kit(frame(crowd))
        with fitted(crowd, options) as model:
            gap = np.abs(probas(model) - crowd_kit_probas(theirs)).max()
            iterations = (lib.tl_dawid_skene_n_iterations(model), len(theirs.loss_history_))
        outcomes.append(gap <= 1e-6 and iterations[0] == iterations[1])
        print(f"{crowd.name:16} largest gap {gap:.1e}, iterations {iterations[0]} and {iterations[1]}")
    print(f"{sum(outcomes)} passed, {len(outcomes) - sum(outcomes)} failed")
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
