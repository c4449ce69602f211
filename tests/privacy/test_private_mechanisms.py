import itertools
import math

import numpy as np
import pytest
from scipy import stats
from support import SURVEY

from lib import (
    dp_epsilon,
    gaussian_mechanism,
    geometric_channel,
    laplace_mechanism,
    randomized_response,
    randomized_response_channel,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("epsilon", [0, 1e-9, 1, 40, 700, math.inf])
def test_channels_have_exactly_their_epsilon(epsilon):
    expected = pytest.approx(epsilon, rel=1e-12, abs=1e-14)
    assert dp_epsilon(randomized_response_channel(epsilon, 5)) == expected
    assert dp_epsilon(geometric_channel(epsilon, 5), itertools.pairwise(range(6))) == expected


@pytest.mark.parametrize("epsilon", [720, 744.9, 800, 1e300])
def test_an_epsilon_beyond_floats_is_not_understated(epsilon, rng):
    assert dp_epsilon(randomized_response_channel(epsilon)) >= epsilon
    assert dp_epsilon(geometric_channel(epsilon, 3)) >= 3 * epsilon
    assert randomized_response([0, 2, 1], epsilon, rng, 3).tolist() == [0, 2, 1]


def test_far_tails_of_a_long_count_do_not_underflow():
    channel = geometric_channel(2, 500)
    assert dp_epsilon(channel, itertools.pairwise(range(501))) == pytest.approx(2)


def test_geometric_channel_is_a_clamped_noisy_count():
    noise = np.arange(-200, 201)
    chances = stats.dlaplace.pmf(noise, 0.4)
    rows = [np.bincount(np.clip(count + noise, 0, 6), chances) for count in range(7)]
    assert geometric_channel(0.4, 6) == pytest.approx(np.array(rows), rel=1e-12)


def test_the_coin_survey():
    assert randomized_response_channel(math.log(3)) == pytest.approx(np.array(SURVEY))


@pytest.mark.parametrize(("epsilon", "letters"), [(0, 2), (1, 2), (2, 5)])
def test_reports_follow_the_channel(epsilon, letters, rng):
    for truth, row in enumerate(randomized_response_channel(epsilon, letters)):
        reports = randomized_response(np.full(50_000, truth), epsilon, rng, letters)
        assert stats.chisquare(np.bincount(reports), 50_000 * row).pvalue > 1e-7


def test_noise_has_the_right_distribution(rng):
    values = np.full(100_000, 7)
    laplace = laplace_mechanism(values, 0.5, rng, sensitivity=3)
    gaussian = gaussian_mechanism(values, 1, 1e-5, rng, sensitivity=3)
    assert stats.kstest(laplace, stats.laplace(7, 6).cdf).pvalue > 1e-7
    assert stats.kstest(gaussian, stats.norm(7, 3 * 3.73063).cdf).pvalue > 1e-7


def test_a_scalar_gives_a_scalar(rng):
    assert type(laplace_mechanism(1, 1, rng)) is type(gaussian_mechanism(1, 1, 0.1, rng)) is float
    assert type(randomized_response(True, 1, rng)) is int


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda rng: randomized_response([0, 2], 1, rng), "answers"),
        (lambda rng: randomized_response([0.5], 1, rng), "answers"),
        (lambda rng: randomized_response([0], math.nan, rng), "epsilon"),
        (lambda rng: randomized_response([0], 1, 0), "rng"),
        (lambda rng: randomized_response_channel(-1), "epsilon"),
        (lambda rng: randomized_response_channel(1, 1), "letters"),
        (lambda rng: geometric_channel(1, 0), "^n "),
        (lambda rng: laplace_mechanism([1, math.nan], 1, rng), "value"),
        (lambda rng: laplace_mechanism(1, 0, rng), "epsilon"),
        (lambda rng: laplace_mechanism(1, 1e-320, rng), "overflows"),
        (lambda rng: laplace_mechanism(1, 1, rng, -1), "sensitivity"),
        (lambda rng: laplace_mechanism(1, 1, 0), "rng"),
        (lambda rng: gaussian_mechanism(math.inf, 1, 0.1, rng), "value"),
        (lambda rng: gaussian_mechanism(1, 1, 0, rng), "delta"),
    ],
)
def test_bad_input_is_named(call, cause, rng):
    with pytest.raises(ValueError, match=cause):
        call(rng)
