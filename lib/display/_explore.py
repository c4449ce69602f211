"""One call for a slider figure, whether or not a kernel stands behind the page."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure

from .._base import is_strict
from ._frames import Frames, Slider, encode
from ._live import LiveFigure


def explore(draw: Callable[..., Figure], *, alt: str, **sliders: Slider | Iterable[Any]) -> None:
    """Show a figure with sliders.

    In a notebook the sliders are ipywidgets, and redraw the figure. When the book is built,
    every position is drawn in advance, so that the same sliders work with no kernel.

    Parameters
    ----------
    draw : function
        Takes one keyword argument for each slider and returns a matplotlib figure, or draws one
        with pyplot. The same arguments must always give the same picture.
    alt : str
        What the figure shows, for readers who cannot see it.
    **sliders : Slider or sequence
        The values of each argument of `draw`. Together they may have up to 200 positions.

    Examples
    --------
    >>> from lib.display import explore, figure
    >>> def draw(slope):
    ...     fig, ax = figure(ylim=(0, 3))
    ...     ax.plot([0, 1], [0, slope])
    ...     return fig
    >>> explore(draw, alt="A line through the origin.", slope=[1, 2, 3])
    {...'A line through the origin.'}...
    """
    if not sliders:
        raise ValueError("explore needs at least one slider: for a still figure use show")
    frames = Frames(draw, alt, sliders)
    if is_strict():
        for corner in itertools.product(*((0, count - 1) for count in frames.shape)):
            frames.picture(corner)
    LiveFigure(frames).show()


def show(draw: Callable[[], Figure], *, alt: str) -> None:
    """Show a figure that has no sliders, in the same style as `explore`.

    Parameters
    ----------
    draw : function
        Takes no arguments and returns a matplotlib figure.
    alt : str
        What the figure shows, for readers who cannot see it.

    Examples
    --------
    >>> from lib.display import figure, show
    >>> show(lambda: figure()[0], alt="Empty axes.")
    {...}
    """
    picture = Frames(draw, alt, {}).picture(())
    data = {"image/png": encode(picture, "png"), "text/plain": alt}
    display(data, metadata={"image/png": {"width": picture.width * 2 // 3, "alt": alt}}, raw=True)
