"""A ledger's account as text or HTML. Nothing here sees a label, or shows a hash."""

import html
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ._ledger import FAILED, Ledger, Row
from ._planning import wins_needed
from ._records import (
    CLOSING,
    Certificate,
    Entry,
    clusters_text,
    details_of,
    direction_text,
    entry_of,
    hypotheses_for,
    interval_text,
    metric_text,
    value_text,
)

Table = list[tuple[str, ...]]  # the headings, then a line for each question
ROWS_SHOWN = 20


@dataclass(frozen=True)
class LedgerReport:
    """A ledger's account, as `read_ledger` found it. Print it, or show it in a notebook.

    Attributes
    ----------
    n : int or None
        The number of test rows. With clusters it is a statistic of the sample, which has not been
        paid for, so it is None until the holdout is certified.
    clusters : int or None
        The number of clusters, if there are any.
    delta : float
        The chance allowed for any false claim.
    spent : float
        The nats charged so far, with `already_spent`.
    closed : bool
        Whether the holdout was certified or retired.
    history : list of Entry
        Every question, as `Holdout.history` gives it.
    questions : list of str
        Each of those in words, with its metric, margin, subgroup and reading of the clusters.
    dates : list of str or None
        When each was asked, in UTC, as ISO 8601. None for a question stored in format 1.
    """

    n: int | None
    delta: float
    spent: float
    closed: bool
    history: list[Entry]
    questions: list[str]
    dates: list[str | None]
    _page: tuple[list[str], Table, list[str]] = field(compare=False)
    clusters: int | None = None

    def __repr__(self) -> str:
        return as_text(*self._page)

    def _repr_html_(self) -> str:
        return as_html(*self._page)


def read_ledger(path: str | os.PathLike[str]) -> LedgerReport:
    """The account in a ledger's file, as a report. It needs no labels, and charges nothing.

    It shows only answers that were paid for, so anyone on the team may read it.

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
    ...     holdout = lib.Holdout([0, 1] * 50, classes=[0, 1], ledger=path, create=True)
    ...     said = holdout.passes([0, 1] * 50, 0.9, "forest", metric=lib.Metric.recall(1))
    ...     report = lib.read_ledger(path)
    >>> report.questions, report.history[0].answer, round(report.spent, 2)
    (['passes 0.9: recall of class 1'], True, 0.69)
    """
    ledger = Ledger(path, blank=None)
    rows, settings = ledger.rows(), ledger.settings
    last = rows[-1] if rows else ledger.start
    above = summary(ledger, last)
    if settings.created:
        above.insert(1, f"Made on {_day_and_time(settings.created)} UTC.")
    dates = ["date (UTC)", *(_day_and_time(row.date) for row in rows)]
    lines = zip(table(ledger, rows), dates, strict=False)
    below = [
        f"With confidence 1 - {ledger.header.delta}, every yes is true and any interval covers,",
        "provided that:",
        *(f"- {line}" for line in hypotheses_for(settings, rows)),
        '"Not shown" does not mean "worse", and a rounded score certifies nothing.',
        *notes(rows),
    ]
    return LedgerReport(
        _rows_shown(ledger, last),
        ledger.header.delta,
        last.spent,
        last.kind in CLOSING,
        [entry_of(ledger, row) for row in rows],
        [_question(ledger, row) for row in rows],
        [row.date for row in rows],
        (above, [(number, date, *rest) for (number, *rest), date in lines], below),
        settings.clusters,
    )


def summary(ledger: Ledger, last: Row, budget: float = math.inf) -> list[str]:
    header, settings = ledger.header, ledger.settings
    sizes = [(_rows_shown(ledger, last), "rows"), (settings.clusters, "clusters")]
    size = " in ".join(f"{count:,} {unit}" for count, unit in sizes if count)
    of_budget = f" of a budget of {budget:g}" if budget < math.inf else ""
    carried = f", {settings.already_spent:.2f} of them before this ledger"
    return [
        f"Holdout of {size} at delta = {header.delta}, "
        f"with ledger {os.path.basename(ledger.place)}",
        f"{last.spent:.2f} nats spent{of_budget}{carried if settings.already_spent else ''}.",
        *{"certify": ["Closed."], "retire": ["Retired."]}.get(last.kind, []),
    ]


