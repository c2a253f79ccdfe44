"""Several targets that mix classes and numbers."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import annstudio
from annstudio.engine.activations import Heads
from annstudio.engine.operations import Affine
from annstudio.project import edits
from annstudio.project.storage.files import Saved, open_project, save_project
from annstudio.training.losses import CrossEntropy, Huber, MeanOfLosses
from annstudio.workflow import importances_of, train_project
from tests.engine.gradients import check_gradients
from tests.engine.test_operations import chain
from tests.insight.planted import labels, noise, quick

TARGETS = ["cost", "grade", "passed", "late"]


def rows(seed=0):
    frame, rng = noise(400, seed)
    grade = np.take(["low", "mid", "high"], np.digitize(frame.b, [-0.5, 0.5]))
    cost = 50 + 10 * frame.a + rng.normal(size=len(frame))
    return frame.assign(cost=cost, grade=grade, passed=labels(frame.c > 0), late=labels(frame.a + frame.c > 0))


@cache
def trained():
    return (project := quick(rows(), TARGETS, members=4)), train_project(project)


def test_the_loss_matches_finite_differences():
    loss = MeanOfLosses([(Huber(), slice(0, 1)), (CrossEntropy(), slice(1, 2)), (CrossEntropy(), slice(2, 3))])
    check_gradients(chain(3, Affine(3), Heads((("linear", 1), ("sigmoid", 1), ("sigmoid", 1)))), loss)


def test_each_target_is_answered_and_scored_in_its_own_terms(tmp_path):
    model, new = trained()[1].model, rows(1)
    model.save(tmp_path / "m.annmodel")
    answers = annstudio.load(tmp_path / "m.annmodel").predict(new)
    pd.testing.assert_frame_equal(answers, model.predict(new))
    assert {"low cost", "probability passed = yes", "probability late = yes"} < set(answers)
    assert answers.filter(like="probability grade").sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)
    check = model.check(new)
    assert check.scores["r2 cost"] == pytest.approx(metrics.r2_score(new.cost, answers["predicted cost"]))
    assert 0.8 < check.held["cost"] < 0.98
    for name in TARGETS[1:]:
        assert check.scores[f"accuracy {name}"] == (answers[f"predicted {name}"] == new[name]).mean() > 0.9
        assert f"For “{name}”: it is right for" in model.verdict
    brier = [
        1 - metrics.brier_score_loss(new[n] == "yes", answers[f"probability {n} = yes"]) / (new[n] == "yes").var(ddof=0)
        for n in TARGETS[2:]
    ]
    grades = metrics.r2_score(
        pd.get_dummies(new.grade), answers.filter(like="probability grade"), multioutput="variance_weighted"
    )
    assert check.scores["r2"] == pytest.approx(np.mean([check.scores["r2 cost"], grades, *brier]), abs=1e-5)
    assert "R²" in check.against(check)


def test_a_part_answers_as_the_whole_does_and_has_its_own_reasons():
    project, run = trained()
    answers = run.model.predict(rows(1))
    for part, target, reason in zip(run.parts, TARGETS, "abc", strict=False):
        name = f"predicted {target}"
        pd.testing.assert_series_equal(part.model.predict(rows(1))[name], answers[name], rtol=1e-5)
        assert importances_of(project, part)[0].column == reason


def test_a_threshold_is_set_for_one_target_and_saved(tmp_path):
    project, run = trained()
    save_project(tmp_path / "p.annproj", Saved(project, [run.parts[3].with_threshold(0.01)], 0))
    (opened,) = open_project(tmp_path / "p.annproj").runs
    assert opened.model.scores["accuracy late"] < run.model.scores["accuracy late"]
    assert opened.model.scores["accuracy passed"] == run.model.scores["accuracy passed"]
    with pytest.raises(annstudio.StudioError, match="just one choice"):
        run.with_threshold(0.3)


def test_the_best_inputs_meet_goals_of_both_kinds():
    best = trained()[1].model.optimise({"cost": 55, "grade": "high", "passed": "no"}).iloc[0]
    assert (best["predicted grade"], best["predicted passed"]) == ("high", "no")
    assert best["predicted cost"] == pytest.approx(55, abs=1)


def test_a_target_that_is_not_learned_spoils_the_grade():
    frame = rows().assign(passed=labels(noise(400, 5)[0].a > 0))
    model = train_project(quick(frame[[*"abcd", "cost", "passed"]], ["cost", "passed"], members=4)).model
    assert model.findings.grade == "mixed"
    assert "For “passed”: this network is no better than guessing" in model.verdict


def test_later_rows_are_backtested():
    frame = rows().assign(day=pd.date_range("2020-01-01", periods=400))
    model = train_project(quick(frame, TARGETS, time="day", members=2)).model
    assert model.scores["r2 cost"] > 0.8
    assert model.scores["accuracy passed"] > 0.8


def test_classes_that_are_written_as_numbers_stay_classes_when_a_target_joins():
    project = quick(rows().assign(passed=lambda own: 1 * (own.c > 0)), "passed")
    joined = edits.with_role(project, ["cost"], "target")
    assert {column.name: column.kind for column in joined.design.targets} == {"cost": "number", "passed": "category"}
