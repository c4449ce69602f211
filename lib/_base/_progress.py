"""One line of progress for work that has turned out to be slow."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
_QUIET_SECONDS = 2.0
_hidden = ContextVar("hidden", default=False)


def is_strict() -> bool:
    """Is this the book's build or one of its tests, and not a reader's run?"""
    return bool(os.environ.get("BOOK_STRICT"))


@contextmanager
def progress_hidden() -> Iterator[None]:
    """Keep any work inside this block from showing its progress."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


@contextmanager
def progress_line(
    total: int | None, unit: str, wanted: bool | None = None
) -> Iterator[Callable[[int], None]]:
    """Give a function to call with each amount of work done, out of `total` if it is known.

    The line goes to standard output, because notebooks paint standard error red. So by default
    it is wanted only in a terminal or a notebook, and stays out of a program's piped output.
    """
    if wanted is None:
        wanted = "ipykernel" in sys.modules or (sys.stdout is sys.__stdout__ and os.isatty(1))
    visible = wanted and not _hidden.get() and not is_strict()  # a page must not depend on the load
    start = monotonic()
    done, due, shown = 0, start + _QUIET_SECONDS, False

    def show(note: str, end: str) -> None:
        out_of = "" if total is None else f" of {total:,}"
        print(f"\r{done:,}{out_of} {unit}{note:<28}", end=end, flush=True)

    def advance(amount: int) -> None:
        nonlocal done, due, shown
        done += amount
        if visible and done not in (0, total) and (now := monotonic()) >= due:
            left = (now - start) * (total - done) / done if total else 0
            show(f", about {left:,.0f} s left" if left > 0 else "", end="")
            due, shown = now + 1, True

    try:
        with progress_hidden():  # work inside this work would write over the line
            yield advance
    finally:
        if shown:
            show("", end="\n")


def with_progress(items: Iterable[Item], unit: str) -> Iterator[Item]:
    """Loop over the items, with a `progress_line` that counts them."""
    with progress_line(len(items) if isinstance(items, Sized) else None, unit) as advance:
        for item in items:
            yield item
            advance(1)
