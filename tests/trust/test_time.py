"""Dated rows are scored on later ones, and the model that is kept has learned from them all."""

import numpy as np
import pandas as pd
import pytest

from annstudio.options import project_from
from annstudio.project.cautions import cautions, decisions
from annstudio.project.edits import with_known_subjects
from annstudio.search.search import Search
from annstudio.workflow import Experiment, train_project
from tests.insight.planted import labels, noise, quick, trained


def dated(rows=440):
    frame, rng = noise(rows)
    return frame.assign(when=pd.date_range("2015-01-05", periods=rows, freq="7D")), rng


@pytest.fixture(scope="module")
def growing():
    frame, rng = dated()
    frame["y"] = 20 + 0.05 * frame.index + frame.a + 0.4 * rng.normal(size=440)
    return train_project(project_from(frame[:400].sample(frac=1, random_state=0), "y")), frame


def test_the_score_is_true_of_the_next_rows(growing):
    run, frame = growing
    answers, truth = run.model.predict(frame[400:]), frame.y[400:]
    assert run.design.splitting.by == "time"
    assert "later rows" in run.model.verdict
    assert run.model.findings.comparison.before > run.model.scores["rmse"]
    assert np.sqrt(np.mean((answers["predicted y"] - truth) ** 2)) < 1.5 * run.model.scores["rmse"]
    assert truth.between(answers["low y"], answers["high y"]).mean() > 0.75
    assert (answers.note != "").mean() < 0.1  # being later is no reason for one


def test_the_trend_goes_on_and_the_range_widens(growing):
    run, frame = growing
    ahead = frame.when[399] + pd.to_timedelta([7, 364 + 7, 3 * 364 + 7], "D")
    answers = run.model.predict(frame.loc[[399] * 3].assign(when=ahead))
    assert np.diff(answers["predicted y"]) == pytest.approx([0.05 * 52, 0.05 * 104], rel=0.4)
    assert (np.diff(answers["high y"] - answers["low y"]) > 0).all()


def test_errors_are_stated_at_the_size_that_an_amount_has_grown_to():
    frame, rng = dated()
    frame["y"] = np.exp(frame.index / 120 + 0.2 * rng.normal(size=440))
    run = train_project(project_from(frame[:400], "y"))
    as_they_were = np.sqrt(np.mean((run.evaluation.truth - run.evaluation.estimates) ** 2))
    true = np.sqrt(np.mean((run.model.predict(frame[400:])["predicted y"] - frame.y[400:]) ** 2))
    assert "has grown" in run.model.verdict
    assert abs(np.log(run.model.scores["rmse"] / true)) < np.log(true / as_they_were)


def test_the_latest_rows_are_learned_from():
    frame, rng = dated()
    frame["y"] = frame.a + 6 * (frame.index >= 400) + 0.3 * rng.normal(size=440)
    model = train_project(project_from(frame, "y")).model
    assert abs((model.predict(frame[415:])["predicted y"] - frame.y[415:]).mean()) < 1.5
    assert model.scores["rmse"] > 2  # the step was not foreseen


def test_a_date_that_does_not_matter_changes_nothing():
    frame, rng = dated()
    frame["y"] = frame.a + rng.normal(size=440)
    assert trained(frame).model.scores == trained(frame, split="random").model.scores


def test_a_random_split_chosen_against_the_evidence_says_so(growing):
    assert "Later rows by “when” are harder" in trained(growing[1], split="random").model.verdict


def test_classes_that_drift_are_scored_on_later_rows():
    frame, _ = dated(900)
    turn = np.pi * frame.index / 900
    run = trained(frame.assign(y=labels(frame.a * np.cos(turn) + frame.b * np.sin(turn) > 0)))
    assert run.evaluation.rows.min() >= 0.6 * 900


def test_the_search_compares_designs_on_the_same_later_rows(growing):
    search = Search(quick(growing[1], hidden=[1], epochs=2), 600)
    for _ in search:
        if sum(trial.status != "training" for trial in search.standing().trials) >= 4:
            search.stop()
    assert search.improved
    assert search.run.evaluation.rows.min() >= 0.8 * 440


def test_a_stopped_run_goes_on_to_the_same_model(growing):
    project = quick(growing[1], epochs=6)
    experiment = Experiment(project)
    next(epoch for epoch in experiment if epoch >= 3)
    resumed = Experiment(project, experiment.result())
    list(resumed)
    np.testing.assert_array_equal(resumed.result().model.weights, train_project(project).model.weights)


def test_subjects_are_asked_about_though_later_rows_are_harder_still():
    frame, rng = noise(480)
    year, who = np.divmod(np.arange(480), 12)
    y = frame.a + rng.normal(0, 0.3, 12)[who] + rng.normal(0, 2, 40).cumsum()[year]
    project = project_from(frame.assign(y=y, shop=[f"s{n}" for n in who], year=1980 + year), "y")
    assert [each.key for each in decisions(project)] == ["decided.later_subjects", "decided.later"]
    assert not cautions(project)
    assert decisions(with_known_subjects(project, "shop"))[0].key == "decided.same_subjects"


def test_the_likely_error_allows_for_how_much_periods_differ():
    frame, rng = dated()
    storms = np.array([1, 1, 1, 1, 1, 1, 4, 1, 2, 1]).repeat(44)
    found = trained(frame.assign(y=frame.a + storms * rng.normal(size=440)), time="when").model.findings.comparison
    assert found.low < 1 and found.high > 4


def test_a_gap_in_a_growing_input_is_taken_for_its_latest_values():
    frame, _ = dated()
    frame = frame.assign(b=frame.index / 40 + frame.b / 3).eval("y = b + a / 3")
    answers = trained(frame, time="when").model.predict(frame[420:].assign(b=np.nan))
    assert abs((answers["predicted y"] - frame.y[420:]).mean()) < 1
    assert answers.note.str.contains("b is missing").all()


def test_later_copies_of_earlier_rows_are_not_scored():
    frame, rng = dated()
    frame["y"] = rng.normal(size=440)
    frame.loc[300::2, list("abcdy")] = frame.loc[:69, list("abcdy")].to_numpy()
    rows = trained(frame, time="when", epochs=2).evaluation.rows
    assert len(rows) and (rows[rows >= 300] % 2).all()
