from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import annstudio
from annstudio.data.samples import SAMPLES
from annstudio.insight.coach import diagnose, diverged, reassurance
from annstudio.insight.symptoms import Symptoms
from annstudio.insight.vitals import vitals
from annstudio.network.network import OUTPUT
from annstudio.network.templates import plain
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.training.training import Diverged
from annstudio.workflow import Experiment, train_project

FIRST = 2  # the id of a plain network's first hidden layer


def toy(name, hidden=(8, 8), activation="tanh", noise=0.0, rows=None, **settings):
    project = edits.with_network(toy_project(name, noise, rows=rows), plain(hidden, activation))
    return edits.with_settings(project, project.settings.updated(**{"epochs": 150, **settings}))


def wide_table():
    """One column of forty matters."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 40))).add_prefix("c")
    frame["y"] = np.where(frame["c0"] + rng.normal(size=150) > 0, "yes", "no")
    return project_from(frame, "y", hidden=[64, 64], epochs=100, members=5, learning_rate=0.01, batch_size=32)


def examined(project):
    """The diagnoses at the end, those given on the way, and the share of left-out rows that are wrong."""
    experiment, live, looked = Experiment(project), [], 0
    for epoch in experiment:
        if epoch - looked >= project.settings.epochs / 10 and not experiment.training.finished:
            looked = epoch
            live += diagnose(Symptoms.of(project.network, experiment.training))
    return (
        diagnose(Symptoms.of(project.network, experiment.training)),
        live,
        1 - experiment.result().model.scores["accuracy"],
    )


def mended(project, diagnosis):
    network, settings = diagnosis.remedy.apply(project.network, project.settings)
    return edits.with_settings(edits.with_network(project, network), settings)


ILL = {
    "steps too long": (
        lambda: toy("spiral", [8, 8, 8], learning_rate=1, epochs=400),
        "rate_too_high",
        "Lower the rate",
    ),
    "steps too short": (lambda: toy("circle", learning_rate=1e-5), "rate_too_low", "Raise the rate"),
    "deep sigmoids": (lambda: toy("circle", [8] * 5, "sigmoid", optimizer="sgd"), "vanishing", "Use ReLU"),
    "killed neurons": (lambda: toy("circle", [6] * 3, "relu", learning_rate=2), "dead", "Use Leaky ReLU"),
    "no hidden layer": (lambda: toy("circle", []), "underfitting", "Add a hidden layer"),
    "one neuron": (lambda: toy("circle", [1]), "underfitting", "Add neurons"),
    "heavy L2": (lambda: toy("circle", l2=0.3), "underfitting", "Regularise less"),
    "cut short": (lambda: toy("spiral", [8, 8, 8], epochs=35), "underfitting", "Train for 140"),
    "few noisy rows": (
        lambda: toy("circle", [32, 32], "relu", 0.35, 160, epochs=600, holdout=0.5, early_stopping=False),
        "overfitting",
        "Use early stopping",
    ),
    "many idle columns": (wide_table, "overfitting", "Add L1"),
}


@pytest.mark.parametrize(("make", "ailment", "label"), ILL.values(), ids=ILL)
def test_each_ailment_is_named_and_its_remedy_helps(make, ailment, label):
    project = make()
    (diagnosis,), _, before = examined(project)
    assert diagnosis.ailment == ailment
    assert diagnosis.remedy.label.startswith(label)
    assert examined(mended(project, diagnosis))[2] < 0.9 * before


def test_it_points_at_the_layer_and_speaks_before_the_end():
    for name, layer in (("deep sigmoids", FIRST), ("one neuron", FIRST)):
        final, live, _ = examined(edits.with_settings(p := ILL[name][0](), p.settings.updated(early_stopping=False)))
        assert final[0].layer == live[-1].layer == layer
    assert examined(toy("xor", []))[0][0].layer == OUTPUT


def test_a_run_that_blew_up_is_given_a_rate_that_works():
    project = toy("plane", [8], "relu", optimizer="sgd", learning_rate=10, epochs=10)
    with pytest.raises(Diverged):
        train_project(project)
    assert train_project(mended(project, diverged(project.settings))).model.scores["r2"] > 0.99


@pytest.mark.parametrize("sample", [each for each in SAMPLES if each.path.suffix == ".csv"], ids=lambda s: s.path.stem)
def test_the_samples_raise_no_alarm(sample):
    project = project_from(sample.path, sample.target)
    experiment = Experiment(project)
    for turn, _ in enumerate(experiment):
        assert turn % 5 or not diagnose(Symptoms.of(project.network, experiment.training))
    assert diagnose(Symptoms.of(project.network, experiment.training)) == []


@pytest.mark.parametrize("name", ["circle", "xor", "gaussian", "three"])
def test_noise_is_not_taken_for_underfitting(name):
    assert examined(toy(name, noise=0.5))[0] == []


def test_overfitting_that_early_stopping_caught_is_explained_without_alarm():
    project = toy("circle", [32, 32], "relu", 0.35, 160, epochs=600, holdout=0.5)
    experiment = Experiment(project)
    list(experiment)
    symptoms = Symptoms.of(project.network, experiment.training)
    assert diagnose(symptoms) == []
    for kept in (experiment.training.state.position.kept_epoch, 42):  # copies may keep one later than the lowest
        assert f"after epoch {kept:.0f}," in reassurance(symptoms, replace(experiment.snapshot(), kept_epoch=kept))


def test_dead_neurons_in_a_run_that_learned_are_counted_without_alarm():
    project = toy("circle", [16], "relu", epochs=60)
    experiment = Experiment(project)
    experiment.training.objective.graph.matrices(experiment.training.state.weights)[FIRST][:, :5, -1] = -50
    list(experiment)
    symptoms = Symptoms.of(project.network, experiment.training)
    assert diagnose(symptoms) == []
    assert reassurance(symptoms, experiment.snapshot()).startswith("5 of the 16 ReLU neurons in Dense")


def test_a_neuron_that_fires_for_one_row_is_not_dead():
    training = Experiment(toy("circle", [1], "relu", rows=1500)).training
    objective, rows, weights = training.objective, training.split.training[0], training.state.weights[0]
    for way in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        sums = np.sort(objective.inputs.matrix(rows)[:, :2] @ way)
        for bias, dead in ((-sums[-2:].mean(), False), (-sums[-1] - 0.01, True)):
            objective.graph.matrices(weights)[FIRST][0] = (*way, bias)
            assert vitals(objective, weights, rows).dead[FIRST].tolist() == [dead]


def test_the_model_holds_the_advice():
    model = annstudio.train(annstudio.toy("circle"), target="label", hidden=[], members=1)
    assert any("underfitting" in sentence and "Add a hidden layer" in sentence for sentence in model.advice)


@pytest.mark.parametrize(("activation", "bias", "mark"), [("relu", -50, "dead"), ("tanh", 50, "saturated")])
def test_vitals_mark_a_stuck_neuron_and_agree_with_finite_differences(activation, bias, mark):
    training = Experiment(toy("circle", [3], activation, rows=60)).training
    objective, rows, weights = training.objective, training.split.training[0], training.state.weights[0].astype(float)
    objective.graph.matrices(weights)[FIRST][1, -1] = bias
    found = vitals(objective, weights.astype(np.float32), rows)
    assert getattr(found, mark)[FIRST].tolist() == [False, True, False]

    def loss(flat):
        hidden, output = objective.graph.matrices(flat).values()
        sums = objective.inputs.matrix(rows) @ hidden.T
        logit = (np.tanh(sums) if activation == "tanh" else sums.clip(0)) @ output[0, :-1] + output[0, -1]
        return np.mean(np.logaddexp(0, logit) - objective.targets[rows] * logit)

    slopes = np.array([(loss(weights + nudge) - loss(weights - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(weights))])
    sizes = {id: np.sqrt(np.square(matrix).mean()) for id, matrix in objective.graph.matrices(slopes).items()}
    assert found.gradients == pytest.approx(sizes, rel=1e-3)
