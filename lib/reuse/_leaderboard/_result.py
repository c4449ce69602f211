"""What `leaderboard` hands back, and how it prints."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base import Floats, confidence_text, rounded
from .._holdout import Page, printable, scale_text

_ROWS_SHOWN = 10
_LONGEST_NAME = 32
_HEADINGS = ("candidate", "mean", "interval", "rank", "contender")


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """The result of `leaderboard`. It prints its top ten, and `to_frame` gives them all.

    The arrays and lists are in the order of the table's columns. Of the three guarantees, for
    intervals, ranks and contenders, each may fail with probability `delta`.

    Attributes
    ----------
    names : tuple
        The candidates' names, or their column numbers.
    means : array
        Their scores on these examples.
    lower, upper : array
        Intervals for their true means, which all hold together.
    best_rank, worst_rank : array
        Limits on their true ranks, where 1 is the best, which all hold together. They come from
        testing every pair at delta / (k(k - 1)).
    contenders : list
        The names of those that no rival beats at delta / (k - 1). The truly best is among them.
        If several tie for best, that holds for each, but not for all together. This test is less
        strict than that of the ranks, so it may rule out one whose `best_rank` is 1.
    inflation : float
        An estimate, with no guarantee, of how far the best score flatters on average, from 1,000
        bootstrap resamples. It finds about 0.7 of the truth among equals, and can be too large
        when one candidate is a little ahead. Do not move the intervals by it.
    n : int
        The number of examples, or of clusters.
    clustered : bool
        Whether the examples came in clusters.
    delta : float
        The chance of error.
    higher_is_better : bool
        Which way the scores point.
    pool_up_to : int or None
        The most examples that a cluster counts as, or None if each counts once.
    low, high : float
        The range that the scores were assumed to have.
    metric : str
        What `means` measures, in words.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> right = {"new": [1] * 90 + [0] * 10, "old": [1] * 80 + [0] * 20}
    >>> lib.leaderboard(right, rng=np.random.default_rng(0))
    2 candidates on 100 examples: 1 could be the best.
    For the mean score (accuracy, if 1 means right), higher is better, on a scale from 0 to 1.
    Intervals, ranks and contenders each hold with 95% confidence,
    if the examples are independent, no candidate was dropped, and all were fixed
    before anyone scored any model on these examples.
    candidate  mean   interval        rank  contender
    new        0.900  0.812 to 0.957  1     yes
    old        0.800  0.694 to 0.882  2     no
    Estimated inflation of the top score: 0.000 (no guarantee).
    """

    names: tuple[Any, ...]
    means: Floats
    lower: Floats
    upper: Floats
    best_rank: NDArray[np.int64]
    worst_rank: NDArray[np.int64]
    contenders: list[Any]
    inflation: float
    n: int
    clustered: bool
    delta: float
    higher_is_better: bool = True
    pool_up_to: int | None = None
    low: float = 0.0
    high: float = 1.0
    metric: str = "mean score"

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each candidate, from the best mean to the worst."""
        import pandas

        columns = {
            "mean": self.means,
            "lower": self.lower,
            "upper": self.upper,
            "best_rank": self.best_rank,
            "worst_rank": self.worst_rank,
            "contender": [name in self.contenders for name in self.names],
        }
        index = pandas.Index(self.names, name="candidate", tupleize_cols=False)
        return pandas.DataFrame(columns, index).iloc[self._best_first()]

    def __repr__(self) -> str:
        return self._page().text()

    def _repr_html_(self) -> str:
        return self._page().html()

    def _best_first(self) -> NDArray[np.intp]:
        return np.argsort(-self.means if self.higher_is_better else self.means, kind="stable")

    def _page(self) -> Page:
        k, unit = len(self.names), "cluster" if self.clustered else "example"
        narrowest = max(float(np.min(self.upper - self.lower)), 1e-300)
        places = max(0, 2 - math.floor(math.log10(narrowest * 3)))
        order = self._best_first()
        opening = [
            f"{_counted(k, 'candidate')} on {_counted(self.n, unit)}: "
            f"{len(self.contenders):,} could be the best.",
            f"For the {self.metric}, {scale_text(self.higher_is_better, self.low, self.high)}.",
            f"Intervals, ranks and contenders each hold with {confidence_text(self.delta)},",
            f"if the {unit}s are independent, no candidate was dropped, and all were fixed",
            "before anyone scored any model on these examples.",
        ]
        notes = []
        if hidden := [self.names[i] in self.contenders for i in order[_ROWS_SHOWN:]]:
            notes += [f"And {len(hidden):,} more, {sum(hidden):,} in contention: see .to_frame()."]
        if self.pool_up_to:
            notes += [f"Examples are pooled, and a cluster counts as at most {self.pool_up_to:,}."]
        elif self.clustered:
            notes += ["Every cluster counts equally, whatever its size."]
        notes += [
            f"Estimated inflation of the top score: {self.inflation:.{places}f} (no guarantee)."
        ]
        rows = [self._row(i, places) for i in order[:_ROWS_SHOWN]]
        return Page(opening, [_HEADINGS, *rows], notes)

    def _row(self, i: int, places: int) -> tuple[str, ...]:
        best, worst = self.best_rank[i], self.worst_rank[i]
        lower, upper = rounded(self.lower[i], places, "down"), rounded(self.upper[i], places, "up")
        return (
            self._short_name(i, _LONGEST_NAME),
            f"{rounded(self.means[i], places, 'nearest'):f}",
            f"{lower:f} to {upper:f}",
            f"{best}" if best == worst else f"{best} to {worst}",
            "yes" if self.names[i] in self.contenders else "no",
        )

    def _short_name(self, i: int, longest: int) -> str:
        """One line. Where a cut makes two names alike, the column's number tells them apart."""
        short = [_shortened(name, longest) for name in self.names]
        return short[i] if short.count(short[i]) == 1 else f"{short[i]} [{i}]"


def _shortened(name: Any, longest: int) -> str:
    """Prompts and paths often differ only at one end, so both ends stay."""
    text, half = printable(str(name)), longest // 2
    return text if len(text) <= longest else f"{text[: half - 2]}...{text[1 - half :]}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}s" if count > 1 else f"{count} {noun}"
