"""Starting from a run or a saved model, and the honesty of the score that follows."""

import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest

import annstudio
from annstudio import StudioError
from annstudio.cli import main
from annstudio.engine.evaluator import outputs_of
from annstudio.network.layers import Dense, Dropout, Focus, Input
from annstudio.network.network import Network
from annstudio.options import project_from
from annstudio.project import edits, starting
from annstudio.project.forecasting import without_forecast
from annstudio.project.preprocessing import analysis_of
from annstudio.project.storage.files import Saved, open_project, save_project
from annstudio.workflow import Experiment, train_project
from tests.insight.planted import labels, noise, quick
from tests.pictures import write_shapes


def luck(rows=240, seed=0):
    """Labels that can only be memorised."""
    frame, rng = noise(rows, seed, "abcdefghijklmnop")
    return frame.assign(y=labels(rng.random(rows) < 0.5))


@cache
def memorised():
    project = quick(luck(), hidden=[64], epochs=60, members=4, early_stopping=False)
    run = train_project(project)
    assert (run.model.predict(luck())["predicted y"] == luck().y).mean() > 0.95
    return project, run


def towns(rows, seed, names):
    frame, rng = noise(rows, seed, "ab")
    town = rng.choice(list(names), rows)
    return frame.assign(a=frame.a + seed, town=town, y=lambda own: np.sin(2 * own.b) + own.a / 3 + (town == "p"))


@cache
def learned():
    project = quick(towns(600, 0, "pqr"), members=2, epochs=40)
    project = edits.with_network(project, Network.chain(Focus(), Dense(12), Dense(6), first=Input(4)))
    return project, train_project(project)


def at_the_start(project, frame):
    experiment = Experiment(project)
    inputs = experiment.dataset.preprocessing.encoder.encode({name: frame[name].array for name in frame})
    return outputs_of(experiment.training.objective.graph, experiment.training.state.weights, inputs)


def outputs(model, frame):
    return outputs_of(model.graph, model.weights, model.encoder.encode(model.read(frame).values))


def test_a_widened_network_goes_on_from_the_same_answers():
    project, run = learned()
    edited = edits.with_network(project, project.network.with_layer(3, Dense(20)).inserted(Dropout(), (3, 4)))
    edited, frame = starting.from_run(edited, run, "Run 1"), towns(9, 0, "pqr")
    np.testing.assert_allclose(at_the_start(edited, frame), outputs(run.model, frame), atol=1e-5)
    assert starting.kept_weights(edited, edited.design.start, analysis_of(edited).graph) == run.model.graph.size


def test_a_layer_that_takes_something_else_starts_afresh():
    project, run = learned()
    edited = starting.from_run(edits.with_network(project, project.network.inserted(Dense(12), (3, 4))), run, "Run 1")
    analysis = analysis_of(edited)
    assert (
        starting.kept_weights(edited, edited.design.start, analysis.graph) == run.model.graph.size - analysis.weights[4]
    )


def test_a_saved_model_meets_new_data_with_its_own_scales_and_labels():
    model, frame = learned()[1].model, towns(60, 1, "rsp").assign(more=np.arange(60) % 7 / 3)
    project = project_from(frame[frame.columns[::-1]], start=model, members=2)
    known = frame[frame.town != "s"]
    np.testing.assert_allclose(at_the_start(project, known), outputs(model, known), atol=1e-5)
    fresh = starting.from_random(project)
    assert train_project(project).model.scores["rmse"] < train_project(fresh).model.scores["rmse"]


@pytest.mark.parametrize("settings", [{}, {"seed": 5}, {"members": 7}, {"members": 1}], ids=str)
def test_kept_weights_are_never_scored_on_rows_that_they_memorised(settings):
    project, run = memorised()
    project = edits.with_settings(project, project.settings.updated(epochs=1, **settings))
    second = train_project(project := starting.from_run(project, run, "Run 1"))
    third = train_project(
        starting.from_run(edits.with_settings(project, project.settings.updated(seed=9)), second, "2")
    )
    assert max(second.model.scores["accuracy"], third.model.scores["accuracy"]) < 0.68
    assert not third.model.cautions


def test_a_file_that_has_grown_is_scored_on_its_new_rows(tmp_path):
    memorised()[1].model.save(tmp_path / "old.annmodel")
    pd.concat([luck(), luck(80, 1)]).to_csv(tmp_path / "grown.csv", index=False)
    given = [
        tmp_path / "grown.csv",
        "--start",
        tmp_path / "old.annmodel",
        "--epochs",
        1,
        "-o",
        tmp_path / "new.annmodel",
    ]
    assert main(["train", *map(str, given)]) == 0
    model = annstudio.load(tmp_path / "new.annmodel")
    assert (model.findings.rows, model.census.rows) == (80, 320)
    assert [each.key for each in model.findings.cautions] == ["caution.started_apart"]
    assert model.scores["accuracy"] < 0.68


@pytest.mark.parametrize(
    ("frame", "refusal"),
    [
        (luck(), "nearly all"),
        (pd.concat([luck(), luck(40, 1)]).sample(frac=1, random_state=0), "does not know which"),
        (luck().drop(columns="a"), "“a”"),
    ],
)
def test_an_overlap_that_cannot_be_left_out_is_refused(frame, refusal):
    with pytest.raises(StudioError, match=refusal):
        annstudio.train(frame, start=memorised()[1].model, epochs=1)


def test_an_overlap_that_cannot_be_ruled_out_is_said():
    model = annstudio.train(luck(60, 1), start=memorised()[1].model, epochs=1)
    assert "the score is too good" in model.verdict


def test_backtests_never_start_from_weights_that_saw_their_rows():
    project = quick(luck().assign(day=pd.date_range("2020-01-01", periods=240)), time="day", epochs=2, members=2)
    with pytest.raises(StudioError, match="nearly all"):
        train_project(starting.from_run(project, train_project(project), "Run 1"))


def test_pictures_that_were_learned_are_not_scored(tmp_path):
    old = shutil.copytree(whole := write_shapes(tmp_path / "all"), tmp_path / "old")
    for path in sorted(old.rglob("*.png"))[::2]:
        path.unlink()
    model = annstudio.train(old, hidden=[4], epochs=1, members=1)
    project = project_from(whole, start=model, epochs=1, members=4, holdout=0.25)
    scored = project.data.keys[train_project(project).evaluation.rows]
    assert len(scored) >= 10
    assert not np.isin(scored, project_from(old).data.keys).any()


def test_a_start_is_saved_with_its_project(tmp_path):
    project, first = learned()
    project = starting.from_run(edits.with_settings(project, project.settings.updated(epochs=2)), first, "Run 1")
    run = train_project(project)
    save_project(tmp_path / "p.annproj", Saved(project, [run], 0))
    opened = open_project(tmp_path / "p.annproj")
    assert opened.runs[0].is_current(opened.project)
    assert not run.is_current(starting.from_random(project))
    np.testing.assert_array_equal(train_project(opened.project).model.weights, run.model.weights)


def test_a_forecast_of_the_same_table_is_refused_as_a_start():
    units = np.random.default_rng(0).normal(50, 5, 60)
    sales = pd.DataFrame({"month": pd.date_range("2018", periods=60, freq="MS"), "units": units})
    project = project_from(sales, "units", ahead=6, epochs=1, members=1)
    with pytest.raises(StudioError, match="forecast"):
        starting.from_run(without_forecast(project), train_project(project), "Run 1")
