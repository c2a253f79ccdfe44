import numpy as np
import pytest

from annstudio.data.split import Split
from annstudio.insight import landscape
from annstudio.insight.practice import PRACTICE
from annstudio.network.layers import BatchNorm, Dense
from annstudio.network.network import Network
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.training.state import State
from annstudio.training.training import Training
from annstudio.workflow import Experiment


def raced(name):
    practice = PRACTICE[name]
    terrain, racers = practice.terrain(), landscape.optimisers(practice.rate)
    return {name: terrain.losses(terrain.descent(np.array(practice.start), each)) for name, each in racers.items()}


@pytest.fixture(scope="module")
def run():
    project = toy_project("circle", rows=60)
    training = Experiment(edits.with_settings(project, project.settings.updated(epochs=15))).training
    path = [training.state.weights[0].copy(), *(training.state.weights[0].copy() for _ in training)]
    return training.objective, training.split.training[0], np.array(path)


def test_the_valley_is_the_squared_error_of_a_line():
    terrain = PRACTICE["valley"].terrain()
    x, y, losses = terrain.objective.inputs.plain[:, 0], terrain.objective.targets[:, 0], terrain.survey()
    across, up = np.linspace(*terrain.corners, len(losses)).T
    np.testing.assert_allclose(losses, ((across[:, None] * x + up[:, None, None] - y) ** 2).mean(-1), rtol=1e-4)


@pytest.mark.parametrize("name", landscape.optimisers(1))
def test_a_racer_goes_where_training_does(name):
    """A lone neuron on one input has just two weights, so the plane is all that there is."""
    project = toy_project("curve", rows=40)
    experiment = Experiment(edits.with_network(project, Network.chain()))
    objective, rows = experiment.training.objective, experiment.dataset.split.training[0]
    start, settings = np.array([2, -1], np.float32), landscape.optimisers(0.03)[name].updated(epochs=25)
    training = Training(objective, Split([rows], [rows[:0]], rows[:0]), settings, State.starting(start[None]))
    trained = [training.state.weights[0].copy() for _ in training]
    terrain = landscape.over_two_weights(objective, rows, start, [0, 1], start[None])
    np.testing.assert_allclose(terrain.descent(start, settings)[1:26], trained, atol=1e-4)


def test_each_practice_shows_what_it_is_named_for():
    valley, hollow, saddle = map(raced, PRACTICE)
    assert valley["Momentum"][80] < 1.1 * valley["Momentum"].min() < valley["Plain descent"][80] / 1.5
    assert [name for name, losses in hollow.items() if losses[-1] < 0.6 * hollow["Plain descent"][-1]] == ["Momentum"]
    assert saddle["Plain descent"][[40, 60]] == pytest.approx(0.9, abs=0.07) and saddle["Plain descent"][-1] < 0.1


def test_smaller_batches_wander_more_and_a_high_rate_ends_the_path():
    terrain, start = PRACTICE["valley"].terrain(), np.array([-2, 1])
    paths = [terrain.descent(start, each) for each in landscape.batch_sizes(0.05, 64).values()]
    lengths = [np.hypot(*np.diff(path, axis=0).T).sum() for path in paths]
    assert lengths == sorted(lengths) and lengths[2] > 2 * lengths[0]
    assert len(terrain.descent(start, landscape.optimisers(5)["Plain descent"])) < 10


def test_the_plane_through_a_run_holds_its_start_and_its_end(run):
    objective, rows, path = run
    terrain, kept = landscape.through_run(objective, rows, path)
    places = terrain.places(path)
    np.testing.assert_allclose(terrain.origin + places[[0, -1]] @ terrain.axes, path[[0, -1]], atol=1e-3)
    np.testing.assert_allclose(terrain.axes @ terrain.axes.T, np.eye(2), atol=1e-5)
    assert 0.9 < kept <= 1 and ((terrain.corners[0] < places) & (places < terrain.corners[1])).all()
    for few in (path[:1], path[[0, -1]]):
        assert np.isfinite(landscape.through_run(objective, rows, few)[0].losses(np.ones((1, 2)))).all()


def test_batch_norm_has_a_loss_everywhere_on_the_plane():
    project = edits.with_network(toy_project("circle", rows=60), Network.chain(Dense(4), BatchNorm("relu")))
    training = Experiment(edits.with_settings(project, project.settings.updated(epochs=30))).training
    path = np.array([training.state.weights[0].copy() for _ in training])
    terrain, _ = landscape.through_run(training.objective, training.split.training[0], path)
    assert np.isfinite(terrain.survey()).all()


def test_the_loss_without_a_weight_is_that_of_the_network_with_it_zeroed():
    terrain = PRACTICE["valley"].terrain()
    objective, weights = terrain.objective, terrain.origin + np.float32([2, -1]) @ terrain.axes
    x, y = objective.inputs.plain[:, 0], objective.targets[:, 0]
    found = [landscape.loss_without(objective, terrain.rows, weights, which) for which in terrain.axes.argmax(1)]
    assert found == pytest.approx([((-1 - y) ** 2).mean(), ((2 * x - y) ** 2).mean()], rel=1e-4)
