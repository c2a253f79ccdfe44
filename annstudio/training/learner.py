"""Gradient descent for some of the members: one step is one flat list of in-place calls."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from annstudio.engine.cores import side_by_side
from annstudio.engine.evaluator import Inputs
from annstudio.engine.folding import folded
from annstudio.engine.graph import Graph
from annstudio.engine.program import Program
from annstudio.engine.site import Call, Clock, aligned
from annstudio.training.losses import Loss
from annstudio.training.optimisers import Optimiser, Vectors
from annstudio.training.pace import MOST_SHARDS
from annstudio.training.settings import Settings
from annstudio.training.state import State

SPLIT_STREAM, WEIGHTS_STREAM, ORDER_STREAM, CHANCE_STREAM = range(4)

_FEW_ROWS = 32  # folding gains nothing on so few, and their working can then be shown whole
_PICTURES_PER_PASS = 32
_NUMBERS_PER_PASS = 2**22
_AVERAGE_EVERY = 4
_AVERAGED_SHARE = 0.1  # the average reaches back over about this share of the steps so far
_FLUSH_EVERY = 128
_NEGLIGIBLE = 1e-24  # too far above the denormal numbers to decay into them between two flushes


@dataclass(frozen=True)
class Objective:
    """What is to be learned."""

    graph: Graph
    inputs: Inputs
    targets: np.ndarray  # (rows, outputs)
    loss: Loss
    scored: np.ndarray | None = None  # the targets of rows while they are left out, if those differ

    @property
    def left_out(self) -> "Objective":
        return self if self.scored is None else replace(self, targets=self.scored)

    def wanted(self, rows: np.ndarray) -> np.ndarray:
        """The outputs (..., outputs, n) that would be right for the rows (..., n)."""
        return np.ascontiguousarray(self.targets[rows].mT)

    def accuracy(self, outputs: np.ndarray, wanted: np.ndarray) -> float:
        return np.nan


class ClassObjective(Objective):
    """Its targets are (rows,) class numbers."""

    def wanted(self, rows: np.ndarray) -> np.ndarray:
        outputs = self.graph.output.shape.channels
        units = np.arange(outputs) if outputs > 1 else np.ones(1, int)
        return (self.targets[rows][..., None, :] == units[:, None]).astype(np.float32)

    def accuracy(self, outputs: np.ndarray, wanted: np.ndarray) -> float:
        single = outputs.shape[-2] == 1
        right = np.abs(outputs - wanted) < 0.5 if single else (outputs * wanted).sum(-2) >= outputs.max(-2)
        return float(np.count_nonzero(right)) / right.size


class Correction(Objective):
    """Its targets are corrections to a guess, so training begins from making none."""


class Learner:
    def __init__(
        self,
        objective: Objective,
        settings: Settings,
        state: State,
        members: slice,
        batch: int,
        shards: int = 1,
    ) -> None:
        self._exercise, self._averaging = objective, settings.averaging
        self._weights, self._average = state.weights[members], state.average[members]
        self._fading = [array[members] for array in (state.weights, state.velocity, state.squares)]
        self._clock = Clock()
        self._seed = (settings.seed, CHANCE_STREAM, members.start)
        count, dtype = len(self._weights), self._weights.dtype
        self._rows = np.zeros((count, batch), np.intp)
        self._wanted, self._outputs = (aligned((count, *objective.graph.output.shape, batch), dtype) for _ in range(2))
        self._change = aligned(self._weights.shape, dtype)

        parts = self._parts(batch, shards)
        lanes = min(MOST_SHARDS if objective.graph.input.shape.kind == "picture" else shards, len(parts))
        totals = aligned((lanes, *self._weights.shape), dtype)
        self.gradients = totals[0]
        arrays = (self._weights, self.gradients, state.velocity[members], state.squares[members])
        flat = [array.reshape(-1, copy=False) for array in arrays]
        flat += [np.tile(objective.graph.regularised(), count), totals.reshape(lanes, -1)[1:]]
        self._optimiser = Optimiser(settings, Vectors(*flat), lanes)
        passes = [self._lane_calls(lane, parts[lane::lanes], totals[lane]) for lane in range(lanes)]
        self._calls = side_by_side(passes) + side_by_side(self._optimiser.lanes)

    def learn(self, first_step: int, rates: np.ndarray, rows: np.ndarray, wanted: np.ndarray, out: np.ndarray) -> None:
        """Takes a step for each of rows (steps, members, batch), and records its outputs in `out`."""
        coefficients = self._optimiser.coefficients_for(first_step + np.arange(len(rates)), rates)
        clock, calls = self._clock, self._calls
        for index in range(len(rates)):
            clock.step = step = first_step + index
            self._rows[...] = rows[index]
            self._wanted[...] = wanted[index]
            self._optimiser.coefficients[...] = coefficients[index]
            for call in calls:
                call()
            out[index] = self._outputs
            if self._averaging and step % _AVERAGE_EVERY == 0:
                self._update_average(step)
            if step % _FLUSH_EVERY == _FLUSH_EVERY - 1:
                self._flush()

    def _parts(self, batch: int, shards: int) -> list[slice]:
        """A batch too large for the cache goes through in several passes."""
        graph = self._exercise.graph
        largest = max(32, _NUMBERS_PER_PASS // (len(self._weights) * graph.row_size))
        passes = -(-batch // (_PICTURES_PER_PASS if graph.input.shape.kind == "picture" else largest))
        passes = -(-passes // shards) * shards
        return [slice(index * batch // passes, (index + 1) * batch // passes) for index in range(passes)]

    def _lane_calls(self, lane: int, parts: list[slice], total: np.ndarray) -> list[Call]:
        graph, inputs, loss = self._exercise.graph, self._exercise.inputs, self._exercise.loss
        graph = folded(graph) if self._rows.shape[1] > _FEW_ROWS else graph
        gradients = total if len(parts) == 1 else np.zeros_like(total)
        start, programs = loss.start(graph), {}
        for size in {part.stop - part.start for part in parts}:
            seed = (*self._seed, lane)
            program = Program(graph, self._weights, size, clock=self._clock, seed=seed, keeps_statistics=lane == 0)
            programs[size] = program, program.backward(start, gradients)
            self.program = program  # holds the values and gradients of the latest pass
        calls: list[Call] = [] if gradients is total else [partial(total.fill, 0)]
        for part in parts:
            program, backward = programs[part.stop - part.start]
            calls += inputs.gather(self._rows[:, part], program.input.whole) + program.forward
            calls.append(partial(np.copyto, self._outputs[..., part], program.output))
            slot = program.gradients[start.index].data
            calls += [*loss.gradient(program.output, self._wanted[..., part], slot, self._rows.shape[1]), *backward]
            if gradients is not total:
                calls.append(partial(np.add, total, gradients, total))
        return calls

    def _update_average(self, step: int) -> None:
        np.subtract(self._weights, self._average, self._change)
        self._change *= _AVERAGE_EVERY / (_AVERAGE_EVERY + _AVERAGED_SHARE * step)
        self._average += self._change

    def _flush(self) -> None:
        """A dead neuron's numbers fade into denormals, with which many processors are a hundred times slower."""
        for array in self._fading:
            np.greater(np.abs(array, self._change), _NEGLIGIBLE, self._change)
            array *= self._change
