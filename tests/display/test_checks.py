import numpy as np
import pytest

from lib.display import the_text_says


def test_a_failed_check_stops_the_build_and_the_tests(monkeypatch):
    monkeypatch.setenv("BOOK_STRICT", "1")
    with pytest.raises(AssertionError, match="the error is 1.2"), the_text_says("the error is 1.2"):
        assert round(2.8, 1) == 1.2


@pytest.mark.parametrize("holds", [lambda: False, lambda: {}[4000], lambda: np.log(0) > 0])
def test_a_reader_gets_one_line_and_no_warning(monkeypatch, capsys, holds):
    monkeypatch.delenv("BOOK_STRICT")
    with the_text_says("the error is 1.2"):
        assert holds()
    line = "The text was written for other values where it says: the error is 1.2.\n"
    assert capsys.readouterr() == (line, "")


def test_a_check_that_holds_is_silent_and_a_reader_can_interrupt_one(monkeypatch, capsys):
    monkeypatch.delenv("BOOK_STRICT")
    with the_text_says("one is one"):
        pass
    with pytest.raises(KeyboardInterrupt), the_text_says("this is slow"):
        raise KeyboardInterrupt
    assert capsys.readouterr().out == ""
