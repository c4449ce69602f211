"""From a question and the account's last row to its next row. Nothing here touches a ledger.

Why one δ covers everything. Give each history of answers the weight exp(−C), where C is the total
charged along it. At every question the prices satisfy Σ exp(−price) ≤ 1, so the weights of
histories that do not extend one another sum to at most 1. A history fixes the next claim, and a
fixed false claim is accepted on at most δ × weight of all data sets. The histories that end in a
first false yes, or close after none, do not extend one another. Their risks sum to at most δ.

Whether a question failed is one more answer, which is charged before the question's own.
"""

import json
import math

from . import _tally
from ._ledger import FAILED, Row
from ._planning import failure_price, rounded_score, verdict_price
from ._question import Question
from ._records import CLOSING, details_of

MARGIN = 1 + 1e-9  # on a log-level, to cover rounding in the tail and in the sum of the prices
_AFTER_CLOSING = {
    "certify": "certify has shown an exact score, so new questions need new rows. Named questions "
    "still replay, and the certificate is history[-1].answer",
    "retire": "it was retired, so new questions belong to the ledger that took over its nats as "
    "already_spent. Named questions still replay",
}


def next_row(question: Question, asked: Row, delta: float, budget: float, last: Row) -> Row:
    """Answer `asked`, which is the question as the ledger stores it, and charge for the answer."""
    row = _following(asked, last)
    question.check_design()
    if row.kind != "certify":
        _check_budget(question, row, budget)
    if question.can_fail:
        failed = question.failed()
        row = _charged(row, failure_price(row.fallible, row.failures, failed))
        row = row._replace(fallible=row.fallible + 1, failures=row.failures + failed)
        if failed:
            return _as_failure(row)
    if row.kind == "score":
        return _score(question, row)
    if row.kind == "certify":
        return _certificate(question, row, delta)
    return _verdict(question, row, delta)


def retirement(last: Row) -> Row:
    return _following(Row(kind="retire", answer=last.spent), last)


def log_level(state: Row, delta: float, *, can_fail: bool = False) -> float:
    """ln of the p-value that a yes needs at this state of the account."""
    price = verdict_price(state.verdicts, state.yeses, True)
    if can_fail:
        price += failure_price(state.fallible, state.failures, False)
    return math.log(delta) - (state.spent + price)


def _following(asked: Row, last: Row) -> Row:
    """The next row, with the running totals carried over and nothing charged yet."""
    if last.kind in CLOSING:
        raise ValueError(f"the holdout is closed: {_AFTER_CLOSING[last.kind]}")
    return asked._replace(
        number=last.number + 1,
        spent=last.spent,
        verdicts=last.verdicts,
        yeses=last.yeses,
        fallible=last.fallible,
        failures=last.failures,
    )


def _charged(row: Row, price: float) -> Row:
    return row._replace(price=row.price + price, spent=row.spent + price)


def _check_budget(question: Question, row: Row, budget: float) -> None:
    """Look at the most expensive outcome: refusing only the actual one would reveal it for free."""
    if row.kind == "score":
        most = _score_price(question, row)
    else:
        most = max(verdict_price(row.verdicts, row.yeses, said) for said in (False, True))
    if question.can_fail:
        passing, failing = (failure_price(row.fallible, row.failures, f) for f in (False, True))
        most = max(passing + most, failing)
    if row.spent + most > budget:
        raise ValueError(
            f"this question could cost {most:.4g} nats, and {row.spent:.4g} of the budget of "
            f"{budget:.4g} are spent. You can still certify a model"
        )


def _as_failure(row: Row) -> Row:
    """A failure never replays, so it keeps no hash: those may tell of the labels."""
    details = details_of(row) | {"method": row.kind}
    if "where" in details:
        details["where"] = None
    text = json.dumps(details, sort_keys=True)
    return row._replace(kind=FAILED, predictions_hash=None, details=text)


def _verdict(question: Question, row: Row, delta: float) -> Row:
    level, rule, tallies = log_level(row, delta) * MARGIN, question.rule, question.tallies()
    margin = details_of(row).get("margin", 0.0)
    if row.parameter is not None:
        log_p = _tally.log_p_above(tallies[0], rule.sign * row.parameter)
    elif rule.same_rows_count:
        log_p = _tally.log_p_gain(tallies[0], tallies[1], margin)
    else:
        log_p = _tally.log_p_gain_of_ratios(tallies[0], tallies[1], margin, level)
    yes = log_p <= level
    row = _charged(row, verdict_price(row.verdicts, row.yeses, yes))
    return row._replace(answer=float(yes), verdicts=row.verdicts + 1, yeses=row.yeses + yes)


def _score(question: Question, row: Row) -> Row:
    assert row.parameter is not None
    score, _ = rounded_score(question.value(), row.parameter, question.rule.low, question.rule.high)
    return _charged(row, _score_price(question, row))._replace(answer=score)


def _score_price(question: Question, row: Row) -> float:
    assert row.parameter is not None
    low, high = question.rule.low, question.rule.high
    _, answers = rounded_score(low, row.parameter, low, high)
    return math.log(min(answers, question.possible_values))


def _certificate(question: Question, row: Row, delta: float) -> Row:
    ends = _tally.interval(question.tallies()[0], row.spent, delta)
    lower, upper = sorted(question.rule.sign * end for end in ends)
    return row._replace(answer=question.value(), lower=lower, upper=upper)
