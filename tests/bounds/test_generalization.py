import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from support import reference

import lib


@reference("generalization_bound")
def test_theorem_3_2(inputs, expected):
    assert lib.generalization_bound(**inputs) == expected


@reference("sensitivity_bound")
def test_equation_24(inputs, expected):
    assert lib.sensitivity_bound(*(inputs[key] for key in ("leakage", "n", "eta", "c"))) == expected


@reference("mi_generalization_bound")
def test_equation_27(inputs, expected):
    assert lib.mutual_information_bound(inputs["mi"], inputs["n"], inputs["eta"]) == expected


@reference("binomial_leakage_bound")
def test_binomial_bound(inputs, expected):
    assert lib.binomial_bound(*(inputs[key] for key in ("leakage", "n", "eta", "risk"))) == expected


@reference("sample_size_leakage")
def test_sample_size(inputs, expected):
    assert lib.sample_size(**inputs) == expected
    assert isinstance(lib.sample_size(**inputs), int)


@reference("sample_size_as_printed")
def test_the_printed_sample_size_is_up_to_twice_too_large(inputs, expected):
    assert expected.expected / 2 < lib.sample_size(**inputs) < expected.expected


@reference("sample_size_mi")
def test_mutual_information_sample_size(inputs, expected):
    size = lib.mutual_information_sample_size(inputs["mi"], inputs["eta"], inputs["delta"])
    assert size == expected


@pytest.mark.parametrize(
    ("size", "bound"),
    [
        (lib.sample_size, lib.generalization_bound),
        (lib.mutual_information_sample_size, lib.mutual_information_bound),
    ],
)
def test_a_sample_size_is_the_first_that_meets_its_bound(size, bound):
    nats, eta, delta = np.random.default_rng(0).uniform([0, 0.01, 0], [9, 0.3, 0.8], (500, 3)).T
    n = size(nats, eta, delta)
    assert (bound(nats, n, eta) <= delta).all()
    assert (bound(nats, n - 1, eta) > delta).all()


def test_huge_sample_sizes_do_not_wrap_around():
    size = lib.mutual_information_sample_size(1, 0.01, 1e-30)
    assert size == pytest.approx((1 + math.log(2)) * 5e33)


@pytest.mark.parametrize(
    ("n", "percent"), list(itertools.product([1, 20, 100], [0, 7, 10, 35, 100]))
)
def test_binomial_tail_matches_fractions_even_at_ties(n, percent):
    risk = Fraction(percent, 100)
    for eta in Fraction(5, 100), Fraction(10, 100), Fraction(22, 100):
        strays = [k for k in range(n + 1) if abs(Fraction(k, n) - risk) > eta]
        exact = sum(math.comb(n, k) * risk**k * (1 - risk) ** (n - k) for k in strays)
        bound = lib.binomial_bound(0, n, float(eta), float(risk))
        assert bound == pytest.approx(float(exact), rel=1e-9, abs=0)


def test_binomial_bound_takes_the_worst_risk_and_broadcasts_the_rest():
    both = lib.binomial_bound([[0], [1]], [500, 1000], 0.05, [0.1, 0.5])
    assert both.shape == (2, 2)
    assert both[1, 0] == lib.binomial_bound(1, 500, 0.05, 0.5)


def test_binomial_bound_survives_a_tail_that_underflows():
    # Only the two constant samples stray this far, and each has probability 2^-3000.
    bound = lib.binomial_bound(2990 * math.log(2), 3000, 0.4999, 0.5)
    assert bound == pytest.approx(2**-9)


@pytest.mark.parametrize("seed", range(20))
def test_every_bound_holds_for_a_learner_that_seeks_the_largest_gap(seed):
    # Each hypothesis errs on rows of its own, so the samples are the pairs of error counts.
    rng = np.random.default_rng(seed)
    n, risks, eta = rng.integers(30, 60), rng.uniform(0.1, 0.9, 2), rng.uniform(0.15, 0.3)
    counts = np.array(list(itertools.product(range(n + 1), repeat=2)))
    prior = stats.binom.pmf(counts, n, risks).prod(axis=1)
    gaps = np.abs(counts / n - risks)
    blur = rng.uniform(0, 0.5)
    channel = blur / 2 + (1 - blur) * np.eye(2)[gaps.argmax(axis=1)]
    exact = lib.event_probability(channel, prior, gaps > eta)
    leakage = lib.maximal_leakage(channel)
    binomial = lib.binomial_bound(leakage, n, eta, risks)
    assert 0 < exact <= binomial <= lib.generalization_bound(leakage, n, eta)
    assert exact <= lib.sensitivity_bound(leakage, n, n * eta, 1)
    assert exact <= lib.mutual_information_bound(lib.mutual_information(channel, prior), n, eta)


def test_bounds_are_capped_at_one():
    assert lib.generalization_bound(5000, 10, 0.1) == 1
    assert lib.sensitivity_bound(5000, 10, 0.1, 1) == 1
    assert lib.binomial_bound(5000, 10, 0.1, 0.5) == 1
    assert lib.mutual_information_bound(5000, 1000, 0.1) == 1


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (lib.generalization_bound, (-1, 10, 0.1), "leakage must lie"),
        (lib.generalization_bound, (1, 10.5, 0.1), "n must be a whole number"),
        (lib.generalization_bound, (1, 10, 5), "eta"),
        (lib.sensitivity_bound, (1, 10, 0.1, 0), "sensitivity"),
        (lib.binomial_bound, (1, 10, 0.1, []), "risks is empty"),
        (lib.mutual_information_bound, (1, 1, 0.1), "2 n eta² > ln 2"),
        (lib.sample_size, (np.nan, 0.1, 0.05), "leakage is NaN"),
        (lib.mutual_information_sample_size, (1, 0.1, 0), "delta"),
    ],
)
def test_bad_input_is_named(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
