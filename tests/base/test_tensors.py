"""Tensors give the answers that arrays give."""

import numpy as np
import pytest
from support import SURVEY

import lib


class Tensor:
    """Like PyTorch's: hashed by identity, and sharing its storage with a shallow copy."""

    def __init__(self, values):
        self.storage = np.array(values)
        self.ndim = self.storage.ndim

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.storage, dtype)

    def __len__(self):
        return len(self.storage)

    def __iter__(self):
        return iter([type(self)(item) for item in self.storage])

    def __float__(self):
        return float(self.storage)

    def tolist(self):
        return self.storage.tolist()


class Tracked(Tensor):
    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")


each_tensor = pytest.mark.parametrize("tensor", [Tensor, Tracked])


def holdout_of(labels, classes=(0, 1), **options):
    return lib.Holdout(labels, classes=classes, ledger=":memory:", **options)


@each_tensor
def test_channels_priors_and_numbers(tensor):
    for channel in tensor(SURVEY), list(tensor(SURVEY)), [list(row) for row in tensor(SURVEY)]:
        assert lib.maximal_leakage(channel, tensor([0.5, 0.5])) == pytest.approx(np.log(1.5))
    assert lib.event_bound(tensor(0.0), tensor(0.25)) == 0.25


def test_what_cannot_be_read_is_named():
    class Sealed:
        __array__ = Tracked.__array__

    with pytest.raises(ValueError, match="prior cannot be read.*requires grad"):
        lib.mutual_information(SURVEY, Sealed())


@each_tensor
def test_repeated_groups_are_noticed(tensor):
    pairs = np.fromiter(((person, "a") for person in tensor([7] * 4)), object)
    for groups in tensor([7] * 4), list(tensor([7] * 4)), pairs:
        with pytest.raises(ValueError, match="groups repeat"):
            holdout_of([0, 1, 0, 1], groups=groups)


@each_tensor
@pytest.mark.parametrize("hold", [lambda whole: whole, list])
def test_labels_classes_and_predictions(tensor, hold):
    labels, classes, guesses = (hold(tensor(v)) for v in ([0, 1, 0, 1], [0, 1], [0.0, 1, 0, 0]))
    assert (
        holdout_of(labels, classes, groups=hold(tensor(range(4)))).certify(guesses).accuracy == 0.75
    )


@each_tensor
def test_tabulated_outputs_are_counted_by_value(tensor):
    expected = [[1, 0], [0, 1], [1, 0]]
    for function, outputs in [
        (lambda x: tensor(x % 2), None),
        (lambda x: x % 2, tensor([0, 1])),
        (lambda x: (tensor(x % 2), "a"), None),
        (lambda x: {tensor(x % 2): 0.5, x % 2: 0.5}, None),
    ]:
        assert lib.channel_from_function(function, range(3), outputs).tolist() == expected
    with pytest.raises(ValueError, match="use a tuple"):
        lib.channel_from_function(lambda x: tensor([0.5, 0.5]), range(3))


@each_tensor
def test_sampled_outputs_are_counted_by_value(tensor):
    found = lib.estimate_leakage(lambda *_: tensor([1, 2]), [0, 1], 50, np.random.default_rng(0))
    assert (found.outputs, found.plug_in) == (1, 0)


@each_tensor
def test_a_mechanism_cannot_wipe_its_input(tensor):
    def tell_and_wipe(x, rng):
        told, x.storage[0] = int(x.storage[0]), 0
        return told

    inputs = [tensor([0]), tensor([1])]
    found = lib.estimate_leakage(tell_and_wipe, inputs, 50, np.random.default_rng(0))
    assert found.plug_in == np.log(2) and inputs[1].tolist() == [1]
