"""Checks on five seeds that food and predation set the reef's numbers. Linux only.

On four seeds every kind must last, each kind of prey must rise by half without predators, and every
kind must last with the caps doubled. On all five, the peak of memory at the end must be within a
tenth of that after the first third.

Usage: python3 .ci/reef.py target/release/sillage [TICKS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

SCENE = Path(__file__).parent.parent / "scenes" / "reef.toml"
KINDS = tomllib.loads(SCENE.read_text())["actors"]
PREY, PREDATORS = ["damsel", "sardine"], ["angler", "shark"]
TICKS = int(sys.argv[2]) if len(sys.argv) > 2 else 36_000
SETTLING = 3_000  # ticks that a mean leaves out
SEEDS, ENOUGH, RISE, GROWTH = range(1, 6), 4, 1.5, 1.1


class Census(NamedTuple):
    least: dict[str, int]
    mean: dict[str, float]
    peaks: list[float]

    def __str__(self) -> str:
        return ", ".join(f"{kind} {self.mean[kind]:.1f} ({self.least[kind]})" for kind in KINDS)


def peaks_of(process: "subprocess.Popen[bytes]") -> list[float]:
    """The peak of its resident memory so far, in megabytes, at even steps until it ends."""
    peaks: list[float] = []
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peaks += [int(line.split()[1]) * 1024 / 1e6 for line in status if line.startswith("VmHWM")]
        time.sleep(0.1)
    return peaks


def run(seed: int, ticks: int, changes: list[str]) -> Census:
    changes = ["record=false", "expect={}", *changes]
    for kind in KINDS:
        changes += [
            f"+metrics.least_{kind}='if now == 0 then {kind}s else min(last.least_{kind}, {kind}s)'",
            f"+metrics.sum_{kind}='if now > {SETTLING} then last.sum_{kind} + {kind}s else 0'",
        ]
    command = [sys.argv[1], "run", str(SCENE), f"--ticks={ticks}", f"--seed={seed}", "--threads=1"]
    command += ["--json", "--no-picture", *(f"--set={change}" for change in changes)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, "--out", folder], stdout=subprocess.PIPE) as process,
    ):
        peaks = peaks_of(process)
        output = process.communicate()[0]
    if process.returncode != 0:
        sys.exit(f"seed {seed} ended with status {process.returncode}: {output.decode()}")
    metrics = json.loads(output)["metrics"]
    least = {kind: int(metrics[f"least_{kind}"]) for kind in KINDS}
    mean = {kind: metrics[f"sum_{kind}"] / (ticks - SETTLING) for kind in KINDS}
    return Census(least, mean, peaks)


def doubled_caps() -> list[str]:
    caps = {kind: entry["params"].get("crowd") for kind, entry in KINDS.items()}
    return [f"actors.{kind}.params.crowd={2 * cap}" for kind, cap in caps.items() if cap]


def trial(seed: int) -> tuple[bool, bool, bool, bool]:
    usual = run(seed, TICKS, [])
    safe = run(seed, 2 * SETTLING, [f"actors.{kind}.count=0" for kind in PREDATORS])
    doubled = run(seed, TICKS // 2, doubled_caps())
    early, late = usual.peaks[len(usual.peaks) // 3], usual.peaks[-1]
    print(
        f"seed {seed}, the mean (and the least); {early:.1f} MB, then {late:.1f} MB\n"
        f"  as it is:     {usual}\n  no predators: {safe}\n  caps doubled: {doubled}",
        flush=True,
    )
    return (
        all(usual.least.values()),
        all(safe.mean[kind] >= RISE * usual.mean[kind] > 0 for kind in PREY),
        all(doubled.least.values()),
        late <= GROWTH * early,
    )


def main() -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        lasted, rose, bore_it, flat = map(sum, zip(*pool.map(trial, SEEDS)))
    print(
        f"Of {len(SEEDS)} seeds, {lasted} kept every kind, {rose} had half as many prey again without "
        f"predators, {bore_it} kept every kind with the caps doubled, and {flat} had flat memory."
    )
    return 0 if min(lasted, rose, bore_it) >= ENOUGH and flat == len(SEEDS) else 1


if __name__ == "__main__":
    sys.exit(main())
