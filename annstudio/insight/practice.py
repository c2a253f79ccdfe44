"""Landscapes to practise on. Each is a tiny network on 64 made-up rows, with just two of its weights free."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annstudio.data.table_inputs import TableInputs
from annstudio.engine.activations import Activate
from annstudio.engine.graph import Graph, Value
from annstudio.engine.operations import Affine
from annstudio.engine.shapes import Features
from annstudio.insight.landscape import Terrain
from annstudio.training.learner import Objective
from annstudio.training.losses import SquaredError

_ROWS = 64


@dataclass(frozen=True)
class Practice:
    """The network is y = v * activation(w * x + b) + c, and its weights are in the order w, b, v, c."""

    title: str
    about: str
    activation: str
    free: dict[int, str]  # of the weights that are held, v is 1 and the rest are 0
    points: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # x and y, for even steps from -1 to 1
    noise: float
    corners: tuple[tuple[float, float], tuple[float, float]]
    start: tuple[float, float]
    rate: float

    def terrain(self) -> Terrain:
        graph = Graph(Value(0, Features(1)))
        hidden = graph.apply(Affine(1), graph.input)
        graph.apply(
            Affine(1), hidden if self.activation == "linear" else graph.apply(Activate(self.activation), hidden)
        )
        x, y = self.points(np.linspace(-1, 1, _ROWS)[:, None])
        y = y + self.noise * np.random.default_rng(0).normal(size=y.shape)
        objective = Objective(graph, TableInputs.of(x.astype(np.float32)), y.astype(np.float32), SquaredError())
        weights = np.eye(4, dtype=np.float32)
        origin = weights[2] * (2 not in self.free)
        return Terrain(objective, np.arange(_ROWS), origin, weights[list(self.free)], np.array(self.corners))


PRACTICE = {
    "valley": Practice(
        "A valley",
        "A straight line, y = w·x + b, fitted to points far from x = 0. The sides are steep and the floor nearly flat.",
        "linear",
        {0: "Weight w", 1: "Bias b"},
        lambda t: (t + 1.5, t + 1),
        0.3,
        ((-2.5, -3), (3, 3.5)),
        (-2, 1),
        0.05,
    ),
    "local_minimum": Practice(
        "A local minimum",
        "One neuron, y = ReLU(w·x) + c, can follow only one arm of V-shaped points. The left hollow is the worse one.",
        "relu",
        {0: "Weight w", 3: "Bias c"},
        lambda t: (2 * t**3, np.where(t > 0, 2.4 * t**3, -1.5 * t**3)),
        0.3,
        ((-2.5, -1), (2.2, 1.8)),
        (-2.2, 1.2),
        0.1,
    ),
    "saddle": Practice(
        "A saddle",
        "Two weights in a row, y = v·w·x. Where both are 0 the ground is level, though it is no minimum.",
        "linear",
        {0: "Weight w", 2: "Weight v"},
        lambda t: (t, 1.5 * t),
        0.3,
        ((-2.5, -2.5), (2.5, 2.5)),
        (-2, 1.99),
        0.05,
    ),
}
