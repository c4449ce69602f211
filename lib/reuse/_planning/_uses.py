"""The ways a test set gets used, and the price of each in nats."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from ..._base import check
from ...leakage import counting_leakage

FIRST_FAILURE = 1 / 8  # the forecast chance that the first query which can fail does
_FINEST_STEP = 1e-300  # 1 / step stays finite, and already counts more values than there are floats


@dataclass(frozen=True)
class Use:
    """One way in which a test set was used, for `remaining_claim`.

    Build it with `best_of`, `early_stopping`, `decisions`, `scores` or `other`. Prices add, and a
    later use may depend on what an earlier one revealed. Where one use ends and the next begins
    must not be chosen with hindsight: never list the yeses and the noes as two uses.

    A ``cap`` is a limit that was fixed *before the first look* and would have been kept whatever
    the results. You pay for the cap, even if you stopped short of it. If there was none, or you
    are unsure, pass ``cap=None``. Do not try both and keep the cheaper.

    Attributes
    ----------
    description : str
        What was done.
    hypothesis : str
        The assumption under which the price holds.

    Examples
    --------
    >>> import lib
    >>> round(lib.Use.best_of(20, cap=20, feedback=False).price(n=10_000), 1)
    3.0
    >>> round(lib.Use.best_of(20, cap=None, feedback=False).price(n=10_000), 1)
    6.0
    >>> round(lib.Use.best_of(20, cap=20, feedback=True).price(n=10_000), 1)
    184.2
    """

    description: str
    hypothesis: str
    _nats: float = 0.0
    _exact_scores: int = 0  # priced late, because what one can reveal depends on n

    def price(self, n: int) -> float:
        """The price in nats, on a test set of n examples."""
        return self._nats + self._exact_scores * math.log(check.one_whole("n", n, least=1) + 1)

    @staticmethod
    def best_of(models: int, *, cap: int | None, feedback: bool) -> "Use":
        """You scored several models and kept one: ln cap, or ln k(k + 1) for k models and no cap.

        If a disappointing round led to another, count them all as one use with ``cap=None``.
        If the first round's scores also shaped the second's models, that is feedback. But a second
        round that you would have run whatever the scores, built from the first winner alone, is a
        second use without feedback.

        Parameters
        ----------
        models : int
            How many were scored.
        cap : int or None
            The most that you would have scored, if that was fixed beforehand.
        feedback : bool
            Whether any of these scores influenced which model was built next, by hand or through
            a Bayesian search. If so, each is charged as an exact accuracy, cap or no cap.
        """
        return _selection("models", models, cap, feedback)

    @staticmethod
    def early_stopping(epochs: int, *, cap: int | None, feedback: bool) -> "Use":
        """You kept one checkpoint of a training run, priced as `best_of` its checkpoints.

        Parameters
        ----------
        epochs : int
            How many checkpoints were scored, those after the best one included.
        cap : int or None
            The most that training would have run for, if that was fixed beforehand.
        feedback : bool
            Whether the scores steered training, as a schedule that lowers the learning rate on a
            plateau does. If so, each is charged as an exact accuracy, cap or no cap.
        """
        return _selection("epochs", epochs, cap, feedback)

    @staticmethod
    def decisions(questions: int, yeses: int, *, cap: tuple[int, int] | None) -> "Use":
        """You learnt only yes or no from each query, and were free to adapt to the answers.

        With a cap the price is `counting_leakage`. With none it is what `Holdout` would charge
        for queries that cannot fail.

        Parameters
        ----------
        questions : int
            How many queries were answered.
        yeses : int
            How many of them got a yes.
        cap : (int, int) or None
            The most queries and the most yeses that you would have allowed, if fixed beforehand.
        """
        questions, yeses = queries_and_yeses(questions, yeses)
        done = f"{questions:,} yes/no queries, {yeses:,} of them yes"
        assumed = (
            "Each query revealed only yes or no: nobody saw the score behind it. "
            "The queries were not sorted or split into uses with hindsight."
        )
        if cap is None:
            return Use(f"{done}, no cap", assumed, path_price(questions, yeses))
        if np.shape(cap) != (2,):
            raise ValueError(f"cap must be None or a pair (queries, yeses), but is {cap!r:.40}")
        most, most_yeses = _kept(cap[0], "queries", questions), _kept(cap[1], "yeses", yeses)
        nats = counting_leakage(most, min(most, most_yeses))
        return Use(f"{done}, caps of {most:,} and {most_yeses:,} fixed beforehand", assumed, nats)

    @staticmethod
    def scores(looks: int, *, step: float | None) -> "Use":
        """You saw scores, and were free to adapt to them: ln(possible values) for each.

        A cap would save nothing. The scores already paid for are what decided when you stopped.

        Parameters
        ----------
        looks : int
            How many scores were seen.
        step : float or None
            A fraction of the score's range: for marks out of 10 shown to 0.01, pass 0.001. Each
            score, rescaled to lie between 0 and 1, was rounded to a multiple of this before anyone
            saw it: up, down or to the nearest. That makes 35 values at a step of 0.03, where
            `Holdout.score`, which never rounds 1 up to 1.02, counts 34. None stands for exact
            accuracies, which can take n + 1 values.
        """
        looks = check.one_whole("looks", looks, least=1)
        if step is None:
            assumed = "Each score was an accuracy: not a loss, an AUC or a list of mistakes."
            return Use(f"{looks:,} exact accuracies", assumed, _exact_scores=looks)
        step = check.one_number("step", step, "(0, 1]")
        if step == 1:
            raise ValueError("step is a fraction of the range: for whole percent, pass 0.01")
        unit = f"{100 * step:g}% of its range"
        assumed = f"Each look showed one number, already rounded to a multiple of {unit}."
        values = math.ceil(round(1 / max(step, _FINEST_STEP), 9)) + 1
        return Use(f"{looks:,} scores rounded to {step:g}", assumed, looks * math.log(values))

    @staticmethod
    def other(leakage: float, description: str = "another mechanism") -> "Use":
        """Anything else whose maximal leakage you can bound, in nats, such as a Ladder."""
        assumed = (
            f"The leakage given for {description} holds whatever the test set contains "
            "and whatever came before. Any noise was fresh and secret."
        )
        return Use(description, assumed, check.one_number("leakage", leakage, "[0, inf)"))


def queries_and_yeses(questions: int, yeses: int) -> tuple[int, int]:
    """Check a count of queries, and of the yeses among their answers."""
    questions = check.one_whole("questions", questions, least=1)
    yeses = check.one_whole("yeses", yeses)
    if yeses > questions:
        raise ValueError(f"yeses is {yeses}, which is more than the {questions} queries")
    return questions, yeses


def _selection(things: str, count: int, cap: int | None, feedback: bool) -> Use:
    count = check.one_whole(things, count, least=1)
    # With no cap, candidate i takes the share 1 / (i (i + 1)) of delta, and the shares sum to 1.
    candidates = count * (count + 1) if cap is None else _kept(cap, things, count)
    done = f"best of {count:,} {things}"
    if check.true_or_false("feedback", feedback):
        assumed = Use.scores(count, step=None).hypothesis
        return Use(f"{done}, with feedback", assumed, _exact_scores=count)
    assumed = (
        f"The scores of the {things} only picked a winner: "
        "beyond naming it they shaped no model and prompted no later use, "
        "and different scores would not have either."
    )
    limit = "no cap" if cap is None else f"cap of {candidates:,} fixed beforehand"
    return Use(f"{done}, {limit}", assumed, math.log(candidates))


def _kept(cap: int, things: str, count: int) -> int:
    if isinstance(cap, bool | np.bool_):
        raise ValueError(f"cap must be the number of {things} fixed beforehand, or None, not {cap}")
    cap = check.one_whole("cap", cap)
    if count > cap:
        raise ValueError(f"{count} {things} overran the cap of {cap}, so it was no cap: pass None")
    return cap


def path_price(verdicts: int, yeses: int) -> float:
    """What a holdout charges for so many verdicts with so many yeses, in any order."""
    return _forecast_price(verdicts, yeses, first=1 / 2)


def no_failures_price(fallible: int) -> float:
    """What it charges for so many queries that could fail, if none does."""
    return _forecast_price(fallible, 0, first=FIRST_FAILURE)


def _forecast_price(trials: int, events: int, first: float) -> float:
    """Minus the log of the chance that the forecasts (events + first) / (trials + 1) give a run."""
    log_chance = scipy.special.betaln(events + first, trials - events + 1 - first)
    return float(scipy.special.betaln(first, 1 - first) - log_chance)
