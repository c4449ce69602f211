import copy
import functools
import itertools
import math
import multiprocessing
import os
import pickle
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress

import mpmath as mp
import numpy as np
import pytest
from support import SURVEY, reference

from lib import (
    Budget,
    advanced_composition,
    dp_delta,
    gaussian_epsilon,
    optimal_composition,
    renyi_composition,
)

RULES = [advanced_composition, renyi_composition, optimal_composition]


def exact_delta(epsilon, k, total, start=0):
    with mp.workdps(80):
        epsilon, delta = mp.mpf(epsilon), 0
        odds = mp.exp(-epsilon)
        chance = mp.binomial(k, start) * odds**start / (1 + odds) ** k
        for lies in range(start, k + 1):
            loss = (k - 2 * lies) * epsilon
            if loss <= total:
                return delta
            delta -= chance * mp.expm1(total - loss)
            chance *= odds * (k - lies) / (lies + 1)


@reference("optimal_pure_composition_epsilon")
def test_optimal_reference(inputs, expected):
    assert optimal_composition(**inputs) == expected


def test_known_pitfalls():
    assert optimal_composition(1, 500, 1e-5) == pytest.approx(311.7676, abs=1e-4)
    assert advanced_composition(1, 500, 1e-5) == pytest.approx(966.44, abs=0.01)
    assert optimal_composition(math.log(3), 100, 1e-5) == pytest.approx(90.7815, abs=1e-4)


def test_a_million_steps():
    total = optimal_composition(0.001, 10**6, 1e-5)
    assert total == pytest.approx(4.377, abs=1e-3)
    delta_at = functools.partial(exact_delta, 0.001, 10**6, start=493_000)  # 13 deviations out
    assert delta_at(total) <= 1e-5 < delta_at(total * (1 - 1e-8))


def test_many_small_steps_act_like_gaussian_noise():
    total = optimal_composition(1e-9**0.5, 10**9, 1e-5)
    assert total == pytest.approx(gaussian_epsilon(1, 1e-5), rel=1e-4)


@pytest.mark.parametrize("epsilon", [2.0**-60, 2.0**-10, 0.25, 3, 50, 800, 2.0**40])
@pytest.mark.parametrize("k", [1, 2, 7, 300])
def test_optimal_is_safe_and_least(epsilon, k):
    for delta in 5e-324, 1e-300, 1e-25, 1e-5, 0.4, 0.99:
        total = optimal_composition(epsilon, k, delta)
        assert exact_delta(epsilon, k, total) <= delta
        assert total == 0 or exact_delta(epsilon, k, total * (1 - 1e-8)) > delta


def test_optimal_is_attained_by_repeating_the_survey():
    repeated = functools.reduce(lambda a, b: [np.kron(a[x], b[x]) for x in (0, 1)], [SURVEY] * 8)
    assert dp_delta(repeated, optimal_composition(math.log(3), 8, 0.2)) == pytest.approx(0.2)


def test_bounds_lie_above_the_optimum():
    grid = np.ix_([0, 1e-9, 0.01, 1, 20, 1e3, 1e300], [0, 1, 10, 5000], [1e-300, 1e-5, 0.9])
    advanced, renyi, optimal = (rule(*grid) for rule in RULES)
    assert ((optimal >= 0) & (optimal <= renyi) & (renyi <= advanced)).all()


def test_renyi_uses_the_best_order():
    order = 1 + np.geomspace(1e-4, 1e6, 200_000)
    for epsilon, k in (1e-4, 3), (0.1, 100), (5, 10_000):
        best = (k * order * epsilon**2 / 2 + math.log(1e5) / (order - 1)).min()
        assert renyi_composition(epsilon, k, 1e-5) == pytest.approx(best, rel=1e-7)


def test_limits():
    assert optimal_composition(0.5, 6, 0) == 3
    assert [rule(math.inf, [0, 1], 0.1).tolist() for rule in RULES] == [[0, math.inf]] * 3
    with pytest.raises(ValueError, match="k must be at most"):
        optimal_composition(0.1, 1e12, 1e-5)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", ["epsilon", "k", "delta"])
