"""Each closed form, against the channel that it summarizes and against exact arithmetic."""

import itertools
import math

import mpmath
import numpy as np
import pytest
from scipy import integrate, special, stats
from support import reference

import lib

NOISES = {"laplace": stats.laplace, "gaussian": stats.norm}


def tabulated(function, inputs):
    return pytest.approx(lib.maximal_leakage(lib.channel_from_function(function, inputs)))


@reference("dp_leakage_bound_tight")
def test_dp_reference(inputs, expected):
    assert lib.dp_leakage(inputs["epsilon"], inputs["n"], inputs["alphabet"]) == expected


@reference("leakage_geometric_count")
def test_geometric_reference(inputs, expected):
    assert lib.geometric_leakage(**inputs) == expected


@reference("leakage_laplace_grid", "leakage_laplace_interval")
def test_laplace_reference(inputs, expected):
    assert lib.laplace_leakage(**inputs) == expected


@reference("leakage_gaussian_grid", "leakage_gaussian_interval")
def test_gaussian_reference(inputs, expected):
    assert lib.gaussian_leakage(inputs["width"], inputs["scale"], inputs.get("steps")) == expected


@pytest.mark.parametrize("epsilon", [0, 0.3, 5, 800, np.inf])
@pytest.mark.parametrize("letters", [2, 5])
def test_randomized_response_attains_the_dp_bound(epsilon, letters):
    channel = lib.compose_independently(*[lib.randomized_response_channel(epsilon, letters)] * 3)
    assert lib.dp_leakage(epsilon, 3, letters) == pytest.approx(lib.maximal_leakage(channel))
    assert lib.dp_leakage(epsilon, 3) == 3 * epsilon


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("scale", [0.05, 0.7, 20])
def test_additive_noise(noise, scale):
    def binned(steps):
        edges = np.r_[-np.inf, np.linspace(0, 3, 2 * steps + 1), np.inf]
        values = np.linspace(0, 3, steps + 1)[:, None]
        return lib.maximal_leakage(np.diff(NOISES[noise].cdf(edges, values, scale)))

    formula = getattr(lib, f"{noise}_leakage")
    assert formula(3, scale, [1, 7]) == pytest.approx([binned(1), binned(7)])
    assert binned(500) <= formula(3, scale) <= binned(500) + 0.03
    assert formula(3, scale, 10**12) == pytest.approx(formula(3, scale), rel=1e-9)


@pytest.mark.parametrize("epsilon", [0.1, 2])
def test_geometric_noise(epsilon):
    channel = stats.dlaplace.pmf(np.arange(-400, 413), epsilon, loc=np.arange(13)[:, None])
    assert lib.geometric_leakage(12, epsilon) == pytest.approx(lib.maximal_leakage(channel))


@pytest.mark.parametrize(
    ("width", "step", "start"),
    [
        (1, 0.1, 0),
        (0.07, 0.01, 0),
        (1, 0.3, 0),
        (1, 0.3, 0.1),
        (1, 1, 0.5),
        (7, 2, -3.3),
        (0, 1, 0),
    ],
)
def test_rounding(width, step, start):
    values = np.linspace(start, start + width, 201)
    assert lib.rounding_leakage(width, step, start) == tabulated(lambda x: round(x / step), values)


def test_rounding_counts_a_tie_that_floats_would_hide():
    assert lib.rounding_leakage(0.35, 0.1) == pytest.approx(math.log(5))


def test_softmax():
    scores = np.array(list(itertools.product([0, 0.5, 2], repeat=4)))
    channel = special.softmax(scores / 0.7, axis=1)
    assert lib.softmax_leakage(4, 2, 0.7) == pytest.approx(lib.maximal_leakage(channel))


@pytest.mark.parametrize("noise", NOISES)
def test_noisy_max(noise):
    scores = np.array(list(itertools.product([0, 0.5, 2], repeat=3)))[:, :, None]
    z = np.linspace(-16, 18, 6801)
    density, below = NOISES[noise].pdf(z, scores, 0.8), NOISES[noise].cdf(z, scores, 0.8)
    channel = integrate.simpson(density * below.prod(axis=1, keepdims=True) / below, x=z)
    assert lib.noisy_max_leakage(3, 2, 0.8, noise) == pytest.approx(lib.maximal_leakage(channel))


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("candidates", "lead"), [(2, 1e-6), (10**6, 3), (10**9, 0.5), (10**9, 25)])
def test_noisy_max_is_rounded_up_by_a_hair(noise, candidates, lead):
    def integrand(z):
        if noise == "gaussian":
            return mpmath.npdf(z) * mpmath.ncdf(z + lead) ** (candidates - 1)
        tail = mpmath.exp(-abs(z + lead)) / 2
        return mpmath.exp(-abs(z)) / 2 * (tail if z < -lead else 1 - tail) ** (candidates - 1)

    with mpmath.workdps(28):
        cuts = sorted({-lead, *(range(-12, 13) if noise == "gaussian" else range(-42, 70, 3))})
        area = mpmath.quad(lambda z: candidates * integrand(z), cuts, method="gauss-legendre")
    exact = float(mpmath.log(area))
    assert -4e-15 <= lib.noisy_max_leakage(candidates, lead, 1, noise) - exact < 2e-12


