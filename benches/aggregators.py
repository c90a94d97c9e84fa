"""The ways to aggregate a crowd that the benchmarks compare."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from crowd_sets import Crowd
from library import call, construct, lib
from numpy.typing import NDArray
from scipy import sparse

ROBUST, CLASSIC, ONE_COIN, MAJORITY = range(4)
CROWD_KIT_STOP = 1
Probabilities = NDArray[np.float64]


@contextmanager
def fitted(crowd: Crowd, options: Any = None) -> Iterator[Any]:
    """A model handle."""
    rows = (crowd.tasks, crowd.workers, crowd.labels, len(crowd.tasks))
    annotations = construct("tl_annotations_from_indices", *rows, crowd.n_tasks, 0, crowd.n_classes)
    model = construct("tl_dawid_skene_fit", annotations, options)
    lib.tl_annotations_free(annotations)
    yield model
    lib.tl_dawid_skene_free(model)


def fit_options(**settings: float) -> Any:
    """An options handle, with a `tl_fit_options_set_` call for each setting."""
    options = lib.tl_fit_options_new()
    for name, value in settings.items():
        getattr(lib, f"tl_fit_options_set_{name}")(options, value)
    return options


def probas(model: Any, out: Probabilities | None = None) -> Probabilities:
    if out is None:
        out = np.empty((lib.tl_dawid_skene_n_tasks(model), lib.tl_dawid_skene_n_classes(model)))
    call("tl_dawid_skene_probas", model, out, out.size)
    return out


def truelabel(crowd: Crowd, options: Any = None, out: Probabilities | None = None) -> Probabilities:
    """From triples to probabilities, through the handles."""
    with fitted(crowd, options) as model:
        return probas(model, out)


def frame(crowd: Crowd) -> pd.DataFrame:
    return pd.DataFrame({"task": crowd.tasks, "worker": crowd.workers, "label": crowd.labels})


def crowd_kit(table: pd.DataFrame, **settings: Any) -> Any:
    """A fitted crowd-kit DawidSkene."""
    from crowdkit.aggregation import DawidSkene  # importing it takes seconds

    with warnings.catch_warnings(action="ignore"):
        return DawidSkene(**settings).fit(table)


def crowd_kit_probas(model: Any) -> Probabilities:
    return np.asarray(model.probas_.sort_index().sort_index(axis=1))


def scipy_em(crowd: Crowd, n_iter: int) -> Probabilities:
    """The classic estimator as two sparse products for each iteration."""
    k, n_workers = crowd.n_classes, int(crowd.workers.max()) + 1
    entries = (np.ones(len(crowd.tasks)), (crowd.tasks, crowd.workers * k + crowd.labels))
    votes = sparse.csr_array(entries, shape=(crowd.n_tasks, n_workers * k))
    by_pair = votes.T.tocsr()
    given = (np.diff(by_pair.indptr) > 0)[:, None]
    q = np.bincount(crowd.tasks * k + crowd.labels, minlength=crowd.n_tasks * k).reshape(-1, k).astype(np.float64)
    q /= q.sum(axis=1, keepdims=True)
    for _ in range(n_iter):
        counts = (np.maximum(np.asarray(by_pair @ q), 1e-10) * given).reshape(n_workers, k, k)
        errors = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
        q = votes @ np.log(np.maximum(errors, 1e-300)).reshape(-1, k) + np.log(np.maximum(q.mean(axis=0), 1e-10))
        q = np.exp(q - q.max(axis=1, keepdims=True))
        q /= q.sum(axis=1, keepdims=True)
    return q
