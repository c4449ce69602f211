"""The test of a mean and its interval, against exact routes and by enumeration."""

import itertools
import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import reference

from lib import certified_interval, certified_mean, log_p_value


def raced(values, bar, low):
    """Race the positive terms against the negative ones: each step ends one, without memory."""
    terms = [mpmath.mpf(float(value)) - bar for value in (low, *values)]
    downs = [-term for term in terms if term < 0]
    chances = [mpmath.mpf(1)] * (len(downs) + 1)
    for up in (term for term in terms if term > 0):
        chances[0] = mpmath.mpf(0)
        for k, down in enumerate(downs, 1):
            chances[k] = (down * chances[k] + up * chances[k - 1]) / (up + down)
    return float(mpmath.log(chances[-1]))


@reference("log_p_value")
def test_reference_values(inputs, expected):
    values = np.repeat(inputs["values"], inputs["counts"])
    assert log_p_value(values, inputs["bar"], low=inputs["low"]) == expected


SHAPES = {
    "uniform": lambda rng, n: rng.uniform(-1, 1, n) + rng.uniform(0, 1),
    "narrow": lambda rng, n: rng.normal(0.02, 0.03, n),
    "skewed": lambda rng, n: rng.lognormal(-1, 2, n) - 1,
    "tied": lambda rng, n: rng.choice([-1, -0.3, 0, 0.2, 1], n),
    "losing": lambda rng, n: rng.uniform(-1, 0.5, n),
    "of every size": lambda rng, n: rng.choice([-1, 1, 1], n) * 10 ** rng.uniform(-18, 0, n),
    "dust": lambda rng, n: np.append(rng.normal(0, 1e-16, n), rng.uniform(0, 3)),
    "huge": lambda rng, n: np.append(rng.uniform(-1, 1, n), 1e80),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_it_agrees_with_the_race_and_errs_upwards(shape):
    rng = np.random.default_rng(0)
    for n in 1, 2, 5, 23, 24, 30, 100, 200:
        values = SHAPES[shape](rng, n)
        exact = raced(values, 0, -1)
        assert -1e-12 * (1 - exact) <= log_p_value(values, 0, low=-1) - exact <= 1e-8


@pytest.mark.parametrize("size", [1e-6, 1e-4, 1e-2])
def test_many_rows_against_the_phantom_alone(size):
    values = np.random.default_rng(0).uniform(0, size, 100_000)
    exact = -math.fsum(np.log1p(values))  # the phantom must outlast each row in turn
    assert -1e-11 <= log_p_value(values, 0, low=-1) - exact <= 1e-8


def test_it_is_the_binomial_test_and_the_sign_test():
    for wins, losses in itertools.product([0, 1, 7, 400], repeat=2):
        rows = np.repeat([1, -1, 0], [wins, losses, 5])
        sign = stats.binom.logsf(wins - 1, wins + losses, 0.5)
        binomial = stats.binom.logsf(wins - 1, len(rows), 0.3)
        assert log_p_value(rows, 0, low=-1) == pytest.approx(sign, abs=1e-12)
        assert log_p_value(rows == 1, 0.3, low=0) == pytest.approx(binomial, abs=1e-12)


def test_bars_at_and_beyond_the_ends():
    assert [log_p_value([0, 0.5], bar, low=0) for bar in (-1, 0)] == [-math.inf] * 2
    assert [log_p_value([0, 0.5], bar, low=0) for bar in (0.5, 9)] == [0, 0]
    assert log_p_value([0, 0], 0, low=0) == 0


@pytest.mark.parametrize("unit", [1e-300, 1e-9, 1e290])
def test_the_unit_does_not_matter(unit):
    values = np.array([1, 2, 4, 4, 5.0])
    assert log_p_value(values * unit, 2.5 * unit, low=unit) == pytest.approx(raced(values, 2.5, 1))


@pytest.mark.parametrize("n", [1, 2, 5, 12])
@pytest.mark.parametrize("points", [(0, 0.5, 1), (0, 0.1, 1), (0, 0.9, 1), (0.3, 0.4, 20)])
def test_it_is_valid_at_every_level_on_three_point_laws(points, n):
    samples = np.array([(i, j, n - i - j) for i in range(n + 1) for j in range(n + 1 - i)])
    for law in (0.02, 0.9, 0.08), (0.3, 0.3, 0.4), (0.7, 0.29, 0.01), (0.05, 0.05, 0.9):
        mean = np.dot(law, points)
        p = np.exp([log_p_value(np.repeat(points, sample), mean, low=0) for sample in samples])
        order = np.argsort(p)
        assert (np.cumsum(stats.multinomial.pmf(samples, n, law)[order]) <= p[order] + 1e-12).all()


@pytest.mark.parametrize("leakage", [0, 3, 40])
@pytest.mark.parametrize("n", [1, 4, 60])
def test_each_end_is_just_outside_the_exact_one(n, leakage):
    values = np.random.default_rng(n).uniform(-2, 5, n)
    lower, upper = certified_mean(values, leakage, 0.1, low=-2, high=5)
    for rows, end, low in (values, lower, -2), (-values, -upper, -5):
        assert raced(rows, end, low) <= math.log(0.05) - leakage < raced(rows, end + 1e-6, low)


def test_on_two_values_the_interval_is_clopper_and_pearsons():
    rows = np.arange(50) < 41
    assert certified_mean(rows, 2) == certified_interval(41, 50, 2)
    exact = stats.binomtest(41, 50).proportion_ci()
    assert certified_mean(1 + 4 * rows, low=1, high=5) == pytest.approx(1 + 4 * np.array(exact))


def test_constant_values_have_a_closed_form():
    shrink = 0.025 ** (1 / 1000)
    assert certified_mean([0.3] * 1000) == pytest.approx((0.3 * shrink, 1 - 0.7 * shrink))
    assert certified_mean([0.3, 0.4], leakage=1e6) == (0, 1)


@pytest.mark.parametrize("dtype", ["int8", "float32", "Int64", "Float64", "category", object])
def test_any_column_gives_the_same_answer(dtype):
    stars = [1, 2, 4, 4, 5]
    column = pd.Series(stars, dtype=dtype)
    assert log_p_value(column, 2, low=1) == log_p_value(stars, 2, low=1)
    assert certified_mean(column, low=1, high=5) == certified_mean(stars, low=1, high=5)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([], "one number for each record"),
        ([[0.1, 0.2]], "one number for each record"),
        (0.5, "one number for each record"),
        ([0.5, np.nan], "NaN"),
        ([0.5, np.inf], "infinite"),
        (pd.Series([0.5, None], dtype="Float64"), "NaN"),
        (["0.5"], "real numbers"),
        ([0.5, -0.1], "below low"),
    ],
)
def test_bad_values_are_refused(values, cause):
    for call in lambda: log_p_value(values, 0.5, low=0), lambda: certified_mean(values):
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"high": 0.4}, "above high"),
        ({"low": 1}, "below high"),
        ({"low": -np.inf}, "low"),
        ({"leakage": -1}, "leakage"),
        ({"delta": 0}, "delta"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        certified_mean([0.5], **options)
