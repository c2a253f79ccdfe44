"""Each test trains a lesson's steps as the window does, and confirms what their words claim.

No claim should rest on a lucky start. After changing a lesson, run this with LESSON_SEED at 1, 2, 3 and so on.
"""

import os
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from annstudio.engine.evaluator import outputs_of
from annstudio.insight.coach import diagnose, diverged
from annstudio.insight.landscape import optimisers
from annstudio.insight.practice import PRACTICE
from annstudio.insight.symptoms import Symptoms
from annstudio.network.layers import Convolution
from annstudio.network.network import OUTPUT
from annstudio.network.templates import plain
from annstudio.project import edits
from annstudio.project.preprocessing import analysis_of
from annstudio.project.project import TypedWeight
from annstudio.project.teaching.lessons import LESSONS, lesson_project
from annstudio.project.teaching.marking import faults, judged
from annstudio.training.training import Diverged
from annstudio.workflow import Experiment, obstacle, train_project

COIN_TOSS, SEED = np.log(2), int(os.environ.get("LESSON_SEED", 0))


@cache
def lesson(number):
    return lesson_project(list(LESSONS)[number - 1]).lesson


def step_of(number, title):
    """By the start of its title, or of its run's name."""
    return next(s for s in lesson(number).steps if s.script.title.startswith(title) or s.script.run.startswith(title))


def project_of(number, title, **settings):
    project = step_of(number, title).setup
    return edits.with_settings(project, project.settings.updated(**{"seed": SEED} | settings))


def answer(number, title):
    question = step_of(number, title).script.question
    return question.choices[question.right] if question.choices else pytest.approx(question.number, abs=1e-3)


@cache
def ran(number, title):
    return trained(project_of(number, title))


def trained(project):
    experiment = Experiment(project)
    training = experiment.training
    path = np.array([training.state.weights[0].copy() for _ in experiment])
    symptoms, graph, run = Symptoms.of(project.network, training), training.objective.graph, experiment.result()
    return SimpleNamespace(
        run=run,
        loss=training.history["training_loss"],
        validation=training.history["validation_loss"],
        right=run.model.findings.comparison.score,
        outputs=outputs_of(graph, training.best_weights, training.objective.inputs),
        weights=graph.matrices(path[-1]),
        path=path,
        vitals=symptoms.vitals,
        ailments=[diagnosis.ailment for diagnosis in diagnose(symptoms)],
    )


def meets(number, title, change=lambda project: project):
    return judged(step_of(number, title), train_project(change(project_of(number, title)))).met


def with_hidden(*neurons, **settings):
    def change(project):
        network = plain(neurons, "tanh").with_layer(0, project.network[0].layer)
        return edits.with_settings(edits.with_network(project, network), project.settings.updated(**settings))

    return change


