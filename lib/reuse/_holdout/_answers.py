"""From a graded query and the ledger's last row to its next row. Everything here is pure.

Why one δ covers everything. Give each history of answers the weight exp(−C), where C is the total
charged along it. At every query the prices satisfy Σ exp(−price) ≤ 1, so the weights of
histories that do not extend one another sum to at most 1. A history fixes the next claim, and a
fixed false claim is accepted on at most δ × weight of all data sets. The histories that end in a
first false yes, or close after none, do not extend one another. Their risks sum to at most δ.

Whether a query failed is one more answer, which is charged before the query's own.
The k intervals of `certify_all` each take 1/k of the closing history's risk.
"""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction

from .._ledger import CERTIFYING, CLOSING, FAILED, Row, details_of, parts_in
from .._planning import FIRST_FAILURE
from ._fingerprints import with_details
from ._p_values import Tally, interval, log_p_above, log_p_gain, log_p_gain_of_ratios
from ._query import Query, check_design
from ._scoring import CAN_FAIL, Grades, shown_value

MARGIN = 1 + 1e-9  # on a log-level, to cover rounding in the tail and in the sum of the prices
_CERTIFIED = (
    "has shown an exact score, so new queries need new examples. Named queries still replay, and "
    "the certificate is history[-1].answer"
)
_RETIRED = (
    "it was retired, so new queries belong to the ledger that took over its nats as "
    "already_spent. Named queries still replay"
)


def check_allowed(parts: Sequence[Query], last: Row, budget: float) -> None:
    """The refusals that a replay is spared. None depends on the grades."""
    if last.kind in CLOSING:
        reason = f"{last.kind} {_CERTIFIED}" if last.kind in CERTIFYING else _RETIRED
        raise ValueError(f"the holdout is closed: {reason}")
    for part in parts:
        check_design(part)
    if parts[0].kind in CERTIFYING:
        return
    (query,) = parts
    # Look at the most expensive outcome: refusing only the actual one would reveal it for free.
    if query.kind == "score":
        most = _score_price(query)
    else:
        most = max(verdict_price(last, False), verdict_price(last, True))
    if query.can_fail:
        most = max(failure_price(last, False) + most, failure_price(last, True))
    if last.spent + most > budget:
        raise ValueError(
            f"this query could cost {most:.4g} nats, and {last.spent:.4g} of the budget of "
            f"{budget:.4g} are spent. You can still certify a model"
        )


def answer(parts: Sequence[Query], asked: Row, grades: Grades, last: Row, delta: float) -> Row:
    """Fill in `asked`, the query as the ledger stores it, with its answer and its price."""
    row, query = following(asked, last), parts[0]
    if any(part.can_fail for part in parts):
        row = _charged(row, failure_price(row, grades.failed))
        row = row._replace(fallible=row.fallible + 1, failures=row.failures + grades.failed)
        if grades.failed:
            return _as_failure(row)
    if query.kind in ("beats", "passes"):
        level = log_level(row, delta) * MARGIN
        yes = _log_p(query, grades.tallies, level) <= level
        row = _charged(row, verdict_price(row, yes))
        return row._replace(answer=float(yes), verdicts=row.verdicts + 1, yeses=row.yeses + yes)
    if query.kind in CERTIFYING:
        leakage = row.spent + math.log(len(parts))
        graded = zip(parts, grades.tallies, strict=True)
        answers = [_certified(part, tally, leakage, delta) for part, tally in graded]
        if query.kind == "certify_all":
            return with_details(row, details_of(row) | {"answers": answers})
        ((value, lower, upper),) = answers
        return row._replace(answer=value, lower=lower, upper=upper)
    rule, (tally,) = query.rule, grades.tallies
    value = shown_value(rule, query.models[0], query.sample, tally)
    score, _ = rounded_score(value, query.parameter, rule.low, rule.high)
    return _charged(row, _score_price(query))._replace(answer=score)


def following(asked: Row, last: Row) -> Row:
    """The next row, with the running totals carried over and nothing charged yet."""
    return asked._replace(
        number=last.number + 1,
        spent=last.spent,
        verdicts=last.verdicts,
        yeses=last.yeses,
        fallible=last.fallible,
        failures=last.failures,
    )


