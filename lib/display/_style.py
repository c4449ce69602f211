"""How every figure in the book looks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from cycler import cycler
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike


class _Palette(NamedTuple):
    """One colour for each idea. All but the violet are Okabe and Ito's, darkened for text."""

    truth: str = "#1A1A1A"
    leakage: str = "#0072B2"
    privacy: str = "#008A65"
    mutual_information: str = "#C48A00"
    max_information: str = "#BB5F98"
    attack: str = "#D55100"
    rival: str = "#8C64F0"
    baseline: str = "#777777"


colour = _Palette()

# At this width, 11-point text is still about 10 pixels high on a phone.
_WIDTH_INCHES = 5.2
STYLE: dict[Any, Any] = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": colour.baseline,
    "axes.prop_cycle": cycler(color=list(colour)),
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "xtick.color": colour.baseline,
    "ytick.color": colour.baseline,
    "xtick.labelcolor": colour.truth,
    "ytick.labelcolor": colour.truth,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.fontsize": 10,
}


def figure(
    panels: int = 1, *, height: float | None = None, left: float = 0.8, **settings: Any
) -> tuple[Figure, Any]:
    """Start a figure whose margins stay put while a slider moves.

    Parameters
    ----------
    panels : int
        How many panels. They are stacked, so that each stays legible on a phone.
    height : float, optional
        The height of each panel with its margins, in inches.
    left : float
        The left margin in inches. Widen it for long tick labels.
    **settings
        Passed to each panel's ``Axes.set``: ``xlabel``, ``ylim``, ``title`` and so on.

    Returns
    -------
    tuple
        The figure, and its axes: one, or an array if there are several panels.

    Examples
    --------
    >>> from lib.display import figure
    >>> fig, ax = figure(xlabel="leakage (nats)", xlim=(0, 5))
    >>> ax.get_xlabel()
    'leakage (nats)'
    """
    each = height or (3.5 if panels == 1 else 2.7)
    fig = Figure(figsize=(_WIDTH_INCHES, each * panels))
    above, below = 0.35, 0.58
    axes = fig.subplots(panels)
    fig.subplots_adjust(
        left=left / _WIDTH_INCHES,
        right=0.96,
        top=1 - above / (each * panels),
        bottom=below / (each * panels),
        hspace=(above + below) / (each - above - below),
    )
    for ax in fig.axes:
        ax.set(**settings)
    return fig, axes


def label(ax: Axes, x: float, y: float, text: str, color: str, side: str = "above") -> None:
    """Name a curve or a point where it lies, in its own colour.

    Parameters
    ----------
    ax : Axes
        The panel.
    x, y : float
        The point, in data coordinates.
    text, color : str
        What to write, and in which colour. As in matplotlib, ``$x$`` is a formula and ``\\$`` a
        dollar sign.
    side : str
        "above", "below", "left", "right", a pair such as "above left", or "on".

    Examples
    --------
    >>> from lib.display import colour, figure, label
    >>> fig, ax = figure()
    >>> label(ax, 0.5, 0.5, "exact", colour.truth, "below right")
    """
    words = side.split()
    if not words or not set(words) <= {"above", "below", "left", "right", "on"}:
        raise ValueError(f"side must combine above, below, left and right, or be on: not {side!r}")
    across, up = ("right" in words) - ("left" in words), ("above" in words) - ("below" in words)
    ax.annotate(
        text,
        (x, y),
        xytext=(5 * across, 4 * up),
        textcoords="offset points",
        ha=("center", "left", "right")[across],
        va=("center", "bottom", "top")[up],
        color=color,
        path_effects=[patheffects.withStroke(linewidth=3, foreground="white")],
        zorder=10,
    )


def says_nothing(ax: Axes, above: float = 1.0, text: str = "says nothing") -> None:
    """Shade the region where a bound is vacuous. Set the panel's limits first.

    Examples
    --------
    >>> from lib.display import figure, says_nothing
    >>> fig, ax = figure(ylim=(0, 1.2))
    >>> says_nothing(ax, above=1)
    """
    ax.axhspan(above, ax.get_ylim()[1], color=colour.baseline, alpha=0.15, linewidth=0)
    ax.text(0.02, 0.98, text, transform=ax.transAxes, va="top", color=colour.baseline, size=10)


def draw_channel(
    ax: Axes,
    channel: ArrayLike,
    inputs: Sequence[object] | None = None,
    outputs: Sequence[object] | None = None,
    *,
    color: str = colour.leakage,
    outline: ArrayLike | None = None,
) -> None:
    """Draw a channel as a shaded table, with the numbers in it if there is room.

    Parameters
    ----------
    ax : Axes
        The panel.
    channel : matrix
        A row for each input and a column for each output.
    inputs, outputs : sequence, optional
        Names for the rows and the columns. They are drawn as they are, dollar signs included.
    color : str
        The colour of the shading.
    outline : matrix of booleans, optional
        The cells to draw a box around.

    Examples
    --------
    >>> from lib.display import draw_channel, figure
    >>> fig, ax = figure(xlabel="report", ylabel="truth")
    >>> draw_channel(ax, [[0.75, 0.25], [0.25, 0.75]], ["no", "yes"], ["no", "yes"])
    """
    matrix = np.asarray(channel, dtype=float)
    shades = LinearSegmentedColormap.from_list("", ["white", color])
    roomy = max(matrix.shape) <= 8
    # Stop short of full strength where numbers must stay readable on top.
    ax.imshow(matrix, cmap=shades, vmin=0, vmax=1.6 if roomy else None, aspect="auto")
    for axis, names, count in (ax.yaxis, inputs, len(matrix)), (ax.xaxis, outputs, len(matrix.T)):
        if names is not None or roomy:
            texts = map(str, range(count) if names is None else names)
            axis.set_ticks(range(count), texts, parse_math=False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    for (x, y), entry in np.ndenumerate(matrix) if roomy else ():
        ax.text(y, x, f"{entry:.2f}", ha="center", va="center")
    for x, y in np.argwhere(outline) if outline is not None else ():
        ax.add_patch(Rectangle((y - 0.46, x - 0.46), 0.92, 0.92, fill=False, lw=2, ec=color))
