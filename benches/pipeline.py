"""What gold and updating do on the public sets, and how long one task takes to predict."""

import ctypes
import subprocess
import tempfile

import numpy as np
from accuracy import score
from aggregators import CLASSIC, ROBUST, fit_options, probas, truelabel
from crowd_sets import Crowd, public_sets
from library import RELEASE, ROOT, call, construct, lib
from numpy.typing import NDArray

SPLITS = 20


def with_gold(crowd: Crowd, random: np.random.Generator) -> list[tuple[float, float]]:
    """The scores on nine tenths of the gold, without and with the other tenth given."""
    given = np.flatnonzero((crowd.truth >= 0) & (random.random(crowd.n_tasks) < 0.1)).astype(np.int32)
    rest, options = crowd.truth.copy(), fit_options()
    rest[given] = -1
    call("tl_fit_options_set_gold", options, given, crowd.truth[given], len(given))
    return [score(truelabel(crowd, chosen), rest) for chosen in (None, options)]


def annotations_of(crowd: Crowd, rows: NDArray[np.bool_]) -> ctypes.c_void_p:
    columns = (crowd.tasks[rows], crowd.workers[rows], crowd.labels[rows], int(rows.sum()))
    return construct("tl_annotations_from_indices", *columns, crowd.n_tasks, 0, crowd.n_classes)


def in_batches(crowd: Crowd, estimator: int, random: np.random.Generator) -> list[tuple[float, float]]:
    """The scores of ten batches, each as it came in, and of the last model's prediction of all tasks."""
    batches, options = random.integers(10, size=crowd.n_tasks), fit_options(estimator=estimator)
    as_they_came, at_the_end = np.empty((2, crowd.n_tasks, crowd.n_classes))
    model = ctypes.c_void_p()
    for index in range(10):
        annotations = annotations_of(crowd, batches[crowd.tasks] == index)
        step = ("tl_dawid_skene_update", model) if model else ("tl_dawid_skene_fit",)
        earlier, model = model, construct(*step, annotations, options)
        as_they_came[batches == index] = probas(model)[batches == index]
        lib.tl_dawid_skene_free(earlier)
        lib.tl_annotations_free(annotations)
    annotations = annotations_of(crowd, crowd.tasks >= 0)
    call("tl_dawid_skene_predict", model, annotations, *at_the_end.shape, None, None, at_the_end)
    lib.tl_annotations_free(annotations)
    lib.tl_dawid_skene_free(model)
    return [score(probabilities, crowd.truth) for probabilities in (as_they_came, at_the_end)]


def main() -> None:
    random = np.random.default_rng(1)
    sets = [crowd for crowd in public_sets() if crowd.group in ("published", "more")]
    print(f"Mean accuracy and log-loss on the 24 sets, over {SPLITS} random splits")
    without, given = np.mean([with_gold(crowd, random) for crowd in sets * SPLITS], axis=0).round(4)
    print(f"no gold {without}, a tenth of the gold {given}")
    for name, estimator in [("robust", ROBUST), ("classic", CLASSIC)]:
        whole = np.mean([score(truelabel(c, fit_options(estimator=estimator)), c.truth) for c in sets], axis=0)
        turns, last = np.mean([in_batches(crowd, estimator, random) for crowd in sets * SPLITS], axis=0).round(4)
        print(f"{name}: one fit {whole.round(4)}; ten batches as they came {turns}; the last model {last}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        source, archive = ROOT / "benches" / "predict_task.c", RELEASE / "libtruelabel.a"
        flags = ["-O2", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", "-lm", "-pthread", "-ldl"]
        subprocess.run(["cc", source, archive, *flags, "-o", f"{folder}/predict"], check=True)
        subprocess.run([f"{folder}/predict"], check=True)


if __name__ == "__main__":
    main()
