"""The training loop. Watching, pausing or saving it never changes where it ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.data.split import Split
from annstudio.engine.activations import Activate
from annstudio.engine.cores import computing
from annstudio.engine.evaluator import Evaluator
from annstudio.engine.graph import Graph
from annstudio.errors import StudioError
from annstudio.progress import Progress, silent
from annstudio.training.learner import ORDER_STREAM, WEIGHTS_STREAM, Correction, Objective
from annstudio.training.losses import CrossEntropy
from annstudio.training.pace import Pace
from annstudio.training.settings import Settings
from annstudio.training.shards import Shards, Turn, learn_together
from annstudio.training.solving import answers_at_once, solve
from annstudio.training.state import History, State

_WARM_UP = 0.03  # the share of a cosine schedule spent reaching the full rate
_PATIENCE = 0.35  # the share of the planned epochs that may pass with no gain
_LEAST_PATIENCE = 10
_NOISE = 0.5  # standard errors
_HOPELESS_LOSS = 1e8  # for targets of about 1


class Diverged(StudioError):
    """The weights grew without bound."""


@dataclass(frozen=True)
class Snapshot:
    """A moment of training, safe to hand to another thread. The weights are the first member's."""

    graph: Graph
    epoch: float
    epochs: int | None
    history: History
    kept_epoch: float | None
    weights: np.ndarray  # (graph.size,); `graph.matrices` gives them by layer
    gradients: np.ndarray


def starting_state(objective: Objective, settings: Settings, split: Split, progress: Progress = silent) -> State:
    """Random weights, with the last layer's biases set so that training begins from the best constant guess."""
    graph = objective.graph
    weights = graph.starting_weights(settings.members, np.random.default_rng([settings.seed, WEIGHTS_STREAM]))
    if graph.steps[-2].start == "automatic":
        _guess_constants(objective, split, weights)
    solve(objective, split, weights, progress)
    return State.starting(weights)


def _guess_constants(objective: Objective, split: Split, weights: np.ndarray) -> None:
    graph = objective.graph
    last_layer = graph.steps[-2].views(weights)["weights"]
    if isinstance(objective, Correction):
        last_layer[...] = 0
    for biases, rows in zip(last_layer[..., -1], split.training, strict=True):
        if isinstance(objective.loss, CrossEntropy):
            counts = np.log(1 + np.bincount(objective.targets[rows], minlength=max(2, len(biases))))
            biases[:] = counts[1] - counts[0] if len(biases) == 1 else counts - counts.mean()
        elif graph.steps[-1].operation == Activate("relu"):  # which would otherwise be dead for half of the rows
            biases[:] = objective.targets[rows].mean(0)


def turn_together(trainings: Sequence["Training"]) -> None:
    with computing():
        turns = [each._next_turn() for each in trainings]
        learn_together([each._shards for each in trainings], turns)
        for each, turn in zip(trainings, turns, strict=True):
            each._take_stock(turn)


