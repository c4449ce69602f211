import math

import mpmath
import numpy as np
import pytest
from scipy import stats
from support import reference

import lib


def log_tail_by_mpmath(k, n, p):
    with mpmath.workdps(50):
        p = mpmath.mpf(p)
        term = total = mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k)
        while term > total * 1e-25:
            term *= (n - k) * p / ((k + 1) * (1 - p))
            total, k = total + term, k + 1
        return float(mpmath.log(total))


def upper_risk(errors, n, leakage, delta):
    """The one-sided limit at delta is one end of the interval at twice delta."""
    return lib.certified_interval(errors, n, leakage, 2 * delta)[1]


@reference("corrected_significance")
def test_corrected_level(inputs, expected):
    assert lib.corrected_level(**inputs) == expected


@reference("risk_upper_limit_binomial")
def test_upper_limit(inputs, expected):
    assert upper_risk(**inputs) == expected


@reference("risk_upper_limit_kl")
def test_the_kl_limit_lies_outside_the_exact_one(inputs, expected):
    assert inputs["errors"] / inputs["n"] < upper_risk(**inputs) < expected.expected


@pytest.mark.parametrize("tests", [1, 10, 1000])
def test_the_smallest_of_many_null_p_values_rarely_passes(tests):
    false_discovery = 1 - (1 - lib.corrected_level(math.log(tests), 0.05)) ** tests
    assert 0.048 < false_discovery <= 0.05 + 1e-15


@pytest.mark.parametrize("successes", [0, 1, 17, 49, 50])
def test_no_leakage_gives_clopper_and_pearson(successes):
    expected = stats.binomtest(successes, 50).proportion_ci(0.95)
    assert lib.certified_interval(successes, 50, 0) == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize(
    ("k", "n", "leakage"),
    [(900, 1000, 40), (9000, 10**4, 800), (9 * 10**6, 10**7, 0), (9 * 10**6, 10**7, 5000)],
)
def test_each_tail_holds_its_level_and_errs_on_the_safe_side(k, n, leakage):
    lower, upper = lib.certified_interval(k, n, leakage)
    level = math.log(0.025) - leakage
    assert level - 1e-5 < log_tail_by_mpmath(k, n, lower) <= level
    assert level - 1e-5 < log_tail_by_mpmath(n - k, n, 1 - upper) <= level


@pytest.mark.parametrize(("n", "leakage"), [(1, 0), (1000, 3000), (10**7, 5000)])
def test_all_right_and_all_wrong(n, leakage):
    end = math.exp((math.log(0.025) - leakage) / n)  # solves p^n = level
    assert lib.certified_interval(n, n, leakage) == (pytest.approx(end), 1)
    assert lib.certified_interval(0, n, leakage) == (0, pytest.approx(1 - end))


def test_overwhelming_leakage_certifies_nothing():
    assert lib.certified_interval(9, 10, 1e5) == (0, 1)


@pytest.mark.parametrize("models", [1, 20, 1000])
def test_exact_coverage_when_the_analyst_picks_any_model_that_misses(models):
    n, truth = 200, np.linspace(0.01, 0.99, 197)[:, None]
    counts = np.arange(n + 1)
    lower, upper = lib.certified_interval(counts, n, math.log(models))
    one_misses = (stats.binom.pmf(counts, n, truth) * ((truth < lower) | (truth > upper))).sum(1)
    assert 0.04 < (1 - (1 - one_misses) ** models).max() <= 0.05


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0.9, 1000, 1), "looks like an accuracy"),
        ((90.5, 1000, 1), "whole number"),
        (([5, 11], 10, 1), "11, more than the 10 examples"),
        ((0, 0, 1), "n must lie"),
        ((5, 10, -1), "leakage must lie"),
        ((5, 10, np.nan), "leakage is NaN"),
        ((5, 10, 1, 95), "delta"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        lib.certified_interval(*arguments)


@pytest.mark.parametrize(
    "call",
    [
        lambda delta: lib.certified_interval(9, 10, 0, delta),
        lambda delta: lib.certified_mean([0.5], 0, delta),
        lambda delta: lib.leaderboard([[1]], delta=delta, rng=np.random.default_rng()),
        lambda delta: lib.Holdout([1], ledger=":memory:", delta=delta),
        lambda delta: lib.corrected_level(1, [0.05, delta]),
        lambda delta: lib.sample_size(1, 0.1, delta),
        lambda delta: lib.mutual_information_sample_size(1, 0.1, delta),
        lambda delta: lib.estimate_leakage(lambda x, _: x, "ab", 2, np.random.default_rng(), delta),
        lambda delta: lib.remaining_claim(9, 10, [], delta=delta),
        lambda delta: lib.smallest_gain(99, questions=1, yeses=1, disagreement=1, delta=delta),
        lambda delta: lib.labels_needed(0.5, questions=1, yeses=1, disagreement=1, delta=delta),
        lambda delta: lib.choose_method(99, goal="final number", questions=1, yeses=1, delta=delta),
    ],
)
def test_a_confidence_given_as_delta_is_refused(call):
    call(0.79)
    for confidence in 0.8, 0.95:
        with pytest.raises(ValueError, match="95% confidence is delta=0.05"):
            call(confidence)


def test_a_level_that_would_underflow_is_refused():
    assert lib.corrected_level(700, 0.05) == pytest.approx(0.05 * math.exp(-700), abs=0)
    with pytest.raises(ValueError, match="compare ln p"):
        lib.corrected_level([1, 750], 0.05)
