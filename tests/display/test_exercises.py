import numpy as np
import pytest
from _ext.kernel.without_a_kernel import checker

from lib.display import AnswerKey, Exercise

NUMBER = Exercise(1e-12, "general hint", traps={2e-12: "special hint"})
FUNCTION = Exercise(lambda x: 2 * x, "double it", trials=[(0,), (3,)])
LOGARITHM = Exercise(np.log(1023), "general hint", traps={np.log(10): "special hint"})
COUNT = Exercise(736, "general hint", traps={735: "special hint"})
LIMIT = Exercise(0.84881, "general hint", safe="down")
SIMULATED = Exercise(0.15849, "general hint", tolerance=0.02)


@pytest.mark.parametrize(
    ("exercise", "attempt", "said"),
    [
        (LOGARITHM, np.log(3) + np.log(341), "Right"),
        (LOGARITHM, np.log(1024), "Close. Be exact"),
        (LOGARITHM, 6.93, "Right"),
        (LOGARITHM, 6.9305, "Right"),
        (LOGARITHM, 6.931, "Close"),
        (LOGARITHM, 6.94, "Close"),
        (LOGARITHM, 6.9, "three significant digits"),
        (LOGARITHM, 7, "three significant digits"),
        (LOGARITHM, 10, "Not yet. general hint"),
        (LOGARITHM, 2.3, "special hint"),
        (LOGARITHM, 2.3026, "special hint"),
        (COUNT, 736.0000000001, "Right"),
        (COUNT, 733, "whole number"),
        (COUNT, 736.2, "whole number"),
        (COUNT, 735, "special hint"),
        (Exercise(15_258, "hint"), 15_300, "whole number"),
        (Exercise(39_894.2, "hint"), 39_900, "Right"),
        (LIMIT, 0.849, "Right"),
        (LIMIT, 0.848, "Right"),
        (LIMIT, 84.8 / 100, "Right"),
        (LIMIT, 0.847, "Close"),
        (LIMIT, 0.852, "Close"),
        (LIMIT, 0.8489, "Close"),
        (LIMIT, 0.84, "three significant digits"),
        (Exercise(0.84881, "hint"), 0.848, "Close"),
        (Exercise(4.1242, "hint", safe="up"), 4.13, "Right"),
        (Exercise(4.13, "hint", safe="up"), 4.14, "Close"),
        (Exercise(0.3004, "hint"), 0.3, "Right"),
        (Exercise(0.003125, "hint"), 0.00312, "Right"),
        (Exercise(0.003125, "hint"), 0.00313, "Right"),
        (Exercise(9.964, "hint"), 10, "three significant digits"),
        (Exercise(9.996, "hint"), 10, "Right"),
        (Exercise(10.02, "hint"), 9.99, "Close"),
        (Exercise(-1.386, "hint"), -1.39, "Right"),
        (Exercise(0, "hint"), 0.1 + 0.2 - 0.3, "Right"),
        (Exercise(np.inf, "hint"), 1e300, "Not yet. hint"),
        (SIMULATED, 0.1612345678, "Right"),
        (SIMULATED, 0.162, "Right"),
        (SIMULATED, 0.163, "Close"),
        (Exercise([np.log(3), 5], "hint"), [1.1, 5], "Right"),
        (Exercise([np.log(3), 5], "hint"), [1.1, 5.01], "Close"),
        (Exercise(np.log, "hint", trials=[(3,)]), lambda _: 1.1, "gave 1.1"),
        (FUNCTION, lambda x: 2.000001 * x, "double it"),
        (NUMBER, 1.001e-12, "Close"),
        (NUMBER, 10**400, "general hint"),
        (NUMBER, np.inf, "general hint"),
        (NUMBER, 1.02e-12, "Close"),
        (NUMBER, 0, "general hint"),
        (NUMBER, 2e-12, "special hint"),
        (NUMBER, np.nan, "general hint"),
        (NUMBER, "twelve", "general hint"),
        (NUMBER, [1e-12, 1e-12], "general hint"),
        (NUMBER, ..., "No answer yet"),
        (Exercise([1, np.inf], "hint"), (1, np.inf), "Right"),
        (Exercise([1, 2], "hint"), (..., ...), "No answer yet"),
        (Exercise("Laplace", "hint"), " laplace", "Right"),
        (FUNCTION, lambda x: x + x, "Right"),
        (FUNCTION, lambda x: x * x, "On 3 your function gave 9. double it"),
        (FUNCTION, lambda x: 1 / x, "raised ZeroDivisionError"),
        (FUNCTION, lambda x: ..., "No answer yet"),
        (FUNCTION, 6, "function itself"),
    ],
)
def test_verdicts(exercise, attempt, said):
    verdict = exercise.check(attempt)
    assert said in repr(verdict) and bool(verdict) == (said == "Right")


def test_an_exercise_that_could_not_judge_is_refused():
    with pytest.raises(ValueError, match="needs trials"):
        Exercise(abs, "hint")
    with pytest.raises(ValueError, match="trap is within"):
        Exercise(np.log(3), "hint", traps={1.1: "never shown"})
    with pytest.raises(ValueError, match="safe must be"):
        Exercise(0.5, "hint", safe="lower")


def test_a_skipped_checker_is_named_and_is_never_right():
    exercises = AnswerKey()
    verdict = exercises["1.1"].check(3)
    assert "Run the folded cell" in repr(verdict) and not verdict and not exercises


def test_the_site_gets_a_functions_trials_or_its_value_at_one_input():
    assert checker(FUNCTION)["trials"] == [[[0], 0], [[3], 6]]
    data = checker(Exercise(lambda k, b: k**b, "hint", trials=[(1, 1)], at=(2, 5)))
    assert (data["arguments"], data["at"], data["answer"]) == (["k", "b"], [2, 5], 32)
