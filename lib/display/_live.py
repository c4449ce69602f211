"""A figure whose sliders are ipywidgets, redrawn by the kernel."""

import asyncio
import contextlib
import html
import traceback
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython

from ._frames import Frames, Position, encode
from ._saved import show_with_stand_in

_PAUSE_SECONDS = 0.005  # long enough for queued slider moves to arrive before a redraw
_IDLE_SECONDS = 0.05  # with no move for this long, the slider is not being dragged


def _never_typeset(text: str) -> str:
    """As HTML. MathJax finds no formula across tags, so each $ and backslash gets its own."""
    return html.escape(text).translate(
        {ord(sign): f"<span>&#{ord(sign)};</span>" for sign in "$\\"}
    )


def _cells_run() -> object:
    """Something that changes whenever a cell starts or ends."""
    shell = get_ipython()
    return shell and (shell.execution_count, shell.last_execution_result)


class LiveFigure:
    """Redraws once for any burst of slider moves, at the newest position, and then one step ahead.

    Pictures are kept until a cell is run, since that may change a value that the drawing reads.
    """

    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._next_job: asyncio.TimerHandle | None = None
        self._seen: dict[Position, str] = {}
        self._seen_at = _cells_run()
        self._sliders = [
            ipywidgets.SelectionSlider(
                description=_never_typeset(name),
                options=labels,
                index=start,
                style={"description_width": "initial"},
                layout={"width": "100%", "max_width": "620px"},
            )
            for name, labels, start in zip(frames.names, frames.labels, frames.start, strict=True)
        ]
        # A widget, because a reloaded page no longer updates ordinary output.
        self._picture = ipywidgets.HTML()
        for slider in self._sliders:
            slider.description_allow_html = True  # version 7 always allows it, and has no argument
            slider.observe(self._moved, "index")

    def show(self) -> None:
        # Drawn outside any callback, where an exception would not stop the cell.
        self._picture.value = self._render(self._frames.start)
        settings = self._frames.describe(self._frames.start)
        advice = f"Choose Run ▸ Run All Cells to move the sliders ({settings})."
        figure = ipywidgets.VBox([self._picture, *self._sliders])
        show_with_stand_in(figure, self._picture.value, self._frames.alt, advice)

    def _render(self, position: Position) -> str:
        if (now := _cells_run()) != self._seen_at:
            self._seen, self._seen_at = {}, now
        if position not in self._seen:
            picture = self._frames.picture(position)
            # JPEG takes a few milliseconds to write, where PNG would add a third to each redraw.
            data = encode(picture, "jpeg", quality=92, subsampling=0)
            self._seen[position] = self._frames.image_tag(picture, f"data:image/jpeg;base64,{data}")
        return self._seen[position]

    def _moved(self, change: Any) -> None:
        if self._next_job:
            self._next_job.cancel()
        step = 1 if change.new > change.old else -1
        position = tuple(slider.index for slider in self._sliders)
        ahead = tuple(slider.index + step * (slider is change.owner) for slider in self._sliders)
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:  # no event loop, so no moves can be queued
            self._redraw(position)
            return
        pause = 0 if position in self._seen else _PAUSE_SECONDS
        self._next_job = loop.call_later(pause, self._redraw, position, ahead)

    def _redraw(self, position: Position, ahead: Position | None = None) -> None:
        try:
            self._picture.value = self._render(position)
        except Exception:
            self._picture.value = f"<pre>{html.escape(traceback.format_exc())}</pre>"
        if ahead and all(0 <= i < n for i, n in zip(ahead, self._frames.shape, strict=True)):
            loop = asyncio.get_running_loop()
            self._next_job = loop.call_later(_IDLE_SECONDS, self._draw_ahead, ahead)

    def _draw_ahead(self, position: Position) -> None:
        with contextlib.suppress(Exception):  # it is shown if the slider gets there
            self._render(position)
