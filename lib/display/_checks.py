"""Hold a chapter's text to its code, without tripping a reader who has changed the code."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from .._base import is_strict, progress_hidden


@contextmanager
def the_text_says(statement: str) -> Iterator[None]:
    """Check one statement of a chapter's text, by the assertions inside the block.

    Under the book's tests and in its build, a failure stops the notebook. In a reader's kernel it
    prints one line and the run goes on, since the likely cause is a changed parameter.

    Parameters
    ----------
    statement : str
        What the text says, in words that a reader will recognize.

    Examples
    --------
    >>> from lib.display import the_text_says
    >>> with the_text_says("two coins fall in four ways"):
    ...     assert 2**2 == 4
    """
    try:
        with warnings.catch_warnings(), progress_hidden():
            if not is_strict():
                warnings.simplefilter("ignore")
            yield
    except Exception as error:  # other values can break a check before it reaches its assert
        if is_strict():
            error.add_note(f"while checking the text: {statement}")
            raise
        print(f"The text was written for other values where it says: {statement}.")
