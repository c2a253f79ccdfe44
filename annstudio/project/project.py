"""The project: an immutable value that every edit replaces."""

from __future__ import annotations

from dataclasses import dataclass, field

from msgspec import Struct, structs

from annstudio.data.columns import Column
from annstudio.data.series.plan import Forecasting
from annstudio.data.split import Splitting
from annstudio.data.table import Table
from annstudio.network.network import Network
from annstudio.project.start import Start
from annstudio.project.teaching.steps import Lesson
from annstudio.training.settings import Settings

PROJECT_SUFFIX = ".annproj"


class TypedWeight(Struct, frozen=True):
    """A starting weight of the first member that was set by hand. It holds while its layer's matrix has this shape."""

    layer: int
    shape: tuple[int, int]  # (neurons, inputs + 1)
    place: tuple[int, int]  # (neuron, input); the last input is the bias
    value: float


class Design(Struct, frozen=True):
    """All that decides how training goes, apart from the data."""

    columns: tuple[Column, ...]
    network: Network = Network()
    settings: Settings = Settings()
    splitting: Splitting = Splitting()
    weights: tuple[TypedWeight, ...] = ()
    forecast: Forecasting | None = None
    unusual: bool = False  # nothing is predicted: an autoencoder finds the unusual examples
    tried_on: int = 0  # how many pictures there were when it was settled whether to use a pretrained network
    start: Start | None = None

    @property
    def inputs(self) -> list[Column]:
        return [column for column in self.columns if column.role == "input"]

    @property
    def targets(self) -> list[Column]:
        return [column for column in self.columns if column.role == "target"]

    @property
    def clock(self) -> str:
        """The column along which new rows will come later, if they will."""
        return self.splitting.column if self.splitting.by == "time" else ""

    @property
    def scaled(self) -> bool:
        """Whether numbers are scaled on their way in and out."""
        return self.network.input.scaled

    def learns_like(self, other: Design) -> bool:
        """Whether they differ at most in the names of layers, and in which questions the person has answered."""
        same = structs.replace(other, network=self.network)._unasked() == self._unasked()
        return same and self.network.unnamed() == other.network.unnamed()

    def _unasked(self) -> Design:
        columns = (c if c.role == "target" else Column(c.name, c.kind, c.role) for c in self.columns)
        splitting = structs.replace(self.splitting, chosen=False)
        return structs.replace(self, columns=tuple(columns), splitting=splitting, tried_on=0)


class Toy(Struct, frozen=True):
    """How a made-up table was generated."""

    name: str
    noise: float = 0.0
    seed: int = 0
    rows: int | None = None  # None for its usual number


class CanvasNote(Struct, frozen=True):
    """It keeps its place beside a layer's card, wherever that is laid."""

    text: str
    layer: int
    offset: tuple[float, float]


@dataclass(frozen=True)
class Project:
    data: Table
    design: Design
    positions: dict[int, tuple[float, float]] = field(default_factory=dict)  # of cards; the rest are laid out
    test: Table | None = None  # a separate file to score on
    toy: Toy | None = None
    lesson: Lesson | None = None
    notes: tuple[CanvasNote, ...] = ()
    unfolded: frozenset[int] = frozenset()  # a block that has any of these layers shows them all

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.design.columns

    @property
    def network(self) -> Network:
        return self.design.network

    @property
    def settings(self) -> Settings:
        return self.design.settings
