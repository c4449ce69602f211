"""Planning a test set before it is used: how many labels, and which method."""

import bisect
import math
from dataclasses import dataclass
from typing import Any

from ..._base import check, progress_line
from ...bounds import certified_interval
from ._power import reaches_power, sign_test_power
from ._uses import no_failures_price, path_price, queries_and_yeses

_METHODS = ("fresh slices", "ledger", "one bit each")  # on a tie, the first is recommended
_RECIPES = {
    "lock a part": "Hide those examples before any scoring, tune on the rest, and look once.",
    "fresh slices": "Give each of k queries examples of its own, at level delta / k.",
    "ledger": "Put every query to a Holdout.",
    "one bit each": "Reveal only yes or no, and test query t at level delta / 2^t.",
}
_GAIN_STEPS = 2**20  # a gain is rounded up to this fraction of the disagreement
_MOST_EXAMPLES = 10**10  # for one verdict: the exact power takes most of a minute there
_MOST_SEARCHED = 2**30  # for one verdict in labels_needed, which finds the power many times


@dataclass(frozen=True, repr=False)
class Advice:
    """What `choose_method` recommends. It prints as a ranking.

    Attributes
    ----------
    best : str or None
        The winner, or None if no method gives anything useful.
    figures : dict
        Each method's gain or drop, as a fraction, best first.
    summary : str
        The ranking as text.
    """

    best: str | None
    figures: dict[str, float]
    summary: str

    def __repr__(self) -> str:
        return self.summary


def smallest_gain(
    n: int,
    *,
    questions: int,
    yeses: int,
    disagreement: float,
    method: str = "ledger",
    power: float = 0.8,
    delta: float = 0.05,
    can_fail: bool = False,
) -> float:
    """The smallest true gain in accuracy that the last of several verdicts is likely to find.

    It uses the exact power of the paired sign test behind `Holdout.beats`, on independent examples.

    Parameters
    ----------
    n : int
        The number of labelled examples, in all. At most 10^10 may go to one verdict.
    questions : int
        How many queries there will be, counting the last. Each gets a verdict.
    yeses : int
        How many of them get a yes, counting the last one, which you hope for.
    disagreement : float
        The share of examples that exactly one of the two models gets right. Estimate it on
        validation data. No gain can exceed it.
    method : {"ledger", "fresh slices", "one bit each"}
        The ledger is `Holdout`. Fresh slices give each of k queries its own n / k examples, at
        level delta / k. One bit each tests on all examples, and halves the level each time.
    power : float
        The chance of finding the gain.
    delta : float
        The chance of any false yes, over all the verdicts.
    can_fail : bool
        True if the queries have a `where`, given scores or a function metric. The ledger then
        also charges for showing that each did not fail: 0.66 nats over 100, if none does.

    Returns
    -------
    float
        The gain as a fraction, so 0.01 is one point, rounded up. Infinity if none can be found.

    Examples
    --------
    >>> import lib
    >>> round(lib.smallest_gain(10_000, questions=100, yeses=5, disagreement=0.1), 3)
    0.024
    """
    slices, log_level = _last_verdict(method, questions, yeses, delta, can_fail)
    disagreement = check.one_number("disagreement", disagreement, "(0, 1]")
    power = check.one_number("power", power, "(0, 1)")
    size = check.one_whole("n", n, least=1) // slices
    _check_size(size)
    step = disagreement / _GAIN_STEPS
    with progress_line(round(math.log2(_GAIN_STEPS)), "gains tried") as advance:
        chance = sign_test_power(size, disagreement, log_level)

        def enough(steps: int) -> bool:
            advance(1)
            return chance(steps * step) >= power

        steps = bisect.bisect_left(range(_GAIN_STEPS + 1), True, lo=1, key=enough)
    return steps * step if steps <= _GAIN_STEPS else math.inf