def log_level(state: Row, delta: float, *, can_fail: bool = False) -> float:
    """ln of the p-value that a yes needs at this state of the account."""
    price = verdict_price(state, True) + (failure_price(state, False) if can_fail else 0)
    return math.log(delta) - (state.spent + price)


def verdict_price(state: Row, yes: bool) -> float:
    """Minus the log of the chance that the add-one-half forecaster gives this answer."""
    alike = state.yeses if yes else state.verdicts - state.yeses
    return math.log((state.verdicts + 1) / (alike + 0.5))


def failure_price(state: Row, failed: bool) -> float:
    """The same for failing or not, by a forecaster that expects failures to be rare."""
    chance = (state.failures + FIRST_FAILURE) / (state.fallible + 1)
    return -math.log(chance) if failed else -math.log1p(-chance)


def failure_message(parts: Sequence[Query], price: float) -> str:
    """Every possible cause, chosen from the query's form and never from what happened."""
    rules, causes, advice = [part.rule for part in parts if part.rule.kind in CAN_FAIL], [], ""
    if any(rule.kind == "function" for rule in rules):
        causes.append("the metric's function raised")
    if spans := {f"[{rule.low:g}, {rule.high:g}]" for rule in rules}:
        span = spans.pop() if len(spans) == 1 else "its metric's range"
        causes.append(f"a score is missing, is no number or lies outside {span}")
        advice = " To see the error, call metric(labels, predictions) on training data."
    if any(part.sample.where is not None for part in parts):
        causes.append("where selects no example")
        advice += " Try the rule for where on training data."
    return (
        f"the query failed: {'in one or more of its parts, ' if len(parts) > 1 else ''}"
        f"{', or '.join(causes)}. Saying more would tell of the labels."
        f"{advice} The failure cost {price:.2f} nats, and another would be charged too. The "
        "holdout is still open, and the query's name can be used again"
    )


def _certified(part: Query, tally: Tally, leakage: float, delta: float) -> list[float]:
    """The value and the ends of its interval, in the metric's own units."""
    ends = sorted(part.rule.sign * end for end in interval(tally, leakage, delta))
    return [shown_value(part.rule, part.models[0], part.sample, tally), *ends]


def _charged(row: Row, price: float) -> Row:
    return row._replace(price=row.price + price, spent=row.spent + price)


def _as_failure(row: Row) -> Row:
    """A failure never replays, so it keeps no hash: those may tell of the labels."""
    details = details_of(row) | {"method": row.kind}
    for part in parts_in(details):
        part.pop("predictions", None)
        if "where" in part:
            part["where"] = None
    return with_details(row._replace(kind=FAILED, predictions_hash=None), details)


def _log_p(query: Query, tallies: list[Tally], level: float) -> float:
    """ln p for the claim of a verdict, which is to be compared with this log-level."""
    if query.kind == "passes":
        return log_p_above(tallies[0], query.rule.sign * query.parameter)
    new, old = tallies
    if query.rule.kind in ("precision", "F1"):  # which examples count depends on the model
        return log_p_gain_of_ratios(new, old, query.parameter, level)
    return log_p_gain(new, old, query.parameter)


def _score_price(query: Query) -> float:
    """The log of the number of possible answers."""
    rule, (test_set, where, _) = query.rule, query.sample
    _, answers = rounded_score(rule.low, query.parameter, rule.low, rule.high)
    if rule.kind == "accuracy" and where is None and test_set.clusters is None:
        answers = min(answers, test_set.n + 1)
    return math.log(answers)


def rounded_score(value: float, step: float, low: float, high: float) -> tuple[float, int]:
    """A value rounded to the nearest step and kept in its range, and how many answers there are."""
    unit = _as_meant(step)
    first, steps, last = (
        math.floor(_as_meant(x) / unit + Fraction(1, 2)) for x in (low, value, high)
    )
    rounded = float(min(max(steps, first), last) * unit)
    return min(max(rounded, low), high), last - first + 1


@functools.lru_cache
def _as_meant(number: float) -> Fraction:
    """0.1 means 1/10, and 69 / 200 means 69/200."""
    simple = Fraction(number).limit_denominator(10**12)
    return simple if math.isclose(simple, number, rel_tol=1e-15) else Fraction(number)