def test_bad_parameters_are_named(rule, name):
    for bad in [math.nan, -1] + [1.5] * (name != "epsilon"):
        with pytest.raises(ValueError, match=f"^{name} "):
            rule(**{"epsilon": 1, "k": 2, "delta": 0.1, name: bad})


@pytest.mark.parametrize("total", [1, 0.3, math.log(3), 1e-200, 1e200])
def test_a_budget_splits_evenly_and_no_further(total):
    for parts in [*range(1, 30), 1000]:
        budget = Budget(total, 1e-5)
        for _ in range(parts):
            budget.spend(total / parts, 1e-5 / parts)
        with pytest.raises(ValueError, match="epsilon"):
            budget.spend(total * 1e-15)
        with pytest.raises(ValueError, match="delta"):
            budget.spend(0, 1e-20)


def test_a_budget_takes_decimals_and_its_own_remainder():
    budget = Budget(0.3)
    budget.spend(0.1)
    budget.spend(0.2)
    assert budget.remaining_epsilon == 0
    budget = Budget(1)
    budget.spend(0.1)
    budget.spend(budget.remaining_epsilon)
    assert budget.remaining_epsilon < 1e-16


def test_tiny_overspends_are_refused():
    budget = Budget(1)
    with pytest.raises(ValueError, match="epsilon"):
        budget.spend(math.nextafter(1, 2))
    budget.spend(1)
    for cost in (1e-300, 0), (0, 1e-300):
        with pytest.raises(ValueError, match="cannot spend"):
            budget.spend(*cost)


@pytest.mark.parametrize("cost", [(2, 0), (0.5, 0.2), (-1, 0), (math.nan, 0), (0.5, -0.1)])
def test_a_refused_spend_costs_nothing(cost):
    budget = Budget(1, 0.1)
    with pytest.raises(ValueError, match="epsilon|delta"):
        budget.spend(*cost)
    assert (budget.remaining_epsilon, budget.remaining_delta) == (1, 0.1)
    assert repr(budget) == "<Budget: epsilon = 1 and delta = 0.1 left>"


@pytest.mark.parametrize("total", [0.1, 0.7, 1.5, 3, 9.9])
def test_a_budget_pays_the_last_share_of_an_uneven_split(total):
    for tenths, parts in itertools.product(range(1, 10), range(1, 40)):
        budget = Budget(total)
        budget.spend(total * (tenths / 10))
        for _ in range(parts):
            budget.spend(total * ((10 - tenths) / 10) / parts)
        with pytest.raises(ValueError, match="cannot spend"):
            budget.spend(total * 2e-15)


def test_threads_cannot_overspend():
    def spend_all(budget):
        with suppress(ValueError):
            for spends in itertools.count():  # noqa: B007
                budget.spend(0.001)
        return spends

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            totals = [sum(pool.map(spend_all, [Budget(1)] * 4)) for _ in range(5)]
    finally:
        sys.setswitchinterval(interval)
    assert totals == [1000] * 5


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_draws_on_the_same_budget(duplicate):
    budget = Budget(1)
    duplicate(budget).spend(0.75)
    assert budget.remaining_epsilon == 0.25


def test_a_refusal_shows_what_is_left_without_its_rounding():
    budget = Budget(1)
    budget.spend(0.8)
    with pytest.raises(ValueError, match="has 0.2 left"):
        budget.spend(0.4)


def test_a_worker_cannot_spend_a_copy_of_the_budget():
    budget = Budget(1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert "another process" in str(pool.submit(budget.spend, 1).exception())
        returned = pool.submit(copy.copy, budget).result()
    with pytest.raises(ValueError, match="another process"):
        returned.spend(1)
    budget.spend(1)


def test_a_forked_child_cannot_spend_but_a_later_run_can(monkeypatch):
    budget = Budget(1)
    budget.spend(0.25)
    saved = pickle.dumps(budget)
    monkeypatch.setattr(os, "getpid", lambda: -1)
    with pytest.raises(ValueError, match="another process"):
        budget.spend(0.25)
    restored = pickle.loads(saved)
    restored.spend(0.25)
    assert restored.remaining_epsilon == 0.5
