"""A leaderboard as a picture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._base import check, tables
from ..reuse import Leaderboard
from ._style import colour


def draw_leaderboard(
    ax: Axes, board: Leaderboard, *, top: int = 25, truth: ArrayLike | None = None
) -> None:
    """Draw each candidate's mean and interval, from the best down, with its ranks beside it.

    Contenders are filled and in colour. Overlapping intervals do not make a tie: the ranks and
    the contenders come from paired tests, which see more.

    Parameters
    ----------
    ax : Axes
        The panel. Give it a fifth of an inch for each candidate, and a left margin for the names.
    board : Leaderboard
        The result of `lib.leaderboard`.
    top : int
        The most candidates to draw.
    truth : list, array or Series, optional
        Each candidate's true mean, or its score on other examples, to mark with a cross. A Series
        is matched by name.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> from lib.display import draw_leaderboard, figure
    >>> right = {"new": [1] * 90 + [0] * 10, "old": [1] * 80 + [0] * 20}
    >>> fig, ax = figure(height=1.6, xlabel="accuracy")
    >>> draw_leaderboard(ax, lib.leaderboard(right, rng=np.random.default_rng(0)))
    """
    if not isinstance(board, Leaderboard):
        raise ValueError(f"board must come from lib.leaderboard, but is a {type(board).__name__}")
    order = board._best_first()[: check.one_whole("top", top, least=1)]
    if truth is not None:
        marks = _in_column_order(truth, board)[order]
        ax.plot(marks, range(len(order)), "x", color=colour.truth, ms=5, zorder=3)
    # The ranks get a strip of their own, inside the room that the panel was given.
    box = ax.get_position()
    ax.set_position((box.x0, box.y0, 0.84 * box.width, box.height))
    beside: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "size": 10, "va": "center"}
    ax.text(1.03, -1, "rank", color=colour.baseline, **beside)
    for row, i in enumerate(order):
        contends = board.names[i] in board.contenders
        color = colour.leakage if contends else colour.baseline
        ax.plot([board.lower[i], board.upper[i]], [row, row], color=color, lw=1.5)
        ax.plot(board.means[i], row, "o", color=color, mfc=color if contends else "white", ms=5)
        ranks = dict.fromkeys([board.best_rank[i], board.worst_rank[i]])
        ax.text(1.03, row, "–".join(map(str, ranks)), color=color, **beside)
    names = [board._short_name(i, 18) for i in order]
    ax.set_yticks(range(len(order)), names, parse_math=False)
    ax.set_ylim(len(order) - 0.4, -0.8)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def _in_column_order(truth: Any, board: Leaderboard) -> np.ndarray:
    shape = check.as_floats("truth", truth).shape
    if shape != (len(board.names),):
        raise ValueError(f"truth needs {len(board.names)} numbers, but has shape {shape}")
    if tables.labels_of(truth):
        by_name = truth.set_axis(list(board.names))
        truth = tables.in_order_of("the candidates", by_name, "truth", truth)
    return check.as_floats("truth", truth)
