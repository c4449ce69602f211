"""A reader's own objects, by value: keys that can be counted, and copies that share nothing."""

import copy
import dataclasses
import math
from collections.abc import Hashable, Mapping, Set
from enum import Enum
from typing import Any

import numpy as np

from .tables import as_array, is_array, is_container, labels_of

_PLAIN = frozenset({int, bool, str, bytes, type(None)})
_SINGLE = (float, int, str, Enum, type(None))


@dataclasses.dataclass(frozen=True, repr=False)
class Fields:
    """The key of a dict, a table or a dataclass, by name, or of a set, by position."""

    kind: type
    pairs: tuple[tuple[Hashable, Hashable], ...]

    def __repr__(self) -> str:
        if issubclass(self.kind, Set):
            return "{" + ", ".join(repr(value) for _, value in self.pairs) + "}"
        return "{" + ", ".join(f"{name!r}: {value!r}" for name, value in self.pairs) + "}"


def as_key(value: Any) -> Any:
    """Python's own numbers and tuples, which hash by value where a tensor hashes by identity.

    A labelled table is left as it is, since its values alone would not tell it from another.
    """
    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.generic):
        value = value.item()
    elif is_array(type(value)) and not labels_of(value):
        value = as_array(type(value).__name__, value).tolist()
    if isinstance(value, list | tuple):
        return tuple(map(as_key, value))
    # One shared NaN, since a dict finds it by identity.
    return math.nan if isinstance(value, float | complex) and value != value else value


def output_key(output: Any, coarse: bool = False) -> Any:
    """A copy that hashes by value, with one NaN for all.

    Merging two outputs understates a leak. So an object that Python can hash keeps its own
    equality, and the order of a dict or a set counts: it can show the order of the data. Only a
    lower limit, which merging cannot make wrong, may use `coarse` keys, of names and values alone.
    """
    if isinstance(output, np.generic):
        output = output.item()
    if isinstance(output, _SINGLE):
        return output if output == output else math.nan  # one NaN, which a dict finds by identity
    if not coarse and _can_hash(output := as_key(output)):
        return output
    if isinstance(output, list | tuple):
        return tuple(output_key(part, coarse) for part in output)
    if isinstance(output, Set):
        members = [output_key(member, coarse) for member in output]
        return frozenset(members) if coarse else Fields(type(output), tuple(enumerate(members)))
    named = as_mapping(output)
    if isinstance(named, Mapping) or (coarse and labels_of(output)):
        pairs = [(output_key(k, coarse), output_key(v, coarse)) for k, v in named.items()]
        if coarse:
            return Fields(dict, tuple(sorted(pairs, key=lambda pair: repr(pair[0]))))
        return Fields(type(output), tuple(pairs))
    if hasattr(output, "tolist") and not labels_of(output):
        values = output.tolist()
        if type(values) is not type(output):  # a long double stays as it is
            return output_key(values, coarse)
    if isinstance(output, bytearray):
        return bytes(output)
    if not _can_hash(output) or type(output).__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
        raise ValueError(
            f"outputs are compared by value, and a {type(output).__name__} cannot be: return "
            "numbers, text, arrays, or lists, sets and dicts of them, such as a model's weights"
        )
    return output


def as_mapping(output: Any) -> Any:
    """A dataclass as a dict of its fields, which are not copied. Anything else is left as it is."""
    if not dataclasses.is_dataclass(output):
        return output
    return {field.name: getattr(output, field.name) for field in dataclasses.fields(output)}


def _can_hash(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


class Outputs:
    """The outputs of one function. It remembers them, to notice a mix of 0.0 and -0.0."""

    def __init__(self) -> None:
        self._first: dict[Hashable, Hashable] = {}

    def key(self, output: Any) -> Hashable:
        key: Hashable = output_key(output)
        if _zeros_differ(self._first.setdefault(key, key), key):
            raise ValueError(
                "the outputs include both 0.0 and -0.0, which are equal but print differently: add "
                "0.0 to the output before you publish it, or return the text that you publish"
            )
        return key


def _zeros_differ(a: Any, b: Any) -> bool:
    """Does one of two equal keys hold -0.0 where the other does not?"""
    if a is b:
        return False
    if isinstance(a, float) or isinstance(b, float):
        return bool(a == b == 0) and math.copysign(1, a.real) != math.copysign(1, b.real)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return any(map(_zeros_differ, a, b))
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        twins = {member: member for member in b}
        return any(_zeros_differ(member, twins[member]) for member in a)
    if dataclasses.is_dataclass(a) and dataclasses.is_dataclass(b):
        return any(map(_zeros_differ, as_mapping(a).values(), as_mapping(b).values()))
    return False


def unshared(value: Any) -> Any:
    """A copy that shares no list, dict, set or array with the original, however they are nested.

    A deep copy would also replace the objects inside that are told apart by identity.
    """
    if is_array(type(value)) and not isinstance(value, np.ndarray):
        # The result of a differentiable operation refuses a deep copy.
        return value.clone() if getattr(value, "grad_fn", None) else copy.deepcopy(value)
    if isinstance(value, list | tuple) and any(map(is_container, set(map(type, value)))):
        return getattr(value, "_make", type(value))(map(_unshared_part, value))  # a namedtuple too
    copied = copy.copy(value)
    if isinstance(value, dict):
        for key, part in value.items():
            copied[key] = _unshared_part(part)
    elif copied is not value and hasattr(value, "__dict__"):
        vars(copied).update(unshared(vars(value)))
    return copied


def _unshared_part(part: Any) -> Any:
    return unshared(part) if is_container(type(part)) else part