@pytest.mark.parametrize("formula", [lib.softmax_leakage, lib.noisy_max_leakage])
def test_selection_runs_from_nothing_to_the_log_of_the_candidates(formula):
    expected = np.array([[0, 0], [0, math.log(10**6)]])
    assert formula([[1], [10**6]], [0, 1], 1e-9) == pytest.approx(expected, abs=1e-15)


def test_a_billion_records_at_a_tiny_epsilon():
    with mpmath.workdps(50):
        e = mpmath.exp(mpmath.mpf(1e-12))
        private, count = (
            10**9 * mpmath.log(2 * e / (1 + e)),
            mpmath.log1p(10**9 * (e - 1) / (e + 1)),
        )
    assert lib.dp_leakage(1e-12, 10**9, 2) == pytest.approx(float(private), rel=1e-14, abs=0)
    assert lib.geometric_leakage(10**9, 1e-12) == pytest.approx(float(count), rel=1e-14, abs=0)


def test_counting_against_an_analyst_who_stops_after_two_yeses():
    def transcript(bits):
        return tuple(bit and sum(bits[:i]) < 2 for i, bit in enumerate(bits))

    assert lib.counting_leakage(7, 2) == tabulated(transcript, itertools.product([0, 1], repeat=7))


def test_ladder_against_a_leaderboard():
    def board(scores):
        shown = [0]
        for score in scores:
            shown.append(max(score, shown[-1]) if len(set(shown)) <= 2 else shown[-1])
        return tuple(shown)

    assert lib.ladder_leakage(5, 2, 3) == tabulated(board, itertools.product(range(4), repeat=5))


@pytest.mark.parametrize("questions", [0, 1, 2, 19, 20, 21, 45, 900, 10**6, 10**9])
def test_counts_are_rounded_up_from_whole_number_arithmetic(questions):
    for most in (0, 1, 3, 20, 400):
        ways = [math.comb(questions, j) for j in range(most + 1)]
        exact = math.log(sum(ways))
        assert exact <= lib.counting_leakage(questions, most) <= exact * (1 + 1e-12)
        for levels in (1, 30, 1000):
            exact = math.log(sum(count * math.comb(levels, j) for j, count in enumerate(ways)))
            assert exact <= lib.ladder_leakage(questions, most, levels) <= exact * (1 + 1e-12)


def test_counts_at_scale_against_identities():
    k, close = 10**6, {"rel": 2e-13}
    halves = lib.counting_leakage(k + 1, [k // 2, k + 1, 10 * k]) / math.log(2)
    assert halves == pytest.approx([k, k + 1, k + 1], **close)
    vandermonde = float(mpmath.log(mpmath.binomial(k + 10**9, k)))
    assert lib.ladder_leakage(k, k, 10**9) == pytest.approx(vandermonde, **close)


def test_learners_against_empirical_risk_minimization():
    def learner(rules):
        return lambda labels: int((np.array(rules) != labels).sum(axis=1).argmin())

    thresholds = [np.arange(6) >= cut for cut in range(7)]
    labellings = itertools.product([0, 1], repeat=6)
    assert lib.threshold_leakage(6) == tabulated(learner(thresholds), labellings)
    points = np.array(list(itertools.product(range(3), repeat=2)))
    stumps = [(f >= cut) ^ flip for f in points.T for cut in range(4) for flip in (False, True)]
    labellings = itertools.product([0, 1], repeat=9)
    assert lib.stump_leakage(2, 3) == tabulated(learner(stumps), labellings)


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        (lib.dp_leakage, {"epsilon": 1, "n": 5, "letters": 3}),
        (lib.laplace_leakage, {"width": 1, "scale": 2, "steps": 3}),
        (lib.gaussian_leakage, {"width": 1, "sigma": 2, "steps": 3}),
        (lib.geometric_leakage, {"n": 5, "epsilon": 1}),
        (lib.rounding_leakage, {"width": 9, "step": 2}),
        (lib.softmax_leakage, {"candidates": 4, "width": 1, "scale": 2}),
        (lib.noisy_max_leakage, {"candidates": 4, "width": 1, "scale": 2}),
        (lib.counting_leakage, {"questions": 9, "yeses": 2}),
        (lib.ladder_leakage, {"questions": 9, "rises": 2, "levels": 5}),
        (lib.threshold_leakage, {"bins": 4}),
        (lib.stump_leakage, {"features": 3, "bins": 4}),
    ],
)
def test_every_argument_broadcasts_and_is_checked(formula, arguments):
    assert type(formula(**arguments)) is float
    for name, value in arguments.items():
        singly = [formula(**arguments | {name: v}) for v in (value, value + 1)]
        assert formula(**arguments | {name: [value, value + 1]}) == pytest.approx(singly)
        for bad in (-1, np.nan):
            with pytest.raises(ValueError, match=name):
                formula(**arguments | {name: bad})


def test_what_cannot_be_computed_is_refused():
    with pytest.raises(ValueError, match="noise must be"):
        lib.noisy_max_leakage(2, 1, 1, "cauchy")
    with pytest.raises(ValueError, match="too many queries"):
        lib.counting_leakage(1e18, 1e17)
