"""Runs the reef for 100,000 ticks on five seeds. Four must keep every species, and on each the peak
of memory at the end must be within a tenth of that after the first third. Linux only.

Usage: python3 .ci/reef.py target/release/sillage
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SCENE = Path(__file__).parent.parent / "scenes" / "reef.toml"
SPECIES = ["plankton", "coral", "angler", "damsel", "sardine", "shark"]
TICKS, SEEDS, ENOUGH, GROWTH = 100_000, range(1, 6), 4, 1.1


def peaks_of(process: "subprocess.Popen[bytes]") -> list[float]:
    """The peak of its resident memory so far, in megabytes, at even steps until it ends."""
    peaks: list[float] = []
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peaks += [int(line.split()[1]) * 1024 / 1e6 for line in status if line.startswith("VmHWM")]
        time.sleep(0.1)
    return peaks


def run(seed: int) -> tuple[bool, bool]:
    """Says whether every species lasted, and whether memory stayed flat."""
    changes = ["record=false"] + [
        f"metrics.least_{kind}='if now == 0 then {kind}s else min(last.least_{kind}, {kind}s)'"
        for kind in SPECIES
    ]
    command = [sys.argv[1], "run", str(SCENE), f"--ticks={TICKS}", f"--seed={seed}", "--threads=1"]
    command += ["--json", "--no-picture", *(f"--set={change}" for change in changes)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, "--out", folder], stdout=subprocess.PIPE) as process,
    ):
        peaks = peaks_of(process)
        output = process.communicate()[0]
    if process.returncode != 0:
        sys.exit(f"seed {seed} ended with status {process.returncode}: {output.decode()}")
    report = json.loads(output)
    least = {kind: int(report["metrics"][f"least_{kind}"]) for kind in SPECIES}
    early, late = peaks[len(peaks) // 3], peaks[-1]
    print(f"seed {seed}: at the least {least}; {early:.1f} MB, then {late:.1f} MB", flush=True)
    return report["ticks"] == TICKS and min(least.values()) > 0, late <= GROWTH * early


def main() -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        lasted, flat = zip(*pool.map(run, SEEDS))
    print(f"{sum(lasted)} of {len(SEEDS)} seeds kept every species; {sum(flat)} had flat memory")
    return 0 if sum(lasted) >= ENOUGH and all(flat) else 1


if __name__ == "__main__":
    sys.exit(main())
