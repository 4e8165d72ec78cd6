"""The folder of a run or a sweep."""

from __future__ import annotations

import html
import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sillage._commands import call
from sillage._errors import refusal, warn
from sillage._values import StrPath

if TYPE_CHECKING:
    import pandas as pd

_RECORDED = ("trajectories", "events", "metrics", "probes", "ledgers", "scents", "layers")


class Run:
    """The folder that a run or a sweep wrote. A notebook shows a run as the viewer's page.

    >>> run = Run("runs/flocking-1")
    >>> run.tables
    ['trajectories', 'events', 'metrics', 'final']
    >>> run.table("metrics").plot(x="tick", y="polarisation")
    """

    def __init__(self, folder: StrPath) -> None:
        """Opens a folder, and warns if its run has not finished."""
        self.folder = Path(folder).absolute()
        status = self.manifest.get("ending", {}).get("status", "finished")
        if status != "finished":
            warn([f"the run in {folder} has only what it had saved; its ending is `{status}`"])

    @property
    def manifest(self) -> dict[str, Any]:
        """The seed, the overrides, how the run ended, and what its tables leave out (`thinned`)."""
        path = self.folder / "manifest.json"
        try:
            return dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError) as cause:
            hint = "give a folder that a run or a sweep wrote"
            raise refusal(f"cannot read {path}: {cause}", hint) from cause

    def _paths(self) -> dict[str, Path]:
        links = self.manifest.get("run", {}).get("links", [])
        paths = {name: self.folder / name for name in _RECORDED}
        paths |= {"final": self.folder / "final.csv", "results": self.folder / "results.parquet"}
        paths |= {f"links/{name}": self.folder / "links" / f"{name}.csv" for name in links}
        return {name: path for name, path in paths.items() if path.exists()}

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._paths())

    def table(self, name: str) -> pd.DataFrame:
        """A recorded table, `"final"`, `"links/NAME"`, or a sweep's `"results"`."""
        import pandas as pd

        path = self._paths().get(name)
        if path is None:
            hint = "choose from " + ", ".join(f"`{known}`" for known in self.tables)
            raise refusal(f"{self.folder} has no table `{name}`", hint)
        numbers = sorted(int(file.stem) for file in path.glob("[0-9]" * 10 + ".parquet"))
        if numbers != list(range(len(numbers))):
            raise refusal(f"a file of {path} is missing", "put it back")
        try:
            if path.suffix != ".csv":
                return pd.read_parquet(path)
            # This engine reads every number back to the same bits.
            return pd.read_csv(
                path,
                engine="pyarrow",
                keep_default_na=False,
                na_values=[""],
                dtype={"kind": str, "state": str},
            )
        except (OSError, ValueError) as cause:
            hint = "the file is damaged; make it again from the folder's inputs"
            raise refusal(f"cannot read {path}: {cause}", hint) from cause

    def export(self, file: StrPath, **options: object) -> None:
        """Writes a page, a picture, a film or another format, by the file's extension.

        The options are those of `sillage export`, or for pictures and films of `sillage render`:
        `run.export("flight.gif", to=600, every=4)`. Write `from_` for `--from`.
        """
        command = "render" if Path(file).suffix.lower() in {".png", ".gif", ".mp4"} else "export"
        named = {name.rstrip("_"): value for name, value in options.items()}
        call(command, self.folder, output=Path(file), **named)

    def page(self, **options: object) -> str:
        """The viewer with the run in it, as one HTML text. The options are those of `export`."""
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "run.html")
            self.export(file, **options)
            return file.read_text(encoding="utf-8")

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def _repr_html_(self) -> str | None:
        if "run" not in self.manifest:
            return None
        return (
            '<iframe title="Sillage" sandbox="allow-scripts" width="100%" height="600" '
            f'style="border: 0" srcdoc="{html.escape(self.page())}"></iframe>'
        )
