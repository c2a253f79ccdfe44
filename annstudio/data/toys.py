"""Small made-up problems that show what a network can and cannot learn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from annstudio import limits
from annstudio.errors import StudioError

if TYPE_CHECKING:
    import pandas as pd

REACH = 6.0  # every toy but the gates lies within this distance of the origin, along each axis
MOST_NOISE = 0.5
PAINTED = "painted"
MADE_UP = "made_up"  # marks a toy's frame, in its attrs

Points = tuple[np.ndarray, np.ndarray]  # inputs (rows, 1 or 2), labels (rows,)
Maker = Callable[[np.random.Generator, int, float], Points]


@dataclass(frozen=True)
class Toy:
    name: str
    title: str
    description: str
    make: Maker
    regression: bool = False
    rows: int = 500
    inputs: tuple[str, ...] = ("x1", "x2")
    gate: bool = False  # always the same four rows, with inputs of 0 and 1


def _polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    return np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])


def _shaken(random: np.random.Generator, points: np.ndarray, by: float) -> np.ndarray:
    return points + random.uniform(-by, by, points.shape)


def _circle(random: np.random.Generator, rows: int, noise: float) -> Points:
    inner = np.arange(rows) % 2
    radius = np.where(inner, random.uniform(0, 2.5, rows), random.uniform(3.5, 5, rows))
    points = _polar(radius, random.uniform(0, 2 * np.pi, rows))
    return points, np.hypot(*_shaken(random, points, 5 * noise).T) < 3


def _xor(random: np.random.Generator, rows: int, noise: float) -> Points:
    points = random.uniform(0.3, 5.3, (rows, 2)) * random.choice([-1, 1], (rows, 2))
    return points, _shaken(random, points, 5 * noise).prod(axis=1) < 0  # as the gate: 1 where the two differ


def _gaussian(random: np.random.Generator, rows: int, noise: float) -> Points:
    labels = np.arange(rows) % 2
    spread = np.sqrt(0.5 + 7 * noise)
    return random.normal((4.0 * labels - 2)[:, None], spread, (rows, 2)), labels


def _spiral(random: np.random.Generator, rows: int, noise: float) -> Points:
    labels = np.arange(rows) % 2
    along = np.linspace(0.04, 1, rows)
    return _shaken(random, _polar(5 * along, np.pi * (3.5 * along + labels)), noise), labels


def _three(random: np.random.Generator, rows: int, noise: float) -> Points:
    labels = np.arange(rows) % 3
    radius = random.uniform(0.8, 5.2, rows)
    angle = 2 * np.pi / 3 * labels + 0.45 * radius + random.uniform(-0.55, 0.55, rows)
    return _shaken(random, _polar(radius, angle), 4 * noise), labels


def _plane(random: np.random.Generator, rows: int, noise: float) -> Points:
    points = random.uniform(-REACH, REACH, (rows, 2))
    return points, _shaken(random, points, REACH * noise).sum(axis=1) / 10


def _bumps(random: np.random.Generator, rows: int, noise: float) -> Points:
    points = random.uniform(-REACH, REACH, (rows, 2))
    centres = np.array([(x1, x2) for x1 in (-4, 0, 4) for x2 in (2.5, -2.5)])
    distance = np.linalg.norm(_shaken(random, points, REACH * noise)[:, None] - centres, axis=2)  # (rows, 6)
    return points, np.clip(1 - distance / 2, 0, None) @ np.array([1, -1, -1, 1, 1, -1])


def _curve(random: np.random.Generator, rows: int, noise: float) -> Points:
    x1 = random.uniform(-REACH, REACH, rows)
    return x1[:, None], 0.6 * np.sin(x1) + x1 / 15 + random.normal(0, noise, rows)


def _gate(name: str, title: str, description: str, truth: list[int]) -> Toy:
    def make(random: np.random.Generator, rows: int, noise: float) -> Points:
        return np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]), np.array(truth)

    return Toy(name, title, description, make, rows=4, gate=True)


TOYS = (
    Toy("circle", "Circle", "One class inside a ring of the other.", _circle),
    Toy("xor", "XOR", "Opposite corners share a class, so no straight line parts them.", _xor),
    Toy("gaussian", "Two clouds", "Two clouds of points that one straight line can part.", _gaussian),
    Toy("spiral", "Spiral", "Two arms wound around each other: the hard one.", _spiral),
    Toy("three", "Three classes", "Three curved blades, one for each class.", _three, rows=600),
    Toy(PAINTED, "Paint your own", "Two small clouds, to add to or rub out with the mouse.", _gaussian, rows=24),
    Toy("plane", "Plane", "A number that rises evenly from one corner to the other.", _plane, True, 1200),
    Toy("bumps", "Bumps", "A number with three hills and three hollows.", _bumps, True, 1200),
    Toy("curve", "Curve", "A number that follows a wave along one input.", _curve, True, 200, ("x1",)),
    _gate("and", "AND gate", "1 when both inputs are 1.", [0, 0, 0, 1]),
    _gate("or", "OR gate", "1 when either input is 1.", [0, 1, 1, 1]),
    _gate("nand", "NAND gate", "1 unless both inputs are 1.", [1, 1, 1, 0]),
    _gate("xor_gate", "XOR gate", "1 when the inputs differ. One neuron cannot learn it.", [0, 1, 1, 0]),
)

FEATURES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "x1²": lambda x1, x2: x1**2,
    "x2²": lambda x1, x2: x2**2,
    "x1·x2": lambda x1, x2: x1 * x2,
    "sin x1": lambda x1, x2: np.sin(x1),
    "sin x2": lambda x1, x2: np.sin(x2),
}


def named(name: str) -> Toy:
    for each in TOYS:
        if each.name == name:
            return each
    raise StudioError(f"There is no toy problem “{name}”. Choose from: {', '.join(t.name for t in TOYS)}.")


def toy(name: str, noise: float = 0.0, seed: int = 0, rows: int | None = None) -> pd.DataFrame:
    """The columns x1, x2 (not in "curve") and label: a class from 0, or a number from about -1 to 1."""
    import pandas as pd

    chosen = named(name)
    if not 0 <= noise <= MOST_NOISE:
        raise StudioError(f"Noise must be from 0 to {MOST_NOISE}, not {noise}.")
    if rows is not None and not 1 <= rows <= limits.ROWS:
        raise StudioError(f"A toy problem has from 1 to {limits.ROWS:,} rows, not {rows}.")
    random = np.random.default_rng(seed)
    points, labels = chosen.make(random, rows or chosen.rows, noise)
    order = np.arange(len(labels)) if chosen.gate else random.permutation(len(labels))
    frame = pd.DataFrame(points[order].clip(-REACH, REACH), columns=list(chosen.inputs))
    frame.attrs[MADE_UP] = True
    return frame.assign(label=labels[order].astype(float if chosen.regression else np.int64))