def notes(rows: Sequence[Row]) -> list[str]:
    """What a reader needs, to make sense of a table of these rows."""
    lines = ["Higher is better, unless a question says otherwise."] if rows else []
    if any(row.kind == FAILED for row in rows):
        lines.append(
            "A question that failed could not be graded. It was charged, and claims nothing."
        )
    return lines


def _rows_shown(ledger: Ledger, last: Row) -> int | None:
    """Retiring does not free the number: the rows go on in another ledger."""
    return None if ledger.settings.clusters and last.kind != "certify" else ledger.header.n


def next_yes(log_level: float, if_it_can_fail: float | None, rows: int | None) -> str:
    """Given a number of rows, also say what the level asks of a made-up pair of classifiers."""
    needs = f"The next yes needs a p-value below {_level_text(log_level)}"
    if if_it_can_fail is not None:
        needs += f", or {_level_text(if_it_can_fail)} if the question can fail"
    needs += "."
    if rows is None:
        return needs
    disputed = max(1, rows // 10)
    wins = wins_needed(np.array([disputed], dtype=float), log_level).item()
    lead = f"a lead of {100 * (2 * wins - disputed) / rows:.3g} points"
    return (
        f"{needs} For two models that disagree on a tenth of the rows, that is "
        f"{lead if wins <= disputed else 'out of reach'}."
    )


def _level_text(log_level: float) -> str:
    return f"{math.exp(log_level):.2g}" if log_level > -700 else f"exp({log_level:.1f})"


def table(ledger: Ledger, rows: Sequence[Row]) -> Table:
    headings = "#", "name", "question", "answer", "price", "spent"
    return [headings, *(_cells(ledger, row) for row in rows)] if rows else []


def as_text(above: Sequence[str], table: Table, below: Sequence[str] = ()) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
    return "\n".join([*above, *lines, *below])


def as_html(above: Sequence[str], table: Table, below: Sequence[str] = ()) -> str:
    body = _paragraph(above)
    if table:
        rows = "".join(_html_row("td", cells) for cells in table[1:])
        head = f"<thead>{_html_row('th', table[0])}</thead>"
        body += f'<table class="dataframe">{head}<tbody>{rows}</tbody></table>'
    body += _paragraph(below)
    # These classes stop MathJax from typesetting a name that has dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">{body}</div>'


def _paragraph(lines: Sequence[str]) -> str:
    return f"<p>{'<br>'.join(map(html.escape, lines))}</p>" if lines else ""


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _cells(ledger: Ledger, row: Row) -> tuple[str, ...]:
    entry = entry_of(ledger, row)
    if isinstance(entry.answer, Certificate):
        said = f"{value_text(entry.answer)} in {interval_text(entry.answer)}"
    else:
        verdict = "yes" if row.answer else "not shown"
        said = {"score": f"{row.answer:g}", "retire": "", FAILED: "failed"}.get(row.kind, verdict)
    name = row.name or ""
    name = name if name.isprintable() else repr(name)
    return (
        str(row.number),
        name,
        _question(ledger, row),
        said,
        f"{row.price:.2f}",
        f"{row.spent:.2f}",
    )


def _question(ledger: Ledger, row: Row) -> str:
    details = details_of(row)
    method = details.get("method", row.kind)
    asked = {"passes": f"passes {row.parameter}", "score": f"score to {row.parameter}"}
    text: str = asked.get(method, method)
    if "margin" in details:
        text += f" with margin {details['margin']}"
    if metric := details.get("metric"):
        text += f": {metric_text(metric, clipped=not row.fallible)}"
        if "positive" not in metric:
            text += f", {direction_text(metric['higher_is_better'])}"
    if "where" in details:
        text += ", in a subgroup"
    if ledger.settings.clusters and method != "retire":
        text += f", {clusters_text(details)}"
    return text


def _day_and_time(date: str | None) -> str:
    return (date or "")[:16].replace("T", " ")
