import numpy as np
import pytest

from annstudio.errors import StudioError
from annstudio.insight.trace import follow, set_weight
from annstudio.network.layers import BatchNorm, Dense, Dropout
from annstudio.network.network import OUTPUT, Network
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.workflow import Experiment


def training_of(network, **settings):
    project = edits.with_network(toy_project("circle", rows=40), network)
    settings = project.settings.updated(schedule="constant", weight_decay=0, **settings)
    return Experiment(edits.with_settings(project, settings)).training


def test_a_step_is_backpropagation_by_hand():
    training = training_of(Network.chain(Dense(3, "tanh")), optimizer="sgd", learning_rate=0.5)
    objective, untouched = training.objective, training.state.weights.copy()
    trace = follow(objective, training.settings, training.state, 7)

    hidden, output = objective.graph.matrices(untouched[0]).values()
    x, y = objective.inputs.matrix(np.array([7]))[0], objective.targets[7]
    a = np.append(np.tanh(hidden @ x), 1)
    p = 1 / (1 + np.exp(-output @ a))
    deltas = (p - y) * output[0, :-1] * (1 - a[:-1] ** 2)
    after = objective.graph.matrices(trace.after.weights[0])
    assert trace.losses()[0] == pytest.approx(-np.log(p[0] if y else 1 - p[0]), rel=1e-5)
    np.testing.assert_allclose(after[OUTPUT], output - 0.5 * np.outer(p - y, a), atol=1e-6)
    np.testing.assert_allclose(after[2], hidden - 0.5 * np.outer(deltas, x), atol=1e-6)
    np.testing.assert_array_equal(training.state.weights, untouched)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "rmsprop", "adam"])
def test_following_each_row_in_turn_is_an_epoch_of_stochastic_descent(optimizer):
    network = Network.chain(Dense(4, "relu"), Dropout(0.3))
    trained, followed = (
        training_of(network, optimizer=optimizer, descent="stochastic", l2=0.01, epochs=1) for _ in "ab"
    )
    rows = trained._next_rows(len(trained.split.training[0])).ravel()
    list(trained)
    for row in rows:
        follow(followed.objective, followed.settings, followed.state, row).apply(followed.state)
    np.testing.assert_array_equal(followed.state.weights, trained.state.weights)


def test_a_typed_weight_reaches_the_model_past_averaging_and_early_stopping():
    training = training_of(Network.chain(), averaging=True, epochs=3)
    list(training)
    set_weight(training.objective, training.state, OUTPUT, 0, 1, 2.5)
    assert training.objective.graph.matrices(training.best_weights[0])[OUTPUT][0, 1] == 2.5


def test_batch_norm_is_refused():
    training = training_of(Network.chain(Dense(3), BatchNorm()))
    with pytest.raises(StudioError, match="one row cannot be followed"):
        follow(training.objective, training.settings, training.state, 0)
