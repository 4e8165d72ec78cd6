"""`check`, `test` and `sweep`, as functions that give data."""

from __future__ import annotations

import csv
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sillage import _native, _values
from sillage._errors import refusal, warn
from sillage._values import Changes, Scene, StrPath

if TYPE_CHECKING:
    import pandas as pd


class Report(dict[str, Any]):
    """What a command prints with `--json`. It shows as the command's words.

    It is true if all that was checked or tested holds, so `assert sillage.test(scene)` will do.
    """

    def __init__(self, data: Mapping[str, Any], words: str) -> None:
        super().__init__(data)
        self.words = words

    def __bool__(self) -> bool:
        if "passed" in self or "holds" in self:
            return self.get("passed", self.get("holds")) is True
        return self.get("deadlock") is False

    def __repr__(self) -> str:
        return self.words


def call(command: str, file: StrPath, **options: object) -> Report:
    """An option that is None or false is left out, and a list gives it once for each item."""
    arguments = [command]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                arguments.append(flag if value is True else f"{flag}={value}")
    data, words, warnings = _native.call([*arguments, "--", os.fspath(file)])
    warn(warnings)
    return Report(json.loads(data), words)


@contextmanager
def _on_disk(scene: Scene) -> Iterator[StrPath]:
    if not isinstance(scene, Mapping):
        yield scene
        return
    files = _values.texts(scene)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files:
            path = Path(folder, name)
            if Path(name).anchor or ".." in Path(name).parts:
                hint = "give each text a plain name, or save the files and give the scene's path"
                raise refusal(f"`{name}` leads out of the folder of the texts", hint)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        yield Path(folder, files[0][0])


def check(
    file: Scene,
    *,
    process: str | None = None,
    formula: str | None = None,
    set: Changes | None = None,
    together: Mapping[str, int] | None = None,
    apart: bool = False,
    max_states: int | None = None,
) -> Report:
    """Checks a spec or a scene for every world, as `sillage check` does.

    Its `"holds"` is True, False, or None where the checker cannot tell. `"assertions"` has each
    claim's verdict, and `"findings"` all else that is amiss. An `input` may take any value.

    Args:
        file: A `.act`, `.toml`, `.ccs` or `.aut` file, or texts by their file names.
        process: The process to check, in place of the first.
        formula: A formula of Hennessy-Milner logic, in place of the spec's claims.
        set: Other values of a scene, by their dotted keys.
        together: How many of each kind to check at once: `{"fish": 3}`.
        apart: Whether those may be out of each other's range.
        max_states: Past so many, the answer is unknown.
    """
    counts = together and ",".join(f"{kind}={count}" for kind, count in together.items())
    with _on_disk(file) as path:
        return call(
            "check",
            path,
            process=process,
            formula=formula,
            set=_values.changes(set),
            together=counts or None,
            apart=apart,
            max_states=max_states,
        )


def test(
    scene: Scene,
    *,
    seeds: int = 10,
    seed: int | None = None,
    ticks: int | None = None,
    set: Changes | None = None,
    threads: int | None = None,
    record: bool = False,
) -> Report:
    """Runs a scene over many seeds and checks its claims and expectations, as `sillage test` does.

    Its `"passed"` is the verdict. After a failure, `"seed"`, `"tick"` and `"errors"` say where.

    Args:
        scene: Its file, or texts by their file names.
        seeds: How many to try, counting up from the first.
        record: Whether to save the results beside the scene's file, for later tests to compare.

    The other arguments are those of `Simulation`.
    """
    if record and isinstance(scene, Mapping):
        raise refusal(
            "a snapshot lies beside its scene's file", "save the scene, and give its path"
        )
    changes = _values.changes(set)
    with _on_disk(scene) as path:
        report = call(
            "test",
            path,
            seeds=seeds,
            seed=seed,
            ticks=ticks,
            set=changes,
            threads=threads,
            record=record,
        )
    return Report(report["scenes"][0], report.words)


