"""The linear model that a network has to beat: the same inputs and the same split, with no hidden layer."""

from dataclasses import replace

import numpy as np

from annstudio.data.split import Split
from annstudio.data.table_inputs import TableInputs
from annstudio.engine.evaluator import Inputs
from annstudio.network.analysis import compiled
from annstudio.network.layers import Ends, Linear
from annstudio.network.network import Network
from annstudio.network.templates import plain
from annstudio.progress import Progress, portion, silent
from annstudio.scoring.evaluation import outputs_for
from annstudio.tasks.task import Task
from annstudio.training.learner import Objective
from annstudio.training.losses import SquaredError
from annstudio.training.settings import Settings
from annstudio.training.training import Training, starting_state

_STEPS = 360
_FASTEST_RATE = 0.2
_MOST_WEIGHTS = 4_000_000  # over all members; with more, the comparison would take longer than the training
_MOST_SOLVED_PRODUCTS = 5e9
_DOING = "Comparing with a linear model"


def linear_outputs(
    inputs: Inputs, task: Task, truth: np.ndarray, split: Split, progress: Progress = silent
) -> np.ndarray | None:
    """Logistic or ridge regression's outputs for the rows that are judged; none if it would be too large."""
    if len(parts := task.parts) > 1:
        shares = (portion(progress, done / len(parts), (done + 1) / len(parts)) for done in range(len(parts)))
        found = [linear_outputs(inputs, part.task, part.truth(truth), split, next(shares)) for part in parts]
        whole = [own for own in found if own is not None]
        return np.concatenate(whole) if len(whole) == len(parts) else None
    inputs = inputs.without_ramps()
    rows, width = len(split.training[0]), int(np.prod(inputs.shape))
    if len(split.training) * width * task.outputs > _MOST_WEIGHTS:
        return None
    graph = compiled(plain([], takes=inputs.shape.kind), Ends(inputs.shape, task.head))
    fitting, objective = portion(progress, 0, 0.8), task.objective(graph, inputs, truth)
    squared = isinstance(objective.loss, SquaredError)
    if squared and isinstance(inputs, TableInputs) and rows * width * min(rows, width) < _MOST_SOLVED_PRODUCTS:
        graph = compiled(Network.chain(Linear("ridge")), Ends(inputs.shape, task.head))
        settings = Settings(members=len(split.training))
        weights = starting_state(replace(objective, graph=graph), settings, split, fitting).weights
    else:
        weights = _descended(objective, 0.3 if squared else 1, split, fitting)
    return outputs_for(graph, weights, inputs, split, lambda done, _: progress(0.8 + 0.2 * done, _DOING))


def _descended(objective: Objective, haste: float, split: Split, progress: Progress) -> np.ndarray:
    """The same few steps on any data: one epoch, over each member's rows repeated or cut short to fit."""
    inputs, members, rows = objective.inputs, len(split.training), len(split.training[0])
    batch = 32 if inputs.shape.kind == "picture" else 128 if rows < 20_000 else 512
    # Adam moves every weight at once, so the more inputs there are, the more each step changes the answer.
    rate = min(_FASTEST_RATE, haste / np.prod(inputs.shape) ** 0.5)
    settings = Settings(1, float(rate), batch_size=batch, schedule="cosine", l2=1 / rows, members=members)
    rng = np.random.default_rng(0)
    lessons = [
        np.resize(rng.choice(own, min(len(own), _STEPS * batch), False), _STEPS * batch) for own in split.training
    ]
    practice = replace(split, training=lessons, validation=[own[:0] for own in lessons])
    state = starting_state(objective, settings, practice)
    state.weights *= 1 - objective.graph.regularised()  # random slopes would first have to be unlearned
    training = Training(objective, practice, settings, state)
    for done in training:
        progress(done, _DOING)
    return training.best_weights
