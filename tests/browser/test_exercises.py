"""Exercises answered on the page. answers.toml has a right answer to each, as typed."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from printed import printed_answers
from support import NOTEBOOKS, ROOT, SITE, cells

from lib.display import Exercise

ANSWERS = tomllib.loads((Path(__file__).parent / "answers.toml").read_text(encoding="utf-8"))
LAPLACE = (SITE / "book/1-privacy/04-laplace.html").as_uri()
ANSWER = """(form, text) => {
  form.querySelector("input").value = text;
  form.requestSubmit();
  return form.querySelector("output").textContent;
}"""
EACH = f"(form, texts) => texts.map((text) => ({ANSWER})(form, text))"
WITHOUT_CODE = """(solution) => {
  solution.querySelectorAll("pre, summary").forEach((part) => part.remove());
  return solution.textContent;
}"""


def checkers(path):
    code = "\n".join(cell.source for cell in cells(path, "code"))
    return re.findall(r'exercises\["(\S+)"\] = ', code)


def opened(new_page, path):
    page = new_page()
    page.route("**/tex-chtml.js*", lambda route: route.abort())  # leaves the TeX to be read
    page.goto((SITE / path.relative_to(ROOT)).with_suffix(".html").as_uri())
    return page


def form(page, number):
    return page.get_by_role("form", name=f"Exercise {number}", exact=True)


@pytest.mark.parametrize("path", list(filter(checkers, NOTEBOOKS)), ids=lambda path: path.stem)
def test_each_exercise_gives_the_notebooks_verdicts(new_page, path):
    page = opened(new_page, path)
    assert "exercises[" not in page.locator("article").text_content()
    for number in checkers(path):
        field = form(page, number)
        assert field.evaluate(ANSWER, ANSWERS[number]) == "Right.", number
        data = json.loads(field.get_attribute("data-exercise"))
        if "trials" in data:
            wrong = field.evaluate(ANSWER, f"1.1 * ({ANSWERS[number]})")
            assert wrong.startswith("Not yet. On ") and wrong.endswith(data["hint"])
            continue
        answer, traps = data["answer"], dict(data["traps"])
        if answer is None:  # infinity
            continue
        rule = {"traps": traps, "tolerance": data["tolerance"], "safe": data["safe"]}
        notebook = Exercise(answer, data["hint"], **rule)
        near = [factor * answer for factor in (0, 0.997, 1, 1.008, 1.035, -1, 7)]
        rounded = [float(f"{value:.{digits}g}") for value in near for digits in (2, 3, 5, 11)]
        verdicts = {
            np.format_float_positional(attempt, trim="-"): repr(notebook.check(attempt))
            for attempt in (*traps, *rounded)
        }
        said = field.evaluate(EACH, list(verdicts))
        assert dict(zip(verdicts, said, strict=True)) == verdicts, number


@pytest.mark.parametrize("path", list(filter(checkers, NOTEBOOKS)), ids=lambda path: path.stem)
def test_each_solution_prints_an_answer_that_its_field_accepts(new_page, path):
    page, refused = opened(new_page, path), []
    for number in checkers(path):
        field = form(page, number)
        solution = field.locator("~ details.solution").evaluate(WITHOUT_CODE)
        if "Right." not in field.evaluate(EACH, printed_answers(solution)):
            refused.append(number)
    assert refused == []


@pytest.mark.parametrize(
    ("chapter", "number", "text", "right"),
    [
        ("04", "4.2", "ln(k/0.05)/epsilon", False),
        ("08", "8.5", "ln(1024)", False),
        ("21", "21.1", "733", False),
        ("20", "20.2", "0.852", False),
        ("02", "2.1", "2ln2", True),
        ("02", "2.2", "kln(3)", True),
        ("23", "23.2", "ln(1+q^2(e^(mu^2)-1))", True),
    ],
)
def test_near_misses_are_wrong_and_terse_formulas_are_read(new_page, chapter, number, text, right):
    (path,) = ROOT.glob(f"book/*/{chapter}-*.ipynb")
    said = form(opened(new_page, path), number).evaluate(ANSWER, text)
    assert said.startswith("Right." if right else "Not yet.")


def test_answers_typed_at_the_keyboard_survive_a_reload(new_page):
    page = new_page()
    page.goto(LAPLACE)
    scale, margin = form(page, "4.1"), form(page, "4.2")
    for text, said in [
        ("12,000", "Not yet. That is the sensitivity."),
        ("24,00", "That could be read in two ways."),
        ("<img src=x>", "Could not read the “<”"),
        ("24,000", "Right."),
    ]:
        scale.get_by_role("textbox").fill(text)
        expect(scale.get_by_role("status")).to_be_empty()
        page.keyboard.press("Enter")
        expect(scale.get_by_role("status")).to_contain_text(said)
    assert margin.evaluate(ANSWER, "3").startswith("That is a number.")
    margin.get_by_role("textbox").fill("-ln(1 - ")

    page.reload()
    expect(scale.get_by_role("textbox")).to_have_value("24,000")
    expect(scale.get_by_role("status")).to_have_text("Right.")
    expect(margin.get_by_role("textbox")).to_have_value("-ln(1 - ")
    expect(margin.get_by_role("status")).to_be_empty()
    expect(page.get_by_text("Replacing the largest debt")).to_be_hidden()
