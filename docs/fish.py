"""Draws fish.png: the speed of one porgy that a hammerhead meets, for several masses and approaches.

Usage: python docs/fish.py target/release/sillage
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

SCENE = Path(__file__).parent.parent / "scenes" / "porgy.toml"
COLOURS = ["#009e73", "#0072b2", "#d55e00"]
ALONE = [
    "world.dt=0.01",
    "run.ticks=600",
    "record={ metrics = { every = 1 } }",
    "expect={}",
    "actors.turtle.count=0",
    "actors.porgy.count=1",
    "actors.porgy.at=[20, 10, 8]",
    "actors.porgy.heading=[1, 0, 0]",
    "actors.porgy.params.whim=0",
]
APPROACHES = {"ahead": (7, 0), "the side": (4, 6), "behind": (-6, 0)}


def speeds(mass: float, approach: str) -> "pd.Series[float]":
    x, y = APPROACHES[approach]
    changes = [
        *ALONE,
        f"actors.porgy.mass={mass}",
        f"actors.hammerhead.at=[{20 + x}, {10 + y}, 8]",
        f"actors.hammerhead.heading=[{-x}, {-y}, 0]",
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.argv[1], "run", str(SCENE), "--out", folder, "--no-picture"]
        command += [f"--set={change}" for change in changes]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        metrics = pd.read_parquet(Path(folder) / "metrics")
    return metrics.set_index("time")["speed"]


def main() -> None:
    figure, (masses, approaches) = plt.subplots(
        1, 2, figsize=(9, 3.5), sharey=True, layout="constrained"
    )
    for mass, colour in zip([0.5, 1, 2], COLOURS):
        masses.plot(speeds(mass, "ahead").loc[:4], color=colour, label=f"{mass} kg")
        masses.axhline(4 * (mass / 4) ** 0.5 + 0.5, color=colour, linestyle=":", linewidth=1)
    masses.plot([], [], ":", color="black", linewidth=1, label="equation 11")
    for approach, colour in zip(APPROACHES, ["#0072b2", "#cc79a7", "#e69f00"]):
        approaches.plot(speeds(1, approach), color=colour, label=f"from {approach}")
    masses.set(title="Met from ahead", ylabel="the prey's speed, m/s", ylim=(0, 3.6))
    approaches.set(title="At 1 kg")
    masses.legend(frameon=False, loc="lower right", fontsize=9)
    approaches.legend(frameon=False, loc="upper right", fontsize=9)
    for axes in (masses, approaches):
        axes.set(xlabel="seconds")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)


if __name__ == "__main__":
    main()
