"""Check a reader's answer to an exercise, and hint when it is wrong.

book/_static/exercises.js repeats the rule for the site, and a browser test holds it to this one.
"""

import html
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True, repr=False)
class _Verdict:
    right: bool
    message: str

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        text = html.escape(self.message)
        return f'<p class="verdict">{text}</p>'  # unlike plain output, this wraps on a phone


_RIGHT = _Verdict(True, "Right.")
_UNANSWERED = _Verdict(False, "No answer yet. Replace the dots and run the cell.")
_CLOSE = 0.04  # a relative error that suggests rough rounding


class Exercise:
    """The right answer to an exercise, and what to say to a wrong one.

    A function, a computed number and a whole number must be exact. A decimal is right if it is
    the answer rounded to the digits typed, and to at least three significant ones. Python keeps
    only the value, so 0.3, 0.3000 and 3 / 10 all count as 0.300.

    Parameters
    ----------
    answer : number, array, word or function
        The right answer. If it is a function, the reader's function must agree with it.
    hint : str
        What to say to a wrong answer.
    trials : sequence of tuples, optional
        The arguments on which two functions are compared.
    traps : dict, optional
        Likely wrong answers, each with a hint of its own.
    tolerance : float
        The relative error allowed before any rounding. The default covers floating point. Raise
        it for an answer that is found by a search or a simulation.
    at : tuple, optional
        For a function that no short formula gives: the arguments at which the book's site asks
        for its value instead.
    safe : {"down", "up"}, optional
        For a bound: the safe way to round it, which is then right as well as the nearest.

    Examples
    --------
    >>> from math import log
    >>> from lib.display import Exercise
    >>> coin = Exercise(log(3), "Compare the rows.", traps={1.585: "That is in bits."})
    >>> coin.check(1.099)
    Right.
    >>> coin.check(1)
    Not yet. That is rounded too far: give three significant digits.
    >>> coin.check(1.585)
    Not yet. That is in bits.
    """

    def __init__(
        self,
        answer: Any,
        hint: str,
        *,
        trials: Iterable[tuple[Any, ...]] = (),
        traps: Mapping[Any, str] | None = None,
        tolerance: float = 1e-9,
        at: tuple[Any, ...] | None = None,
        safe: Literal["down", "up"] | None = None,
    ) -> None:
        self._answer, self._hint, self._trials = answer, hint, list(trials)
        self._traps, self._tolerance, self._at = traps or {}, tolerance, at
        self._safe = safe
        if safe not in ("down", "up", None):
            raise ValueError(f'safe must be "down", "up" or None, not {safe!r}')
        if callable(answer) and not self._trials:
            raise ValueError("an answer that is a function needs trials to compare it on")
        if any(self._agree(trap, answer, self._is_right) for trap in self._traps):
            raise ValueError("a trap is within the tolerance of the right answer")

    def check(self, attempt: Any) -> _Verdict:
        """Judge an attempt, without ever raising. The verdict is true if the attempt is right."""
        if _blank(attempt):
            return _UNANSWERED
        if callable(self._answer):
            return self._check_function(attempt)
        if self._agree(attempt, self._answer, self._is_right):
            return _RIGHT
        return _Verdict(False, f"Not yet. {self._hint_for(attempt)}")

    def _hint_for(self, attempt: Any) -> str:
        for trap, hint in self._traps.items():
            if self._agree(attempt, trap, self._is_trapped):
                return hint
        if self._agree(attempt, self._answer, self._is_rough):
            return "That is rounded too far: give three significant digits."
        if not self._agree(attempt, self._answer, _is_close):
            return self._hint
        if np.all(np.floor(self._answer) == self._answer):
            return f"Close, but the answer is a whole number, and must be exact. {self._hint}"
        return f"Close. Be exact, or round only at the end, to three digits. {self._hint}"

    def _check_function(self, attempt: Any) -> _Verdict:
        if not callable(attempt):
            return _Verdict(False, "Not yet. Pass the function itself, without calling it.")
        for trial in self._trials:
            on = f"Not yet. On {', '.join(map(repr, trial)):.120} your function"
            expected = self._answer(*trial)
            try:
                result = attempt(*trial)
            except Exception as error:
                return _Verdict(False, f"{on} raised {error!r}. {self._hint}")
            if _blank(result):
                return _UNANSWERED
            if not self._agree(result, expected, self._is_exact):
                return _Verdict(False, f"{on} gave {result!s:.120}. {self._hint}")
        return _RIGHT

    @staticmethod
    def _agree(attempt: Any, expected: Any, test: Callable[[float, float], bool]) -> bool:
        """Whether two words are the same, or every pair of numbers passes the test."""
        if isinstance(expected, str):
            return str(attempt).strip().casefold() == expected.casefold()
        try:
            ours, theirs = np.asarray(expected, dtype=float), np.asarray(attempt, dtype=float)
        except (TypeError, ValueError, OverflowError):
            return False
        pairs = map(test, theirs.ravel().tolist(), ours.ravel().tolist())
        return ours.shape == theirs.shape and all(pairs)

    def _is_exact(self, value: float, target: float) -> bool:
        return self._rounds_to(value, target, place=0)

    def _is_right(self, value: float, target: float) -> bool:
        return self._rounds_to(value, target, _last_place(value))

    def _is_rough(self, value: float, target: float) -> bool:
        return self._rounds_to(value, target, _last_place(value), digits=1)

    def _is_trapped(self, value: float, trap: float) -> bool:
        return self._rounds_to(value, trap, place=math.inf)  # three digits earn a trap's hint

    def _rounds_to(self, value: float, target: float, place: float, digits: int = 3) -> bool:
        """Whether `value` is `target` rounded at `place`, or further right to keep `digits`."""
        if math.isinf(target):
            return value == target
        slack = self._tolerance * abs(target) if target else 1e-9
        coarsest = 10.0 ** (Decimal(str(target)).adjusted() + 1 - digits)
        unit = 0 if target % 1 == 0 else min(place, coarsest)  # a whole number is never rounded
        error = abs(value - target)
        on_the_safe_side = self._safe == ("down" if value < target else "up")
        return error <= slack + unit / 2 or (on_the_safe_side and error < 0.999_999 * unit)


class _NotRun:
    """Stands in for an exercise whose cell was skipped."""

    def check(self, _attempt: Any) -> _Verdict:
        return _Verdict(False, "Run the folded cell above this one first: it holds the checker.")


class AnswerKey(dict[str, Exercise]):
    """A chapter's exercises by number. One that is not there yet says which cell to run.

    Examples
    --------
    >>> from lib.display import AnswerKey, Exercise
    >>> exercises = AnswerKey()
    >>> exercises["1.1"].check(4)
    Run the folded cell above this one first: it holds the checker.
    >>> exercises["1.1"] = Exercise(4, "Count the ways that two coins fall.")
    >>> exercises["1.1"].check(4)
    Right.
    """

    def __missing__(self, _number: str) -> _NotRun:
        return _NotRun()


def _last_place(value: float) -> float:
    """What the last digit is worth: 0.01 for 1.39, 100 for 39900, and next to nothing for ln 4."""
    written = Decimal(f"{value:.12g}").normalize()  # twelve digits hide the noise in 55.6 / 100
    exponent = written.as_tuple().exponent
    return 10.0**exponent if isinstance(exponent, int) else 0


def _is_close(value: float, target: float) -> bool:
    return abs(value - target) < _CLOSE * abs(target)


def _blank(attempt: Any) -> bool:
    parts = attempt if isinstance(attempt, list | tuple) else [attempt]
    return any(part is None or part is ... for part in parts)
