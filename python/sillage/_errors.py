"""Exceptions and warnings."""

import inspect
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple, Self


class Problem(NamedTuple):
    """One thing that is wrong, what to change, and where, if a text is to blame."""

    message: str
    hint: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


class Error(Exception):
    """Why something could not be done. Its text is what the command prints.

    `problems` has each thing that is wrong. `message`, `hint`, `file`, `line` and `column` are
    those of the first.
    """

    def __init__(self, text: str, problems: Iterable[tuple[Any, ...]] = ()) -> None:
        super().__init__(text)
        self.problems = [Problem(*fields) for fields in problems] or [Problem(text, "")]
        self.message, self.hint, self.file, self.line, self.column = self.problems[0]

    def __reduce__(self) -> tuple[type[Self], tuple[str, list[Problem]]]:
        return type(self), (str(self), self.problems)


class InputError(Error, ValueError):
    """A file or an argument is wrong. Nothing has changed."""


class Fault(Error, RuntimeError):
    """A run could not go on, or could not be written."""


class SceneWarning(UserWarning):
    """What the command would warn of."""


def refusal(message: str, hint: str) -> InputError:
    """An error in the words of the command's."""
    return InputError(f"error: {message}\n |\n = hint: {hint}", [(message, hint)])


def warn(texts: Iterable[str]) -> None:
    """Gives each warning as from the line outside this package that led to it."""
    for text in texts:
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(text.removeprefix("warning: "), SceneWarning, stacklevel=level)
