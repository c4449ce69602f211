"""What is too small for a float never makes a guarantee look stronger."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lib

FAINT = [[1, 1e-200], [1, 1e-190]]


@pytest.mark.parametrize(("epsilon", "n"), [(1, 1000), (0.4, 2000), (9, 90), (150, 12), (400, 3)])
def test_geometric_epsilon_is_right_within_floats_and_infinite_beyond(epsilon, n):
    channel = lib.geometric_channel(epsilon, n)
    assert lib.dp_epsilon(channel) == math.inf
    for held in channel, channel.tolist(), pd.DataFrame(channel):
        assert lib.dp_epsilon(held, itertools.pairwise(range(n + 1))) == pytest.approx(epsilon)
    assert lib.dp_delta(channel, epsilon, itertools.pairwise(range(n + 1))) < 1e-12
    for first, second in itertools.product([0, 1, n // 9, n], range(n + 1)):
        exact = epsilon * abs(first - second)
        p, q = rows = channel[[first, second]]
        for found in lib.dp_epsilon(rows), lib.max_divergence(p, q):
            assert found == pytest.approx(exact, abs=1e-9) or (found == math.inf and exact > 700)


def test_geometric_delta_is_not_understated():
    channel = lib.geometric_channel(1, 1000)
    # The best event is "at most 144", as the loss at output y is 1000 - 2y.
    exact = 1 - (math.exp(-145) + math.exp(710 - 856)) / (1 + math.exp(-1))
    assert lib.dp_delta(channel, 710, [(0, 1000)]) >= exact - 1e-15
    assert lib.dp_delta(channel, math.inf, [(0, 1000)]) == 0
    assert lib.max_divergence(channel[0], channel[1000], delta=0.01) >= 1000 + math.log(0.98)


@pytest.mark.parametrize(
    "composed",
    [
        lib.compose_side_by_side(FAINT, FAINT),
        lib.compose_independently(FAINT, FAINT),
        lib.compose_adaptively(lambda _: FAINT, 2),
    ],
)
def test_a_product_that_underflows_keeps_its_loss(composed):
    assert lib.dp_epsilon(composed) >= 20 * math.log(10)
    assert lib.dp_epsilon(composed * (1 + 1e-9 * (composed > 0.5))) >= 20 * math.log(10)
    prior = [1, *[0] * (len(composed) - 2), 1e-30]
    assert lib.max_information(composed, prior) >= 20 * math.log(10) - 1e-9
    assert lib.pointwise_leakage(composed, prior)[-1] >= 20 * math.log(10) - 1e-9
    assert lib.maximal_leakage(composed) == 0


def test_post_processing_does_not_bury_the_floor():
    is_top = np.eye(2)[(np.arange(1001) > 900).astype(int)]
    composed = lib.compose_in_sequence(lib.geometric_channel(1, 1000), is_top)
    assert lib.dp_epsilon(composed, [(0, 1)]) >= 1
    assert lib.dp_epsilon(composed, [(500, 501)]) == pytest.approx(1)


def test_an_impossible_output_stays_impossible():
    composed = lib.compose_side_by_side([[1, 1e-200, 0]], [[1, 1e-200]])
    assert (composed > 0).tolist() == [[True] * 4 + [False] * 2]


rare = st.sampled_from([0, 1e-320, 1e-300, 1e-200, 1e-160, 1e-150, 1e-100, 1e-20])
faint_channels = st.lists(st.tuples(st.just(1.0), rare, rare), min_size=3, max_size=3).map(np.array)


@given(faint_channels, faint_channels, faint_channels, st.permutations(range(3)))
def test_compositions_against_fractions(a, b, c, order):
    b = b[:, order]
    found = lib.compose_side_by_side(lib.compose_in_sequence(a, b), c)
    a, b, c = (np.frompyfunc(Fraction, 1, 1)(matrix) for matrix in (a, b, c))
    p, q = (np.outer((a @ b)[row], c[row]).ravel() for row in (0, 1))
    ratio = max(
        max(x, y) / min(x, y) if x * y else math.inf for x, y in zip(p, q, strict=True) if x + y
    )
    exact = ratio if ratio == math.inf else math.log(ratio.numerator) - math.log(ratio.denominator)
    assert lib.dp_epsilon(found, [(0, 1)]) >= exact - 1e-9


def test_a_bound_is_zero_only_for_an_impossible_event():
    for bound in [
        lib.generalization_bound(0, 10**6, 0.05),
        lib.sensitivity_bound(0, 10, 1e200, 1e-200),
        lib.binomial_bound(0, 10**6, 0.05, 0.5),
        lib.privacy_bound(0, 10, 5e-324),
    ]:
        assert 0 < bound < 1e-300
    assert lib.event_bound(5, 0) == lib.binomial_bound(0, 10, 0.6, 0.5) == 0


@pytest.mark.parametrize(("n", "eta"), [(1e17, 5e-324), (1e17, 1e-9), (1e17, 1e-8), (1e27, 3e-14)])
def test_binomial_bound_on_more_rows_than_a_float_can_count(n, eta):
    normal = mpmath.erfc(eta * math.sqrt(n / (2 * 0.3 * 0.7)))
    assert 0.999 * normal <= lib.binomial_bound(0, n, eta, 0.3) <= 1


def test_a_gap_smaller_than_the_allowance_for_ties_still_counts():
    assert lib.binomial_bound(0, 10, 1e-30, 1e-20) == 1


def test_an_overflow_on_the_way_gives_no_nan():
    most = 1.7e308
    assert lib.generalization_bound(0, most, 1e-170) == lib.privacy_bound(most, 1e17, 1) == 1
    assert lib.advanced_composition(0, most, 0.3) == lib.renyi_composition(0, most, 0.3) == 0
    assert lib.rounding_leakage(0.3, 5e-324, start=0.3) >= math.log(0.3) - math.log(5e-324)
    with pytest.raises(ValueError, match="needs 2 n eta"):
        lib.mutual_information_bound(0, most, 1e-170)


@pytest.mark.parametrize("size", [lib.sample_size, lib.mutual_information_sample_size])
def test_a_sample_size_beyond_floats_is_refused(size):
    with pytest.raises(ValueError, match="limit of 1e308 records"):
        size(1, 1e-170, 0.05)


@pytest.mark.parametrize("shape", [float, np.float32, lambda zero: ("a", zero)])
def test_merging_the_two_zeros_is_refused(shape):
    def rounded(x, rng=None):
        return shape(np.round(x))

    with pytest.raises(ValueError, match="0.0 and -0.0"):
        lib.channel_from_function(rounded, [-0.2, 0.2])
    with pytest.raises(ValueError, match="0.0 and -0.0"):
        lib.estimate_leakage(rounded, [-0.2, 0.2], 2, np.random.default_rng(0))
    assert lib.channel_from_function(rounded, [-0.2, -0.1, 1]).shape == (3, 2)
