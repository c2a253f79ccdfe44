"""A network as a list of operations, with every shape known and no array allocated."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import prod
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from annstudio.engine.shapes import Shape

if TYPE_CHECKING:
    from annstudio.engine.site import Call, Site

MADE = -1  # the origin of a feature that is none of the network's inputs

# The standard deviation of a matrix's starting weights, from how many feed each output and leave each input.
SPREADS: dict[str, Callable[[int, int], float]] = {
    "glorot": lambda fan_in, fan_out: (2 / (fan_in + fan_out)) ** 0.5,
    "he": lambda fan_in, fan_out: (2 / fan_in) ** 0.5,
    "small": lambda fan_in, fan_out: 0.01,
    "large": lambda fan_in, fan_out: 1.0,
    "zeros": lambda fan_in, fan_out: 0.0,
}


@dataclass(frozen=True)
class Parameter:
    """An array of weights. A matrix is (outputs, inputs + 1): its last column holds the biases."""

    name: str
    shape: tuple[int, ...]
    start: float = 0.0
    spread: float = 0.0  # standard deviation of the random starting values
    learned: bool = True  # False for running statistics
    shrinks: bool = False  # whether regularisation acts on it, if it is not a matrix
    biases: tuple[float, ...] = (0,)  # what a matrix's biases start around, for equal blocks of its rows
    kernel: int = 1  # at how many places of a filter each input is weighed

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_matrix(self) -> bool:
        return len(self.shape) == 2


class Operation:
    """A piece of calculus. `forward` and `backward` yield the in-place NumPy calls that do it at one site."""

    keeps_layout: ClassVar[bool] = False  # its output should lie in memory as its input does

    def shape(self, *inputs: Shape) -> Shape:
        """The output's shape. Raises StudioError if the inputs do not fit."""
        return inputs[0]

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        return []

    def products(self, *inputs: Shape) -> int:
        """Multiplications that one row's matrix products take, going forward."""
        return 0

    def working(self, *inputs: Shape) -> int:
        """Numbers that it keeps for one row, where those are many more than its output."""
        return 0

    def repeats(self, *inputs: Shape) -> int:
        """How many more times it makes its calls, if it takes steps one after another."""
        return 0

    def origins(self, *inputs: list[int]) -> list[int] | None:
        """Which of the network's inputs each output feature still stands for. None if it mixes or bends them."""
        return None

    def forward(self, at: Site) -> Iterable[Call]:
        raise NotImplementedError

    def backward(self, at: Site) -> Iterable[Call]:
        """Overwrites the parameters' gradients, and each input's gradient that is not None.

        It is called only if there is at least one of these to write.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class Value:
    """What flows between operations. Value 0 is the input, and value i + 1 is the output of step i."""

    index: int
    shape: Shape


@dataclass(frozen=True)
class Step:
    operation: Operation
    inputs: tuple[Value, ...]
    output: Value
    parameters: tuple[Parameter, ...]
    offset: int  # where its parameters begin in the flat vector
    owner: int  # the id of the layer that asked for it
    frozen: bool = False  # training leaves its parameters as they are
    start: str = "automatic"  # or a key of SPREADS, or of the training's SOLVERS

    @property
    def given(self) -> list[Shape]:
        return [value.shape for value in self.inputs]

    @property
    def learns(self) -> bool:
        return bool(self.parameters) and not self.frozen

    def views(self, flat: np.ndarray) -> dict[str, np.ndarray]:
        """Its parameters by name, as views (..., *shape) into flat vectors (..., size)."""
        views, start = {}, self.offset
        for parameter in self.parameters:
            views[parameter.name] = flat[..., start : start + parameter.size].reshape(flat.shape[:-1] + parameter.shape)
            start += parameter.size
        return views


@dataclass
class Graph:
    input: Value
    steps: list[Step] = field(default_factory=list)
    size: int = 0  # length of one member's flat weight vector

    @property
    def output(self) -> Value:
        return self.steps[-1].output

    @property
    def products(self) -> int:
        """Multiplications in the matrix products of one row's forward pass."""
        return sum(step.operation.products(*step.given) for step in self.steps)

    @property
    def row_size(self) -> int:
        """Numbers that one row's forward pass leaves behind."""
        kept = (prod(step.output.shape) + step.operation.working(*step.given) for step in self.steps)
        return prod(self.input.shape) + sum(kept)

    @property
    def repeats(self) -> int:
        """Rounds of small calls that wait for one another. They cost time, and a second thread cannot share them."""
        return sum(step.operation.repeats(*step.given) for step in self.steps)

    def apply(
        self, operation: Operation, *inputs: Value, owner: int = 0, frozen: bool = False, start: str = "automatic"
    ) -> Value:
        shapes = [value.shape for value in inputs]
        output = Value(len(self.steps) + 1, operation.shape(*shapes))
        parameters = tuple(operation.parameters(*shapes))
        self.steps.append(Step(operation, inputs, output, parameters, self.size, owner, frozen, start))
        self.size += sum(parameter.size for parameter in parameters)
        return output

    def up_to(self, value: Value) -> Graph:
        """The steps that come before a value, on the same weights."""
        return Graph(self.input, self.steps[: value.index], self.size)

    def origins(self, value: Value, source: Value | None = None) -> list[int]:
        """For each of a value's features or channels, that of `source` or the input which it stands for, or MADE."""
        count = self.input.shape.channels
        found = [[MADE] * count if source else list(range(count))]
        for step in self.steps[: value.index]:
            passed = step.operation.origins(*(found[given.index] for given in step.inputs))
            passed = list(range(source.shape.channels)) if source and step.output == source else passed
            found.append(passed or [MADE] * step.output.shape.channels)
        return found[-1]

    def matrices(self, flat: np.ndarray) -> dict[int, np.ndarray]:
        """Each layer's weight matrix (..., outputs, inputs + 1) by layer id, as views into `flat`."""
        return {
            step.owner: step.views(flat)[parameter.name]
            for step in self.steps
            for parameter in step.parameters
            if parameter.is_matrix
        }

    def starting_weights(self, members: int, rng: np.random.Generator) -> np.ndarray:
        """(members, size) float32."""
        weights = rng.random((members, self.size), np.float32)
        for step in self.steps:
            for parameter, view in zip(step.parameters, step.views(weights).values(), strict=True):
                spread, chosen = parameter.spread, parameter.is_matrix and step.start in SPREADS
                if chosen:
                    spread = SPREADS[step.start](parameter.shape[1] - 1, parameter.shape[0] * parameter.kernel)
                view[...] = parameter.start + (view - 0.5) * (12**0.5 * spread)
                if parameter.is_matrix:
                    view[..., -1] *= 0 if chosen else 0.5  # the textbook's schemes start the biases at 0
                    view[..., -1] += np.repeat(parameter.biases, parameter.shape[0] // len(parameter.biases))
        return weights

    def learned(self) -> np.ndarray:
        """(size,) marks on all but the running statistics."""
        return np.concatenate([np.full(p.size, p.learned) for step in self.steps for p in step.parameters])

    def regularised(self) -> np.ndarray:
        """(size,): 1 for the weights that regularisation shrinks, among which biases and frozen ones never are."""
        mask = np.zeros(self.size, np.float32)
        for step in (step for step in self.steps if step.learns):
            for parameter, view in zip(step.parameters, step.views(mask).values(), strict=True):
                view[...] = parameter.shrinks
                if parameter.is_matrix:
                    view[:, :-1] = 1
        return mask
