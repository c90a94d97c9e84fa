"""Scores the default estimator on every public set, beside the peers' recorded scores, and times it beside crowd-kit.

With --check it fails if a target for accuracy or log-loss is missed.
"""

import argparse
import sys
from functools import partial

import numpy as np
import pandas as pd
from aggregators import Probabilities, crowd_kit, crowd_kit_probas, frame, truelabel
from crowd_sets import Crowd, Indices, public_sets
from library import DATA, ROOT, median_seconds

OURS = "truelabel"
PEERS = ["majority", "crowd-kit DawidSkene", "crowd-kit OneCoin", "crowd-kit MACE", "BWA", "IBCC", "EBCC"]


def score(probas: Probabilities, truth: Indices) -> tuple[float, float]:
    """Accuracy, with ties split evenly, and log-loss, on the tasks whose class is known."""
    probas, truth = probas[truth >= 0], truth[truth >= 0]
    top, rows = probas >= probas.max(axis=1, keepdims=True) - 1e-12, np.arange(len(truth))
    return (top[rows, truth] / top.sum(axis=1)).mean(), -np.log(np.maximum(probas[rows, truth], 1e-10)).mean()


def score_table(sets: list[Crowd], column: str) -> pd.DataFrame:
    """One row for each set, then the means of the groups."""
    table = pd.read_csv(DATA / "crowd" / "peers.csv").pivot_table(column, "set", "method")[PEERS]
    table = table.loc[[crowd.name for crowd in sets]]
    table.insert(0, OURS, [score(truelabel(crowd), crowd.truth)[column == "log_loss"] for crowd in sets])
    groups = np.array([crowd.group for crowd in sets])
    chosen = {"17 published": groups == "published", "24 sets": groups != "quiz", "quizzes": groups == "quiz"}
    return pd.concat([table, pd.DataFrame({name: table[rows].mean() for name, rows in chosen.items()}).T])


def speed(sets: list[Crowd]) -> None:
    crowd_kit(frame(sets[-1]))  # its import is not timed
    ratios = []
    for crowd in sets:
        ours = median_seconds(partial(truelabel, crowd), 0.05)
        theirs = median_seconds(partial(crowd_kit, frame(crowd)), 0.2)
        ratios.append(theirs / ours)
        print(f"{crowd.name:16} {ours * 1e3:7.2f} ms, crowd-kit {theirs * 1e3:7.0f} ms: {ratios[-1]:.0f}x")
    print(f"At the defaults: geometric mean {np.exp(np.mean(np.log(ratios))):.0f}x, least {min(ratios):.0f}x")


def draw_reliability(sets: list[Crowd]) -> None:
    """How often the top label is right, by its stated probability, with every set weighing the same."""
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(4.6, 4.2), layout="constrained")
    axes.plot([0.3, 1], [0.3, 1], ":", color="grey", label="calibrated")
    for name in (OURS, "crowd-kit"):
        parts = []
        for crowd in sets:
            probas = truelabel(crowd) if name == OURS else crowd_kit_probas(crowd_kit(frame(crowd)))
            probas, truth = probas[crowd.truth >= 0], crowd.truth[crowd.truth >= 0]
            parts.append([probas.max(axis=1), probas.argmax(axis=1) == truth, np.full(len(truth), 1 / len(truth))])
        stated, right, weight = np.concatenate(parts, axis=1)
        bins = np.digitize(stated, [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
        mass = np.bincount(bins, weight)
        means = [np.bincount(bins, weight * values) / mass for values in (stated, right)]
        axes.plot(*means, label=name)
        axes.scatter(means[0], means[1], s=600 * mass / mass.sum())
    axes.set(xlabel="stated probability of the label", ylabel="share of such labels that are right")
    axes.legend()
    figure.savefig(ROOT / "docs" / "reliability.png", dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="check the targets, and time nothing")
    parser.add_argument("--diagram", action="store_true", help="redraw docs/reliability.png")
    arguments = parser.parse_args()
    sets = [crowd for crowd in public_sets() if crowd.group != "no-gold"]
    accuracy, log_loss = score_table(sets, "accuracy"), score_table(sets, "log_loss")
    print(f"Accuracy\n{accuracy.round(4).to_string()}\n\nLog-loss\n{log_loss.round(3).to_string()}\n")
    if arguments.diagram:
        draw_reliability([crowd for crowd in sets if crowd.group != "quiz"])
    elif arguments.check:
        met = [
            accuracy[OURS]["17 published"] >= 0.843,
            accuracy[OURS]["24 sets"] >= 0.820,
            log_loss[OURS]["24 sets"] <= 0.52,
            (accuracy[OURS] - accuracy["majority"]).min() >= -0.02,
            log_loss[OURS]["quizzes"] <= log_loss["majority"]["quizzes"],
        ]
        print(f"{sum(met)} passed, {len(met) - sum(met)} failed")
        sys.exit(0 if all(met) else 1)
    else:
        speed(sets)


if __name__ == "__main__":
    main()
