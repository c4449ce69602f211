"""Gather each exercise's cells into one block: the question, a field for the answer, and the solution."""

import html
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sphinx.errors import SphinxError

from .blocks import Block, Cell, code_under_its_comment, division, fenced, fold, markdown_cell, opening_block, tags


@dataclass(frozen=True)
class Gathered:
    question: Block
    work: list[Cell]  # the cells between the question and the solution
    solution: str

    @property
    def number(self) -> str:
        return self.question.options["enumerator"]

    @property
    def text(self) -> str:
        """The question, with any code that it comes with, and without the notebook's checker."""
        given = [cell for cell in self.work if f'exercises["{self.number}"]' not in cell["source"]]
        parts = [fenced("python", c["source"]) if c["cell_type"] == "code" else c["source"] for c in given]
        return "\n\n".join([self.question.text, *parts])


def replace_exercises(cells: list[Cell], setting: Callable[[Gathered], list[Cell]]) -> Iterator[Cell]:
    rest = list(cells)
    while rest:
        cell = rest.pop(0)
        question, _ = opening_block(cell)
        if not question or question.kind != "exercise":
            yield cell
            continue
        work = []
        while rest and not opening_block(rest[0])[0]:
            work.append(rest.pop(0))
        solution, after = opening_block(rest.pop(0)) if rest else (None, "")
        if not solution or (solution.kind, solution.title) != ("solution", cell["id"]):
            raise SphinxError(f"the exercise {cell['id']} is not followed by its solution")
        code = code_under_its_comment(rest.pop(0))[1] if rest and "hide-cell" in tags(rest[0]) else ""
        yield from setting(Gathered(question, work, f"{solution.body}\n\n{code}".strip()))
        if after.strip():
            yield markdown_cell(f"after-{cell['id']}", after)


def for_the_site(exercise: Gathered, checkers: dict[str, dict[str, Any]]) -> list[Cell]:
    name, checker = exercise.question.options["label"], checkers.get(exercise.number)
    field = fenced("{raw} html", _form(name, exercise.number, checker)) if checker else ""
    value = f"\n\nThe value asked for above is {checker['answer']:.4g}." if checker and "at" in checker else ""
    parts = [exercise.text, field, fold("solution", "Solution", exercise.solution + value)]
    return [markdown_cell(name, division("exercise", "\n\n".join(parts)))]


def for_paper(cells: list[Cell]) -> list[Cell]:
    """Paper has no folds, so the solutions wait at the chapter's end."""
    solutions = []

    def question(exercise: Gathered) -> list[Cell]:
        name = exercise.question.options["label"]
        opens_with_block = re.match(r"\d+\. |[-*] |\$\$|```|\|", exercise.solution)  # which must start its line
        heading = f"**Solution {exercise.number}.**" + ("\n\n" if opens_with_block else " ")
        solutions.append(markdown_cell(f"solution-{name}", heading + exercise.solution))
        return [markdown_cell(name, division("result", exercise.text))]

    cells = list(replace_exercises(cells, question))
    return [*cells, markdown_cell("solutions", "## Solutions"), *solutions] if solutions else cells


def _form(name: str, number: str, checker: dict[str, Any]) -> str:
    """Hidden until book/_static/exercises.js can judge it."""
    return (
        f'<form class="answer" aria-label="Exercise {number}" '
        f'data-exercise="{html.escape(json.dumps(checker, allow_nan=False))}" hidden>'
        f'<label for="{name}-answer">{html.escape(_request(checker))}</label>'
        f'<input id="{name}-answer" type="text" autocomplete="off" autocapitalize="off" spellcheck="false">'
        f'<button>Check</button><output for="{name}-answer"></output></form>'
    )


def _request(checker: dict[str, Any]) -> str:
    if "trials" in checker:
        return f"Your formula in {', '.join(checker['arguments'])}, with ^ for a power"
    if "at" in checker:
        settings = zip(checker["arguments"], checker["at"], strict=True)
        return "Its value for " + ", ".join(f"{argument} = {value}" for argument, value in settings)
    if isinstance(checker["answer"], str):
        return "Your answer"
    return "Your answer, exact or to three digits, such as 1/8, ln(7) or 0.0625"
