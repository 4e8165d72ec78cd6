"""The spaces of one agent's observations and actions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from sillage._errors import refusal
from sillage._simulation import Var
from sillage._values import plain_array

Bounds = Mapping[str, tuple[ArrayLike, ArrayLike]]
_LARGEST = float(np.finfo(np.float32).max)


def _ends(parts: Sequence[Var], bounds: Bounds, most: float) -> list[NDArray[np.float64]]:
    """The least of each number in these parts, and the greatest."""
    pairs = []
    for part in parts:
        widest = part.range or (-math.inf, math.inf)
        given = bounds.get(part.name, part.range or (-most, most))
        try:
            low, high = (np.broadcast_to(end, part.shape).astype(float).ravel() for end in given)
            are_sound = np.all((widest[0] <= low) & (low <= high) & (high <= widest[1]))
        except (ValueError, TypeError):
            are_sound = np.False_
        if not are_sound:
            hint = f"give `(low, high)` within {widest}, each one number or of shape {part.shape}"
            raise refusal(f"{given!r} are no bounds of `{part.name}`", hint)
        pairs.append((low, high))
    return [np.concatenate(ends) for ends in zip(*pairs, strict=True)]


def _box(parts: Sequence[Var], bounds: Bounds, most: float) -> spaces.Box:
    low, high = _ends(parts, bounds, most)
    return spaces.Box(low.astype(np.float32), high.astype(np.float32))


def observation_space(
    observed: Sequence[Var], bounds: Bounds, *, may_be_empty: bool
) -> spaces.Space[Any]:
    """If the space is to hold the zeros of an empty slot too, `may_be_empty` widens it."""
    box = _box(observed, bounds, _LARGEST)
    return spaces.Box(np.minimum(box.low, 0), np.maximum(box.high, 0)) if may_be_empty else box


def action_space(inputs: Sequence[Var], bounds: Bounds) -> spaces.Space[Any]:
    """Numbers make a `Box`, whole values a `Discrete` or a `MultiDiscrete`, and both a `Dict`."""
    if not any(part.is_whole for part in inputs):
        return _box(inputs, bounds, 1.0)
    if not all(part.is_whole for part in inputs):
        return spaces.Dict([(part.name, action_space([part], bounds)) for part in inputs])
    for part in inputs:
        if part.range is None and part.name not in bounds:
            raise refusal(
                f"the input `{part.name}` is an integer with no range",
                f"write `input {part.name}: 0..3 = 0` for a choice, or `= 0.0` for any number",
            )
    low, high = (end.astype(np.int64) for end in _ends(inputs, bounds, 0))
    if len(inputs) == 1 and inputs[0].shape == ():
        return spaces.Discrete(high[0] - low[0] + 1, start=low[0])
    return spaces.MultiDiscrete(high - low + 1, start=low)


def as_rows(action: Any, space: spaces.Space[Any], leading: tuple[int, ...]) -> NDArray[Any]:
    """Actions from one agent's `space`, under some leading axes, as a row of numbers for each."""
    if not isinstance(space, spaces.Dict):
        return _checked(action, "action", space, leading)
    if not isinstance(action, Mapping) or action.keys() != space.spaces.keys():
        hint = f"give a dict with the keys {list(space.spaces)}"
        raise refusal("the action does not have each input", hint)
    parts = [_checked(action[name], name, own, leading) for name, own in space.spaces.items()]
    return np.concatenate(parts, axis=-1)


def _checked(
    given: Any, name: str, space: spaces.Space[Any], leading: tuple[int, ...]
) -> NDArray[Any]:
    array = plain_array(given, name)
    each = space.shape or ()
    # One number is as good as a row of one.
    fitting = [leading + each] + ([leading, (*leading, 1)] if math.prod(each) == 1 else [])
    if array.shape not in fitting:
        message = f"`{name}` needs the shape {fitting[0]}, and is given {array.shape}"
        raise refusal(message, "give what the action space's `sample` does")
    if array.dtype.kind == "U":
        raise refusal(f"`{name}` is given text", "give numbers; variants count from 0")
    return array.reshape(*leading, -1)
