"""Boxes and arrows, in the style of the figures."""

from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text

from ._style import colour, figure, label

_WIDTH = 10


class Diagram:
    """Boxes joined by arrows, on a sheet 10 units wide. Positions count from the top left corner.

    Parameters
    ----------
    height : float
        In the same units. A line of text takes about 0.35.

    Attributes
    ----------
    figure, ax
        What to return to `show` or `explore`, and the panel, for any other drawing.

    Examples
    --------
    >>> from lib.display import Diagram, colour
    >>> sheet = Diagram(height=2)
    >>> data = sheet.box(2, 1, "data")
    >>> output = sheet.box(8, 1, "output", colour.leakage)
    >>> sheet.arrow(data, output, "channel")
    >>> len(sheet.ax.patches)
    1
    """

    def __init__(self, height: float) -> None:
        self.figure, self.ax = figure(xlim=(0, _WIDTH), ylim=(height, 0))
        self.figure.set_figheight(self.figure.get_figwidth() * height / _WIDTH)
        self.ax.set_position((0, 0, 1, 1))
        self.ax.set_axis_off()

    def box(self, x: float, y: float, text: str, color: str = colour.baseline) -> Text:
        """Write the text in a box with this centre, and return the box for `arrow`."""
        frame = dict(boxstyle="round,pad=0.4", ec=color, fc=to_rgba(color, 0.1), lw=1.3)
        box: Text = self.ax.text(
            x, y, text, ha="center", va="center", color=colour.truth, bbox=frame
        )
        return box

    def arrow(
        self,
        start: Text,
        end: Text,
        text: str = "",
        color: str = colour.baseline,
        *,
        side: str = "above",
        bend: float = 0,
    ) -> None:
        """Join two boxes. The text goes on this `side` of the middle, as in `label`.

        A `bend` of 0.3 or so bows the arrow out to its right, and a negative one to its left.
        """
        (x0, y0), (x1, y1) = start.get_position(), end.get_position()
        arrow = FancyArrowPatch(
            (x0, y0),
            (x1, y1),
            patchA=start.get_bbox_patch(),
            patchB=end.get_bbox_patch(),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=13,
            color=color,
            lw=1.3,
            zorder=start.zorder + 1,  # a box learns its size only when it is drawn
        )
        self.ax.add_patch(arrow)
        x, y = (x0 + x1 - bend * (y1 - y0)) / 2, (y0 + y1 + bend * (x1 - x0)) / 2
        label(self.ax, x, y, text, color, side)