class Training:
    """Iterate to train: each turn does a few milliseconds of work and never crosses the end of an epoch.

    Between turns, `snapshot`, `best_weights` and `adjust` may be called, and `state.weights` may be written.
    """

    def __init__(
        self, objective: Objective, split: Split, settings: Settings, state: State, history: History | None = None
    ) -> None:
        self.objective, self.split, self.state = objective, split, state
        self.history = history.copy() if history is not None else History()
        self._rows = max(map(len, split.training))
        self._order: np.ndarray | None = None
        largest = float(np.nanmax(np.abs(objective.wanted(split.training[0][:64]))))  # targets may not be scaled
        self._hopeless = _HOPELESS_LOSS * max(1, largest) ** 2
        self.adjust(settings)
        self._validation = split.validation_sample(self._pace.validation_rows)
        if self._validation is not None:
            self._evaluate = Evaluator(objective.graph, self._current, objective.inputs, self._validation.shape[1])
            self._validation_wanted = objective.left_out.wanted(self._validation)

    def adjust(self, settings: Settings) -> None:
        """Goes on with other values of the settings that are marked live."""
        self.settings = settings
        self._pace = Pace.of(self.objective.graph, settings, self._rows)
        self._shards = Shards(self.objective, settings, self.state, self._pace)

    def extend(self) -> None:
        """Plans as many epochs again, with the rate's schedule begun anew."""
        position = self.state.position
        position.first_epoch = position.epoch

    @property
    def epochs(self) -> int | None:
        return self.state.position.planned_epochs(self.settings)

    @property
    def epoch(self) -> float:
        return self.state.position.epoch + self.state.position.row / self._rows

    @property
    def finished(self) -> bool:
        position, epochs = self.state.position, self.epochs
        if epochs is None:
            return False
        patience = max(_LEAST_PATIENCE, _PATIENCE * (epochs - position.first_epoch))
        waited = position.epoch - max(position.kept_epoch, position.first_epoch)
        return position.epoch >= epochs or (self._keeps_best and waited >= patience)

    @property
    def best_weights(self) -> np.ndarray:
        """(members, size): what the model would be made of if training ended now."""
        return (self.state.kept if self._keeps_best else self._current).copy()

    def snapshot(self) -> Snapshot:
        kept = self.state.position.epoch_to_keep(self.settings)
        weights, gradients = self.state.weights[0].copy(), self._shards.gradients.copy()
        return Snapshot(self.objective.graph, self.epoch, self.epochs, self.history.copy(), kept, weights, gradients)

    def diverged(self) -> Diverged:
        return Diverged(
            f"Training went out of control in epoch {self.state.position.epoch + 1}: the weights grew without bound. "
            f"Lower the learning rate (it is {self.settings.learning_rate:g}) and train again."
        )

    def __iter__(self) -> Iterator[float]:
        """Yields the epochs done."""
        while not self.finished:
            turn_together([self])
            yield self.epoch

    @property
    def _current(self) -> np.ndarray:
        return self.state.average if self.settings.averaging else self.state.weights

    @property
    def _keeps_best(self) -> bool:
        return self.state.position.epoch_to_keep(self.settings) is not None

    def _next_turn(self) -> Turn:
        position, pace = self.state.position, self._pace
        if not position.step and self._validation is not None and answers_at_once(self.objective.graph):
            self._validate()  # the linear model alone may prove the best
        steps = min(pace.steps_per_turn, -(-(self._next_point - position.row) // pace.batch))
        rows = self._next_rows(steps)
        wanted = self.objective.wanted(rows)
        return Turn(position.step, self._rates(steps), rows, wanted, np.empty_like(wanted))

    @property
    def _next_point(self) -> int:
        """The row at which the curves get one."""
        return min(self._rows, (self.state.position.row // self._pace.rows_per_point + 1) * self._pace.rows_per_point)

    def _take_stock(self, turn: Turn) -> None:
        position, next_point, rows = self.state.position, self._next_point, turn.rows
        position.step += len(rows)
        position.row += len(rows) * self._pace.batch
        losses, right = self._measure(turn.outputs, turn.wanted)
        loss = float(losses.sum()) / losses.size
        position.loss_sum += loss * rows.size
        position.right_sum += right * rows.size
        position.rows_summed += rows.size
        if not loss < self._hopeless or not np.isfinite(self.state.weights).all():
            self._add_blow_up(losses.mean((1, 2)))
            raise self.diverged()
        reached_point = position.row >= next_point
        if position.row >= self._rows:
            position.epoch, position.row, self._order = position.epoch + 1, 0, None
        if reached_point:
            self._add_point()

    def _next_rows(self, steps: int) -> np.ndarray:
        """(steps, members, batch). An epoch's last batch is filled up from its first rows."""
        position, batch = self.state.position, self._pace.batch
        if self._order is None:
            rng = np.random.default_rng([self.settings.seed, ORDER_STREAM, position.epoch])
            self._order = np.empty((len(self.split.training), self._rows), np.intp)
            for order, rows in zip(self._order, self.split.training, strict=True):
                shuffled = rng.permutation(rows) if self.settings.shuffle else np.sort(rows)
                order[:] = shuffled if len(rows) == self._rows else np.resize(shuffled, self._rows)
        places = np.arange(position.row, position.row + steps * batch)
        return self._order.take(places, axis=1, mode="wrap").reshape(-1, steps, batch).swapaxes(0, 1)

    def _rates(self, steps: int) -> np.ndarray:
        settings, position, batch = self.settings, self.state.position, self._pace.batch
        if settings.schedule == "constant" or settings.epochs is None:
            return np.full(steps, settings.learning_rate)
        rows_per_epoch = -(-self._rows // batch) * batch
        epochs_done = position.epoch + (position.row + (np.arange(steps) + 0.5) * batch) / rows_per_epoch
        done = (epochs_done - position.first_epoch) / settings.epochs
        return settings.learning_rate * np.minimum(done / _WARM_UP, 0.5 + 0.5 * np.cos(np.pi * done))

    def _measure(self, outputs: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, float]:
        """Each row's loss and, for classes, the accuracy."""
        losses = self.objective.loss.per_row(outputs, wanted)
        return losses, self.objective.accuracy(outputs, wanted)

    def _add_point(self) -> None:
        position = self.state.position
        loss, accuracy = self._validate()
        training_accuracy = position.right_sum / position.rows_summed
        self.history.append(self.epoch, position.loss_sum / position.rows_summed, loss, training_accuracy, accuracy)
        position.loss_sum, position.right_sum, position.rows_summed = 0.0, 0.0, 0

    def _add_blow_up(self, losses: np.ndarray) -> None:
        """It may take only a few steps, so each of the last turn's (steps,) gets a point on the curve."""
        for back, loss in zip(range(len(losses) - 1, -1, -1), losses.tolist(), strict=True):
            self.history.append(self.epoch - back * self._pace.batch / self._rows, loss, np.nan, np.nan, np.nan)
            if not loss < self._hopeless:
                break

    def _validate(self) -> tuple[float, float]:
        if self._validation is None:
            return np.nan, np.nan
        losses, accuracy = self._measure(self._evaluate(self._validation), self._validation_wanted)
        self._keep_if_best(losses)
        return float(losses.mean()), accuracy

    def _keep_if_best(self, losses: np.ndarray) -> None:
        """One stopping point for all members, since letting each pick its own would flatter the score.

        An average of members is at its best later than one member is, so they keep the last point within noise of it.
        """
        position = self.state.position
        loss = float(losses.mean())
        noise = _NOISE * float(losses.std()) / losses.size**0.5 if self.settings.members > 1 else 0
        if not position.kept_epoch and answers_at_once(self.objective.graph):
            noise = -noise  # a linear model is given up only for a clear gain
        lowest = np.inf if position.lowest_loss is None else position.lowest_loss
        if loss <= lowest + noise:
            position.lowest_loss, position.kept_epoch = min(loss, lowest), self.epoch
            self.state.kept[...] = self._current
