"""The limits from samples: their coverage, their width, and what the user sees."""

import itertools
import math
from collections import namedtuple
from dataclasses import make_dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import SURVEY

import lib
from lib._base import _progress


def estimate(channel, runs, seed=0, **options):
    cumulative = np.cumsum(channel, axis=1)
    rng = np.random.default_rng(seed)
    return lib.estimate_leakage(
        lambda row, rng: row.searchsorted(rng.random()), cumulative, runs, rng, **options
    )


@pytest.mark.parametrize(
    "channel", [SURVEY, np.full((6, 10), 0.1), [[1, 0, 0], [0.5, 0.5, 0], [0, 0.1, 0.9]]]
)
def test_each_limit_misses_at_most_half_of_delta(channel):
    truth, trials = lib.maximal_leakage(channel), 120
    found = [estimate(channel, 60, seed, delta=0.2) for seed in range(trials)]
    allowed = stats.binom.isf(1e-5, trials, 0.1)
    assert sum(f.lower > truth for f in found) <= allowed
    assert sum(f.upper < truth for f in found) <= allowed


def test_the_width_shrinks_as_the_runs_grow():
    few, many = (estimate(SURVEY, runs, delta=1e-6) for runs in (400, 40_000))
    assert few.upper - few.lower > 2 * (many.upper - many.lower)
    assert many.upper - many.lower < 0.06


def test_the_limits_of_mechanisms_with_no_coins():
    perfect, silent = estimate(np.eye(4), 100), estimate([[1]] * 4, 100)
    assert math.exp(perfect.lower) == pytest.approx(4 * 0.025 ** (1 / 200))  # 200 hits out of 200
    assert perfect.upper == perfect.plug_in == math.log(4)
    # McDiarmid, for 400 runs that each move the plug-in value by at most 1/100.
    assert math.exp(-2 * math.expm1(silent.upper) ** 2 / (400 / 100**2)) == pytest.approx(0.025)
    assert silent.plug_in == 0


def test_the_plug_in_finds_leakage_where_there_is_none():
    found = estimate(np.full((100, 100), 0.01), 100, delta=1e-6)
    assert found.plug_in > 1.3
    assert found.lower == 0


def test_continuous_outputs_give_empty_limits_and_say_why():
    rng = np.random.default_rng(0)
    found = lib.estimate_leakage(lambda x, rng: rng.normal(x), [0, 1, 2], 50, rng, 1e-6)
    assert (found.lower, found.upper) == (0, math.log(3))
    assert "150 distinct outputs" in str(found)
    assert "only the 3 inputs tried" in str(found)


def test_printed_limits_are_rounded_outwards():
    assert "0.123 and 0.457" in repr(lib.LeakageEstimate(0.1239, 0.4561, 0.3, 0.05, 2, 10, 2))


@pytest.mark.parametrize(
    "wrap", [str, np.array, lambda x: np.full((2, 2), x), lambda x: (x, [float("nan")])]
)
def test_outputs_of_many_kinds(wrap):
    rng = np.random.default_rng(0)
    found = lib.estimate_leakage(lambda x, rng: wrap(x % 2), iter(range(4)), 9, rng)
    assert (found.outputs, found.plug_in) == (2, math.log(2))


def test_the_same_seed_gives_the_same_result():
    assert estimate(SURVEY, 99, seed=1) == estimate(SURVEY, 99, seed=1)


@pytest.mark.parametrize(
    ("seconds_per_run", "progress", "shown"), [(0.01, True, 0), (1, True, 1), (1, False, 0)]
)
def test_only_long_runs_show_progress(monkeypatch, capsys, seconds_per_run, progress, shown):
    monkeypatch.delenv("BOOK_STRICT")
    monkeypatch.setattr(_progress, "monotonic", itertools.count(0, seconds_per_run).__next__)
    estimate(SURVEY, 50, progress=progress)
    out, err = capsys.readouterr()
    assert err == ""
    assert ("s left" in out and out.endswith("\n")) if shown else out == ""


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"runs": 1}, "runs"),
        ({"delta": 0}, "delta"),
        ({"inputs": [0]}, "two or more"),
        ({"inputs": 5}, "two or more"),
        ({"rng": 0}, "default_rng"),
        ({"mechanism": SURVEY}, "maximal_leakage"),
        ({"mechanism": lambda x, rng: pd.Series([x])}, "a Series cannot be"),
    ],
)
def test_bad_arguments(change, cause):
    good = {"mechanism": lambda x, rng: x, "inputs": [0, 1], "runs": 10}
    with pytest.raises(ValueError, match=cause):
        lib.estimate_leakage(**good | {"rng": np.random.default_rng(0)} | change)


def test_a_mechanism_that_changes_its_input_cannot_hide_its_leak():
    def resample_one(x, rng):
        x[rng.integers(4)] = int(rng.integers(2))
        return x[0]

    inputs = [[0] * 4, [1] * 4]
    found = lib.estimate_leakage(resample_one, inputs, 4000, np.random.default_rng(0), 1e-6)
    assert found.lower < np.log(1.75) < found.upper and inputs == [[0] * 4, [1] * 4]


@pytest.mark.parametrize("hold", [list, np.array])
@pytest.mark.parametrize("wrap", [lambda row: [row], lambda row: (row,), lambda row: {0: row}])
def test_nor_can_one_that_changes_something_nested(wrap, hold):
    def read_and_erase(x, rng):
        secret, x[0][0] = int(x[0][0]), 0
        return secret

    inputs = [wrap(hold([0])), wrap(hold([1]))]
    found = lib.estimate_leakage(read_and_erase, inputs, 1000, np.random.default_rng(0))
    assert found.upper == pytest.approx(np.log(2)) and inputs[1][0][0] == 1


@pytest.mark.parametrize("kind", [namedtuple("Table", "rows"), make_dataclass("Table", ["rows"])])
def test_nor_one_that_empties_a_field(kind):
    inputs, rng = [kind([0]), kind([1])], np.random.default_rng(0)
    found = lib.estimate_leakage(lambda x, _: x.rows.pop() if x.rows else 0, inputs, 1000, rng)
    assert found.lower > 0.6


def test_an_object_inside_an_input_stays_itself():
    ann = object()
    inputs, rng = [[[ann]], [[object()]]], np.random.default_rng(0)
    assert lib.estimate_leakage(lambda x, _: ann in x[0], inputs, 1000, rng).lower > 0.6


def test_a_forgotten_return_is_pointed_out():
    found = lib.estimate_leakage(lambda x, rng: None, [0, 1], 10, np.random.default_rng(0))
    assert "same output" in repr(found)


@pytest.mark.parametrize(("inputs", "runs"), [(itertools.repeat(0), 2), ([0, 1], 10**30)])
def test_too_much_work_is_refused_before_any_run(inputs, runs):
    with pytest.raises(ValueError, match="limit"):
        lib.estimate_leakage(pytest.fail, inputs, runs, np.random.default_rng(0))
