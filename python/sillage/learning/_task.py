"""What makes a scene a problem to learn."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from numpy.typing import ArrayLike

from sillage._values import Changes, Scene


@dataclass(frozen=True)
class Task:
    """A scene, and the names in it that a learner deals with.

    An episode is a run of the scene. It is terminated when no agent is left or `run.until` holds,
    and truncated at `run.ticks`.

    >>> task = Task("garden.toml", "beetle", observe=["smell", "heading"], reward="gain")
    """

    scene: Scene
    """The scene's file, or texts by their file names."""
    kind: str
    """The kind or the tag whose actors are the agents."""
    _: KW_ONLY
    observe: str | Sequence[str]
    """Vars, fields of the body such as `position`, or metrics. They make one flat float32 array."""
    reward: str
    """A var, or else a metric, that is one number. It is added up over the ticks of a step."""
    inputs: str | Sequence[str] = ()
    """The inputs that an action writes. By default they are all of the kind's."""
    bounds: Mapping[str, tuple[ArrayLike, ArrayLike]] = field(default_factory=dict)
    """The least and the greatest of an input or an observed name, for the spaces.

    By default an input of numbers goes from -1 to 1. Nothing is clipped to them.
    """
    agents: int | None = None
    """The slots for agents in a world. Actors without one keep the first values of their inputs.

    By default there is one for each actor at the start, or where more may be born, four times as
    many and 16.
    """
    ticks_per_step: int = 1
    """For how many ticks an action holds."""
    ticks: int | None = None
    """The length of an episode, in place of the scene's `run.ticks`."""
    set: Changes | None = None
    """Other values of the scene, by their dotted keys."""
