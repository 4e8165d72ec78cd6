"""Imports the exports of scene.toml into Blender, and compares them with the run's own table.

python in_blender.py SILLAGE

The Python needs `bpy`. Blender itself runs it too:
blender --background --factory-startup --python-exit-code 1 --python in_blender.py -- SILLAGE
"""

import csv
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

# The scene has four ticks to a second.
FPS = 4

# Each tick's positions, by the name of the actor.
Truth = dict[int, dict[str, Any]]


def sillage(*arguments: object) -> None:
    subprocess.run([sys.argv[-1], *map(str, arguments)], check=True, stdout=subprocess.PIPE)


def start_afresh() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS


def check_solids() -> None:
    def corners(name: str) -> set[tuple[float, ...]]:
        solid = bpy.data.objects[name]
        points = (solid.matrix_world @ vertex.co for vertex in solid.data.vertices)
        return {tuple(round(part, 4) for part in point) for point in points}

    assert corners("solid_0") == {(x, y, z) for x in (1, 2) for y in (2, 3) for z in (3, 4)}
    assert {(6, 4, 1), (3, 6, 1), (3, 4, 2)} <= corners("solid_1")
    assert (6, 6, 1) not in corners("solid_1")


def check_glb(path: Path, truth: Truth) -> float:
    start_afresh()
    # With its default shading, the importer of Debian 12 asks NumPy for a name that is gone.
    bpy.ops.import_scene.gltf(filepath=str(path), import_shading="FLAT")
    check_solids()
    worst = 0.0
    for tick, places in truth.items():
        bpy.context.scene.frame_set(tick)
        shown = {it.name: it for it in bpy.data.objects if it.scale.x and "solid" not in it.name}
        assert set(shown) == set(places), tick
        misses = (shown[name].matrix_world.translation - at for name, at in places.items())
        worst = max(worst, *(miss.length for miss in misses))
    return worst


def check_usd(path: Path, truth: Truth) -> float:
    start_afresh()
    bpy.ops.wm.usd_import(filepath=str(path))
    check_solids()
    worst = 0.0
    for tick, places in truth.items():
        bpy.context.scene.frame_set(tick)
        everything = bpy.context.evaluated_depsgraph_get().object_instances
        shown = [
            it.matrix_world.translation.copy()
            for it in everything
            if it.is_instance and it.object.type == "MESH"
        ]
        assert len(shown) == len(places), tick
        worst = max(worst, *(min((it - at).length for it in shown) for at in places.values()))
    return worst


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        sillage("run", Path(__file__).parent / "scene.toml", "--out", run, "--set=record.every=1")
        for extension in ("csv", "glb", "usda"):
            sillage("export", run, "-o", run / f"a.{extension}")
        truth: Truth = defaultdict(dict)
        for row in csv.DictReader((run / "a.csv").read_text().splitlines()):
            place = Vector([float(row[axis]) for axis in "xyz"])
            truth[int(row["tick"])][f"{row['kind']} {row['id']}"] = place
        errors = {"glb": check_glb(run / "a.glb", truth)}
        if bpy.app.build_options.usd:
            errors["usda"] = check_usd(run / "a.usda", truth)
    print(f"Blender {bpy.app.version_string}: the greatest error in metres is {errors}")
    assert max(errors.values()) < 1e-4


if __name__ == "__main__":
    main()
