"""The default estimator on simulated crowds that are hard for it."""

from itertools import product

import numpy as np
from accuracy import score
from aggregators import MAJORITY, fit_options, fitted, probas, truelabel
from crowd_sets import Crowd
from library import call
from noise_library import Array, header, row, softmax

random = np.random.default_rng(0)


def matrices(n_workers: int, k: int, accuracies: tuple[float, float], bias: float = 0) -> Array:
    """`[worker, true, label]`. A share `bias` of all answers is class 0, whatever the task."""
    right = random.uniform(*accuracies, (n_workers, 1, 1)) + random.normal(0, 0.05, (n_workers, k, 1))
    right, wrong = right.clip(0, 0.98), random.gamma(3, size=(n_workers, k, k)) * (1 - np.eye(k))
    errors = right * np.eye(k) + (1 - right) * wrong / wrong.sum(axis=2, keepdims=True)
    return np.asarray(errors * (1 - bias) + bias * np.eye(k)[0])


def gaps(errors: Array, n_tasks: int, votes: int, is_skewed: bool) -> list[float]:
    """Accuracy and log-loss less the ideal posterior's, accuracy less majority vote's, and the first prior's error."""
    n_workers, k, _ = errors.shape
    prior = np.r_[0.92, np.full(k - 1, 0.08 / (k - 1))] if is_skewed else np.full(k, 1 / k)
    truth, tasks = random.choice(k, n_tasks, p=prior).astype(np.int32), np.arange(n_tasks, dtype=np.int32).repeat(votes)
    workers = random.random((n_tasks, n_workers)).argsort(axis=1)[:, :votes].ravel().astype(np.int32)
    labels = (random.random((len(tasks), 1)) > errors[workers, truth[tasks], :-1].cumsum(axis=1)).sum(axis=1)
    ideal = softmax(np.log(prior) + np.log(errors[workers, :, labels]).reshape(n_tasks, votes, k).sum(axis=1))
    crowd, found = Crowd("", "", tasks, workers, labels.astype(np.int32), truth, k), np.empty(k)
    with fitted(crowd) as model:
        ours = np.array(score(probas(model), truth))
        call("tl_dawid_skene_priors", model, found, k)
    majority = score(truelabel(crowd, fit_options(estimator=MAJORITY)), truth)[0]
    return [*(ours - score(ideal, truth)), ours[0] - majority, found[0] - np.mean(truth == 0)]


def beside_majority(name: str, runs: list[list[float]]) -> None:
    _, _, gains, priors = np.array(runs).T
    row(name, f"{100 * gains.mean():+.1f}", f"{100 * gains.min():+.1f}", f"{priors.mean():+.2f}")


def main() -> None:
    header("answers a worker", "fits", "over 1.5 points or 0.04 of log-loss from the ideal", "worst, points")
    for answers in (300, 400, 600):
        designs = product((2, 3, 4, 5), (4, 15), (False, True), range(10))
        runs = np.array([gaps(matrices(30, k, (0.55, 0.9)), 30 * answers // v, v, skew) for k, v, skew, _ in designs])
        misses = (runs[:, 0] < -0.015) | (runs[:, 1] > 0.04)
        row(str(answers), str(len(runs)), str(misses.sum()), f"{100 * runs[:, 0].min():+.1f}")

    header("crowd", "points over majority vote, mean", "worst", "error of the first class's prior")
    for skew, answers in product((False, True), (8, 20, 40, 100)):
        crowds = product((3, 5), ((0.65, 0.75), (0.75, 0.85)), range(5))
        beside_majority(
            f"2 classes, {'92:8' if skew else 'even'}, {answers} answers a worker",
            [gaps(matrices(1000 * v // answers, 2, accuracies), 1000, v, skew) for v, accuracies, _ in crowds],
        )
    for votes, bias in product((2, 3), (0.2, 0.4)):
        beside_majority(
            f"20 classes, {votes} votes, {bias:.0%} of answers given blindly to one",
            [gaps(matrices(n_workers, 20, (0.55, 0.9), bias), 2000, votes, False) for n_workers in (10, 50, 200) * 3],
        )


if __name__ == "__main__":
    main()
