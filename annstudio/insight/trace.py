"""A few rows' way through a network and back: a real training step, with all its working kept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annstudio.engine.cores import computing
from annstudio.engine.normalise import Normalise
from annstudio.engine.site import run
from annstudio.errors import StudioError
from annstudio.training.learner import Learner, Objective
from annstudio.training.settings import Settings
from annstudio.training.state import State

MOST_ROWS = 32  # which a learner takes in one pass
_MOST_WEIGHTS = 500_000  # copying more would make each look at a row slow


@dataclass(frozen=True)
class Trace:
    """The first member's step on some rows. `before` and `after` hold that member alone.

    `values` go forward, `gradients` say how fast each row's own loss grows with them, and `later` are the values after
    the step. All are (neurons, rows), by Value.index.
    """

    objective: Objective
    settings: Settings
    rows: tuple[int, ...]
    wanted: np.ndarray
    values: list[np.ndarray]
    gradients: dict[int, np.ndarray]  # only where backpropagation has need of them
    later: list[np.ndarray]
    before: State
    after: State

    def losses(self, after: bool = False) -> np.ndarray:
        """(rows,)."""
        return self.objective.loss.per_row((self.later if after else self.values)[-1], self.wanted)

    @cached_property
    def regularised(self) -> np.ndarray:
        return self.objective.graph.regularised()

    def apply(self, state: State) -> None:
        """Makes the step part of a run."""
        for name, array in state.arrays.items():
            array[0] = self.after.arrays[name][0]
        state.position.step += 1
        _start_from_weights(state)


def follow(objective: Objective, settings: Settings, state: State, *rows: int) -> Trace:
    """Works on a copy of `state`, at the full learning rate."""
    if any(isinstance(step.operation, Normalise) for step in objective.graph.steps):
        raise StudioError(
            "Batch norm ties each row’s numbers to the others’, so one row cannot be followed through it."
        )
    if objective.graph.size > _MOST_WEIGHTS:
        raise StudioError(f"A row can be followed through at most {_MOST_WEIGHTS:,} weights. Use smaller layers.")
    before = State(**{name: array[:1] for name, array in state.arrays.items()}, position=state.position).copy()
    after, batch = before.copy(), np.array([[rows]])
    learner, wanted = Learner(objective, settings, after, slice(0, 1), batch=len(rows)), objective.wanted(batch)
    program = learner.program
    with computing():
        learner.learn(before.position.step, np.array([settings.learning_rate]), batch, wanted, np.empty_like(wanted))
        values = [value.data[0].copy() for value in program.values]
        gradients = {index: gradient.data[0] * len(rows) for index, gradient in program.gradients.items()}
        run(program.forward)  # with the same neurons silenced, so that only the weights differ
    later = [value.data[0] for value in program.values]
    if not (np.isfinite(after.weights).all() and np.isfinite(later[-1]).all()):
        raise StudioError("This step would make the weights grow without bound. Lower the learning rate.")
    return Trace(objective, settings, rows, wanted[0, 0], values, gradients, later, before, after)


def set_weight(objective: Objective, state: State, layer: int, neuron: int, source: int, weight: float) -> None:
    """Writes one of the first member's weights by hand. Source -1 is the bias."""
    objective.graph.matrices(state.weights[0])[layer][neuron, source] = weight
    _start_from_weights(state)


def _start_from_weights(state: State) -> None:
    """Otherwise the model would be made of an average, or of a best epoch, from before the change."""
    state.average[0] = state.weights[0]
    state.position.lowest_loss = None
