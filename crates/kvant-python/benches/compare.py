"""Times single calls beside the same calls in Rust, and the main jobs beside python-lifelib.

The script `compare` installs what this needs, and runs it.
"""

import importlib
import os
import subprocess
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import kvant

CALL_COUNT = 10_000
CALL_ROUND_COUNT = 10
JOB_ROUND_COUNT = 5


@dataclass
class Job:
    """The same work in both libraries. Each function receives `pattern` as that library's value."""

    name: str
    pattern: kvant.Pattern
    run_kvant: Callable[[kvant.Pattern], object]
    run_lifelib: Callable[[Any], object]


def compare_calls() -> None:
    """Runs calls.rs, whose names are Python statements, and times those statements on the same values."""
    command = ["cargo", "bench", "--quiet", "--locked", "--features", "python", "--bench", "calls"]
    output = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    pattern, region = kvant.patterns.get("glider"), (0, 0, 8, 8)
    variables = {
        "pattern": pattern,
        "other": pattern.translated(5, 0),
        "universe": kvant.Universe(pattern),
        "region": region,
        "array": pattern.to_numpy(region),
    }
    print("| Call | Python, µs | Rust, µs | Difference |\n|---|--:|--:|--:|")
    for line in output.splitlines():
        statement, rust_seconds = line.split("\t")
        totals = timeit.repeat(statement, number=CALL_COUNT, repeat=CALL_ROUND_COUNT, globals=variables)
        python, rust = min(totals) / CALL_COUNT * 1e6, float(rust_seconds) * 1e6
        print(f"| `{statement}` | {python:.2f} | {rust:.2f} | {python - rust:.2f} |")


def create_advance_job(name: str, pattern: kvant.Pattern, generations: int) -> Job:
    return Job(
        name,
        pattern,
        lambda cells: cells.advanced(generations).population,
        lambda cells: cells[generations].population,
    )


def list_jobs() -> list[Job]:
    get_pattern, soup = kvant.patterns.get, kvant.Pattern.random(512, 512)
    return [
        create_advance_job("Acorn, 5,206 generations", get_pattern("acorn"), 5206),
        create_advance_job("512² soup, 1,000 generations", soup, 1000),
        create_advance_job("Gosper gun, 2³⁰ generations", get_pattern("gosper-gun"), 2**30),
        Job(
            "The pulsar's apgcode",
            get_pattern("pulsar"),
            lambda cells: kvant.identify(cells).apgcode,
            lambda cells: cells.apgcode,
        ),
        Job(
            "512² soup, XOR with a translated copy",
            soup,
            lambda cells: (cells ^ cells.translated(3, 5)).population,
            lambda cells: (cells ^ cells(3, 5)).population,
        ),
        Job(
            "512² soup, coordinates to NumPy",
            soup,
            lambda cells: int(np.sum(cells.cells())),
            lambda cells: int(np.sum(cells.coords())),
        ),
    ]


def time_call(call: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def compare_jobs() -> None:
    session = importlib.import_module("lifelib").load_rules("b3s23")
    print("\n| Job | kvant, ms | python-lifelib, ms | Times faster |\n|---|--:|--:|--:|")
    for job in list_jobs():
        text = job.pattern.at_origin().to_string()
        kvant_times, lifelib_times = [], []
        for _ in range(JOB_ROUND_COUNT):
            kvant_time, result = time_call(partial(job.run_kvant, kvant.Pattern(text)))
            # A new tree, so that no result is cached.
            lifelib_pattern = session.lifetree(n_layers=1).pattern(text)
            lifelib_time, expected = time_call(partial(job.run_lifelib, lifelib_pattern))
            if result != expected:
                raise AssertionError(f"{job.name}: kvant returned {result} and lifelib {expected}")
            kvant_times.append(kvant_time * 1e3)
            lifelib_times.append(lifelib_time * 1e3)
        ours, theirs = min(kvant_times), min(lifelib_times)
        print(f"| {job.name} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    # python-lifelib has one thread. kvant's pool starts at its first use.
    os.environ["RAYON_NUM_THREADS"] = "1"
    compare_calls()
    compare_jobs()
