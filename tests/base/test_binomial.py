"""Tails in logs, against 50-digit sums."""

import mpmath
import numpy as np
import pytest

from lib._base.binomial import log_tail, lower_limit, upper_limit


def exact_log_tail(k, n, p):
    with mpmath.workdps(50):
        p = mpmath.mpf(float(p))
        term = total = mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k)
        for j in range(k, n):
            term *= (n - j) * p / ((j + 1) * (1 - p))
            total += term
            if term < total * 1e-30:
                break
        return float(mpmath.log(total))


@pytest.mark.parametrize(
    "case",
    [(3, 10, 0.2), (10, 10, 1e-40), (7000, 10_000, 0.5), (6500, 10_000, 0.5), (5, 10**7, 1e-9)]
    + [(5_100_000, 10**7, 0.5), (5_040_000, 10**7, 0.5)],
)
def test_tail(case):
    exact = exact_log_tail(*case)
    assert exact - 1e-10 <= log_tail(*case) <= exact + 1e-6


def test_certain_and_impossible_tails():
    tails = log_tail([0, 0, 11, 1, 10], [0, 10, 10, 10, 10], [0.5, 0, 0.5, 0, 1])
    assert tails.tolist() == [0, 0, -np.inf, -np.inf, 0]


@pytest.mark.parametrize("log_level", [-0.1, -4, -400, -3000])
def test_limits_are_tight_and_on_the_safe_side(log_level):
    low, high = lower_limit(9000, 10_000, log_level), upper_limit(1000, 10_000, log_level)
    assert log_level - 1e-6 < exact_log_tail(9000, 10_000, low) <= log_level
    assert log_level - 1e-6 < exact_log_tail(9000, 10_000, 1 - high) <= log_level


@pytest.mark.parametrize("n", [1, 3, 40, 700, 5000, 10**6])
def test_deep_tails_are_tight_and_err_upwards(n):
    cases = [
        (k, n, p)
        for k in {1, n // 20 + 1, n // 2 + 1, n - n // 20, max(1, n - 3), n}
        for level in (-461, -600, -5000)
        if (p := float(lower_limit(k, n, level))) > 0
    ]
    exact = np.array([exact_log_tail(*case) for case in cases])
    excess = log_tail(*np.transpose(cases)) - exact
    assert excess.min() >= 0 and excess.max() < 1e-10 + 3e-14 * n
