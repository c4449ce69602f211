"""An IPython extension for the build's kernels, which makes `lib.display` give outputs that need no kernel.

explore.js moves the sliders, exercises.js judges the answers, and the worksheet's own scripts run its forms.
"""

import html
import inspect
import itertools
import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

import lib.display
from lib.display._frames import Frames, encode


def load_ipython_extension(_shell: object) -> None:
    lib.display.explore = lib.display.show = explore
    lib.display.Worksheet = Worksheet


def explore(draw: Callable[..., Figure], *, alt: str, **sliders: Any) -> None:
    """Show every frame as HTML for the site, and the starting frame as a PNG for print."""
    frames = Frames(draw, alt, sliders)
    start = frames.picture(frames.start)
    sources = {
        position: _source(start if position == frames.start else frames.picture(position))
        for position in itertools.product(*map(range, frames.shape))
    }
    controls = "".join(map(_slider, frames.names, frames.labels, frames.start))
    page = (
        f'<div class="explore" data-frames="{" ".join(sources.values())}">'
        f"{frames.image_tag(start, sources[frames.start])}{controls}</div>"
    )
    data = {"text/html": page, "image/png": encode(start, "png")}
    display(data, metadata={"caption": frames.describe(frames.start)}, raw=True)


def _source(picture: Image.Image) -> str:
    return "data:image/webp;base64," + encode(picture, "webp", quality=85, method=1)


def _slider(name: str, labels: list[str], start: int) -> str:
    # Disabled until the script runs. Without autocomplete, a reload cannot strand the thumb.
    return (
        f'<label class="tex2jax_ignore mathjax_ignore"><span>{html.escape(name)}</span>'
        f'<input type="range" min="0" max="{len(labels) - 1}" value="{start}" disabled '
        f'autocomplete="off" data-labels="{html.escape(json.dumps(labels))}">'
        f"<output>{html.escape(labels[start])}</output></label>"
    )


class Worksheet(lib.display.Worksheet):
    def _show(self, description: dict[str, Any]) -> None:
        page = (
            f'<div class="worksheet" data-form="{html.escape(json.dumps(description))}"><noscript><p>'
            "The form needs JavaScript. The code below it gives the same answer.</p></noscript></div>"
        )
        display({"text/html": page}, raw=True)


def print_checkers(exercises: dict[str, lib.display.Exercise]) -> None:
    print(json.dumps({number: checker(exercise) for number, exercise in exercises.items()}))


def checker(exercise: lib.display.Exercise) -> dict[str, Any]:
    """All that the site needs to give the same verdicts."""
    answer, at = exercise._answer, exercise._at
    data = {"hint": exercise._hint, "tolerance": exercise._tolerance, "safe": exercise._safe}
    if not callable(answer):
        traps = [[_plain(trap), hint] for trap, hint in exercise._traps.items()]
        return data | {"answer": _plain(answer), "traps": traps}
    data["arguments"] = list(inspect.signature(answer).parameters)
    if at is not None:
        return data | {"at": list(map(_plain, at)), "answer": _plain(answer(*at)), "traps": []}
    return data | {"trials": [[list(map(_plain, trial)), _plain(answer(*trial))] for trial in exercise._trials]}


def _plain(value: Any) -> Any:
    plain = np.asarray(value).tolist()
    return None if plain == math.inf else plain  # JSON has no infinity
