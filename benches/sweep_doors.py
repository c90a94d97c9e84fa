"""The interfaces that the sweep times. Each turns an input into timers: a job's name, and its seconds in one run.

C++, R and Julia each run a program from `doors/`. It reads lines that hold a job's name, or
`load FOLDER VOTES EXAMPLES CLASSES KIND`, and answers each with the seconds that it took.
"""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import sweep_c
from library import RELEASE, ROOT
from sweep_inputs import Input

Timer = Callable[[], float]
Door = Callable[[Input, Path, ExitStack], Callable[[str], Timer | None]]
PROGRAMS = ROOT / "benches" / "doors"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run(*command: object, **variables: object) -> None:
    settings = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=settings, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command}: {done.stderr}")


def c(_scratch: Path) -> Door:
    def load(data: Input, folder: Path, kept: ExitStack) -> Callable[[str], Timer]:
        jobs = sweep_c.jobs(data, folder, kept)
        return lambda job: partial(seconds, jobs[job])

    return load


def command_line(_scratch: Path) -> Door:
    def load(_data: Input, folder: Path, _kept: ExitStack) -> Callable[[str], Timer | None]:
        votes, model, probs = folder / "votes.csv", folder / "command.model", ("--probs", folder / "probs.npy")
        examples = ("--labels", folder / "labels.npy", *probs)
        commands: dict[str, tuple[object, ...]] = {
            "fit": ("aggregate", votes),
            "classic": ("aggregate", votes, "--estimator", "classic", "--n-iter", 20, "--tol=-inf"),
            "classifier": ("aggregate", votes, *probs),
            "predict": ("predict", model, votes),
            "intervals": ("workers", votes, "--resamples", 20),
            "ranking": ("issues", *examples),
            "posterior": ("issues", *examples, "--filter-by", "posterior"),
            "noise": ("noise", *examples),
        }
        program = [str(RELEASE / "truelabel")]
        save = cache(partial(run, *program, "aggregate", votes, "--save", model))

        def timer(job: str) -> float:
            if job == "predict":
                save()
            with (folder / "output.csv").open("w") as output:
                command = [*program, *map(str, commands[job]), "--threads", "2"]
                return seconds(partial(subprocess.run, command, stdout=output, stderr=subprocess.DEVNULL, check=True))

        return lambda job: partial(timer, job) if job in commands else None

    return load


def served_by(*command: object, **variables: object) -> Door:
    settings = os.environ | {name: str(value) for name, value in variables.items()}
    process = subprocess.Popen(
        list(map(str, command)), env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )

    def ask(*words: object) -> float:
        assert process.stdout
        print(*words, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    def load(data: Input, folder: Path, _kept: ExitStack) -> Callable[[str], Timer]:
        ask("load", folder, data.votes.shape[1], *data.probs.shape, data.kind)
        return lambda job: partial(ask, job)

    return load


def cpp(scratch: Path) -> Door:
    flags = ["-std=c++17", "-O2", "-Wall", "-Wextra", "-Werror", "-I", ROOT / "include"]
    run("c++", *flags, PROGRAMS / "door.cpp", RELEASE / "libtruelabel.a", "-pthread", "-ldl", "-o", scratch / "door")
    return served_by(scratch / "door")


def r(scratch: Path) -> Door:
    install = ["R", "CMD", "INSTALL", "--no-docs", "--preclean", "--clean", "-l", scratch, ROOT / "bindings" / "r"]
    run(*install, TRUELABEL_LIB=RELEASE / "libtruelabel.a", MAKEFLAGS="-j2")
    return served_by("Rscript", PROGRAMS / "door.R", R_LIBS=scratch)


def julia(_scratch: Path) -> Door:
    project = f"--project={ROOT / 'bindings' / 'julia'}"
    return served_by("julia", project, PROGRAMS / "door.jl", TRUELABEL_LIBRARY=RELEASE / "libtruelabel.so")


DOORS: dict[str, Callable[[Path], Door]] = {"C": c, "C++": cpp, "R": r, "Julia": julia, "command": command_line}
