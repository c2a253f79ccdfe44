"""A graph bound to weights and a batch size: buffers made once, and passes that are flat lists of calls."""

from functools import partial

import numpy as np

from annstudio.engine.graph import Graph, Value
from annstudio.engine.site import Buffer, Call, Clock, Site


class Program:
    """`weights` is (members, graph.size), and its dtype is the program's. With a clock, it is in training.

    Write rows into `input`, run `forward`, and read `output`; `values` holds all that lies between, by Value.index.
    """

    def __init__(
        self,
        graph: Graph,
        weights: np.ndarray,
        batch: int,
        *,
        clock: Clock | None = None,
        seed: tuple[int, ...] = (0,),
        keeps_statistics: bool = True,
        shared_input: bool = False,
    ) -> None:
        self.graph, self.weights, self.batch = graph, weights, batch
        self.input = Buffer.new(1 if shared_input else len(weights), graph.input.shape, batch, weights.dtype, True)
        self._by_row = {graph.input.index}
        self.values = [Buffer(np.broadcast_to(self.input.whole, (len(weights), *self.input.whole.shape[1:])))]
        self.gradients: dict[int, Buffer] = {}  # of the loss, by Value.index; filled in by `backward`
        self.forward: list[Call] = []
        self._sites: list[Site] = []
        for step in graph.steps:
            if step.operation.keeps_layout and step.inputs[0].index in self._by_row:
                self._by_row.add(step.output.index)
            self.values.append(self._buffer(step.output))
            inputs = [self.values[value.index] for value in step.inputs]
            own_clock = None if step.frozen else clock  # a frozen Batch norm keeps to its running averages
            site = Site(
                inputs, self.values[-1], step.views(weights), own_clock, (*seed, step.output.index), keeps_statistics
            )
            self._sites.append(site)
            self.forward.extend(step.operation.forward(site))

    @property
    def output(self) -> np.ndarray:
        """(members, outputs, batch)."""
        return self.values[-1].data

    def backward(self, start: Value, gradients: np.ndarray, *, to_input: bool = False) -> list[Call]:
        """The calls that carry `self.gradients[start.index]` back, and write the weights' gradients (members, size)."""
        wanted = {0} if to_input else set()
        for step in self.graph.steps:
            if step.learns or any(value.index in wanted for value in step.inputs):
                wanted.add(step.output.index)

        self.gradients = {start.index: self._buffer(start)}
        calls: list[Call] = []
        for step, site in reversed(list(zip(self.graph.steps, self._sites, strict=True))):
            if step.output.index not in wanted or step.output.index not in self.gradients:
                continue
            site.output_gradient, site.gradients = self.gradients[step.output.index], step.views(gradients)
            if step.frozen:  # its own gradients go nowhere, so that no optimiser moves it
                site.gradients = {name: np.empty_like(own) for name, own in site.gradients.items()}
            site.input_gradients = [self._buffer(value) if value.index in wanted else None for value in step.inputs]
            calls.extend(step.operation.backward(site))
            for value, gradient in zip(step.inputs, site.input_gradients, strict=True):
                # Where a value feeds several operations, their gradients add up.
                if gradient and (total := self.gradients.setdefault(value.index, gradient)) is not gradient:
                    calls.append(partial(np.add, total.data, gradient.data, total.data))
        return calls

    def _buffer(self, value: Value) -> Buffer:
        return Buffer.new(len(self.weights), value.shape, self.batch, self.weights.dtype, value.index in self._by_row)