def rises(loss):
    return np.diff(loss[len(loss) // 2 :]).clip(0).sum()


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


@pytest.mark.parametrize("number", range(1, len(LESSONS) + 1))
def test_every_step_can_train_and_every_lesson_asks_something(number):
    assert not list(faults(lesson(number)))
    assert [obstacle(step.setup) for step in lesson(number).steps] == [None] * len(lesson(number).steps)
    assert sum(bool(step.script.question) for step in lesson(number).steps) >= 2


def test_a_perceptron_draws_a_line():
    assert Experiment(project_of(1, "One neuron")).result().model.findings.scores["accuracy"] == 1
    by_hand = step_of(1, "Move the line")
    moved = edits.with_weights(by_hand.setup, [TypedWeight(OUTPUT, (1, 3), (0, 2), -1.5)])
    assert [judged(by_hand, Experiment(each).result()).met for each in (by_hand.setup, moved)] == [False, True]

    apart = ran(1, "Clouds apart")
    assert apart.loss[0] > 0.5 and apart.right == 1
    np.testing.assert_array_equal(apart.path[-1], apart.path[-5])

    def swing(run):
        lines = ran(1, run).path[-10:]
        return np.abs(np.diff(lines / np.linalg.norm(lines, axis=1, keepdims=True), axis=0)).mean()

    assert ran(1, "Perceptron").loss.min() > 0
    assert swing("Perceptron") > 0.03 > 10 * swing("Sigmoid")


def test_xor_needs_a_hidden_layer_that_bends():
    assert ran(2, "AND").right == ran(2, "Tanh").right == 1
    for run in (ran(2, "One neuron"), ran(2, "No activation")):
        assert (run.right, round(run.loss[-1], 2)) == (0.5, 0.69)
        assert 1e-4 < np.abs(run.outputs - 0.5).min() < np.abs(run.outputs - 0.5).max() < 0.04
    assert not meets(2, "How few")
    assert any(meets(2, "How few", with_hidden(2, seed=SEED + more)) for more in range(4))
    product = ran(2, "With x1·x2")
    x1, x2, both, _ = np.abs(product.weights[OUTPUT][0])
    assert product.right == 1 and both > 5 * (x1 + x2)


def test_backpropagation_goes_as_the_lesson_tells_it():
    project = project_of(3, "Forward")
    training = Experiment(project).training
    hidden, output = training.objective.graph.matrices(training.state.weights[0]).values()
    x1, x2, truth = project.data.frame.iloc[step_of(3, "Forward").script.row]
    values = sigmoid(hidden @ [x1, x2, 1])
    guess, slope = sigmoid(output[0] @ [*values, 1]), values[0] * (1 - values[0])
    assert (x1, x2, truth, guess, round(float(slope), 3)) == (1, 0, 1, answer(3, "Forward"), 0.197)
    assert (guess - truth) * output[0, 0] * slope == answer(3, "Backward")

    run = ran(3, "Now 2,000")
    hidden, output = run.weights.values()
    assert (run.right, run.run.state.position.step) == (1, 2000)
    assert (hidden @ [[0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 1, 1]] > 0).tolist() == [[0, 1, 1, 1], [0, 0, 0, 1]]
    assert output[0, 0] > 0 > output[0, 1]


def test_activations_differ_in_speed_and_in_how_they_fail():
    slow, tanh, relu = (ran(4, run).loss for run in ("Sigmoid", "Tanh", "ReLU"))
    assert tanh[len(tanh) // 2 - 1] < slow[-1]
    assert relu[20] < tanh[20] < slow[20] and relu[-1] < tanh[-1]
    assert not ran(4, "Sigmoid").ailments + ran(4, "Tanh").ailments

    deep = ran(4, "Deep sigmoid")
    first, *others = deep.vitals.gradients.values()
    assert deep.loss[-1] == pytest.approx(COIN_TOSS, abs=0.01)
    assert first < min(others[-2:]) / 2 and deep.ailments == ["vanishing"]
    alive = ran(4, "Deep ReLU")
    assert alive.right >= 0.99 and min(alive.vitals.gradients.values()) > max(alive.vitals.gradients.values()) / 8 > 0

    dead = ran(4, "Dead ReLU")
    assert any(layer.all() for layer in dead.vitals.dead.values()) and dead.ailments == ["dead"]
    leaky = project_of(4, "Leaky ReLU")
    assert trained(leaky).right >= 0.98
    assert trained(edits.with_network(leaky, plain([6], "relu"))).vitals.dead[2].all()


def test_the_three_descents():
    full, stochastic, mini = (ran(5, run).loss for run in ("Full-batch", "Stochastic", "Mini-batch"))
    assert (np.diff(full) < 0).all()
    assert stochastic[1] < full[-1]
    assert mini[15] < 1.25 * stochastic[15]
    assert rises(stochastic) > 2 * rises(mini)
    assert mini[-1] < stochastic[-1] < full[-1]
    assert ran(5, "Mini-batch").run.state.position.step / len(mini) == answer(5, "Mini-batch")


def test_the_races_down_the_landscapes():
    def race(title):
        practice = PRACTICE[step_of(5, title).script.view]
        terrain, racers = practice.terrain(), optimisers(practice.rate)
        return {name: terrain.losses(terrain.descent(np.array(practice.start), own)) for name, own in racers.items()}

    valley, hollows, saddle = race("A long valley"), race("A local minimum"), race("A saddle")["Plain descent"]
    assert valley["Momentum"][80] < valley["Plain descent"][80]
    assert hollows.pop(answer(5, "A local minimum"))[-1] < 0.8 * min(losses[-1] for losses in hollows.values())
    assert saddle[30] == pytest.approx(saddle[60], rel=0.1) and saddle[-1] < saddle[60] / 2


def test_the_learning_rate():
    low, right, high = (ran(6, title) for title in ("Too low", "About right", "Too high"))
    assert low.loss[0] > low.loss[-1] > 0.85 * low.loss[0]
    assert right.right >= 0.99
    assert rises(high.loss) > 20 * max(rises(low.loss), rises(right.loss))
    assert (low.ailments, right.ailments, high.ailments) == (["rate_too_low"], [], ["rate_too_high"])

    wild = project_of(6, "Blown up")
    with pytest.raises(Diverged):
        train_project(wild)
    _, settings = diverged(wild.settings).remedy.apply(wild.network, wild.settings)
    assert train_project(edits.with_settings(wild, settings)).history["training_loss"][-1] < 0.2


def test_raising_the_rate_by_hand_finds_the_spiral():
    experiment, met = Experiment(project_of(6, "Take the wheel")), []
    epochs = iter(experiment)
    for rate, until in ((experiment.project.settings.learning_rate, 100), (0.01, 600)):
        experiment.adjust(experiment.project.settings.updated(learning_rate=rate))
        while next(epochs) < until:
            pass
        met.append(judged(step_of(6, "Take the wheel"), experiment.result()).met)
    assert met == [False, True]


def test_overfitting_and_its_cures():
    memorised, charged, heavy, stopped, more = (ran(7, step.script.run) for step in lesson(7).steps)
    assert memorised.loss[-1] < 0.05
    assert memorised.validation[-1] > 1.8 * memorised.validation.min()
    assert memorised.ailments == ["overfitting"]
    assert charged.loss[-1] > memorised.loss[-1] and charged.validation[-1] < memorised.validation[-1] / 1.5
    assert np.abs(charged.path[-1]).mean() < np.abs(memorised.path[-1]).mean() / 1.5
    assert max(np.abs(matrix[:, :-1]).max() for matrix in heavy.weights.values()) < 0.05
    assert heavy.ailments == ["underfitting"]
    assert stopped.run.kept_epoch == stopped.run.history["epoch"][stopped.validation.argmin()] < 200

    angles, reaches = np.meshgrid(np.linspace(0, 2 * np.pi, 36), np.arange(0, 5, 0.05))
    points = pd.DataFrame({"x1": (reaches * np.cos(angles)).ravel(), "x2": (reaches * np.sin(angles)).ravel()})
    radii = more.run.model.predict(points).iloc[:, 0].to_numpy(int).reshape(angles.shape).sum(0)
    assert radii.max() < 1.45 * radii.min()
    assert abs(more.validation[-1] - more.loss[-1]) < 0.05 and 0.85 < more.right < 0.95


def test_softmax():
    for title in ("One neuron for each", "Only the gaps"):
        estimates = Experiment(project_of(8, title)).result().evaluation.estimates
        assert (estimates[0, 0], *estimates[0, 1:].astype(float).round(2)) == (answer(8, "One neuron"), 0.24, 0.09)
    assert 0.8 < ran(8, "Three straight").right < 0.95
    assert meets(8, "Bend the borders", with_hidden(4))


def test_hidden_layers_move_the_points_until_a_line_will_do():
    assert ran(9, "The points, moved").right >= 0.99
    assert ran(9, "Too little room").right < 0.9
    assert not meets(9, "Give it room") and meets(9, "Give it room", with_hidden(4))
    assert ran(9, "Digits").right > 0.94


def test_better_inputs_tell_the_penguins_apart_where_a_larger_network_does_not():
    species = project_of(10, "Look before").data.frame["species"]
    assert (len(species), (species == answer(10, "Look before")).sum()) == (344, 152)
    small, large = ran(10, "Flipper and mass"), ran(10, "Large network")
    counts = small.run.model.task.confusion(small.run.evaluation)
    assert (counts + counts.T)[0, 1] > 2 * max((counts + counts.T)[2, :2])
    assert (small.right, large.right) == pytest.approx((0.8, 0.8), abs=0.07) and large.loss[-1] < small.loss[-1]

    better = ran(10, "Use it").run
    assert not meets(10, "Choose better") and judged(step_of(10, "Choose better"), better).met
    bird = pd.DataFrame({"bill_length_mm": [51], "flipper_length_mm": [192]})
    assert better.model.predict(bird).iloc[0, 0] == answer(10, "Use it")


def test_convolution_does_as_well_with_fewer_weights():
    dense, pooled = ran(11, "Dense"), ran(11, "Pooling")
    assert (dense.run.model.graph.size, pooled.run.model.graph.size) == (4810, 1370)
    assert min(dense.right, pooled.right) > 0.94 and pooled.right == pytest.approx(dense.right, abs=0.03)
    assert analysis_of(project_of(11, "Eight filters")).weights[2] == answer(11, "Eight filters")
    assert pooled.weights[OUTPUT].shape[1] - 1 == answer(11, "Pooling")
    assert not judged(step_of(11, "How small"), pooled.run).met
    assert meets(11, "How small", lambda p: edits.with_network(p, p.network.with_layer(2, Convolution(5))))


def test_a_forecast_beats_its_rivals_except_on_coin_tosses():
    dense, gru, further, coin = (train_project(project_of(12, step.script.run)).model for step in lesson(12).steps)
    errors = [model.findings.comparison.score for model in (dense, gru, further)]
    assert dense.findings.grade == gru.findings.grade == "good" != coin.findings.grade
    assert gru.graph.size < dense.graph.size / 2 and errors[1] == pytest.approx(errors[0], rel=0.25)
    assert errors[2] > 1.5 * errors[1] and (np.diff(further.task.widths) > 0).all()
