"""Python's values, as the library takes them."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from sillage._errors import refusal

if TYPE_CHECKING:
    from numpy.typing import NDArray

StrPath: TypeAlias = "str | os.PathLike[str]"
Scene: TypeAlias = "StrPath | Mapping[str, str]"
"""A file, or texts by their file names with the scene first."""
Changes: TypeAlias = Mapping[str, Any]
"""New values by their dotted keys, as `--set` takes them."""


def toml(value: object) -> str:
    """A value as a scene would write it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case bool():
            return "true" if value else "false"
        case int() | float():
            return str(value)
        case str() | os.PathLike():
            return json.dumps(os.fspath(value), ensure_ascii=False)
        case list() | tuple() | range():
            return f"[{', '.join(map(toml, value))}]"
        case Mapping():
            entries = (f"{toml(key)} = {toml(item)}" for key, item in value.items())
            return f"{{ {', '.join(entries)} }}"
    raise refusal(
        f"a scene cannot hold {value!r}", "give a number, a boolean, text, a list or a dict"
    )


def changes(new: Changes | None, *, seed: int | None = None, ticks: int | None = None) -> list[str]:
    """Each as `KEY=VALUE`, in the order in which the command makes them."""
    if not isinstance(new, Mapping | None):
        raise refusal(f"{new!r} is no dict of changes", 'write them as `{"params.noise": 2.0}`')
    of_run = {"run.ticks": ticks, "run.seed": seed}
    pairs = [*(new or {}).items(), *(pair for pair in of_run.items() if pair[1] is not None)]
    return [f"{key}={toml(value)}" for key, value in pairs]


def count(value: Any, name: str, *, bits: int = 64) -> int:
    """A whole number from 0 that fits in so many bits."""
    try:
        whole = operator.index(value)
    except TypeError:
        whole = -1
    if whole >> bits or isinstance(value, bool):
        hint = f"give an integer from 0 to {2**bits - 1}"
        raise refusal(f"`{name}` cannot be {value!r}", hint)
    return whole


def optional_count(value: Any, name: str) -> int | None:
    """The same, or None."""
    return None if value is None else count(value, name)


def texts(files: Mapping[str, str]) -> list[tuple[str, str]]:
    """Texts by their names, with the scene first."""
    if not files or not all(isinstance(text, str) for text in files.values()):
        raise refusal("there is no text of a scene", 'give `{"scene.toml": …, "name.act": …}`')
    pairs = [(os.fspath(name), text) for name, text in files.items()]
    return sorted(pairs, key=lambda pair: not pair[0].lower().endswith(".toml"))


def plain_array(given: Any, name: str) -> NDArray[Any]:
    """An array of float64, of booleans or of text."""
    import numpy as np

    hint = "give numbers, booleans or names, with as many in each row"
    if np.ma.is_masked(given):
        raise refusal(f"`{name}` is given an array with masked values", "fill them in")
    try:
        array = np.asarray(given)
        if array.dtype.kind in "OT":
            array = np.array(array.tolist())
    except (ValueError, TypeError) as cause:
        raise refusal(f"`{name}` is given what is no array", hint) from cause
    if array.dtype.kind not in "fiubU":
        raise refusal(f"`{name}` is given values of type {array.dtype}", hint)
    return array if array.dtype.kind in "bU" else array.astype(np.float64)
