"""Sliders and forms in a real JupyterLab, after a reload, Run All or a new kernel."""

import re
import shutil

import nbformat
import pytest
from browsing import jupyterlab
from playwright.sync_api import expect
from support import ROOT

import lib

TALL = {"viewport": {"width": 1200, "height": 4000}}  # JupyterLab draws only what is in view
READY = """() => window.jupyterapp?.shell.currentWidget?.sessionContext
  ?.session?.kernel?.status === 'idle'"""
FORMS = [
    "from lib.display import Worksheet\nsheet = Worksheet(baseline='60%')",
    "sheet.claim()",
    "sheet.labels()",
]


@pytest.fixture(scope="module")
def run_all(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name in "reloaded", "reopened", "restarted", "stopped":
        shutil.copy(ROOT / "book/welcome.ipynb", folder / f"{name}.ipynb")
    notebook = nbformat.read(ROOT / "book/welcome.ipynb", as_version=4)
    notebook.cells = list(map(nbformat.v4.new_code_cell, FORMS))
    for name in "forms", "kept", "another":
        nbformat.write(notebook, folder / f"{name}.ipynb")
    with jupyterlab(folder) as run:
        yield run


def with_notebook(page, *steps):
    for step in steps:
        page.evaluate(f"async () => {{ await jupyterapp.shell.currentWidget.{step} }}")


def save_and_reload(page):
    with_notebook(page, "context.save()")
    page.reload()
    page.wait_for_function(READY)


def run_again(page):
    page.evaluate("() => jupyterapp.commands.execute('notebook:run-all-cells')")


def expect_the_slider_to_redraw(page):
    picture = page.locator(".jp-OutputArea .widget-vbox img:visible")
    before = picture.get_attribute("src")
    page.locator(".noUi-handle").first.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", before)
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(1)
    expect(page.get_by_text("Run All Cells to move")).to_be_hidden()


def test_a_slider_redraws_after_a_reload(new_page, run_all):
    page = new_page(**TALL)
    run_all(page, "reloaded.ipynb")
    expect_the_slider_to_redraw(page)
    save_and_reload(page)
    expect(page.locator(".widget-readout").first).to_have_text("100")
    expect_the_slider_to_redraw(page)


@pytest.mark.parametrize("how", ["reopened", "restarted", "stopped"])
def test_without_its_kernel_a_figure_stands_still_and_says_what_works(new_page, run_all, how):
    page = new_page(**TALL)
    run_all(page, f"{how}.ipynb")
    expect_the_slider_to_redraw(page)
    ending = "restartKernel" if how == "restarted" else "shutdown"
    with_notebook(page, f"sessionContext.{ending}()")
    if how == "reopened":
        save_and_reload(page)
        expect(page.get_by_text("model not found")).to_be_attached()
    expect(page.get_by_text("Run All Cells to move the sliders (models tried: 300")).to_be_visible()
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(1)
    expect(page.locator(".noUi-handle:visible")).to_have_count(0)
    expect(page.get_by_text("model not found")).to_be_hidden()
    if how != "stopped":
        run_again(page)
        expect_the_slider_to_redraw(page)


def claim_form(page):
    return page.get_by_role("form", name="What can I still claim?")


def fill_in(page):
    for label, text in (
        ("Right answers", "1,712"),
        ("Test examples", "2000"),
        ("Models scored", "25"),
    ):
        claim_form(page).get_by_label(label, exact=True).fill(text)


def expect_claim(page, right, rows, models, feedback=False):
    claim = lib.remaining_claim(right, rows, lib.Use.best_of(models, cap=None, feedback=feedback))
    (sentence,) = (line for line in claim.summary.splitlines() if line.startswith("With "))
    expect(claim_form(page).locator(".answer[aria-busy=false]")).to_contain_text(sentence)


def test_a_form_answers_after_a_reload(new_page, run_all):
    page = new_page(**TALL)
    run_all(page, "forms.ipynb")
    expect(claim_form(page).get_by_label("Baseline to beat")).to_have_value("60%")
    fill_in(page)
    expect(page.get_by_role("form", name="How many labels")).to_contain_text("from 85.6% to 86.6%")
    save_and_reload(page)
    expect_claim(page, 1712, 2000, 25)
    claim_form(page).get_by_label("Yes, or not sure").check()
    expect_claim(page, 1712, 2000, 25, feedback=True)
    expect(claim_form(page)).to_contain_text("between 66.42% and 96.31%")

    claim_form(page).get_by_role("button", name="Add a use").press("Enter")
    claim_form(page).get_by_label("What did you do?").last.select_option("other")
    claim_form(page).get_by_label("Its maximal leakage").fill("ln 3")
    claim_form(page).get_by_label("What it was").fill("<b>$x$</b>")
    expect(claim_form(page).locator(".answer")).to_contain_text("<b>$x$</b>")


def test_run_all_keeps_what_was_typed(new_page, run_all):
    page = new_page(**TALL)

    def run_again_and_expect_it_kept():
        page.evaluate("document.querySelectorAll('.worksheet').forEach((old) => old.remove())")
        run_again(page)
        expect_claim(page, 1712, 2000, 25)

    run_all(page, "kept.ipynb")
    expect(claim_form(page)).to_contain_text("starting values, not yours")
    fill_in(page)
    with_notebook(page, "sessionContext.shutdown()")
    save_and_reload(page)
    expect(page.get_by_text("Run All Cells to bring back the form").first).to_be_visible()
    run_again_and_expect_it_kept()  # by the browser

    fill_in(page)
    page.evaluate("localStorage.clear()")
    run_again_and_expect_it_kept()  # by the kernel

    claim_form(page).get_by_role("button", name="Go back to the starting values").click()
    expect_claim(page, 9000, 10_000, 40)
    claim_form(page).get_by_role("button", name="Bring back what I typed").click()
    expect_claim(page, 1712, 2000, 25)

    run_all(page, "another.ipynb")
    expect(claim_form(page).locator(".footer")).to_have_text(re.compile("not yours"))
