"""The shared library through ctypes, with the signatures read from its header, and a timer."""

import ctypes
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"
RELEASE = ROOT / "target" / "release"
SCALARS: dict[str, Any] = {
    "void": None,
    "double": ctypes.c_double,
    "int32_t": ctypes.c_int32,
    "int64_t": ctypes.c_int64,
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    "size_t": ctypes.c_size_t,
    "tl_status": ctypes.c_int32,
}


def c_type(declaration: str) -> Any:
    """The ctypes type of a parameter or a result."""
    return ctypes.c_void_p if "*" in declaration else SCALARS.get(declaration.split()[0], ctypes.c_void_p)


def load(folder: Path) -> Any:
    """The library in a folder, with every function's types set."""
    library = ctypes.CDLL(str(folder / ("libtruelabel.dylib" if sys.platform == "darwin" else "libtruelabel.so")))
    header = re.sub(r"/\*.*?\*/", "", (ROOT / "include" / "truelabel.h").read_text(), flags=re.DOTALL)
    for result, name, parameters in re.findall(r"^([\w ]+[ *])(tl_\w+)\(([^)]*)\);", header, re.MULTILINE):
        function = getattr(library, name)
        function.restype = ctypes.c_char_p if "char" in result else c_type(result)
        function.argtypes = [c_type(parameter) for parameter in parameters.split(",") if parameter != "void"]
    return library


lib = load(RELEASE)
context = lib.tl_context_new()


def call(name: str, *arguments: Any) -> None:
    """Calls a function that takes the context, passing arrays by address, and raises its error."""
    addresses = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments]
    if getattr(lib, name)(context, *addresses) != 0:
        raise RuntimeError(f"{name}: {lib.tl_context_error(context).decode()}")


def construct(name: str, *arguments: Any) -> ctypes.c_void_p:
    """Calls a function whose last parameter receives a new handle."""
    handle = ctypes.c_void_p()
    call(name, *arguments, ctypes.byref(handle))
    return handle


def median_seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The median time of as many runs as fit the budget in seconds, and of at least one."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))
