"""Stepping, analysis, interruption and the manual's examples."""

import re
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import pytest

import kvant
from kvant import Pattern, Universe

# A torus of this rule never settles or repeats.
CHAOTIC = Pattern.random(300, 300, rule="B34/S34:T300,300")


def test_a_torus_matches_numpy() -> None:
    cells = np.random.default_rng(1).integers(0, 2, (37, 70), dtype=np.uint8)
    universe = Universe(Pattern.from_numpy(cells, rule="B3/S23:T70,37"))
    for _ in range(20):
        total = sum(np.roll(cells, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        cells = np.where(total == 4, cells, total == 3).astype(np.uint8)
        universe.step()
        assert np.array_equal(universe.to_numpy(), cells)


def test_counts_are_exact() -> None:
    universe = Universe(kvant.patterns.get("gosper-gun"))
    universe.step(30 * 10**100)
    assert (universe.generation, universe.population) == (30 * 10**100, 5 * 10**100 + 36)
    assert universe.to_pattern().population == universe.population
    assert universe.engine == "hashlife"


def test_edits_apply() -> None:
    universe = Universe(Pattern())
    universe.fill((0, 0, 4, 2), 1)
    universe[0, 0] = 0
    universe.paste(Pattern("2o!"), "xor")
    universe.write_numpy([[0, 1]], origin=(3, 1))
    assert universe.to_numpy().tolist() == [[1, 0, 1, 1, 0], [1, 1, 1, 0, 1]]
    assert (universe[4, 1], universe.bounds) == (1, (0, 0, 5, 2))
    with pytest.raises(ValueError, match="state 2"):
        universe[0, 0] = 2
    with pytest.raises(ValueError, match="generations is -1"):
        universe.step(-1)
    with pytest.raises(MemoryError):
        Universe(CHAOTIC, memory_cap=100)


def test_lifespan_and_identity() -> None:
    fate = kvant.lifespan(kvant.patterns.get("r-pentomino"))
    assert (fate.is_stable, fate.generation, fate.population) == (True, 1103, 116)
    assert fate.census["xq4_153"] == 6
    assert not kvant.lifespan(kvant.patterns.get("acorn"), limit=100).is_stable
    glider = kvant.identify(Pattern("bo$2bo$3o!"))
    assert (glider.kind, glider.period, glider.displacement) == ("spaceship", 4, (1, 1))
    assert (glider.speed, glider.apgcode, glider.name) == ("c/4 diagonal", "xq4_153", "glider")


def test_soup_reports_agree_with_lifespan() -> None:
    report = kvant.search_soups(30, seed=42, start=5)
    fates = [kvant.lifespan(report.get_soup(number)) for number in range(5, 35)]
    assert report.count == 30
    assert report.census["xs4_33"] == sum(fate.census.get("xs4_33", 0) for fate in fates)
    assert report.longest[0][1] == max(fate.generation for fate in fates)
    assert "xp2_7" in kvant.lifespan(report.find_soup("xp2_7")).census


@pytest.mark.parametrize("timeout", [0.01, 0.15])
def test_a_timeout_leaves_a_true_generation(timeout: float) -> None:
    universe = Universe(CHAOTIC)
    with pytest.raises(TimeoutError):
        universe.step(10**30, timeout=timeout)
    assert universe.to_pattern().same_cells(CHAOTIC.advanced(universe.generation))


@pytest.mark.parametrize(
    "call",
    [
        lambda: Universe(CHAOTIC).step(10**30),
        lambda: kvant.lifespan(CHAOTIC, limit=10**15),
        lambda: kvant.identify(CHAOTIC, limit=10**15),
        lambda: kvant.search_soups(10**15),
    ],
)
def test_long_calls_release_the_gil_and_stop_on_ctrl_c(call: Callable[[], object]) -> None:
    # The timer's thread can raise the signal only if the call has released the GIL.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous_handler)


def test_the_manuals_examples_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    manual = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})  # noqa: S102
    assert kvant.read_pattern("later.rle").generation == 300


@pytest.mark.parametrize("engine", ["plane", "hashlife", "streamlife"])
def test_a_pinned_universe_keeps_its_engine(engine: Literal["plane", "hashlife", "streamlife"]) -> None:
    universe = Universe(kvant.patterns.get("r-pentomino"), engine=engine)
    universe.step(10**6)
    assert (universe.engine, universe.population) == (engine, 116)
    universe.reset()
    assert (universe.engine, universe.population, universe.generation) == (engine, 0, 0)


def test_an_unsuitable_or_unknown_engine_is_rejected() -> None:
    glider = kvant.patterns.get("glider")
    with pytest.raises(ValueError, match="grid"):
        Universe(glider, engine="grid")
    with pytest.raises(ValueError, match='engine is "quick"'):
        Universe(glider, engine="quick")  # type: ignore[arg-type]
