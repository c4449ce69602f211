"""What a holdout hands back: its closing certificate, and the entries of its history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._base import confidence_text, rounded
from .._ledger import FAILED, Ledger, Row, Settings, details_of, parts_in
from ._pages import printable
from ._scoring import CAN_FAIL, Rule

_ACCURACY = {"name": "accuracy", "low": 0.0, "high": 1.0, "higher_is_better": True}
_ASSUMPTIONS = (
    "the examples are independent draws from the population that the claim is about",
    "models depend on the test set, its inputs included, only through the recorded answers, "
    "and so do the bars, the choice of queries and the decision to close",
    "each name stands for one model, never retrained under that name",
    "this is the only ledger that these examples have had",
)
# Each applies once some query has had that key among its details, or its metric's.
_FURTHER_ASSUMPTIONS = {
    "function": "each metric's name stands for one function, which scores an example from that "
    "example alone",
    "given": "each given score came from its own example alone, and nobody looked at the scores",
    "where": "each subgroup is a rule about one example, chosen as blindly as the models",
    "pool_up_to": "pool_up_to was chosen without looking at these clusters' sizes",
}


@dataclass(frozen=True)
class Certificate:
    """The closing claim of a `Holdout`: one model's true metric lies in an interval.

    With probability 1 − δ the interval covers *and* every earlier yes is true, provided that the
    assumptions hold. Printing a certificate lists them.

    Attributes
    ----------
    value : float
        The metric on the test examples, or its worst value if there was nothing to count. Choosing
        the model may have flattered it.
    accuracy : float
        The same number under its older name, whatever the metric.
    metric : str
        The metric's name, such as "accuracy" or "F1".
    about : str
        What the interval is for, in words: the metric, any subgroup, and how clusters count.
    higher_is_better : bool
        Which way the metric points.
    lower, upper : float
        The ends of the interval, with (δ/2)·exp(−spent)/`together` in each tail of an exact test.
    spent : float
        The nats charged for `already_spent`, all the earlier answers, and this query's not failing.
    delta : float
        The chance allowed for any false claim.
    n : int
        The number of test examples.
    hypotheses : tuple of str
        The guarantee's assumptions, which the holdout cannot check.
    together : int
        How many certificates share δ and hold together: more than 1 only from `certify_all`.
    low, high : float
        The range that the metric was assumed to have.

    Examples
    --------
    >>> import lib
    >>> holdout = lib.Holdout([0, 1] * 50, classes=[0, 1], ledger=":memory:")
    >>> holdout.certify([0, 1] * 45 + [1, 0] * 5)
    With 95% confidence, the true accuracy is between 0.8237 and 0.9510.
    Observed: 0.9000 on a test set of 100 examples. Higher is better, on a scale from 0 to 1.
    The interval allows for 0.00 nats spent. It holds provided that:
    - the examples are independent draws from the population that the claim is about
    ...
    """

    accuracy: float
    lower: float
    upper: float
    spent: float
    delta: float
    n: int
    metric: str = "accuracy"
    about: str = "accuracy"
    hypotheses: tuple[str, ...] = _ASSUMPTIONS
    higher_is_better: bool = True
    together: int = 1
    low: float = 0.0
    high: float = 1.0

    @property
    def value(self) -> float:
        return self.accuracy

    def __repr__(self) -> str:
        confidence, (lower, upper) = confidence_text(self.delta), _ends_text(self)
        scale = scale_text(self.higher_is_better, self.low, self.high).capitalize()
        shared = f", and is one of {self.together} that hold together" if self.together > 1 else ""
        lines = [
            f"With {confidence}, the true {self.about} is between {lower} and {upper}.",
            f"Observed: {_value_text(self)} on a test set of {self.n:,} examples. {scale}.",
            f"The interval allows for {self.spent:.2f} nats spent{shared}. It holds provided that:",
            *(f"- {line}" for line in self.hypotheses),
        ]
        return "\n".join(lines)


class Entry(NamedTuple):
    """One query in a holdout's `history`, as a named tuple.

    Attributes
    ----------
    number : int
        Its place, counted from 1.
    name : str or None
        The name that it was given.
    kind : str
        The method that was called, or "failed".
    parameter : float or None
        The bar, the step, or a margin other than 0.
    answer : bool, float, Certificate, dict of Certificate or None
        What the method returned. None for a query that failed.
    price, spent : float
        The nats charged for this answer, and the total after it, `already_spent` included.
    """

    number: int
    name: str | None
    kind: str
    parameter: float | None
    answer: bool | float | Certificate | dict[str, Certificate] | None
    price: float
    spent: float


def entry_of(ledger: Ledger, row: Row) -> Entry:
    answer: bool | float | Certificate | dict[str, Certificate] | None = row.answer
    if row.kind in ("beats", "passes"):
        answer = bool(row.answer)
    elif row.kind == "certify":
        answer = certificate_of(ledger, row)
    elif row.kind == "certify_all":
        answer = certificates_of(ledger, row)
    elif row.kind == FAILED:
        answer = None
    parameter = details_of(row).get("margin", row.parameter)
    return Entry(row.number, row.name, row.kind, parameter, answer, row.price, row.spent)


def certificate_of(ledger: Ledger, row: Row) -> Certificate:
    return _certificate(ledger, row, details_of(row), [row.answer, row.lower, row.upper])


def certificates_of(ledger: Ledger, row: Row) -> dict[str, Certificate]:
    details = details_of(row)
    answered = zip(details["parts"], details["answers"], strict=True)
    return {part["key"]: _certificate(ledger, row, part, answer) for part, answer in answered}


def _certificate(ledger: Ledger, row: Row, part: dict[str, Any], answer: list[Any]) -> Certificate:
    (value, lower, upper), metric = answer, part.get("metric", _ACCURACY)
    about = metric_text(metric, clipped=not row.fallible) if "metric" in part else "accuracy"
    if "where" in part:
        about += " in the subgroup"
    if ledger.settings.clusters:
        about += f", {clusters_text(part)},"
    return Certificate(
        value,
        lower,
        upper,
        row.spent,
        ledger.header.delta,
        ledger.header.n,
        metric=metric["name"],
        about=about,
        hypotheses=assumptions_for(ledger.settings, ledger.rows),
        higher_is_better=metric["higher_is_better"],
        together=len(parts_in(details_of(row))),
        low=metric["low"],
        high=metric["high"],
    )


def assumptions_for(settings: Settings, rows: Sequence[Row]) -> tuple[str, ...]:
    independent, blind, one_model, one_ledger = _ASSUMPTIONS
    if settings.clusters:
        independent = independent.replace("examples", f"{settings.clusters:,} clusters")
    if settings.already_spent:
        one_ledger = (
            f"the {settings.already_spent:.2f} nats carried in pay for everything seen before this "
            "ledger, and no example or label was changed with a model in view"
        )
    keys: set[str] = set()
    for details in (details_of(row) for row in rows if row.kind != FAILED):
        for part in parts_in(details):
            keys.update(part, part.get("metric", ()))
    further = [sentence for key, sentence in _FURTHER_ASSUMPTIONS.items() if key in keys]
    return independent, blind, one_model, one_ledger, *further


def metric_details(rule: Rule) -> dict[str, Any]:
    """A metric as the ledger stores it, and as a replay must match it."""
    details = {"name": rule.name, "low": rule.low, "high": rule.high}
    if rule.positive is not None:
        details["positive"] = rule.positive
    if rule.kind in CAN_FAIL:
        details[rule.kind] = True
    return details | {"higher_is_better": rule.sign > 0}


def metric_text(metric: dict[str, Any], *, clipped: bool = False) -> str:
    """Before format 3 no query could fail, and a score outside its range was `clipped`."""
    name = _name_text(metric)
    if "positive" in metric:
        return name
    can_fail = "function" in metric or "given" in metric
    kept = "scored in" if can_fail and not clipped else "clipped to"
    return f"{name} ({kept} [{metric['low']:g}, {metric['high']:g}])"


def metrics_text(rows: Sequence[Row]) -> list[str]:
    """A sentence for each metric that these queries were about."""
    parts = (part for row in rows if row.kind != "retire" for part in parts_in(details_of(row)))
    sentences = (
        f"For {_name_text(m)}, {scale_text(m['higher_is_better'], m['low'], m['high'])}."
        for m in (part.get("metric", _ACCURACY) for part in parts)
    )
    return list(dict.fromkeys(sentences))


def _name_text(metric: dict[str, Any]) -> str:
    name = printable(metric["name"])
    return f"{name} of class {metric['positive']!r}" if "positive" in metric else name


def scale_text(higher_is_better: bool, low: float, high: float) -> str:
    return f"{direction_text(higher_is_better)}, on a scale from {low:.12g} to {high:.12g}"


def direction_text(higher_is_better: bool) -> str:
    return f"{'higher' if higher_is_better else 'lower'} is better"


def clusters_text(details: dict[str, Any]) -> str:
    if "pool_up_to" in details:
        return f"pooled over examples, up to {details['pool_up_to']:,} a cluster"
    metric = details.get("metric", {})
    if metric.get("name") == "AUC" and "positive" in metric:
        return "for one random example of each cluster"
    return "averaged over clusters"


def certified_text(certificate: Certificate) -> str:
    return f"{_value_text(certificate)} in [{', '.join(_ends_text(certificate))}]"


def _value_text(certificate: Certificate) -> str:
    return f"{certificate.value:.{_decimals(certificate)}f}"


def _ends_text(certificate: Certificate) -> tuple[str, str]:
    """Round outwards, so that the printed interval covers too."""
    places = _decimals(certificate)
    lower = rounded(certificate.lower, places, "down")
    upper = rounded(certificate.upper, places, "up")
    return f"{lower:f}", f"{upper:f}"


def _decimals(certificate: Certificate) -> int:
    """Four, or more for a metric whose values are small."""
    size = max(abs(certificate.lower), abs(certificate.upper), 1e-300)
    return max(4, 1 - math.floor(math.log10(size)))