# Without this, pytest would collect it from any module that imports it by name.
setattr(test, "__test__", False)  # noqa: B010


def sweep(
    scene: Scene,
    points: Any = None,
    *,
    keys: Sequence[str] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    replicates: int = 1,
    seed: int | None = None,
    ticks: int | None = None,
    set: Changes | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    force: bool = False,
    shard: tuple[int, int] | None = None,
) -> pd.DataFrame:
    """Runs a scene at many points on all cores, as `sillage sweep` does, and gives a row a run.

    The rows are in the order of the points, each with its replicates. A run that fails has the
    `status` "failed" and an `error`, and there is a warning.

    Args:
        scene: Its file, or texts by their file names.
        points: A table with a column for each key: a DataFrame, a dict of columns, a list of
            dicts, a CSV file, or an array such as SALib gives.
        keys: The names of an array's columns. One without a dot is a param of the scene.
        vary: Values to try in every combination, and with every point: `{"params.noise": [1, 2]}`.
        replicates: Runs at each point. Their seeds count up, and are the same at every point.
        out: A folder to keep the results in. The same call again does only what is missing.
        force: Whether to drop the results that it holds.
        shard: `(i, n)` does only one of n equal parts.

    The other arguments are those of `Simulation`.
    """
    import pandas as pd

    listed = [f"{_dotted(key)}={_items(key, values)}" for key, values in (vary or {}).items()]
    with _on_disk(scene) as path, tempfile.TemporaryDirectory() as scratch:
        if points is not None and not isinstance(points, str | os.PathLike):
            keys = [keys] if isinstance(keys, str) else keys
            points = _save_points(points, keys, Path(scratch, "points.csv"))
        folder = Path(scratch, "sweep") if out is None else Path(out)
        report = call(
            "sweep",
            path,
            points=None if points is None else os.fspath(points),
            vary=listed,
            replicates=replicates,
            seed=seed,
            ticks=ticks,
            set=_values.changes(set),
            threads=threads,
            out=folder,
            force=force,
            shard=shard and "{}/{}".format(*shard),
        )
        results = pd.read_parquet(folder / "results.parquet")
    if report["failed"]:
        first = results["error"].dropna().iloc[0]
        warn([f"{report['failed']} of {report['runs']} runs failed, the first with: {first}"])
    return results


def _dotted(key: str) -> str:
    return key if "." in key else f"params.{key}"


def _cell(value: object) -> str:
    """Text goes as it is, which is how the table of results then shows it."""
    return value if isinstance(value, str) else _values.toml(value)


def _items(key: str, values: Iterable[Any]) -> str:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise refusal(f"`{key}` is given no list of values", f"write `{{{key!r}: [{values!r}]}}`")
    return ",".join(map(_cell, values))


def _save_points(points: Any, keys: Sequence[str] | None, path: Path) -> Path:
    import pandas as pd

    try:
        table = pd.DataFrame(points, dtype=object)
    except (ValueError, TypeError) as cause:
        raise refusal(f"the points are no table: {cause}", "give a row for each point") from cause
    has_names = all(isinstance(name, str) for name in table.columns)
    if keys is None and has_names:
        keys = list(table.columns)
    if keys is None or len(keys) != table.shape[1]:
        message = f"the points have {table.shape[1]} columns, and {len(keys or [])} keys"
        raise refusal(message, 'name each column, as in `keys=["params.noise"]`')
    if has_names and list(keys) != list(table.columns):
        raise refusal(
            "the points have names of their own", "leave `keys` out, or rename the columns"
        )
    rows, columns = table.isna().to_numpy().nonzero()
    if len(rows):
        raise refusal(f"point {rows[0]} has no value for `{keys[columns[0]]}`", "give it one")
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(_dotted, keys))
        writer.writerows(map(_cell, row) for row in table.to_numpy())
    return path
