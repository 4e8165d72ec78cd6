"""Whether reading, checking and loading grow no faster than the input.

python3 benches/scaling.py target/release/sillage [SIZE]
"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Files = dict[str, str]
WORLD = "world.size = [1000, 1000]\n"
ACTOR = WORLD + "actors.ant.spec = 'a.act'\n"
LOAD = "run a.toml --ticks 0 --threads 1 --no-picture --out out --force"


def each(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(i) + "\n" for i in range(count))


def spec(text: str) -> Files:
    return {"a.toml": ACTOR, "a.act": text}


def ring(n: int) -> Files:
    return spec(each(n, lambda i: f"P{i} = move!([{i}, 0]).tick.P{(i + 1) % n}"))


def functions(n: int) -> Files:
    return spec(each(n, lambda i: f"fn f{i}(x) = x + {i}") + "A = tick.A")


def variables(n: int) -> Files:
    return spec(each(n // 10, lambda i: f"var v{i} = {i}") + "A = tick.A")


def mistakes(n: int) -> Files:
    return spec(each(n, lambda i: f"P{i} = tick.Q{i}"))


def params(n: int) -> Files:
    return {"a.toml": each(n // 10, lambda i: f"params.p{i} = {i}")}


def metrics(n: int) -> Files:
    return {"a.toml": each(n // 10, lambda i: f"metrics.m{i} = 'now + {i}'")}


def solids(n: int) -> Files:
    box = "[[solids]]\nshape = 'box'\nsize = [2, 2]\nat = [{}, {}]"
    return {"a.toml": WORLD + each(n, lambda i: box.format(i % 300 * 3, i // 300 * 3))}


def rows(n: int) -> Files:
    table = "x,y\n" + each(10 * n, lambda i: f"{i % 1000},{i // 1000}")
    return {"a.toml": WORLD + "actors.ant.from = 'a.csv'", "a.csv": table}


def triangles(n: int) -> Files:
    face = "v {0} {1} 0\nv {0}.9 {1} 0\nv {0} {1}.9 3\nf -1 -2 -3"
    return {"a.obj": each(10 * n, lambda i: face.format(i % 500, i // 500))}


def ccs(n: int) -> Files:
    return {"a.ccs": each(10 * n, lambda i: f"P{i} = a{i}.P{(i + 1) % (10 * n)};")}


def aut(n: int) -> Files:
    n *= 10
    return {"a.aut": f"des (0,{n},{n})\n" + each(n, lambda i: f"({i},a,{(i + 1) % n})")}


CASES: list[tuple[str, Callable[[int], Files], str, int]] = [
    ("processes, loaded", ring, LOAD, 0),
    ("processes, checked", ring, "check a.act", 0),
    ("functions", functions, "check a.act", 0),
    ("vars", variables, LOAD, 0),
    ("mistakes", mistakes, "check a.act", 2),
    ("params", params, LOAD, 0),
    ("metrics", metrics, LOAD, 0),
    ("solids", solids, LOAD, 0),
    ("rows of a CSV file", rows, LOAD, 0),
    ("triangles", triangles, "voxelize a.obj --voxel 1 --threads 1", 0),
    ("a .ccs file", ccs, "check a.ccs", 0),
    ("a .aut file", aut, "check a.aut", 0),
]


def seconds(sillage: Path, files: Files, command: str, status: int) -> float:
    """Of a core, so that other work on the machine matters little."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            [sillage, *command.split()], cwd=folder, stdout=quiet, stderr=quiet
        )
        _, ending, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(ending) != status:
        sys.exit(f"`{command}` did not end with status {status}")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    sillage = Path(sys.argv[1]).resolve()
    size = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    print("| input | ms | ms at ten times the size | ratio | ratio of bytes |")
    print("|---|---|---|---|---|")
    for name, write, command, status in CASES:
        inputs = [write(size), write(10 * size)]
        turns = [[seconds(sillage, files, command, status) for files in inputs] for _ in range(5)]
        small, large = (1e3 * statistics.median(times) for times in zip(*turns, strict=True))
        less, more = (sum(map(len, files.values())) for files in inputs)
        print(f"| {name} | {small:.0f} | {large:.0f} | {large / small:.1f} | {more / less:.1f} |")


if __name__ == "__main__":
    main()
