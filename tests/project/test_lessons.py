"""Each test trains a lesson's steps as the window does, and confirms what their words claim."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from annstudio.engine.evaluator import outputs_of, traced
from annstudio.insight.coach import diagnose, diverged
from annstudio.insight.symptoms import Symptoms
from annstudio.network.network import OUTPUT
from annstudio.project import edits
from annstudio.project.teaching.lessons import LESSONS, lesson_project
from annstudio.training.training import Diverged
from annstudio.workflow import Experiment, obstacle, train_project

COIN_TOSS = np.log(2)


def project_of(number, run):
    name = list(LESSONS)[number - 1]
    return lesson_project(name, [step.run for step in LESSONS[name].steps].index(run))


@cache
def ran(number, run):
    project = project_of(number, run)
    experiment = Experiment(project)
    training = experiment.training
    path = np.array([training.state.weights[0].copy() for _ in experiment])
    symptoms, graph = Symptoms.of(project.network, training), training.objective.graph
    return SimpleNamespace(
        loss=training.history["training_loss"],
        validation=training.history["validation_loss"],
        right=experiment.result().model.findings.comparison.score,
        outputs=outputs_of(graph, training.best_weights, training.objective.inputs),
        weights=graph.matrices(path[-1]),
        path=path,
        vitals=symptoms.vitals,
        ailments=[diagnosis.ailment for diagnosis in diagnose(symptoms)],
    )


def rises(loss):
    return np.diff(loss[len(loss) // 2 :]).clip(0).sum()


def test_there_are_eight_and_every_step_can_train():
    assert len(LESSONS) == 8
    for name, lesson in LESSONS.items():
        for index in range(len(lesson.steps)):
            assert obstacle(lesson_project(name, index)) is None


def test_a_perceptron_draws_a_line():
    assert ran(1, "First look").right < 0.5
    apart = ran(1, "Clouds apart")
    assert apart.right == 1
    np.testing.assert_array_equal(apart.path[-1], apart.path[-5])

    def swing(run):
        lines = ran(1, run).path[-10:]
        return np.abs(np.diff(lines / np.linalg.norm(lines, axis=1, keepdims=True), axis=0)).mean()

    assert ran(1, "Perceptron").loss.min() > 0
    assert swing("Perceptron") > 0.05 > 20 * swing("Sigmoid")


def test_xor_needs_a_hidden_layer_that_bends():
    assert ran(2, "AND").right == ran(2, "Tanh").right == 1
    for run in ("One neuron", "No bend"):
        assert ran(2, run).loss[-1] == pytest.approx(COIN_TOSS, abs=0.003)
        np.testing.assert_allclose(ran(2, run).outputs, 0.5, atol=0.01)
    product = ran(2, "With x1·x2")
    x1, x2, both, _ = np.abs(product.weights[OUTPUT][0])
    assert product.right == 1
    assert both > 5 * (x1 + x2)


def test_backpropagation_goes_as_the_lesson_tells_it():
    project = project_of(3, "Backpropagation")
    training = Experiment(project).training
    objective, weights = training.objective, training.state.weights
    graph, row = objective.graph, training.split.training[0][:1]
    assert (graph.size, len(training.split.training[0]) * project.settings.epochs) == (13, 12_000)

    def loss():
        return objective.loss.per_row(
            traced(graph, weights, objective.inputs, row).output, objective.wanted(row)
        ).item()

    before, (hidden, output) = loss(), (matrix.copy() for matrix in graph.matrices(weights[0]).values())
    x, truth = objective.inputs.matrix(row)[0], objective.targets[row].item()
    bent = np.append(np.tanh(hidden @ x), 1)
    guess = 1 / (1 + np.exp(-output[0] @ bent))
    assert before == pytest.approx(-np.log(guess if truth else 1 - guess), rel=1e-4)
    blame = guess - truth
    hidden_blame = blame * output[0, :3] * (1 - bent[:3] ** 2)

    rows = row[None, None]
    wanted = objective.wanted(rows)
    training._learners[0].learn(0, np.array([project.settings.learning_rate]), rows, wanted, np.empty_like(wanted))
    new_hidden, new_output = graph.matrices(weights[0]).values()
    np.testing.assert_allclose(new_output, output - 0.1 * blame * bent, atol=1e-6)
    np.testing.assert_allclose(new_hidden, hidden - 0.1 * np.outer(hidden_blame, x), atol=1e-6)
    assert loss() < before
    assert ran(3, "Backpropagation").right >= 0.97


def test_activations_differ_in_speed_and_in_how_they_fail():
    sigmoid, tanh, relu = (ran(4, run).loss for run in ("Sigmoid", "Tanh", "ReLU"))
    assert tanh[len(tanh) // 3 - 1] < sigmoid[-1]
    assert relu[-1] < tanh[-1] < sigmoid[-1]

    deep = ran(4, "Deep sigmoid")
    first, *_, last = deep.vitals.gradients.values()
    assert deep.loss[-1] == pytest.approx(COIN_TOSS, abs=0.01)
    assert first < last / 100
    assert deep.ailments == ["vanishing"]
    assert ran(4, "Deep ReLU").right >= 0.99

    dead, gentle = ran(4, "Dead ReLU"), ran(4, "Small steps")
    assert any(layer.all() for layer in dead.vitals.dead.values())
    assert dead.ailments == ["dead"]
    assert ran(4, "Leaky ReLU").right >= 0.95
    assert np.mean(list(gentle.vitals.dead.values())) < 0.3
    assert gentle.right >= 0.99


def test_the_three_descents():
    full, stochastic, mini = (ran(5, run).loss for run in ("Full-batch", "Stochastic", "Mini-batch"))
    assert (np.diff(full) < 0).all()
    assert stochastic[0] < full[-1]
    assert mini[10] < 1.2 * stochastic[10]
    assert rises(stochastic) > 2 * rises(mini)
    assert mini[-1] < stochastic[-1] < full[-1]


def test_the_learning_rate():
    low, right, high = (ran(6, f"Rate {rate}") for rate in (0.0001, 0.01, 2))
    assert low.loss[-1] > 0.85 * low.loss[0]
    assert right.right >= 0.99
    assert rises(high.loss) > 20 * max(rises(low.loss), rises(right.loss))
    assert (low.ailments, right.ailments, high.ailments) == (["rate_too_low"], [], ["rate_too_high"])

    wild = project_of(6, "Blown up")
    with pytest.raises(Diverged):
        train_project(wild)
    _, settings = diverged(wild.settings).remedy.apply(wild.network, wild.settings)
    assert train_project(edits.with_settings(wild, settings)).history["training_loss"][-1] < 0.2


def test_raising_the_rate_by_hand_finds_the_spiral_and_then_loses_it():
    experiment = Experiment(project_of(6, "By hand"))
    epochs, accuracies = iter(experiment), []
    for rate, until in ((experiment.project.settings.learning_rate, 100), (0.01, 700), (1, 800)):
        experiment.adjust(experiment.project.settings.updated(learning_rate=rate))
        while next(epochs) < until:
            pass
        accuracies.append(np.median(experiment.training.history["training_accuracy"][-20:]))
    assert accuracies[1] > 0.97 > 0.75 > max(accuracies[0], accuracies[2])


def test_overfitting_and_its_cures():
    memorised, stopped, charged, heavy, more = (ran(7, step.run) for step in LESSONS["7-overfitting"].steps)
    assert memorised.loss[-1] < 0.03
    assert memorised.validation[-1] > 2 * memorised.validation.min()
    assert memorised.ailments == ["overfitting"]
    assert min(stopped.right, charged.right) > memorised.right
    assert charged.loss[-1] > memorised.loss[-1]
    assert charged.validation[-1] < 1.25 * charged.validation.min()
    assert np.abs(charged.path[-1]).mean() < np.abs(memorised.path[-1]).mean() / 2
    assert max(np.abs(matrix[:, :-1]).max() for matrix in heavy.weights.values()) < 0.05
    assert heavy.ailments == ["underfitting"]
    assert more.right > memorised.right
    assert more.validation[-1] - more.loss[-1] < (memorised.validation[-1] - memorised.loss[-1]) / 4


def test_a_forecast_beats_its_rivals_except_on_coin_tosses():
    dense, gru, further, coin = (
        train_project(project_of(8, step.run)).model for step in LESSONS["8-forecasting"].steps
    )
    errors = [model.findings.comparison.score for model in (dense, gru, further)]
    assert dense.findings.grade == gru.findings.grade == "good" != coin.findings.grade
    assert gru.graph.size < dense.graph.size / 2 and errors[1] == pytest.approx(errors[0], rel=0.25)
    assert errors[2] > 1.5 * errors[1] and (np.diff(further.task.widths) > 0).all()
