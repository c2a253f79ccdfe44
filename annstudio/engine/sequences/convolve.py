"""Causal convolution along the steps, as one matrix product for each step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call

import numpy as np

from annstudio.engine.graph import Operation, Parameter
from annstudio.engine.sequences.shapes import sequence
from annstudio.engine.shapes import Sequence, Shape
from annstudio.engine.site import Call, Site
from annstudio.errors import StudioError


@dataclass(frozen=True)
class ConvolveSteps(Operation):
    """Each step weighs itself and the `kernel - 1` before it that lie `dilation` apart. Before the first are zeros.

    A filter's weights are in the order (step, channel), oldest first, followed by its bias.
    """

    filters: int
    kernel: int = 1
    dilation: int = 1
    gain: float = 1.0

    def shape(self, *inputs: Shape) -> Sequence:
        steps = sequence(inputs[0]).steps
        if self.reach >= steps:
            raise StudioError(
                f"Its filters span {self.reach + 1:,} steps, but the window has only {steps:,}. "
                "Use a smaller kernel or dilation."
            )
        return Sequence(steps, self.filters)

    @property
    def reach(self) -> int:
        """How many steps back its oldest weight looks."""
        return (self.kernel - 1) * self.dilation

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        seen = self.kernel * inputs[0].channels
        return [Parameter("weights", (self.filters, seen + 1), spread=self.gain / seen**0.5, kernel=self.kernel)]

    def products(self, *inputs: Shape) -> int:
        return inputs[0][0] * self.filters * self.kernel * inputs[0].channels

    def working(self, *inputs: Shape) -> int:
        return inputs[0][0] * self.kernel * inputs[0].channels

    def forward(self, at: Site) -> Iterator[Call]:
        members, steps, channels, batch = at.x.shape
        seen = at.scratch("seen", (members, steps, self.kernel * channels + 1, batch))
        seen[:, :, -1] = 1
        for part, source in self._delays(seen, at.x):
            yield call(np.copyto, part, source)
        yield call(np.matmul, at.weights["weights"][:, None], seen, at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        seen, weights = at.scratch("seen"), at.weights["weights"]
        by_step = at.scratch("by step", (*seen.shape[:2], *weights.shape[1:]))
        yield call(np.matmul, at.dy, seen.mT, by_step)
        yield call(np.add.reduce, by_step, 1, None, at.gradients["weights"])
        if at.input_gradients[0]:
            gradient = at.scratch("seen gradient", seen.shape)
            yield call(np.matmul, weights[:, None].mT, at.dy, gradient)
            *earlier, (own, _) = self._delays(gradient, at.dx)
            yield call(np.copyto, at.dx, own)
            yield from (call(np.add, target, part, target) for part, target in earlier)

    def _delays(self, seen: np.ndarray, whole: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each step of the kernel, the part of `seen` that is not padding, and the same part of the sequence."""
        _, steps, channels, _ = whole.shape
        for place, delay in enumerate(range(self.reach, -1, -self.dilation)):
            yield seen[:, delay:, place * channels : (place + 1) * channels], whole[:, : steps - delay]
