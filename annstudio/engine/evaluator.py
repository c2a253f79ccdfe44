"""Running many rows forward through a network."""

from functools import partial
from typing import Protocol

import numpy as np

from annstudio.engine.cores import computing, together, workers
from annstudio.engine.folding import folded
from annstudio.engine.graph import Graph
from annstudio.engine.program import Program
from annstudio.engine.shapes import Shape
from annstudio.engine.site import Call, run
from annstudio.progress import Progress, silent

_CACHED_NUMBERS = 2**18  # what a pass may touch and still stay in a core's own cache
_MOST_NUMBERS = 2**23
_PRODUCTS_PER_REPORT = 2**31
_PRODUCTS_WORTH_A_THREAD = 2**25


class Inputs(Protocol):
    """Rows that are ready for a network."""

    @property
    def shape(self) -> Shape: ...

    @property
    def nbytes(self) -> int: ...

    def __len__(self) -> int: ...

    def without_ramps(self) -> "Inputs":
        """As a linear model takes them."""
        ...

    def for_many_passes(self) -> "Inputs": ...

    def gather(self, rows: np.ndarray, out: np.ndarray) -> list[Call]:
        """The calls that write the rows whose numbers `rows` (members, batch) then holds into `Program.input.whole`."""
        ...


class Evaluator:
    """Bound once to weights (members, size), which may change between calls, and to a number of rows.

    With `shared`, all members see the same rows, and only their mean is kept unless they are wanted `apart`.
    """

    def __init__(
        self,
        graph: Graph,
        weights: np.ndarray,
        inputs: Inputs,
        count: int,
        *,
        shared: bool = False,
        apart: bool = False,
    ) -> None:
        members = len(weights)
        largest = max(32, _CACHED_NUMBERS // (members * graph.row_size) // 16 * 16)
        if graph.input.shape.kind != "picture":
            largest = min(max(largest, 256), 2048)  # fewer rows leave the matrix products inefficient
            largest = min(largest, max(32, _MOST_NUMBERS // (members * graph.row_size)))
        self._batch = max(1, -(-count // max(1, -(-count // largest))))
        self._shape = (1 if shared and not apart else members, graph.output.shape.channels, count)
        products = members * (graph.products + 20 * graph.row_size)
        lanes = max(1, min(workers(), -(-count // self._batch), 2 * products * count // _PRODUCTS_WORTH_A_THREAD))
        self._rows_per_report = max(lanes, _PRODUCTS_PER_REPORT // (products * self._batch)) * self._batch
        self._lanes, graph = [], folded(graph)
        for _ in range(lanes):
            program = Program(graph, weights, self._batch, shared_input=shared)
            rows = np.zeros((1 if shared else members, self._batch), np.intp)
            calls, output = inputs.gather(rows, program.input.whole) + program.forward, program.output
            if members > self._shape[0]:
                output = np.empty_like(output[:1])
                calls.append(partial(np.add.reduce, program.output, 0, None, output, True))
                calls.append(partial(np.divide, output, members, output))
            self._lanes.append((rows, calls, output))

    def __call__(self, rows: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """The outputs (members, outputs, count) for row numbers (members, count). If shared, one list of rows does."""
        outputs = np.empty(self._shape, np.float32)
        count, lanes = rows.shape[1], len(self._lanes)

        def work(lane: int, starts: range) -> None:
            batch_rows, calls, output = self._lanes[lane]
            for start in starts[lane::lanes]:
                part = rows[:, start : start + self._batch]
                batch_rows[:, : part.shape[1]] = part
                run(calls)
                outputs[..., start : start + self._batch] = output[..., : part.shape[1]]

        with computing():
            for first in range(0, count, self._rows_per_report):
                progress(first / count, "Predicting")
                starts = range(first, min(first + self._rows_per_report, count), self._batch)
                together([partial(work, lane, starts) for lane in range(lanes)])
        return outputs


def outputs_of(graph: Graph, weights: np.ndarray, inputs: Inputs, progress: Progress = silent) -> np.ndarray:
    """The members' mean outputs (outputs, rows)."""
    return Evaluator(graph, weights, inputs, len(inputs), shared=True)(np.arange(len(inputs))[None], progress)[0]


def traced(graph: Graph, weights: np.ndarray, inputs: Inputs, rows: np.ndarray) -> Program:
    """A program that has run on a few rows (n,), for looking at the values inside."""
    program = Program(graph, weights, len(rows), shared_input=True)
    with computing():
        run(inputs.gather(np.asarray(rows, np.intp)[None], program.input.whole) + program.forward)
    return program
