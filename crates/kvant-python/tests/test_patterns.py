"""Rules, patterns, arrays, files and pictures."""

import pickle
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import kvant
from kvant import Pattern, Rule

GLIDER = Pattern("bo$2bo$3o!")


def test_rules_are_values() -> None:
    assert {Rule("23/36"), Rule("HighLife")} == {Rule("B36/S23")}
    assert str(Rule("HighLife")) == "B36/S23"
    assert (Rule("345/2/4").states, Rule("Life").radius) == (4, 1)
    assert (Rule("Life").board, Rule("B3/S23:T9,6").board) == (None, (-4, -3, 9, 6))


def test_rule_files_are_found(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    table = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n2,0,0,0,0,1\n"
    (tmp_path / "Fade.rule").write_text(table, encoding="utf-8")
    monkeypatch.setenv("KVANT_RULES_DIR", str(tmp_path))
    assert Pattern.from_numpy([[2]], rule="Fade").advanced(1).to_numpy().tolist() == [[1]]


def test_arrays_are_indexed_by_row_then_column() -> None:
    assert GLIDER.to_numpy().tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    assert GLIDER.to_numpy((1, 1, 3, 1)).tolist() == [[0, 1, 0]]
    assert GLIDER.cells().tolist() == [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]
    assert Pattern.from_cells(GLIDER.cells()).same_cells(GLIDER)
    assert (GLIDER[2, 1], GLIDER[1, 1], GLIDER[10**30, 0]) == (1, 0, 0)


@pytest.mark.parametrize("dtype", [np.uint8, np.bool_, np.int64, np.float32])
def test_any_dtype_and_memory_order_round_trips(dtype: type[np.generic]) -> None:
    array = np.random.default_rng(1).integers(0, 2, (70, 131)).astype(dtype)
    for view in (array, array.T, array[::-2, 3::3]):
        rule = f"B3/S23:T{view.shape[1]},{view.shape[0]}"
        assert np.array_equal(Pattern.from_numpy(view, rule=rule).to_numpy(), view)


def test_states_and_origin_are_kept() -> None:
    pattern = Pattern.from_numpy([[0, 3], [2, 1]], rule="345/2/4", origin=(-5, 7))
    assert pattern.same_cells(Pattern.from_cells([(-4, 7, 3), (-5, 8, 2), (-4, 8)], rule="345/2/4"))


def test_empty_patterns_have_empty_arrays() -> None:
    assert (Pattern().to_numpy().shape, Pattern().cells().shape) == ((0, 0), (0, 2))
    assert Pattern().bounds is None
    assert not Pattern.from_numpy(np.zeros((0, 5)))


def test_operators_combine_cells() -> None:
    row = Pattern("3o!")
    shifted = row.translated(2, 0)
    results = (row | shifted, row & shifted, row - shifted, row ^ shifted)
    assert [result.population for result in results] == [5, 1, 2, 4]
    assert row.cropped((1, 0, 9, 9)).bounds == (1, 0, 2, 1)
    assert row.transformed("rotate-90").bounds == (0, 0, 1, 3)
    assert GLIDER.transformed("flip-x").canonicalized().same_cells(GLIDER.canonicalized())


@pytest.mark.parametrize("offset", [-(2**63) - 1, 2**63, 2**71, -(10**40)])
def test_coordinates_are_exact(offset: int) -> None:
    assert GLIDER.translated(offset, -offset).bounds == (offset, -offset, 3, 3)


@pytest.mark.parametrize("name", ["gun.rle", "gun.mc.gz", "gun.cells"])
def test_files_round_trip(tmp_path: Path, name: str) -> None:
    gun = kvant.patterns.get("gosper-gun").at_origin()
    gun.write(tmp_path / name)
    assert kvant.read_pattern(tmp_path / name).at_origin().same_cells(gun)
    assert kvant.read_pattern(str(tmp_path / name), rule="HighLife").rule == Rule("B36/S23")


@pytest.mark.parametrize("name", ["rle", "macrocell", "plaintext", "life105", "life106", "apgcode"])
def test_text_round_trips(name: str) -> None:
    block = Pattern("2o$2o!")
    assert Pattern(block.to_string(name)).at_origin().same_cells(block)


def test_large_text_round_trips() -> None:
    soup = Pattern.random(1000, 1000)
    assert Pattern(soup.to_string()).same_cells(soup)


def test_pickling_keeps_cells_rule_and_generation() -> None:
    far = GLIDER.with_rule("HighLife").advanced(10**30)
    copy = pickle.loads(pickle.dumps(far))
    assert copy.same_cells(far)
    assert (copy.rule, copy.generation) == (pickle.loads(pickle.dumps(far.rule)), 10**30)


def test_pictures_show_the_cells() -> None:
    assert struct.unpack(">II", GLIDER.to_png(30, 20)[16:24]) == (30, 20)
    assert GLIDER._repr_png_().startswith(b"\x89PNG")
    pixels = GLIDER.to_rgb(3, 3)
    assert np.array_equal((pixels != pixels[0, 0]).any(axis=2), GLIDER.to_numpy())
    assert np.array_equal(kvant.Universe(GLIDER).to_rgb(3, 3), pixels)


@pytest.mark.parametrize(
    ("call", "exception", "message"),
    [
        (lambda: Rule("B9/S"), ValueError, "B9"),
        (lambda: Pattern("x = 1, y = 1\n3?!"), ValueError, "line 2"),
        (lambda: Pattern.from_numpy([1, 0]), ValueError, "1 dimensions"),
        (lambda: Pattern.from_numpy([[256]]), ValueError, "256"),
        (lambda: Pattern.from_numpy([[0.5]]), ValueError, "0.5"),
        (lambda: Pattern.from_numpy([[2]]), ValueError, "state 2"),
        (lambda: Pattern.from_numpy([[1]], origin=(2**63 - 1, 0)), OverflowError, "out of range"),
        (lambda: Pattern.from_cells([(1,)]), ValueError, "x, y"),
        (lambda: Pattern.random(9, 9, density=2), ValueError, "density 2"),
        (lambda: Pattern.random(10**9, 10**9), MemoryError, "cap"),
        (lambda: GLIDER.to_numpy((0, 0, 10**9, 10**9)), MemoryError, "cap"),
        (lambda: GLIDER.to_numpy((0, 0, -1, 1)), ValueError, "width is -1"),
        (lambda: GLIDER.to_png(0, 10), ValueError, "0"),
        (lambda: GLIDER.to_string("jpeg"), ValueError, "jpeg"),
        (lambda: kvant.patterns.get("glidr"), KeyError, "glider"),
        (lambda: kvant.read_pattern("missing.rle"), FileNotFoundError, "missing.rle"),
    ],
)
def test_bad_input_raises(call: Callable[[], object], exception: type[Exception], message: str) -> None:
    with pytest.raises(exception, match=message):
        call()


def test_pickling_keeps_the_anchor_and_a_rule_from_a_file(tmp_path: Path) -> None:
    rule_file = tmp_path / "Decay.rule"
    table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"
    rule_file.write_text(f"@RULE Decay\n@TABLE\n{table}")
    (tmp_path / "cell.rle").write_text("x = 1, y = 1, rule = Decay\nA!")
    pattern = kvant.read_pattern(tmp_path / "cell.rle")
    rule_file.unlink()
    for value in [Pattern("3o!"), pattern, pattern.rule]:
        assert pickle.loads(pickle.dumps(value)) == value
    assert pickle.loads(pickle.dumps(pattern)).advanced(1)[0, 0] == 2
