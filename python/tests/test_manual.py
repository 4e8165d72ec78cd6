"""The manual works as it is written."""

import inspect
import re
from pathlib import Path
from typing import Any

import pytest
from support import TREE

import sillage
import sillage.learning


def follow(page: str) -> dict[str, Any]:
    """Saves each block that opens with a file's name, and runs those of Python, in order."""
    names: dict[str, Any] = {}
    text = (TREE / page).read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language in {"act", "toml"}:
            Path(block.splitlines()[0].removeprefix("# ")).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, names)  # noqa: S102
    return names


def test_the_examples_give_what_the_page_says() -> None:
    names = follow("docs/python.md")
    assert names["tracks"]["tick"].max() == 10
    assert names["fit"].x == pytest.approx([0.35, 0.05], rel=0.05)
    spread, decay, rate = names["indices"]["ST"]
    assert decay > 0.9 and spread > 0.02 > rate
    assert names["learnt"] > 0.9 and names["at_random"] < 0.1
    assert names["observations"].shape == (16, 3, 2)


def test_the_readme_works_as_written() -> None:
    assert follow("README.md")["positions"].shape == (50, 2)


def test_everything_public_has_a_docstring() -> None:
    for module in (sillage, sillage.learning):
        for item in filter(callable, (getattr(module, name) for name in module.__all__)):
            members = vars(item).items() if inspect.isclass(item) else []
            own = [
                it
                for name, it in members
                if name[0] != "_" and (inspect.isfunction(it) or isinstance(it, property))
            ]
            assert all(it.__doc__ for it in [item, *own]), item