def labels_needed(
    gain: float,
    *,
    questions: int,
    yeses: int,
    disagreement: float,
    method: str = "ledger",
    power: float = 0.8,
    delta: float = 0.05,
    can_fail: bool = False,
) -> int:
    """How many labels the last of several verdicts needs, to be likely to certify a true gain.

    Parameters
    ----------
    gain : float
        The true gain in accuracy, as a fraction: 0.01 is one point.
    questions, yeses, disagreement, method, power, delta, can_fail
        As in `smallest_gain`.

    Returns
    -------
    int
        A number of examples at which the exact power is reached, and just below which it is not.
        The test is discrete, so the power can wobble, and a nearby number may do slightly better. A
        gain that needs more than 2^30 examples for one verdict raises ValueError.

    Examples
    --------
    >>> import lib
    >>> lib.labels_needed(0.01, questions=100, yeses=5, disagreement=0.1)
    57179
    """
    slices, log_level = _last_verdict(method, questions, yeses, delta, can_fail)
    disagreement = check.one_number("disagreement", disagreement, "(0, 1]")
    gain = check.one_number("gain", gain, "(0, 1]")
    power = check.one_number("power", power, "(0, 1)")
    if gain > disagreement:
        raise ValueError(
            f"gain is {gain:g}, but models that disagree on {disagreement:g} of the examples "
            "cannot differ by more than that: both are fractions, so one point is 0.01"
        )
    enough = reaches_power(power, gain, disagreement, log_level)
    most = 1
    while not enough(most):
        if most >= _MOST_SEARCHED:
            raise ValueError(f"a gain of {gain:g} needs more than {_MOST_SEARCHED:,} labels")
        most *= 2
    return slices * bisect.bisect_left(range(most), True, lo=most // 2, key=enough)


def choose_method(
    n: int,
    *,
    goal: str,
    questions: int,
    yeses: int,
    disagreement: float = 0.1,
    accuracy: float = 0.9,
    baseline: float = 0.5,
    locked: float = 0.5,
    power: float = 0.8,
    delta: float = 0.05,
    can_fail: bool = False,
) -> Advice:
    """Compare the ways to spend n labels, before any has been looked at.

    Parameters
    ----------
    n : int
        The number of labelled examples, in all. For verdicts, at most 10^10.
    goal : {"verdicts", "final number"}
        For certified verdicts along the way, methods are ranked by `smallest_gain`. For one final
        number, by the drop from the observed accuracy to its certified lower end. Only that goal
        can be met by splitting, which is called "lock a part" here: hide some examples, do as you
        like with the rest, and look once.
    questions : int
        How many yes/no queries you expect to ask.
    yeses : int
        How many yeses you expect.
    disagreement, power : float
        For verdicts, as in `smallest_gain`.
    accuracy : float
        For a final number, the accuracy that you expect to observe.
    baseline : float
        For a final number, the accuracy that a claim must beat to be of any use.
    locked : float
        For a final number, the share of examples that you could lock away.
    delta : float
        The chance of any false claim.
    can_fail : bool
        As in `smallest_gain`.

    Returns
    -------
    Advice
        The methods, ranked.

    Examples
    --------
    >>> import lib
    >>> lib.choose_method(10_000, goal="verdicts", questions=100, yeses=5)
    Smallest gain found with 80% power, if models disagree on 10% of examples:
      ledger         2.39 points
      one bit each   3.93 points
      fresh slices   none
    Recommended: ledger. Put every query to a Holdout.
    >>> lib.choose_method(10_000, goal="final number", questions=100, yeses=5).best
    'lock a part'
    """
    n = check.one_whole("n", n, least=1)
    if goal == "verdicts":
        _check_size(n)
        plan: dict[str, Any] = {"questions": questions, "yeses": yeses, "can_fail": can_fail}
        plan |= {"disagreement": disagreement, "power": power, "delta": delta}
        figures = {method: smallest_gain(n, method=method, **plan) for method in _METHODS}
        heading = (
            f"Smallest gain found with {100 * power:g}% power, "
            f"if models disagree on {100 * disagreement:g}% of examples:"
        )
        return _advice(heading, figures, useless=math.inf)
    if goal != "final number":
        raise ValueError(f"goal must be 'verdicts' or 'final number', but is {goal!r:.40}")
    accuracy = check.one_number("accuracy", accuracy, "[0, 1]")
    figures = {
        "lock a part": _drop(accuracy, n * check.one_number("locked", locked, "(0, 1)"), 0, delta)
    }
    for method in _METHODS:
        slices, nats = _cost(method, questions, yeses, can_fail)
        figures[method] = _drop(accuracy, n // slices, nats, delta)
    heading = f"Drop from an observed {100 * accuracy:g}% to the certified lower end:"
    baseline = check.one_number("baseline", baseline, "[0, 1)")
    return _advice(heading, figures, useless=accuracy - baseline)


def _check_size(size: int) -> None:
    if size > _MOST_EXAMPLES:
        raise ValueError(f"n gives a verdict {size:.12g} examples: the limit is {_MOST_EXAMPLES:,}")


def _cost(method: str, questions: int, yeses: int, can_fail: bool) -> tuple[int, float]:
    """Into how many slices a method cuts the examples, and the nats it has spent by the end."""
    questions, yeses = queries_and_yeses(questions, yeses)
    fallible = questions if check.true_or_false("can_fail", can_fail) else 0
    if method == "ledger":
        return 1, path_price(questions, yeses) + no_failures_price(fallible)
    if method == "fresh slices":
        return questions, math.log(questions)  # one delta covers all the slices
    if method == "one bit each":
        return 1, questions * math.log(2)
    raise ValueError(f"method must be one of {_METHODS}, but is {method!r:.40}")


def _last_verdict(
    method: str, questions: int, yeses: int, delta: float, can_fail: bool
) -> tuple[int, float]:
    """The number of slices, and the log of the level at which the last yes is tested."""
    slices, nats = _cost(method, questions, yeses, can_fail)
    if yeses < 1:
        raise ValueError("yeses must be at least 1: it counts the yes that you hope for")
    return slices, math.log(check.one_error_chance(delta)) - nats


def _drop(accuracy: float, size: float, nats: float, delta: float) -> float:
    if (size := round(size)) == 0:
        return math.inf
    successes = round(accuracy * size)
    lower: float = certified_interval(successes, size, nats, delta)[0]
    return accuracy - lower


def _advice(heading: str, figures: dict[str, float], useless: float) -> Advice:
    ranked = dict(sorted(figures.items(), key=lambda item: item[1]))
    best = next((method for method in ranked if ranked[method] < useless), None)
    lines = [heading]
    for method, figure in ranked.items():
        points = f"{figure * 100:6.2f} points" if math.isfinite(figure) else "  none"
        lines.append(f"  {method:13}{points}")
    if best is None:
        lines.append("No method can claim anything useful: get more labels, or ask less.")
    else:
        lines.append(f"Recommended: {best}. {_RECIPES[best]}")
    return Advice(best, ranked, "\n".join(lines))
