"""Reads what `sillage` records with pandas, polars and DuckDB, and compares each with its CSV."""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl

TABLES = ["trajectories", "events", "metrics", "probes", "ledgers", "scents"]

SPEC = """
enum Mood = { calm, wild }
var mood = calm
var fed = false
var meals = 0
var Meals = 7
var home = position
param luck = 1.0
var share = 0.0
Hunt = near(critter, 2)?others.take!(nearest(others)).tick.Eat else tick.Hunt
Eat = took?prey.set(mood: wild, fed: true, meals: meals + 1).spawn!(stone).tick.Rest else Hunt
Rest = set(share: meals / luck).Hunt
"""

SCENE = """
params.critters = 40
world = { size = [24, 24], boundary = "wrap" }
run.ticks = 30
record = { every = 7, scents = true, rows_per_file = 100 }
scents.musk.diffusivity = 0.2
sources = [{ scent = "musk", carried_by = "critter", rate = 1 }]
probes.middle = { scent = "musk", at = [12, 12] }
actors.critter.spec = "critter.act"
actors.critter.count = "critters"
actors.critter.speed = 1
actors.critter.params.luck = "critters - 13"
actors.stone.count = 0
metrics.centre = "mean(c.position for c in critter)"
metrics.N = "5"
metrics.n = "10"
metrics.Time = "99"
metrics.oldest = "min(s.id for s in stone)"
"""


def sillage(*arguments: str | Path, status: int = 0) -> None:
    done = subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr


def plain(frame: pd.DataFrame) -> list[list[object]]:
    """The readers differ in how they hold a missing value, and in nothing else."""
    columns = [frame[name].astype(object).tolist() for name in frame.columns]
    return [[None if pd.isna(cell) else cell for cell in column] for column in columns]


def defused(cell: object) -> object:
    """In a CSV file, text that a spreadsheet would take for a formula has a quote in front."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell


def compare(parquet: Path, csv: Path) -> pd.DataFrame:
    files = f"{parquet}/*.parquet" if parquet.is_dir() else str(parquet)
    by_pandas, by_duckdb = pd.read_parquet(parquet), duckdb.read_parquet(files).df()
    exported = pd.read_csv(csv, float_precision="round_trip", dtype={"state_hash": str})
    singles = by_pandas.select_dtypes("float32").columns
    exported = exported.astype({name: "float32" for name in singles})
    assert list(by_duckdb.columns) == list(exported.columns) == list(by_pandas.columns), parquet
    assert plain(by_duckdb) == plain(by_pandas), parquet
    by_polars = pl.read_parquet(parquet)
    assert [column.to_list() for column in by_polars] == plain(by_pandas), parquet
    assert plain(exported) == [list(map(defused, column)) for column in plain(by_pandas)], parquet
    return by_pandas


def read(run: Path, table: str) -> pd.DataFrame:
    csv = run.with_suffix(".csv")
    sillage("export", run, "--table", table, "-o", csv)
    return compare(run / table, csv)


def check(home: Path) -> None:
    scene, full, empty, sweep = (home / name for name in ["a.toml", "full", "empty", "sweep"])
    scene.write_text(SCENE)
    (home / "critter.act").write_text(SPEC)
    sillage("run", scene, "--no-picture", "--out", full, "--ticks", "10")
    sillage("resume", full, "--ticks", "30")
    sillage("run", scene, "--no-picture", "--out", empty, "--set", "params.critters=0")
    for table in TABLES:
        rows, no_rows = read(full, table), read(empty, table)
        assert len(rows) > 0 and list(no_rows.columns) == list(rows.columns), table
    assert read(empty, "trajectories").empty
    bodies = read(full, "trajectories")
    assert list(bodies["tick"].unique()) == [0, 7, 14, 21, 28, 30]
    assert set(bodies["mood"].dropna()) == {"calm", "wild"}

    metrics = duckdb.read_parquet(f"{full}/metrics/*.parquet").df()
    alike = metrics[["metrics.1.N", "metrics.2.n", "metrics.Time"]]
    assert alike.to_numpy().tolist()[0] == [5, 10, 99]

    seed = 2**64 - 1
    vary = ["--vary", "params.critters=13,0,40", "--seed", str(seed)]
    sillage("sweep", scene, *vary, "--out", sweep, status=1)
    results = compare(sweep / "results.parquet", sweep / "results.csv")
    assert list(results["status"]) == ["failed", "ok", "ok"] and set(results["seed"]) == {seed}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder))
    print("tables: pandas, polars and DuckDB read what export writes")
