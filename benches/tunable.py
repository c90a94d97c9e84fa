"""Builds a copy of the library in which the robust estimator's constants can be set at run time."""

import ctypes
import re
import shutil
import subprocess
from collections.abc import Callable

import numpy as np
from aggregators import Probabilities
from crowd_sets import Crowd
from library import ROOT, load

SOURCE = """
pub static mut TUNED: [f64; 64] = [0.0; 64];
#[unsafe(no_mangle)]
pub extern "C" fn tuned() -> *mut f64 { (&raw mut TUNED).cast() }
"""


def build(names: list[str]) -> tuple[dict[str, float], Callable[[dict[str, float], Crowd], Probabilities]]:
    """The shipped value of each named constant, and a default fit with other values."""
    folder, shipped = ROOT / "target" / "tunable", {}
    shutil.copytree(ROOT / "src", folder / "src", dirs_exist_ok=True)
    for file in ("Cargo.toml", "Cargo.lock", "build.rs"):
        shutil.copy2(ROOT / file, folder)
    for path in (folder / "src" / "dawid_skene").rglob("*.rs"):
        text = path.read_text()
        for index, name in enumerate(names):
            if found := re.search(rf"const {name}: f64 = ([\d.]+);", text):
                shipped[name] = float(found[1])
            use = rf"^(?!use |\s*//|\s*(?:pub )?const ).*\b{name}\b.*"
            while found := re.search(use, text, re.MULTILINE):
                text = text.replace(found[0], re.sub(rf"\b{name}\b", f"(unsafe {{ crate::TUNED[{index}] }})", found[0]))
        path.write_text(text)
    with (folder / "src" / "lib.rs").open("a") as root:
        root.write(SOURCE)
    command = ["cargo", "rustc", "--quiet", "--release", "--no-default-features", "--lib", "--crate-type", "cdylib"]
    subprocess.run([*command, "--target-dir", "target", "--", "--cap-lints", "allow"], cwd=folder, check=True)
    lib = load(folder / "target" / "release")
    lib.tuned.restype = ctypes.POINTER(ctypes.c_double)
    context = lib.tl_context_new()
    lib.tl_context_set_threads(context, 1)

    def fit(values: dict[str, float], crowd: Crowd) -> Probabilities:
        for index, name in enumerate(names):
            lib.tuned()[index] = values[name]
        out = np.empty((crowd.n_tasks, crowd.n_classes))
        rows = [column.ctypes.data for column in (crowd.tasks, crowd.workers, crowd.labels)]
        sizes = (len(crowd.tasks), crowd.n_tasks, 0, crowd.n_classes)
        if lib.tl_dawid_skene_fit_predict_proba(context, *rows, *sizes, None, out.ctypes.data, out.size):
            raise RuntimeError(lib.tl_context_error(context).decode())
        return out

    return shipped, fit
