"""Run the notebooks, and hand each to Sphinx with its outputs, set for the site or for paper."""

import json
import os
import re
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util.logging import getLogger

from . import exercises, pages, paper
from .blocks import RESULTS, Block, Cell, division, replace_blocks, tags
from .execution import FRAMES, OutputCache
from .links import Targets, is_named

_FRAME_PATH = re.compile(rf"{FRAMES}/\w+\.webp")
_LEFT_OUT = {"check", "remove-cell"}


class _NotebookFailed(SphinxError):
    category = "A notebook failed"


def _timed_run(cache: OutputCache, notebook: Path) -> float:
    start = time.perf_counter()
    try:
        cache.run(notebook)
    except CellExecutionError as error:
        raise _NotebookFailed(f"{notebook}\n{error}") from None
    return time.perf_counter() - start


def _set_block(block: Block) -> str | None:
    if block.kind in RESULTS:
        return division(f"result {block.kind}", block.text)
    return division("proof", block.text) if block.kind == "proof" else None


class Notebooks:
    def __init__(self, app: Sphinx) -> None:
        self._cache = OutputCache(Path(app.outdir).parent / ".outputs", Path(app.srcdir) / "lib")
        self._targets = Targets()
        self._frames: set[str] = set()

    def execute(self, _app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        paths = [Path(env.doc2path(name)) for name in names]
        stale = [path for path in paths if path.suffix == ".ipynb" and not self._cache.holds(path)]
        pool = ProcessPoolExecutor(min(os.cpu_count() or 1, 8), get_context("spawn"))
        try:
            runs = {path: pool.submit(_timed_run, self._cache, path) for path in stale}
            for path, run in runs.items():
                getLogger(__name__).info(f"ran {path.name} and its frames in {run.result():.0f} s")
        finally:
            pool.shutdown(cancel_futures=True)

    def read(self, app: Sphinx, name: str, source: list[str]) -> None:
        path = Path(app.env.doc2path(name))
        if path.suffix != ".ipynb":
            source[0] = self._targets.resolve(app, name, source[0])
            return
        notebook = nbformat.reads(source[0], as_version=4)
        outputs, checkers = self._cache.results(path)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for cell, shown in zip(code, outputs, strict=True):
            cell.outputs = shown
        cells = [cell for cell in notebook.cells if not _LEFT_OUT & tags(cell)]
        named = {cell.id for cell in cells if is_named(cell.id)}
        if app.builder.format == "latex":
            cells = list(paper.on_paper(exercises.for_paper(cells), is_welcome=name == app.config.root_doc))
        else:
            setting = partial(exercises.for_the_site, checkers=checkers)
            cells = list(pages.on_screen(exercises.replace_exercises(cells, setting)))
        text = json.dumps({**notebook, "cells": [self._set_prose(app, name, cell, named) for cell in cells]})
        self._frames.update(_FRAME_PATH.findall(text))
        source[0] = _FRAME_PATH.sub(lambda frame: "../" * name.count("/") + frame[0], text)

    def _set_prose(self, app: Sphinx, name: str, cell: Cell, named: set[str]) -> Cell:
        if cell["cell_type"] != "markdown":
            return cell
        anchor = f"({cell['id']})=\n" if cell["id"] in named else ""
        return {**cell, "source": anchor + self._targets.resolve(app, name, replace_blocks(cell["source"], _set_block))}

    def publish_frames(self, app: Sphinx, error: Exception | None) -> None:
        if error or app.builder.format != "html":
            return
        shutil.rmtree(app.outdir / FRAMES, ignore_errors=True)
        (app.outdir / FRAMES).mkdir()
        for frame in self._frames:
            shutil.copyfile(self._cache.folder / frame, app.outdir / frame)
