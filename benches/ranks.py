"""A run on several MPI ranks against one process: speed, memory, balance and traffic.

cargo build --release --features mpi
python3 benches/ranks.py target/release/sillage [WORD]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SCENES = Path(__file__).resolve().parent.parent / "scenes" / "bench"
MPIRUN = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]


@dataclass
class Run:
    report: dict[str, Any]
    # Of the largest process.
    peak_bytes: int


@dataclass
class Bench:
    sillage: Path

    def run(self, scene: str, ranks: int, threads: int, ticks: int, birds: int) -> Run:
        launcher = [*MPIRUN, "-n", str(ranks)] if ranks > 1 else []
        if launcher and os.geteuid() == 0:
            launcher.append("--allow-run-as-root")
        flags = f"--ticks {ticks} --threads {threads} --set params.birds={birds}".split()
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as printed:
            command = [str(self.sillage), "run", str(SCENES / scene), *flags, "--out", folder]
            child = subprocess.Popen(
                [*launcher, *command, "--no-picture", "--json"], stdout=printed
            )
            _, ending, usage = os.wait4(child.pid, 0)
            if os.waitstatus_to_exitcode(ending) != 0:
                sys.exit(f"{scene} failed on {ranks} ranks")
            printed.seek(0)
            return Run(json.load(printed), usage.ru_maxrss * 1024)

    def pair(self, scene: str, ranks: int, ticks: int, birds: int) -> tuple[Run, Run]:
        """One process on two threads, and then ranks of one thread each."""
        alone = self.run(scene, 1, 2, ticks, birds)
        shared = self.run(scene, ranks, 1, ticks, birds)
        if len(shared.report.get("ranks", [])) != ranks:
            sys.exit("the ranks did not share the run; build with `--features mpi`")
        if alone.report["state_hash"] != shared.report["state_hash"]:
            sys.exit(f"{scene} has another hash on {ranks} ranks")
        return alone, shared


def speed(bench: Bench) -> bool:
    pairs = [bench.pair("flocking.toml", 2, 100, 1_000_000) for _ in range(3)]
    seconds = [[run.report["step_seconds"] for run in pair] for pair in pairs]
    for alone, shared in seconds:
        print(f"  {alone:.2f} s in one process, {shared:.2f} s on 2 ranks")
    ratio = statistics.median(alone / shared for alone, shared in seconds)
    print(f"  {ratio:.2f} of the speed; the target is at least 0.8")
    return bool(ratio >= 0.8)


def memory(bench: Bench) -> bool:
    alone, shared = (run.peak_bytes for run in bench.pair("flocking.toml", 4, 10, 4_000_000))
    print(f"  {alone / 2**20:.0f} MiB in one process, {shared / 2**20:.0f} MiB in the largest of 4")
    print(f"  {shared / alone:.2f} of the memory; the target is under 0.4")
    return shared < 0.4 * alone


def balance(bench: Bench) -> bool:
    _, shared = bench.pair("roost.toml", 8, 300, 40_000)
    uneven = shared.report["most_uneven"]
    print(f"  at most {uneven:.2f} of an even share on 8 ranks; the target is at most 1.5")
    return bool(uneven <= 1.5)


def traffic(bench: Bench) -> bool:
    """The mean over the ranks, in ticks 21 to 60."""
    print("| scene | birds | ranks | ghosts | exchanges | messages | bytes |")
    print("|---|---|---|---|---|---|---|")
    cases = [("flocking.toml", 2), ("flocking.toml", 4), ("flocking.toml", 8)]
    for scene, ranks in [*cases, ("flocking-3d.toml", 8)]:
        birds = ranks * 1_000_000
        early, late = (bench.run(scene, ranks, 1, it, birds).report["ranks"] for it in (20, 60))
        cells = [statistics.mean(rank["ghosts"] for rank in late)]
        for key in ("exchanges", "messages", "bytes"):
            counts = (after[key] - before[key] for before, after in zip(early, late, strict=True))
            cells.append(statistics.mean(counts) / 40)
        print(f"| {scene} | {birds:,} | {ranks} | {' | '.join(f'{it:,.0f}' for it in cells)} |")
    return True


def main() -> None:
    bench = Bench(Path(sys.argv[1]).resolve())
    word = sys.argv[2] if len(sys.argv) > 2 else ""
    missed = []
    for row in (speed, memory, balance, traffic):
        if word in row.__name__:
            print(row.__name__, flush=True)
            if not row(bench):
                missed.append(row.__name__)
    if missed:
        sys.exit(f"missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
