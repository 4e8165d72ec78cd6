"""Opens a ten-second shot in Blender, as USD and as glTF, and compares it with the run's own table.

python shot_in_blender.py SILLAGE [FOLDER]

The Python needs `bpy`. Given a folder, it keeps its files there, with a frame that Blender drew.
"""

import csv
import math
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
import models
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

FPS, BIRDS = 24, 2000
# The crane's keyframes, by frame: where it stands, what it looks at, and its angle in degrees.
CRANE = {
    0: ((44, 8, 5), (24, 30, 10), 40),
    120: ((90, 21, 7), (70, 33, 10), 50),
    240: ((140, 10, 24), (112, 33, 11), 35),
}

# By tick, in the order of the ids.
Truth = dict[int, list[dict[str, str]]]


def sillage(*arguments: object) -> None:
    subprocess.run([sys.argv[1], *map(str, arguments)], check=True, stdout=subprocess.PIPE)


def start_afresh() -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.render.resolution_x, scene.render.resolution_y = FPS, 960, 540
    return scene


def vector(row: dict[str, str], prefix: str = "") -> Any:
    return Vector([float(row[prefix + axis]) for axis in "xyz"])


def evaluated(name: str) -> Any:
    return bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())


def check_cameras(frame: int, rows: list[dict[str, str]]) -> None:
    scene, (at, towards, degrees) = bpy.context.scene, CRANE[frame]
    crane = evaluated("crane")
    assert (crane.matrix_world.translation - Vector(at)).length < 1e-3
    # A point that is half the angle above what it looks at is at the top of the picture.
    way = Vector(towards) - Vector(at)
    up = way.cross(Vector((0, 0, 1))).cross(way).normalized()
    top = Vector(towards) + up * way.length * math.tan(math.radians(degrees / 2))
    seen = world_to_camera_view(scene, crane, top)
    assert abs(seen.x - 0.5) < 2e-3 and abs(seen.y - 1) < 2e-3, (frame, seen)
    flock = sum((vector(row) for row in rows), Vector()) / len(rows)
    seen = world_to_camera_view(scene, evaluated("chase"), flock)
    assert abs(seen.x - 0.5) < 2e-3 and abs(seen.y - 0.5) < 2e-3 and seen.z > 0, (frame, seen)


def check_set(frame: int) -> None:
    valley, sails = evaluated("mesh_0"), evaluated("mesh_1")
    assert len(valley.data.polygons) == 2 * len(list(models.valley()))
    colours = {tuple(it.color[:3]) for it in valley.data.color_attributes[0].data}
    for name in ("grass", "stone", "brick"):
        assert min(math.dist(it, models.COLOURS[name]) for it in colours) < 0.01, name
    # The tip of the first sail, half a turn on at each of these frames.
    tip = sails.matrix_world @ sails.data.vertices[1].co
    assert (tip - Vector((84, 46 + 4 * (-1) ** (frame // 120), 14))).length < 1e-3, tip


def check_bird(matrix: Any, mesh: Any, row: dict[str, str]) -> None:
    """Its own mesh, at its own size, with its beak ahead."""
    beak = matrix @ mesh.vertices[0].co - vector(row)
    assert abs(beak.dot(vector(row, "h")) - models.BIRD_LENGTH / 2) < 2e-3, (beak, row)


def check_usd(path: Path, truth: Truth) -> None:
    scene = start_afresh()
    bpy.ops.wm.usd_import(filepath=str(path))
    assert (scene.frame_start, scene.frame_end) == (0, 10 * FPS)
    phases = []
    for frame in CRANE:
        scene.frame_set(frame)
        rows = truth[frame]
        check_cameras(frame, rows)
        check_set(frame)
        everything = bpy.context.evaluated_depsgraph_get().object_instances
        birds = (it for it in everything if it.is_instance and it.object.type == "MESH")
        for bird, row in zip(birds, rows, strict=True):
            check_bird(bird.matrix_world, bird.object.data, row)
        carried = evaluated("Vars").data.attributes
        assert [it.value for it in carried["neighbours"].data] == [
            int(it["neighbours"]) for it in rows
        ]
        for course, row in zip(carried["course"].data, rows, strict=True):
            assert (course.vector - vector(row, "course.")).length < 1e-5
        states = {
            (it.value, row["state"])
            for it, row in zip(carried["sillage:state"].data, rows, strict=True)
        }
        assert len(states) == len(dict(states)) == len({row["state"] for row in rows}), states
        phases.append(carried["sillage:phase"].data[7].value)
    assert abs(phases[2] - phases[0] - 33) < 1e-3, phases


def check_glb(path: Path, truth: Truth) -> None:
    scene = start_afresh()
    bpy.ops.import_scene.gltf(filepath=str(path))
    for frame in CRANE:
        scene.frame_set(frame)
        check_cameras(frame, truth[frame])
        check_set(frame)
        for row in truth[frame]:
            bird = bpy.data.objects[f"starling {row['id']}"]
            check_bird(bird.matrix_world, bird.data, row)
            assert bird["vars"]["neighbours"][frame] == int(row["neighbours"])
            assert scene["states"][bird["state"][frame]] == row["state"]
            assert abs(bird["phase"][frame] - bird["phase"][0] - 3.3 * frame / FPS) < 1e-3


def draw(path: Path) -> None:
    scene = bpy.context.scene
    scene.camera = bpy.data.objects["crane"]
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.45, 0.6, 0.9, 1)
    bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0.3, 0))
    bpy.context.object.data.energy = 3
    scene.render.engine, scene.render.filepath = "CYCLES", str(path)
    scene.cycles.samples, scene.cycles.use_denoising = 8, False
    scene.frame_set(132)
    bpy.ops.render.render(write_still=True)


def main(folder: Path, draws: bool) -> None:
    shutil.copytree(Path(__file__).parent / "shot", folder, dirs_exist_ok=True)
    models.write_all(folder)
    run = folder / "run"
    sillage("run", folder / "scene.toml", "--out", run, "--force", "--set=record.every=120")
    for extension in ("csv", "usda", "glb"):
        sillage("export", run, "-o", folder / f"shot.{extension}")
    truth: Truth = defaultdict(list)
    rows = csv.DictReader((folder / "shot.csv").read_text().splitlines())
    for row in sorted(rows, key=lambda row: int(row["id"])):
        truth[int(row["tick"])].append(row)
    assert all(len(truth[frame]) == BIRDS for frame in CRANE)
    assert len({row["state"] for row in truth[240]}) > 1
    for extension, check in [("usda", check_usd), ("glb", check_glb)]:
        check(folder / f"shot.{extension}", truth)
        if draws:
            draw(folder / f"{extension}.png")
    print(f"Blender {bpy.app.version_string} opens the shot with its set, cameras and vars")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(*sys.argv[2:] or [scratch]).resolve(), draws=len(sys.argv) > 2)
