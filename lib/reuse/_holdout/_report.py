"""A ledger's account as text or HTML. Nothing here sees a label, or shows a hash."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..._base import confidence_text, rounded
from .._ledger import CERTIFYING, CLOSING, FAILED, Ledger, Row, details_of, parts_in
from .._planning import wins_needed
from . import _results
from ._answers import MARGIN, log_level
from ._pages import Page, printable
from ._results import Certificate, Entry, entry_of

_ROWS_SHOWN = 20


@dataclass(frozen=True)
class LedgerReport:
    """A ledger's account, as `read_ledger` found it. Print it, or show it in a notebook.

    Attributes
    ----------
    n : int or None
        The number of test examples. With clusters it is a statistic of the sample, which has not
        been paid for, so it is None until the holdout is certified.
    clusters : int or None
        The number of clusters, if there are any.
    delta : float
        The chance allowed for any false claim.
    spent : float
        The nats charged so far, with `already_spent`.
    closed : bool
        Whether the holdout was certified or retired.
    history : list of Entry
        Every query, as `Holdout.history` gives it.
    questions : list of str
        Each of those queries in words, with its metric, margin, subgroup and reading of the
        clusters.
    dates : list of str or None
        When each was asked, in UTC, as ISO 8601. None for a query stored in format 1.
    """

    n: int | None
    delta: float
    spent: float
    closed: bool
    history: list[Entry]
    questions: list[str]
    dates: list[str | None]
    _page: Page = field(compare=False)
    clusters: int | None = None

    def __repr__(self) -> str:
        return self._page.text()

    def _repr_html_(self) -> str:
        return self._page.html()


def read_ledger(path: str | os.PathLike[str]) -> LedgerReport:
    """The account in a ledger's file, as a report. It needs no labels, and charges nothing.

    The report shows only answers that were already given, so its printout may be shared. The file
    holds hashes with which guesses at the labels can be tested, so keep it from anyone who must not
    learn them.

    Parameters
    ----------
    path : path
        The file that was given to `Holdout` as `ledger`. Every checksum is verified.

    Returns
    -------
    LedgerReport

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import lib
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "fraud.ledger")
    ...     labels, recall = [0, 1] * 50, lib.Metric.recall(1)
    ...     holdout = lib.Holdout(labels, classes=[0, 1], ledger=path, create=True)
    ...     said = holdout.passes(labels, 0.9, "forest", metric=recall)
    ...     report = lib.read_ledger(path)
    >>> report.questions, report.history[0].answer, round(report.spent, 2)
    (['passes 0.9: recall of class 1'], True, 0.69)
    """
    ledger = Ledger(path)
    last, rows, settings = ledger.read(), ledger.rows, ledger.settings
    above = _opening(ledger, last, rows, "the assumptions below")
    if settings.created:
        above.insert(1, f"Made on {_day_and_time(settings.created)} UTC.")
    below = [
        '"Not shown" does not mean "worse", and a rounded score certifies nothing.',
        *_account(ledger, last, rows),
        "The assumptions are that:",
        *(f"- {line}" for line in _results.assumptions_for(settings, rows)),
    ]
    return LedgerReport(
        _size_shown(ledger, last),
        ledger.header.delta,
        last.spent,
        last.kind in CLOSING,
        [entry_of(ledger, row) for row in rows],
        [_query_text(ledger, row) for row in rows],
        [row.date for row in rows],
        Page(above, _table(ledger, rows, dated=True), below),
        settings.clusters,
    )


def overview(ledger: Ledger, budget: float, has_classes: bool) -> Page:
    """What a holdout shows: the account, what the next yes needs, and the latest queries."""
    try:
        last = ledger.read()
    except ValueError as error:  # debuggers and notebooks expect repr to succeed
        return Page([f"Unusable holdout: {error}"])
    shown = ledger.rows[max(0, last.number - _ROWS_SHOWN) : last.number]
    above = _opening(ledger, last, shown, "the assumptions in help(Holdout)")
    below = _account(ledger, last, shown, budget)
    if last.kind not in CLOSING:
        level = log_level(last, ledger.header.delta)
        needs = f"The next yes needs a p-value below {_level_text(level)}"
        lower = _level_text(log_level(last, ledger.header.delta, can_fail=True))
        if (last.fallible or not has_classes) and lower != _level_text(level):
            needs += f", or {lower} if the query can fail"
        if has_classes and not ledger.settings.clusters and not any(row.details for row in shown):
            lead = _lead_text(level * MARGIN, ledger.header.n)
            needs += f". For two models that disagree on a tenth of the examples, that is {lead}"
        below.append(f"{needs}.")
    if len(shown) < last.number:
        above.append(f"The last {len(shown)} of {last.number:,} queries (.history has all):")
    return Page(above, _table(ledger, shown), below)


def _opening(ledger: Ledger, last: Row, rows: Sequence[Row], assumptions: str) -> list[str]:
    """What is claimed and about what, in words that need no chapter."""
    sizes = [(_size_shown(ledger, last), "examples"), (ledger.settings.clusters, "clusters")]
    size = " in ".join(f"{count:,} {unit}" for count, unit in sizes if count)
    state = " Retired." if last.kind == "retire" else " Closed." if last.kind in CLOSING else ""
    return [
        f"Holdout of {size}, with ledger {os.path.basename(ledger.place)!r}.{state}",
        f"With {confidence_text(ledger.header.delta)}, every yes is true and every interval "
        "contains the true value,",
        f"under {assumptions}.",
        *_results.metrics_text(rows),
    ]


def _account(ledger: Ledger, last: Row, rows: Sequence[Row], budget: float = math.inf) -> list[str]:
    spent = f"{last.spent:.2f} nats spent"
    if budget < math.inf:
        spent += f" of a budget of {budget:g}"
    if carried := ledger.settings.already_spent:
        spent += f", {carried:.2f} of them before this ledger"
    lines = [f"{spent}. A price, in nats, makes later claims harder to show and intervals wider."]
    if any(row.kind == FAILED for row in rows):
        lines.append("A query that failed could not be graded. It was charged, and claims nothing.")
    return lines


def _size_shown(ledger: Ledger, last: Row) -> int | None:
    """Retiring does not free the number: the examples go on in another ledger."""
    return None if ledger.settings.clusters and last.kind not in CERTIFYING else ledger.header.n


def _lead_text(level: float, n: int) -> str:
    """What a log-level asks of two classifiers that disagree on a tenth of the examples."""
    disputed = max(1, n // 10)
    wins = wins_needed(np.array([disputed], dtype=float), level).item()
    if wins > disputed:
        return "out of reach"
    return f"a lead of {100 * (2 * wins - disputed) / n:.3g} points"


def _level_text(level: float) -> str:
    """Two significant digits, rounded down from twelve, so that float error leaves 0.025 whole."""
    if level <= -700:
        return f"exp({rounded(level, 1, 'down'):f})"
    digits, power = f"{math.exp(level):.11e}".split("e")
    return format(float(f"{digits[:3]}e{power}"), "#.2g")


def _table(ledger: Ledger, rows: Sequence[Row], *, dated: bool = False) -> list[Sequence[str]]:
    lines = [line for row in rows for line in _lines(ledger, row)]
    table = [("#", "date (UTC)", "name", "query", "answer", "price", "spent"), *lines]
    return [line if dated else (line[0], *line[2:]) for line in table] if rows else []


def _lines(ledger: Ledger, row: Row) -> Iterator[tuple[str, ...]]:
    """A query's line of the table, and then one for each part of `certify_all`."""
    answer, details = entry_of(ledger, row).answer, details_of(row)
    parts = details.get("parts", ())
    query = "certify_all" if parts else _query_text(ledger, row)
    if isinstance(answer, Certificate):
        said = _results.certified_text(answer)
    elif isinstance(answer, bool):
        said = "yes" if answer else "not shown"
    else:
        said = {"score": f"{row.answer:g}", FAILED: "failed"}.get(row.kind, "")
    heading = str(row.number), _day_and_time(row.date), printable(row.name or "")
    yield *heading, query, said, f"{row.price:.2f}", f"{row.spent:.2f}"
    for part in parts:
        said = _results.certified_text(answer[part["key"]]) if isinstance(answer, dict) else ""
        yield "", "", f"- {printable(part['key'])}", _subject(ledger, row, part), said, "", ""


def _query_text(ledger: Ledger, row: Row) -> str:
    details = details_of(row)
    method: str = details.get("method", row.kind)
    if method == "retire":
        return method
    asked = {"passes": f"passes {row.parameter}", "score": f"score to {row.parameter}"}
    text = asked.get(method, method)
    if "margin" in details:
        text += f" with margin {details['margin']}"
    return f"{text}: {'; '.join(_subject(ledger, row, part) for part in parts_in(details))}"


def _subject(ledger: Ledger, row: Row, part: dict[str, Any]) -> str:
    """What was measured, and on which examples."""
    text = "accuracy"
    if metric := part.get("metric"):
        text = _results.metric_text(metric, clipped=not row.fallible)
        if "positive" not in metric:
            text += f", {_results.direction_text(metric['higher_is_better'])}"
    if "where" in part:
        text += ", in a subgroup"
    if ledger.settings.clusters:
        text += f", {_results.clusters_text(part)}"
    return text


def _day_and_time(date: str | None) -> str:
    return (date or "")[:16].replace("T", " ")
