"""Sliders against plain ipywidgets.interact on the welcome figure, and what pages cost"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import nbformat
from browsing import CHROMIUM, NO_CHROMIUM, chromium, jupyterlab, serving
from nbclient import NotebookClient
from support import ROOT, pages

from .timing import report

INTERACT = """
%matplotlib inline
from ipywidgets import SelectionSlider, interact

@interact(models=SelectionSlider(options=[1, 3, 10, 30, 100, 300, 1000, 3000], value=300))
def plain(models):
    display(draw_winner(models, 100))
"""

# Milliseconds from one step of a slider until the frame in which the new picture is painted.
STEP = """async (figure, step) => {
  const picture = () => [...figure.querySelectorAll("img")].at(-1), before = picture().src;
  const input = figure.querySelector("input[type=range]"), start = performance.now();
  if (input) {
    input.focus();
    input.stepUp(step);
    input.dispatchEvent(new Event("input"));
  } else {
    const key = step > 0 ? "ArrowRight" : "ArrowLeft";
    figure.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", { key }));
  }
  while (!picture() || picture().src === before) await new Promise((go) => setTimeout(go, 1));
  await picture().decode();
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
# Each trip goes out over new positions, and comes back over those that it has just seen.
OUT, BACK, TRIPS = [-1] * 5, [1] * 4, 5
# Running any cell makes a live figure forget its pictures.
FORGET = """async () => {
  const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
  await kernel.requestExecute({ code: "pass" }).done;
}"""


def run():
    if not CHROMIUM:
        raise SystemExit(NO_CHROMIUM)
    with chromium() as browser, serving(ROOT / "_build/html") as address:
        sliders(browser, address)
        size, name = max((megabytes(browser, f"{address}/{name}.html"), name) for name in pages())
        report("the heaviest page before a slider is touched, in MB", size, at_most=3, note=name)
    seconds, name = max((run_time(path), path.stem) for path in ROOT.glob("book/*/*.ipynb"))
    report("the slowest chapter's Run All, in seconds", seconds, at_most=30, note=name)


def sliders(browser, address):
    site, lab = browser.new_page(), browser.new_page(viewport={"width": 1200, "height": 2000})
    site.goto(f"{address}/book/welcome.html")
    notebook = nbformat.read(ROOT / "book/welcome.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells = [*code, nbformat.v4.new_code_cell(INTERACT)]
    with tempfile.TemporaryDirectory() as folder, jupyterlab(Path(folder)) as run_all:
        nbformat.write(notebook, Path(folder) / "sliders.ipynb")
        run_all(lab, "sliders.ipynb")
        figures = [
            site.locator(".explore"),
            lab.locator(".jp-OutputArea:has(.widget-vbox)").first,
            lab.locator(".widget-interact"),
        ]
        for figure in figures:
            figure.locator("img").last.scroll_into_view_if_needed()
        first, onward, seen = [], [], []
        for _ in range(TRIPS):
            out = [[step_time(figure, step) for figure in figures] for step in OUT]
            first, onward = first + out[:1], onward + out[1:]
            seen += [[step_time(figure, step) for figure in figures] for step in BACK]
            for figure in figures:
                step_time(figure, 1)
            lab.evaluate(FORGET)
    for what, steps, column, target in [
        ("on the site", first + onward, 0, 0.2),
        ("in JupyterLab, at a new position", first + onward, 1, 0.6),
        ("the first step alone, which is not drawn ahead", first, 1, None),
        ("at a position already seen", seen, 1, 0.2),
    ]:
        times = [statistics.median(each) for each in zip(*steps, strict=True)]
        note = f"{times[column]:.0f} ms"
        report(f"{what} / interact", times[column] / times[2], at_most=target, note=note)


def step_time(figure, step):
    time.sleep(0.4)  # all three share the kernel or the cores, so let any drawing ahead finish
    return figure.evaluate(STEP, step)


def megabytes(browser, address):
    page, replies = browser.new_page(), []
    page.on("response", lambda reply: replies.append(reply))
    page.goto(address, wait_until="networkidle")
    size = sum(int(reply.headers.get("content-length", 0)) for reply in replies)
    page.close()
    return size / 1e6


def run_time(path):
    start = time.perf_counter()
    client = NotebookClient(
        nbformat.read(path, as_version=4), extra_arguments=["--log-level=ERROR"]
    )
    client.execute(cwd=str(path.parent), env=os.environ | {"BOOK_STRICT": ""})
    return time.perf_counter() - start
