"""Worked examples from the literature, typed in as a teacher would type them."""

import numpy as np
import pandas as pd
import pytest

from annstudio.data.reading import read
from annstudio.data.table import Table
from annstudio.insight.trace import follow
from annstudio.network.layers import Concatenate, Dense, Input, Linear, Output
from annstudio.network.network import OUTPUT, Network
from annstudio.project import edits
from annstudio.project.project import TypedWeight
from annstudio.project.teaching.textbook import as_textbook
from annstudio.project.teaching.toys import toy_project, with_toy
from annstudio.shipped import SAMPLES
from annstudio.training.settings import Settings
from annstudio.workflow import Experiment, train_project

HIDDEN = 2


def typed(project, matrices, *layers, last=None, **settings):
    network = Network.chain(*layers, first=Input(scaled=project.design.scaled), last=last)
    project = as_textbook(edits.with_network(project, network))
    project = edits.with_settings(project, project.settings.updated(holdout=0, **settings))
    weights = [
        TypedWeight(layer, np.shape(matrix), place, float(value))
        for layer, matrix in matrices.items()
        for place, value in np.ndenumerate(matrix)
    ]
    return edits.with_weights(project, weights)


def answers(project):
    return Experiment(project).result().model.predict(project.data.frame)["predicted label"].tolist()


def test_weights_of_one_and_a_bias_of_minus_a_half_compute_or():
    project = typed(toy_project("or"), {OUTPUT: [[1, 1, -0.5]]}, last=Output("sign"))
    assert answers(project) == [0, 1, 1, 1]
    assert answers(edits.with_scaling(project, True)) == [0, 0, 0, 1]


def test_sign_units_in_a_hidden_layer_compute_xor():
    matrices = {HIDDEN: [[1, 1, -0.5], [1, 1, -1.5]], OUTPUT: [[1, -1, -0.5]]}
    assert answers(typed(toy_project("xor_gate"), matrices, Dense(2, "sign"), last=Output("sign"))) == [0, 1, 1, 0]


def test_scaling_is_off_for_gates_whatever_the_way_there():
    own = edits.with_template(toy_project("circle"), "perceptron")
    gate = with_toy(own, "and")
    projects = own, gate, edits.with_template(gate, "deep"), with_toy(gate, "spiral")
    assert [project.design.scaled for project in projects] == [True, False, False, True]


def test_mazurs_step_by_step_backpropagation_example():
    frame = pd.DataFrame({"i1": [0.05, 0.7], "i2": [0.1, 0.3], "o1": [0.01, 0.4], "o2": [0.99, 0.2]})
    project = edits.with_role(edits.new_project(Table(frame), ["o1", "o2"]), ["i1", "i2"], "input")
    matrices = {HIDDEN: [[0.15, 0.2, 0.35], [0.25, 0.3, 0.35]], OUTPUT: [[0.4, 0.45, 0.6], [0.5, 0.55, 0.6]]}
    project = edits.with_scaling(project, False)
    project = typed(project, matrices, Dense(2, "sigmoid"), last=Output("sigmoid"), learning_rate=0.5)
    training = Experiment(project).training
    trace = follow(training.objective, training.settings, training.state, 0)
    after = training.objective.graph.matrices(trace.after.weights[0])
    assert trace.losses() == pytest.approx(0.298371109)
    np.testing.assert_allclose(after[OUTPUT][:, :2], [[0.35891648, 0.408666186], [0.511301270, 0.561370121]], 1e-6)
    np.testing.assert_allclose(after[HIDDEN][:, :2], [[0.149780716, 0.19956143], [0.24975114, 0.29950229]], 1e-6)


def test_the_perceptron_rule_goes_through_the_rows_in_order():
    weights = np.array([0.3, -0.1, -0.23])
    settings = {"descent": "stochastic", "shuffle": False, "epochs": 3, "learning_rate": 0.1}
    model = train_project(typed(toy_project("and"), {OUTPUT: [weights]}, last=Output("sign"), **settings)).model
    for x1, x2 in [(0, 0), (0, 1), (1, 0), (1, 1)] * 3:
        weights += 0.1 * (x1 * x2 - (weights @ (x1, x2, 1) > 0)) * np.array([x1, x2, 1])
    np.testing.assert_allclose(model.weights[0], weights, atol=1e-6)


def test_the_preset_leaves_nothing_extra():
    project = as_textbook(edits.new_project(read(SAMPLES / "concrete.csv")))
    kept = {"epochs": project.settings.epochs, "batch_size": project.settings.batch_size}
    assert project.settings == Settings(optimizer="sgd", learning_rate=0.1, early_stopping=False, **kept)
    assert {type(node.layer) for node in project.network.nodes} == {Input, Dense, Output}
    assert project.network.ramps == 0


def test_the_preset_takes_a_linear_path_out():
    network = Network.chain(Dense(3), Concatenate()).added(Linear()).linked(0, 4).linked(4, 3)
    assert as_textbook(edits.with_network(toy_project("plane"), network)).network == Network.chain(Dense(3))


def test_without_scaling_the_linear_rival_is_as_strong_and_large_targets_are_no_divergence():
    penguins = read(SAMPLES / "penguins.csv")
    project = edits.new_project(penguins, ["sex"])
    project = edits.with_settings(project, project.settings.updated(epochs=1, members=1))
    scores = [train_project(edits.with_scaling(project, on)).model.findings.comparison.linear for on in (True, False)]
    assert scores[0] == scores[1] > 0.8
    dear = edits.new_project(Table(penguins.frame.eval("body_mass_g = body_mass_g * 100")), ["body_mass_g"])
    assert train_project(edits.with_scaling(edits.with_settings(dear, project.settings), False)).finished
