"""The border between pictures and lists of numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call
from math import prod

import numpy as np

from annstudio.engine.graph import Operation
from annstudio.engine.shapes import NOUNS, Features, Picture, Shape
from annstudio.engine.site import Call, Site
from annstudio.errors import StudioError


class NeedsPicture(StudioError):
    """Something else reached an operation that takes a picture."""


def picture(shape: Shape) -> Picture:
    if not isinstance(shape, Picture):
        raise NeedsPicture(f"This layer takes a picture, but it is given {NOUNS[shape.kind]}.")
    return shape


@dataclass(frozen=True)
class Flatten(Operation):
    """Values as features, in the order of their shape: (height, channels, width), or (steps, channels)."""

    def shape(self, *inputs: Shape) -> Shape:
        return Features(prod(inputs[0]))

    def forward(self, at: Site) -> Iterator[Call]:
        yield call(np.copyto, at.y.reshape(at.x.shape, copy=False), at.x)

    def backward(self, at: Site) -> Iterator[Call]:
        yield call(np.copyto, at.dx, at.dy.reshape(at.x.shape, copy=False))


@dataclass(frozen=True)
class Unflatten(Operation):
    """Features as a picture, in the order that Flatten gives them."""

    height: int
    width: int

    def shape(self, *inputs: Shape) -> Shape:
        return Picture(self.height, inputs[0].channels // (self.height * self.width), self.width)

    def forward(self, at: Site) -> Iterator[Call]:
        yield call(np.copyto, at.y.reshape(at.x.shape, copy=False), at.x)

    def backward(self, at: Site) -> Iterator[Call]:
        yield call(np.copyto, at.dx, at.dy.reshape(at.x.shape, copy=False))
