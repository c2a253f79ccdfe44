"""Select columns, Embedding, freezing and starting weights."""

import numpy as np
import pandas as pd
import pytest

from annstudio.data.reading import from_frame
from annstudio.engine.shapes import Features, Picture
from annstudio.insight.embedding import embedded
from annstudio.network.analysis import analyse, compiled
from annstudio.network.branches import by_column
from annstudio.network.layers import (
    BatchNorm,
    Convolution,
    Dense,
    Embedding,
    Ends,
    Flatten,
    Focus,
    Output,
    SelectColumns,
    Words,
)
from annstudio.network.network import OUTPUT, Network
from annstudio.project import edits
from annstudio.project.preprocessing import analysis_of, preprocessing
from annstudio.tasks.classes import head_for
from annstudio.workflow import Experiment, obstacle, train_project
from tests.insight.planted import noise, quick
from tests.text.made import chatter

TOWNS = list("pqrstu")


def towns(network):
    """Every other town adds to the target."""
    frame, rng = noise(columns="ab")
    town = rng.integers(len(TOWNS), size=len(frame))
    return edits.with_network(quick(frame.assign(town=np.take(TOWNS, town), y=frame.a + 3 * (town % 2))), network)


def taken(project, id):
    analysis, owners = analysis_of(project), preprocessing(project).encoder.owners
    return {owners[origin] for origin in analysis.graph.origins(analysis.values[id])}


@pytest.mark.parametrize("layer", [Embedding(), SelectColumns("categories")])
def test_a_dead_end_finds_its_columns_through_the_layers_before_it(layer):
    network = Network.chain(Focus(), Focus(), layer, Focus())
    ends = preprocessing(towns(network)).ends
    cut = analyse(network.linked(3, OUTPUT), ends)
    assert not cut.blocker and cut.values[5].shape == analyse(network, ends).values[5].shape


def test_a_column_that_no_branch_takes_has_no_say_and_is_named():
    project = towns(Network.chain(Focus(), SelectColumns("chosen", ("a", "town")), Dense(4)))
    (problem,) = analysis_of(project).problems
    assert "“b”" in problem.message
    answers = train_project(project).model.predict(pd.DataFrame({"a": [0, 0, 1], "b": [-1, 1, 1], "town": "p"}))
    first, other_b, other_a = answers["predicted y"]
    assert first == other_b != other_a


def test_branches_follow_columns_that_are_ignored_or_retyped():
    project = towns(by_column(["numbers", "categories"]))
    numbers, categories = (node.id for node in project.network.nodes if isinstance(node.layer, SelectColumns))
    assert (taken(project, numbers), taken(project, categories)) == ({"a", "b"}, {"town"})
    graded = edits.with_data(project, from_frame(project.data.frame.assign(b=lambda own: (own.b * 2).round())))
    assert taken(edits.with_kind(graded, "b", "category"), categories) == {"b", "town"}
    without = edits.with_role(project, ["town"], "ignored")
    assert [(problem.node, problem.blocks) for problem in analysis_of(without).problems] == [(categories, False)]
    assert train_project(without).model.scores["r2"] > 0.1
    alone = edits.with_network(without, Network.chain(SelectColumns("categories")))
    assert "No column reaches it" in obstacle(alone)


def test_chosen_columns_outlast_being_ignored_and_renamed():
    project = towns(Network.chain(SelectColumns("chosen", ("a", "town"))))
    without = edits.with_role(project, ["a"], "ignored")
    assert taken(without, 2) == {"town"}
    assert taken(edits.with_role(without, ["a"], "input"), 2) == {"a", "town"}
    renamed = edits.with_data(project, from_frame(project.data.frame.rename(columns={"a": "age"})))
    assert taken(renamed, 2) == {"age", "town"}
    assert taken(edits.with_data(project, from_frame(project.data.frame.drop(columns="a"))), 2) == {"town"}


def test_text_has_a_branch_of_its_own():
    frame, rng = noise(120, columns="a")
    liked = rng.random(120) < 0.5
    said = [f"{text} {'superb' if own else 'awful'}" for text, own in zip(chatter(120), liked, strict=True)]
    project = quick(frame.assign(said=said, y=frame.a + 3 * liked), texts="said", members=2)
    project = edits.with_network(project, by_column(["numbers", "text"]).prepared_by([Words()]))
    assert not analysis_of(project).problems
    assert train_project(project).model.scores["r2"] > 0.8


def test_select_columns_must_come_before_a_layer_that_mixes():
    assert "must come before" in obstacle(towns(Network.chain(Dense(), SelectColumns())))


def test_an_embedding_puts_categories_that_act_alike_together():
    model = train_project(towns(Network.chain(Focus(), Embedding(2), Dense(8)))).model
    found = embedded(model.graph, 3, model.encoder)["town"]
    vectors, odd = (
        found.vectors(model.graph, model.weights[0], model.encoder),
        np.array([TOWNS.index(n) % 2 for n in found.names]),
    )
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    assert distances[odd[:, None] == odd].max() < distances[odd[:, None] != odd].min()


@pytest.mark.parametrize("optimizer", ["adam", "momentum"])
def test_frozen_layers_keep_their_weights_and_pass_gradients_back(optimizer):
    project = towns(Network.chain(Dense(4), BatchNorm(frozen=True), Dense(4, frozen=True)))
    settings = project.settings.updated(
        optimizer=optimizer, l1=0.01, l2=0.01, weight_decay=0.1, epochs=3, averaging=True
    )
    experiment = Experiment(edits.with_settings(project, settings))
    before = experiment.training.state.weights.copy()
    list(experiment)
    moved = experiment.training.best_weights != before
    steps = [step for step in experiment.training.objective.graph.steps if step.parameters]
    assert [any(own.any() for own in step.views(moved).values()) for step in steps] == [True, False, False, True]


@pytest.mark.parametrize(
    ("start", "dense", "convolution"),
    [
        ("glorot", (2 / 300) ** 0.5, (2 / 1080) ** 0.5),
        ("he", 0.1, (2 / 180) ** 0.5),
        ("small", 0.01, 0.01),
        ("zeros", 0, 0),
    ],
)
def test_starting_weights_have_the_textbooks_spread(start, dense, convolution):
    for shape, layers, spread in (
        (Features(200), [Dense(100, start=start)], dense),
        (Picture(3, 20, 3), [Convolution(100, start=start), Flatten()], convolution),
    ):
        graph = compiled(Network.chain(*layers), Ends(shape, head_for("ab")))
        matrix = graph.matrices(graph.starting_weights(1, np.random.default_rng(0))[0])[2]
        assert matrix[:, :-1].std() == pytest.approx(spread, rel=0.03)
        assert not matrix[:, -1].any()


def test_an_output_that_starts_at_zero_is_all_zero():
    project = towns(Network.chain(last=Output("relu", start="zeros")))
    assert not Experiment(project).training.state.weights.any()


@pytest.mark.parametrize("loss", ["absolute_error", "huber"])
def test_robust_losses_are_swayed_less_by_slips(loss):
    frame, rng = noise(600, columns="a")
    frame["y"] = frame.a + 6 * (rng.random(600) < 0.1)
    at_zero = [
        train_project(quick(frame, hidden=[], loss=own, members=1, keep="y")).model.predict({"a": 0})["predicted y"][0]
        for own in (loss, "squared_error")
    ]
    assert abs(at_zero[0]) < 0.6 * at_zero[1]
