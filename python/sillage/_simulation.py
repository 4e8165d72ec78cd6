"""A scene being run."""

from __future__ import annotations

import json
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sillage import _native, _values
from sillage._errors import Fault, refusal, warn
from sillage._folders import Run
from sillage._values import Changes, Scene, StrPath, count, optional_count

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import ArrayLike, NDArray


class Var(NamedTuple):
    """What a var, an input or an observed quantity holds."""

    name: str
    shape: tuple[int, ...]
    """That of one actor's value: () for a number, and (2,) for a vector in a plane."""
    is_whole: bool
    """Whether it is anything but numbers or vectors. Booleans and variants count from 0."""
    range: tuple[int, int] | None
    """The least and the greatest of those whole values, if it has them."""
    is_input: bool


class Simulation:
    """A scene being run. The same scene, seed and inputs give the same bits as the command.

    A call that raises `InputError` has changed nothing. After a `Fault` in a tick, only `reset`
    lets it go on. One thread at a time may use it, and other threads run while it steps.

    >>> flock = Simulation("flocking.toml", seed=7, set={"actors.bird.count": 50})
    >>> flock.advance(10)
    >>> flock.get("bird", "position").shape
    (50, 2)
    """

    def __init__(
        self,
        scene: Scene,
        *,
        seed: int | None = None,
        ticks: int | None = None,
        set: Changes | None = None,
        threads: int | None = None,
    ) -> None:
        """Reads a scene and its specs, checks them, and sets the world up for tick 0.

        Args:
            scene: The scene's file, or texts as `from_texts` takes them.
            seed: In place of the scene's `run.seed`.
            ticks: In place of its `run.ticks`, which is how far `run` goes.
            set: Other values of the scene, by their dotted keys: `{"params.noise": 2.0}`.
            threads: One for each core by default. They change no result.
        """
        changes = _values.changes(set, seed=seed, ticks=ticks)
        if isinstance(scene, str) and "\n" in scene:
            raise refusal("this is a text, and no path", 'give it as `{"scene.toml": text}`')
        path, texts = ("", _values.texts(scene)) if isinstance(scene, Mapping) else (scene, [])
        loaded = _native.Simulation.load(path, texts, changes, optional_count(threads, "threads"))
        self._adopt(*loaded, threads)

    def _adopt(self, inner: _native.Simulation, warnings: list[str], threads: int | None) -> Self:
        self._inner = inner
        self._threads = threads
        self._stop_at_exit: weakref.finalize[..., Any] | None = None
        warn(warnings)
        return self

    @classmethod
    def _around(cls, inner: _native.Simulation, threads: int | None) -> Self:
        return cls.__new__(cls)._adopt(inner, [], threads)

    @classmethod
    def from_texts(
        cls,
        files: Mapping[str, str],
        *,
        seed: int | None = None,
        ticks: int | None = None,
        set: Changes | None = None,
        threads: int | None = None,
    ) -> Self:
        """Loads texts, each under the file name by which the others know it.

        The scene is the first whose name ends in `.toml`. Any other file that they name is read
        from the disk.
        """
        return cls(files, seed=seed, ticks=ticks, set=set, threads=threads)

    @classmethod
    def open(cls, folder: StrPath, *, threads: int | None = None) -> Self:
        """A recorded run at its last checkpoint. Nothing is written to its folder."""
        loaded = _native.Simulation.open(folder, optional_count(threads, "threads"))
        return cls.__new__(cls)._adopt(*loaded, threads)

    @classmethod
    def resume(cls, folder: StrPath, *, threads: int | None = None) -> Self:
        """Goes on with a recorded run, and goes on recording it until `close`.

        If the run was killed, the ticks after its checkpoint are run again, up to the last input
        that was logged.
        """
        path = Path(folder).absolute()
        loaded = _native.Simulation.resume(path, optional_count(threads, "threads"))
        simulation = cls.__new__(cls)._adopt(*loaded, threads)
        simulation._guard_recording()
        return simulation

    def step(self) -> None:
        """Runs one tick."""
        self._inner.advance(1)

    def advance(self, ticks: int) -> None:
        """Runs so many ticks, whatever the scene's own total and its `run.until`.

        Ctrl-C stops it between two ticks, and it can go on from there.
        """
        self._inner.advance(count(ticks, "ticks"))

    def run(self) -> None:
        """Runs the rest of the scene's ticks, or until its `run.until` holds.

        It warns of each condition of `[expect]` that has failed.
        """
        self._inner.advance(None)
        warn(self._inner.unmet_expectations())

    def measure(self, ticks: int | None = None, *, every: int = 1) -> pd.DataFrame:
        """Runs on, and gives the metrics and probes now and after every so many ticks.

        With no `ticks`, it goes as far as `run` does. The index is the tick. A vector takes the
        columns `NAME.x` to `NAME.z`, an array `NAME[0]` and on, and no value is NaN.
        """
        import pandas as pd

        if not count(every, "every"):
            raise refusal("`every` cannot be 0", "give 1 or more")
        end = None if ticks is None else self.now + count(ticks, "ticks")
        rows = {}
        while True:
            rows[self.now] = dict(self._cells())
            left = self.ticks_left if end is None else end - self.now
            if not left:
                return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="tick"))
            for _ in range(min(left, every)):
                if end is not None or self.ticks_left:
                    self.step()

    def _cells(self) -> Iterator[tuple[str, Any]]:
        for name, value, is_vector in self._inner.metrics():
            if getattr(value, "ndim", 0) == 0:
                yield name, float("nan") if value is None else value
                continue
            is_array = value.ndim > is_vector
            elements = enumerate(value) if is_array else [(0, value)]
            for index, element in elements:
                heading = f"{name}[{index}]" if is_array else name
                if is_vector:
                    yield from ((f"{heading}.{axis}", it) for axis, it in zip("xyz", element))
                else:
                    yield heading, element

    def reset(self, seed: int | None = None) -> None:
        """Goes back to tick 0, with another seed or else the same one.

        It is then as if it had been loaded anew: inputs and changes are undone. No file is read.
        """
        self._inner.reset(optional_count(seed, "seed"))

    def copy(self) -> Self:
        """A simulation in the same state, which goes its own way. It is not recorded."""
        return self._around(self._inner.copy(), self._threads)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[bytes, int | None]:
        return self._inner.to_bytes(), self._threads

    def __setstate__(self, state: tuple[bytes, int | None]) -> None:
        self._adopt(*_native.Simulation.from_bytes(*state), state[1])

    @property
    def now(self) -> int:
        """The ticks so far."""
        return self._inner.clock()[0]

    @property
    def time(self) -> float:
        """The same in seconds."""
        return self._inner.clock()[1]

    @property
    def ticks_left(self) -> int:
        """Those up to the scene's total, or 0 once its `run.until` holds."""
        return self._inner.clock()[2]

    @property
    def seed(self) -> int:
        """The one that its draws follow."""
        return self._inner.clock()[3]

    @property
    def dimensions(self) -> int:
        """2 in a plane, and 3 in a volume."""
        return self._inner.clock()[4]

    @property
    def state_hash(self) -> str:
        """A fingerprint of the whole state, as `sillage run` prints it."""
        return self._inner.state_hash()

    @property
    def kinds(self) -> dict[str, int]:
        """The number of the living of each kind."""
        return dict(self._inner.kinds())

    def vars(self, kind: str) -> dict[str, Var]:
        """The vars and the inputs of a kind, by name."""
        return {fields["name"]: Var(**fields) for fields in self._inner.vars(kind)}

    def get(self, kind: str, name: str) -> NDArray[Any]:
        """A copy of one quantity of a kind or a tag, with a row for each actor by its id.

        `name` is a var, a drawn param, `state`, or one of `id`, `kind`, `position`, `velocity`,
        `heading`, `mass`, `radius`, `bank`, `tail_beat` and `tail_phase`. A vector has two parts
        in a plane. A variant is its name, and another actor is its id, or -1 for nobody.
        """
        return self._inner.get(kind, name)

    def put(self, kind: str, name: str, values: ArrayLike, *, ids: ArrayLike | None = None) -> None:
        """Writes an `input` of a kind or a tag. It holds until it is written again.

        `values` has a row for each actor, as `get` gives them, or is one value for all. With
        `ids`, the rows are for those actors alone.
        """
        if ids is None:
            return self._inner.put(kind, name, values, None)
        import numpy as np

        listed = [count(it, "id", bits=32) for it in np.ravel(ids).tolist()]
        return self._inner.put(kind, name, values, listed)

    def set(self, changes: Changes) -> None:
        """Changes values as an event's `set` does, all at once: `{"params.noise": 2.0}`.

        It checks the scene and compiles its specs again. For a change at every tick, an `input`
        is faster.
        """
        self._inner.set(_values.changes(changes))

    def add(
        self,
        kind: str,
        count: int = 1,
        *,
        at: ArrayLike | None = None,
        region: Mapping[str, Any] | None = None,
    ) -> NDArray[np.int64]:
        """Adds actors as an event's `add` does, and gives their ids.

        They go to the kind's own place, or else `at` a point, or in a `region` such as
        `{"at": [5, 5], "radius": 2}`.
        """
        before = len(self.get(kind, "id"))
        self._inner.add(_table(kind=kind, count=count, at=at, region=region))
        return self.get(kind, "id")[before:]

    def place(
        self,
        kind: str,
        *,
        at: ArrayLike | None = None,
        region: Mapping[str, Any] | None = None,
        heading: ArrayLike | None = None,
    ) -> None:
        """Puts every actor of a kind or a tag somewhere else, as an event's `place` does."""
        self._inner.place(_table(kind=kind, at=at, region=region, heading=heading))

    def table(self, kind: str | None = None) -> pd.DataFrame:
        """The living of a kind or a tag, or else all, with the columns of a run's `final.csv`."""
        import pandas as pd

        return pd.DataFrame(self._inner.table(kind))

    def metric(self, name: str) -> Any:
        """The present value of a metric or a probe. A vector or an array is one of NumPy's.

        It raises `Fault` if there is no value, as for a share of nobody. The run can go on.
        """
        return self._inner.metric(name)

    def metrics(self) -> dict[str, Any]:
        """Every metric and probe, with None for one that has no value."""
        return {name: value for name, value, _ in self._inner.metrics()}

    def field(self, name: str) -> NDArray[Any]:
        """A scent's concentrations or a layer's values, indexed `[x, y, z]`, or `[x, y]` in a plane.

        It covers the whole world, or without bounds the box around all that is in it.
        """
        return self._inner.field(name)[0]

    def field_axes(self, name: str) -> Sequence[NDArray[np.float64]]:
        """For each axis of that array, the centres of its voxels in metres."""
        import numpy as np

        values, origin, voxel = self._inner.field(name)
        return [low + voxel * (np.arange(size) + 0.5) for low, size in zip(origin, values.shape)]

    def links(self, name: str) -> NDArray[np.int64]:
        """A row for each link of this name, with the ids of its source and its target."""
        return self._inner.links(name)

    def summary(self) -> dict[str, Any]:
        """The results so far, as `sillage run --json` prints them."""
        results: dict[str, Any] = json.loads(self._inner.summary())
        return results

    def picture(self) -> NDArray[np.uint8]:
        """The world as it is now: rows from the top, of red, green and blue."""
        return self._inner.picture()

    def record(self, folder: StrPath, *, force: bool = False) -> Self:
        """Writes a run's folder from here to `close`, with a log of every input and change.

        The command can view, export, resume and fork that folder, and `Run` opens it. The
        simulation must be as it was loaded or reset. `force` removes an earlier run there.

        >>> with Simulation("bugs.toml").record("runs/bugs") as bugs:
        ...     bugs.put("bug", "action", [1, 0])
        ...     bugs.advance(40)
        """
        self._inner.record(Path(folder).absolute(), force)
        self._guard_recording()
        return self

    def _guard_recording(self) -> None:
        """Python does not free every object as it exits, and the run would have no checkpoint."""
        self._stop_at_exit = weakref.finalize(self, self._inner.close, False)

    def close(self) -> None:
        """Ends the recording, if there is one. The run counts as finished at this tick."""
        self._close(is_finished=True)

    def _close(self, *, is_finished: bool) -> None:
        self._inner.close(is_finished)
        if self._stop_at_exit:
            self._stop_at_exit.detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception: type[BaseException] | None, *_: object) -> None:
        """After an exception the run counts as stopped, and can be resumed."""
        self._close(is_finished=exception is None)

    def __repr__(self) -> str:
        kinds = "".join(f", {living} {kind}" for kind, living in self.kinds.items())
        return f"<Simulation at tick {self.now}, seed {self.seed}{kinds}>"

    def _repr_png_(self) -> bytes | None:
        try:
            return self._inner.png()
        except Fault:
            return None


def _table(**entries: object) -> str:
    return _values.toml({key: value for key, value in entries.items() if value is not None})


def run(
    scene: Scene,
    out: StrPath,
    *,
    seed: int | None = None,
    ticks: int | None = None,
    set: Changes | None = None,
    threads: int | None = None,
    force: bool = False,
) -> Run:
    """Runs a scene to its end and writes the folder `out`, as `sillage run` does.

    The other arguments are those of `Simulation`. `force` removes an earlier run in that folder.
    """
    simulation = Simulation(scene, seed=seed, ticks=ticks, set=set, threads=threads)
    with simulation.record(out, force=force):
        simulation.run()
    return Run(out)
