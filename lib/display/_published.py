"""A figure as notebook output that needs no kernel. book/_static/explore.js moves its sliders."""

import html
import itertools
import json
from typing import Any

from PIL import Image

from ._frames import Frames, encode

Output = tuple[dict[str, str], dict[str, Any]]


def still_figure(frames: Frames) -> Output:
    """The starting frame alone."""
    picture = frames.picture(frames.start)
    about = {"width": picture.width * 2 // 3, "alt": frames.alt}
    return {"image/png": encode(picture, "png"), "text/plain": frames.alt}, {"image/png": about}


def published_figure(frames: Frames) -> Output:
    """Every frame as HTML for the site, and the starting frame as a PNG for print."""
    start = frames.picture(frames.start)
    sources = {
        position: _source(start if position == frames.start else frames.picture(position))
        for position in itertools.product(*map(range, frames.shape))
    }
    sliders = "".join(map(_slider, frames.names, frames.labels, frames.start))
    page = (
        f'<div class="explore" data-frames="{" ".join(sources.values())}">'
        f"{frames.image_tag(start, sources[frames.start])}{sliders}</div>"
    )
    data = {"text/html": page, "image/png": encode(start, "png")}
    return data, {"caption": frames.describe(frames.start)}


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
