"""Times the label-noise functions beside cleanlab. Arguments choose tables: issues, filters, latent."""

import ctypes
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cleanlab.count import estimate_latent
from cleanlab.filter import find_label_issues
from cleanlab.internal.latent_algebra import compute_py, compute_py_inv_noise_matrix
from library import RELEASE, ROOT, median_seconds
from noise_library import FILTERS, Array, find_issues, header, made_up, public_sets, row

SHAPES = [(1_000_000, 10), (100_000, 100), (50_000, 1_000)]
CORES = os.cpu_count() or 1


def plain_read(probs: Array) -> float:
    """The time that all cores take to find the matrix's largest entry."""
    with ThreadPoolExecutor(CORES) as pool:
        return median_seconds(lambda: max(pool.map(np.max, np.array_split(probs, CORES))), 0.3)


def cleanlab_seconds(labels: Array, probs: Array, filter_by: str = FILTERS[0]) -> float:
    """cleanlab's time at its better number of processes."""
    find = partial(find_label_issues, labels, probs, filter_by=filter_by)
    return min(median_seconds(partial(find, n_jobs=jobs), 0.3) for jobs in {1, CORES})


def issues() -> None:
    """The default filter, and the posterior."""
    header("data", "cleanlab", "truelabel", "speed-up", "plain reads", "column-major", "floats", "posterior")
    sets = {name: (a["labels"], np.minimum(a["pred_probs"], 1, dtype=np.float64)) for name, a in public_sets()}
    public = ["cifar10_noise40_sparsity00", "cifar10_test", "20news_test", "imdb_test"]
    names: list[tuple[int, int] | str] = [*SHAPES, *public]
    for name in names:
        labels, probs = sets[name] if isinstance(name, str) else made_up(*name)
        ours, columns, floats = (
            median_seconds(partial(find_issues, labels, stored), 0.5)
            for stored in (probs, np.asfortranarray(probs), probs.astype(np.float32))
        )
        posterior = median_seconds(partial(find_issues, labels, probs, "posterior"), 0.5)
        read, theirs = plain_read(probs), cleanlab_seconds(labels, probs)
        shape = f"{name if isinstance(name, str) else 'made up'}, {len(labels):,} by {probs.shape[1]:,}"
        row(
            shape,
            ms(theirs),
            ms(ours),
            f"{theirs / ours:.0f}x",
            f"{ours / read:.1f}",
            *map(ms, (columns, floats, posterior)),
        )


def filters() -> None:
    """Each other filter, on the first shape."""
    header("filter", "cleanlab", "truelabel", "speed-up")
    labels, probs = made_up(*SHAPES[0])
    for name in FILTERS[1:-1]:
        ours = median_seconds(partial(find_issues, labels, probs, name), 0.3)
        theirs = cleanlab_seconds(labels, probs, name)
        row(name, ms(theirs), ms(ours), f"{theirs / ours:.0f}x")


def compile_loops(folder: Path) -> Any:
    """The function of noise_loops.c."""
    source, library = ROOT / "benches" / "noise_loops.c", folder / "loops.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-I", ROOT / "include", source, "-o", library], check=True)
    ctypes.CDLL(str(RELEASE / "libtruelabel.so"), ctypes.RTLD_GLOBAL)
    repeat = ctypes.CDLL(str(library)).repeat
    size, pointer = ctypes.c_size_t, ctypes.c_void_p
    repeat.argtypes = [ctypes.c_int, size, size, *[pointer] * 5, size, pointer]
    return repeat


def latent() -> None:
    """The three main functions of the latent algebra, with 100 labels for each class."""
    header("classes", "function", "cleanlab", "truelabel", "speed-up")
    with tempfile.TemporaryDirectory() as folder:
        repeat = compile_loops(Path(folder))
    for k in (2, 10, 1000):
        joint = np.random.default_rng(0).multinomial(100, 0.7 * np.eye(k) + 0.3 / k).astype(np.float64)
        labels, ps = np.tile(np.arange(k, dtype=np.int32), 100), np.full(k, 1 / k)
        noise, inverse, out = joint / joint.sum(axis=0), np.ascontiguousarray(joint.T) / 100, np.empty(k + 2 * k * k)
        peers: list[partial[Any]] = [
            partial(compute_py_inv_noise_matrix, ps, noise),
            partial(compute_py, ps, noise, inverse),
            partial(estimate_latent, joint, labels),
        ]
        times, arrays = 1000 if k < 100 else 1, [a.ctypes.data for a in (ps, noise, inverse, joint, labels)]
        for which, peer in enumerate(peers):
            loop = partial(repeat, which, times, k, *arrays, len(labels), out.ctypes.data)
            if loop() != 0:
                sys.exit(f"{peer.func.__name__} failed")
            ours, theirs = median_seconds(loop, 0.2) / times, median_seconds(peer, 0.2)
            row(k, peer.func.__name__, ms(theirs), ms(ours), f"{theirs / ours:.{2 * (theirs < 10 * ours)}f}x")


def ms(seconds: float) -> str:
    """A time, to about three digits."""
    value, unit = (seconds * 1e3, "ms") if seconds >= 2e-4 else (seconds * 1e6, "µs")
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


if __name__ == "__main__":
    TABLES = {"issues": issues, "filters": filters, "latent": latent}
    for table in sys.argv[1:] or TABLES:
        TABLES[table]()
