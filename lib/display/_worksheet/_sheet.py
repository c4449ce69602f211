"""Hand the forms' scripts what they need, as a widget."""

import json
import os
import traceback
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ...reuse import Use, remaining_claim
from .._saved import show_with_stand_in

_FOLDER = Path(__file__).parent
_SCRIPTS = [_FOLDER.parent / "formula.js", *sorted(_FOLDER.glob("*.js"))]
_FIELDS = [
    "right",
    "rows",
    "baseline",
    "confidence",
    "gain",
    "accuracy",
    "questions",
    "yeses",
    "disagreement",
    "power",
    "goal",
    "budget",
    "locked",
]
_GOALS = ["verdicts", "final number"]
_ADVICE = (
    "Choose Run ▸ Run All Cells to bring back the form, with what you typed in this browser. "
    "If anywidget has only just been installed, save and reload the page first."
)

# The latest that was typed into each worksheet. It outlives the worksheet that Run All replaces.
_typed: dict[str, dict[str, Any]] = {}


class _Form(anywidget.AnyWidget):
    _esm = "\n".join(path.read_text(encoding="utf-8") for path in _SCRIPTS)
    _esm += "export default { render: Worksheet.inNotebook };"
    _css = (_FOLDER / "worksheet.css").read_text(encoding="utf-8")
    description = traitlets.Dict().tag(sync=True)
    key = traitlets.Unicode().tag(sync=True)
    typed = traitlets.Dict().tag(sync=True)


class Worksheet:
    """Forms to fill in about your own test set, each with a picture of its answer.

    They do the arithmetic of `remaining_claim`, `labels_needed` and `choose_method` in your
    browser. The forms of one worksheet share their values, so the accuracy in the first carries
    into the other two. What you type is kept by the kernel and by the browser, and comes back
    when the same line of the same notebook is run again. It is not in the notebook's file.

    Parameters
    ----------
    **start : str or number
        What a field holds at first, as you would type it: any of `right`, `rows`, `baseline`,
        `confidence`, `gain`, `accuracy`, `questions`, `yeses`, `disagreement`, `power`, `goal`,
        `budget` and `locked`. `rows` counts examples, and `questions` queries. The rest, and the
        first use, start at chapter 20's example.

    Examples
    --------
    >>> from lib.display import Worksheet
    >>> sheet = Worksheet(right=1712, rows=2000, baseline="60%")
    >>> sheet.claim()
    {...'A form, which needs a notebook with widgets.'}...
    """

    def __init__(self, **start: str | float) -> None:
        for name in start:
            if name not in _FIELDS:
                raise ValueError(f"no field is named {name!r}: choose from {', '.join(_FIELDS)}")
        if start.get("goal", _GOALS[0]) not in _GOALS:
            raise ValueError(f"goal must be one of {_GOALS}, but is {start['goal']!r:.40}")
        self._start = {name: str(value) for name, value in start.items()}
        # Two notebooks, or two lines of one, may well be about different test sets.
        notebook = os.environ.get("JPY_SESSION_NAME", "")
        line = traceback.extract_stack(limit=2)[0].line
        self._key = json.dumps([notebook, line, self._start])
        self._forms: list[_Form] = []

    def claim(self) -> None:
        """Show "What can I still claim?", the form for `remaining_claim`."""
        self._show(self._description("claim"))

    def labels(self) -> None:
        """Show "How many labels do I need?", the form for `labels_needed`."""
        self._show(self._description("labels"))

    def method(self) -> None:
        """Show "Which method?", the form for `choose_method`."""
        self._show(self._description("method"))

    def _description(self, name: str) -> dict[str, Any]:
        return {"name": name, "start": self._start, "hypotheses": _assumptions()}

    def _show(self, description: dict[str, Any]) -> None:
        form = _Form(description=description, key=self._key, typed=_typed.get(self._key, {}))
        form.observe(self._share, "typed")
        self._forms.append(form)
        show_with_stand_in(form, "", "A form, which needs a notebook with widgets.", _ADVICE)

    def _share(self, change: Any) -> None:
        """Colab puts each form in a page of its own, so only the kernel can tell the others."""
        _typed[self._key] = change.new
        for form in self._forms:
            form.typed = change.new


def _assumptions() -> dict[str, Any]:
    """In the words of `remaining_claim`, with blanks for what the reader supplies."""
    return {
        "always": remaining_claim(1, 1, []).hypotheses,
        "models": Use.best_of(1, cap=None, feedback=False).hypothesis,
        "epochs": Use.early_stopping(1, cap=None, feedback=False).hypothesis,
        "feedback": Use.best_of(1, cap=None, feedback=True).hypothesis,
        "decisions": Use.decisions(1, 1, cap=None).hypothesis,
        "exact": Use.scores(1, step=None).hypothesis,
        "rounded": Use.scores(1, step=0.01).hypothesis.replace("1%", "{step}"),
        "other": Use.other(0, "{what}").hypothesis,
    }
