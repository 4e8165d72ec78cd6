"""Reads each export with another program, and compares it with the run's own table."""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from glb import Array, Glb, forward, z_up
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Gf, Usd, UsdGeom, UsdShade
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLPolyDataReader

HERE = Path(__file__).parent
TICKS, DT, VOXEL = 12, 0.25, 0.5
WORLD = np.array([12, 10, 8])

# By id.
Rows = dict[int, dict[str, str]]
# By tick.
Truth = list[Rows]


def sillage(*arguments: object) -> Any:
    command = [sys.argv[1], *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def columns(rows: Rows, *names: str) -> Array:
    return np.array([[float(rows[id][name]) for name in names] for id in sorted(rows)])


def read_truth(run: Path) -> Truth:
    sillage("export", run, "-o", run / "truth.csv")
    truth: Truth = [{} for _ in range(TICKS + 1)]
    for row in csv.DictReader((run / "truth.csv").read_text().splitlines()):
        truth[int(row["tick"])][int(row["id"])] = row
    assert set(truth[0]) - set(truth[-1]) and set(truth[-1]) - set(truth[0]), "no churn"
    return truth


def check_solid(triangles: Array, low: list[float], high: list[float], volume: float) -> None:
    """A mirror image has another box, or else its faces turned inward and a negative volume."""
    assert_allclose(triangles.min(axis=(0, 1)), low)
    assert_allclose(triangles.max(axis=(0, 1)), high)
    assert_allclose(np.linalg.det(triangles).sum() / 6, volume)


def check_solids(cube: Array, tripod: Array, slider: Array, tick: int) -> None:
    check_solid(cube, [1, 2, 3], [2, 3, 4], 1)
    check_solid(tripod, [3, 4, 1], [6, 6, 2], 10 * VOXEL**3)
    corners = set(map(tuple, tripod.reshape(-1, 3)))
    assert {(6, 4, 1), (3, 6, 1), (3, 4, 2)} <= corners and (6, 6, 1) not in corners
    if tick % 2 == 0:
        check_solid(slider, [1 + tick / 4, 8, 0], [2 + tick / 4, 9, 1], 1)


def check_heading(found: Array, row: dict[str, str]) -> None:
    velocity = np.array([float(row[name]) for name in ("vx", "vy", "vz")])
    if velocity.any():
        assert_allclose(found, velocity / np.linalg.norm(velocity), atol=3e-3)


def check_usd(run: Path, truth: Truth, up: str, every: int, fps: float | None) -> None:
    rate = ["--fps", fps] if fps else []
    sillage("export", run, "-o", run / f"{up}.usda", "--up", up, "--every", every, *rate)
    stage = Usd.Stage.Open(str(run / f"{up}.usda"))
    frames_a_second = fps or 1 / (DT * every)
    assert UsdGeom.GetStageUpAxis(stage) == up.upper()
    assert UsdGeom.GetStageMetersPerUnit(stage) == 1
    assert stage.GetTimeCodesPerSecond() == stage.GetFramesPerSecond() == frames_a_second
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (0, TICKS // every)
    actors = UsdGeom.PointInstancer.Get(stage, "/World/Actors")
    kinds = [stage.GetPrimAtPath(it).GetName() for it in actors.GetPrototypesRel().GetTargets()]

    glass = UsdShade.MaterialBindingAPI(stage.GetPrimAtPath("/World/Solids/solid_1"))
    surface = glass.ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
    assert surface.GetInput("opacity").Get() == 0.25

    def upright(points: Any) -> Array:
        array = np.array(points, dtype=np.float64)
        return z_up(array) if up == "y" else array

    def solid(number: int, frame: int) -> Array:
        mesh = UsdGeom.Mesh.Get(stage, f"/World/Solids/solid_{number}")
        assert set(mesh.GetFaceVertexCountsAttr().Get(frame)) == {4}
        quads = np.array(mesh.GetFaceVertexIndicesAttr().Get(frame)).reshape(-1, 4)
        points = upright(mesh.GetPointsAttr().Get(frame))
        return np.array(points[quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)])

    for frame, rows in enumerate(truth[::every]):
        check_solids(solid(0, frame), solid(1, frame), solid(2, frame), frame * every)
        assert list(actors.GetIdsAttr().Get(frame)) == sorted(rows)
        found = [kinds[index] for index in actors.GetProtoIndicesAttr().Get(frame)]
        assert found == [rows[id]["kind"] for id in sorted(rows)]
        poses = actors.ComputeInstanceTransformsAtTime(frame, frame)
        places = upright([pose.ExtractTranslation() for pose in poses])
        assert_allclose(places, columns(rows, "x", "y", "z"), atol=1e-5)
        for pose, id in zip(poses, sorted(rows), strict=True):
            check_heading(upright(pose.TransformDir(Gf.Vec3d(2, 0, 0))), rows[id])
        if frame < TICKS // every:
            check_motion(actors, frame, rows, truth[(frame + 1) * every], upright)


def check_motion(
    actors: Any, frame: int, rows: Rows, later: Rows, upright: Callable[[Any], Array]
) -> None:
    """Just before the next frame, each actor has all but reached its next place and heading."""
    poses = actors.ComputeInstanceTransformsAtTime(frame + 0.9999, frame)
    for pose, id in zip(poses, sorted(rows), strict=True):
        goal = later.get(id, rows[id])
        miss = upright(pose.ExtractTranslation()) - columns({id: goal}, "x", "y", "z")[0]
        assert_allclose((miss + WORLD / 2) % WORLD - WORLD / 2, 0, atol=1e-3)
        check_heading(upright(pose.TransformDir(Gf.Vec3d(2, 0, 0))), goal)


def check_usd_between_frames(folder: Path) -> None:
    """A kind whose name USD does not take turns and drifts, up to a tick between two frames."""
    (folder / "spin.act").write_text("Spin = steer!(rotate(heading, 20deg)).tick.Spin")
    scene = folder / "spin.toml"
    scene.write_text(
        "world.size = [90, 90]\nwind.velocity = [0, 3]\nrun.ticks = 5\n"
        'actors."spore½" = { spec = "spin.act", at = [9, 9], heading = [1, 0], drift = 1 }',
        encoding="utf-8",
    )
    sillage("export", scene, "-o", folder / "spin.usda", "--every", 2)
    stage = Usd.Stage.Open(str(folder / "spin.usda"))
    actors = UsdGeom.PointInstancer.Get(stage, "/World/Actors")
    (prototype,) = actors.GetPrototypesRel().GetTargets()
    assert stage.GetPrimAtPath(prototype).GetDisplayName() == "spore½"
    assert stage.GetEndTimeCode() == 3
    for time in np.arange(0, 3.25, 0.25):
        tick = min(2 * time, 5)
        (pose,) = actors.ComputeInstanceTransformsAtTime(time, time)
        assert_allclose(pose.ExtractTranslation(), [9, 9 + 3 * tick, 0], atol=1e-4)
        way = pose.TransformDir(Gf.Vec3d(1, 0, 0))
        assert_allclose(np.degrees(np.arctan2(way[1], way[0])), 20 * tick, atol=0.2)


def check_old_run(folder: Path) -> None:
    """It is played from its table, which lacks some actors and has uneven frames."""
    run = HERE.parent / "data/format-1/sampled"
    for extension in ("csv", "glb"):
        sillage("export", run, "-o", folder / f"old.{extension}")
    validate_glb(folder / "old.glb")
    glb = Glb(folder / "old.glb")
    rows = list(csv.DictReader((folder / "old.csv").read_text().splitlines()))
    assert {row["tick"] for row in rows} == {"0", "5", "10", "12"}
    for row in rows:
        node = glb.shown(float(row["time"]))[f"{row['kind']} {row['id']}"]
        place = z_up(glb.value(node, "translation", float(row["time"])))
        assert_allclose(place, [float(row[axis]) for axis in "xyz"], atol=1e-5)


def validate_glb(path: Path) -> None:
    subprocess.run(["node", HERE.parent / "browser/validate-gltf.js", path], check=True)


def check_glb(run: Path, truth: Truth) -> None:
    sillage("export", run, "-o", run / "a.glb")
    validate_glb(run / "a.glb")
    glb, crossings = Glb(run / "a.glb"), 0
    for tick, rows in enumerate(truth):
        time, nodes = tick * DT, glb.shown(tick * DT)
        cube, tripod, slider = (glb.triangles(nodes.pop(f"solid_{at}")) for at in range(3))
        check_solids(cube, tripod, slider, tick)
        assert set(nodes) == {f"{row['kind']} {id}" for id, row in rows.items()}
        for id, place in zip(sorted(rows), columns(rows, "x", "y", "z"), strict=True):
            node = nodes[f"{rows[id]['kind']} {id}"]
            assert_allclose(z_up(glb.value(node, "translation", time)), place, atol=1e-5)
            check_heading(z_up(forward(glb.value(node, "rotation", time))), rows[id])
            midway = z_up(glb.value(node, "translation", time + DT / 2))
            assert np.linalg.norm(midway - place) < 0.3, "it streaks across the world"
            crossings += midway[0] > 12
    assert crossings > 0


def read_vtk(reader: Any, path: Path) -> Any:
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def check_image(image: Any, summary: Any) -> Array:
    def at(name: str, point: list[float]) -> float:
        cell = [0, 0, 0]
        assert image.ComputeStructuredCoordinates(point, cell, [0.0, 0.0, 0.0])
        return float(image.GetCellData().GetArray(name).GetTuple1(image.ComputeCellId(cell)))

    assert image.GetBounds() == (0, 12, 0, 10, 0, 8)
    assert (at("is solid", [1.2, 2.2, 3.2]), at("is solid", [2.2, 1.2, 3.2])) == (1, 0)
    assert_allclose(at("musk", [9.75, 2.25, 4.25]), summary["probes"]["beside"], rtol=1e-6)
    musk = np.array(vtk_to_numpy(image.GetCellData().GetArray("musk")), dtype=np.float64)
    assert_allclose(musk.sum() * VOXEL**3, summary["scents"]["musk"]["present"], rtol=1e-6)
    return musk


def check_vtk_and_npy(run: Path, truth: Truth, summary: Any) -> None:
    sillage("export", run, "-o", run / "a.vti")
    musk = check_image(read_vtk(vtkXMLImageDataReader(), run / "a.vti"), summary)

    said = sillage("export", run, "-o", run / "a.npy", "--scent", "musk")
    array = np.load(run / "a.npy")
    assert (array.shape, array.dtype) == ((24, 20, 16), np.float32)
    assert (said["origin"], said["voxel"]) == ([0, 0, 0], VOXEL)
    assert np.unravel_index(array.argmax(), array.shape) == (18, 4, 10)
    assert_array_equal(array.ravel(order="F"), musk)

    sillage("export", run, "-o", run / "a & b.pvd", "--every", 4)
    parts = ElementTree.parse(run / "a & b.pvd").iter("DataSet")
    files = {(float(it.attrib["timestep"]), it.attrib["name"]): it.attrib["file"] for it in parts}
    assert len(files) == 8
    check_image(read_vtk(vtkXMLImageDataReader(), run / files[3, "voxels"]), summary)
    for second, rows in enumerate(truth[::4]):
        actors = read_vtk(vtkXMLPolyDataReader(), run / files[second, "actors"])
        ids, velocities, ages = (
            vtk_to_numpy(actors.GetPointData().GetArray(name)) for name in ("id", "velocity", "age")
        )
        assert list(ids) == sorted(rows) and actors.GetNumberOfVerts() == len(rows)
        assert_array_equal(vtk_to_numpy(actors.GetPoints().GetData()), columns(rows, "x", "y", "z"))
        assert_allclose(velocities, columns(rows, "vx", "vy", "vz"), atol=1e-6)
        assert_array_equal(ages, [float(rows[id]["age"] or "nan") for id in sorted(rows)])


def check_edge_cases(folder: Path) -> None:
    """A scene with nothing in it, and a plane without bounds whose scent lies below the origin."""
    scene = folder / "bare.toml"
    scene.write_text("run.ticks = 2")
    for extension in ("glb", "usda", "pvd"):
        sillage("export", scene, "-o", folder / f"bare.{extension}")
    validate_glb(folder / "bare.glb")
    stage = Usd.Stage.Open(str(folder / "bare.usda"))
    assert stage.GetDefaultPrim()
    nobody = read_vtk(vtkXMLPolyDataReader(), folder / "bare_frames/actors_0000002.vtp")
    assert nobody.GetNumberOfPoints() == 0 and nobody.GetPointData().HasArray("id")

    scene.write_text(
        "world.dimensions = 2\nrun.ticks = 3\nscents.a = {}\n"
        'sources = [{ scent = "a", at = [-7.5, 20.5], amount = 1 }]'
    )
    origin = sillage("export", scene, "-o", folder / "plane.npy")["origin"]
    array = np.load(folder / "plane.npy")
    assert_array_equal(np.add(np.unravel_index(array.argmax(), array.shape), origin[:2]), [-8, 20])


def check_drivers(folder: Path) -> None:
    """Vars of each sort, two kinds that disagree on one, and names that USD would misread."""
    (folder / "a.act").write_text(
        "enum Mood = {calm, cross}\nvar mood = calm\nvar scale = 1.5\nvar é = 2\n"
        "var way = [1.0, 2.0, 3.0]\nvar tally = array(7 + i for i in 0..1)\nvar mate = nobody\n"
        "Wait = tick.Walk\nWalk = set(mood: cross, mate: self).move!([0.83, 0, 0]).tick.Walk",
        encoding="utf-8",
    )
    (folder / "b.act").write_text("var way = true\nvar scale = 4.0\nSit = tick.Sit")
    scene = folder / "drivers.toml"
    scene.write_text(
        "world.size = [20, 20, 9]\nrun.ticks = 5\nwater.level = 6\n"
        'actors.a = { spec = "a.act", at = [2, 2, 2], shape = "walker", length = 2 }\n'
        'actors.b = { spec = "b.act", at = [9, 9, 2] }\n'
        "cameras.'1 \"x\"'.keyframes = [{ time = 0, at = [1, 2, 3] }, { time = 5, angle = 1 }]"
    )
    sillage("export", scene, "-o", folder / "drivers.usda", "--up", "y")
    stage = Usd.Stage.Open(str(folder / "drivers.usda"))
    primvars = UsdGeom.PrimvarsAPI(stage.GetPrimAtPath("/World/Actors")).GetAuthoredPrimvars()
    assert {it.GetInterpolation() for it in primvars} == {"vertex"}
    found = {it.GetPrimvarName(): np.array(it.Get(5)).tolist() for it in primvars}
    named = {it.GetPrimvarName(): it.GetAttr().GetCustomDataByKey("names") for it in primvars}
    assert [named["sillage:state"][it] for it in found.pop("sillage:state")] == ["Walk", "Sit"]
    assert list(named["mood"]) == ["calm", "cross"]
    # Four ticks of 0.83 m are two strides of a walker who is 2 m tall.
    assert_allclose(found.pop("sillage:phase")[0], 2, atol=1e-5)
    assert found == {
        "mood": [1, 0],
        "scale_": [1.5, 4],
        "_": [2, 0],
        "way": [[1, 3, -2], [0, 0, 0]],
        "way_b": [0, 1],
        "tally_0": [7, 0],
        "tally_1": [8, 0],
        "mate": [0, -1],
    }, found
    (prim,) = stage.GetPrimAtPath("/World/Cameras").GetChildren()
    frustum = UsdGeom.Camera(prim).GetCamera(5).frustum
    assert prim.GetDisplayName() == '1 "x"'
    assert_allclose(z_up(np.array(frustum.position)), [1, 2, 3])
    way = np.array([9, 8, 1.5])
    assert_allclose(z_up(np.array(frustum.ComputeViewDirection())), way / np.linalg.norm(way), 1e-5)
    assert_allclose(np.radians(frustum.GetFOV(True)), 1, 1e-5)
    water = UsdGeom.Mesh.Get(stage, "/World/Solids/water").GetPointsAttr().Get()
    assert_allclose(np.array(water)[:, 1], 6, atol=0.1)

    sillage("export", scene, "-o", folder / "drivers.glb")
    validate_glb(folder / "drivers.glb")
    root = Glb(folder / "drivers.glb").root
    (extras,) = (node["extras"] for node in root["nodes"] if node["name"] == "a 0")
    assert extras["vars"]["mate"] == [-1, -1, 0, 0, 0, 0] and extras["vars"]["é"] == [2] * 6
    assert root["scenes"][0]["extras"]["names"]["a"] == {"mood": ["calm", "cross"]}


def check_video(folder: Path) -> None:
    """An odd size, a name like an option, and a rate that is the run's own."""
    scene, video = folder / "video.toml", folder / "-a:b.mp4"
    scene.write_text(
        "world = { size = [9, 9], dt = 0.04 }\nrun.ticks = 49\n"
        'actors.a = { at = [4.5, 4.5], radius = 4, shape = "cube", colour = "#c83214" }'
    )
    sillage("render", scene, "-o", video, "--width", 101, "--height", 75)
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", str(video)]
    (stream,) = json.loads(subprocess.check_output(probe))["streams"]
    facts = [stream[key] for key in ("codec_name", "width", "height", "nb_frames", "duration")]
    assert facts == ["h264", 102, 76, "50", "2.000000"], facts
    decode = ["ffmpeg", "-v", "error", "-i", str(video), "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.check_output(decode), np.uint8).reshape(50, 76, 102, 3)
    assert_allclose(frames[-1, 37, 50].astype(int), [200, 50, 20], atol=4)


def check_jpeg_texture(folder: Path) -> None:
    paint = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=0x00ff00:size=16x16"]
    subprocess.run([*paint, "-frames:v", "1", str(folder / "skin.jpg")], check=True)
    (folder / "skin.mtl").write_text("newmtl skin\nmap_Kd skin.jpg\n")
    face = "v 0 0 0\nv 3 0 0\nv 0 3 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    (folder / "skin.obj").write_text("mtllib skin.mtl\nusemtl skin\n" + face)
    (folder / "skin.toml").write_text(
        'run.ticks = 1\nactors.a = { at = [0, 0, 0], shape = "skin.obj" }'
    )
    sillage("export", folder / "skin.toml", "-o", folder / "skin.glb")
    (material,) = Glb(folder / "skin.glb").root["materials"]
    assert_allclose(material["pbrMetallicRoughness"]["baseColorFactor"], [0, 1, 0, 1], atol=0.03)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        every_tick = ["--set", "record.every=1", "--no-picture"]
        summary = sillage("run", HERE / "scene.toml", "--out", run, *every_tick)
        truth = read_truth(run)
        check_usd(run, truth, "z", 1, None)
        check_usd(run, truth, "y", 2, 24)
        check_glb(run, truth)
        check_vtk_and_npy(run, truth, summary)
        check_edge_cases(Path(scratch))
        check_usd_between_frames(Path(scratch))
        check_old_run(Path(scratch))
        check_drivers(Path(scratch))
        check_video(Path(scratch))
        check_jpeg_texture(Path(scratch))
    print("exports: usd-core, the glTF validator, VTK and NumPy read what the run recorded")


if __name__ == "__main__":
    main()
