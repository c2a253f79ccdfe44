import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LassoCV, RidgeCV, lars_path

import annstudio
from annstudio.data.evidence.spectra import spectrum
from annstudio.network.layers import Decorrelate, Linear
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.training import least_squares
from annstudio.workflow import train_project


def sparse(rows, columns, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    y = x[:, :3] @ [2, -1.5, 1] + noise * rng.normal(size=rows)
    return x - x.mean(0), y - y.mean()


def spectra(rows=80, columns=40):
    rng, axis = np.random.default_rng(0), np.linspace(0, 1, columns)
    amounts, peaks = rng.random((rows, 3)), np.exp(-np.square((axis - [[0.3], [0.5], [0.7]]) / 0.15))
    x = amounts * [0.05, 1, 1] @ peaks + rng.normal(size=(rows, 1)) + 1e-4 * rng.normal(size=(rows, columns))
    return pd.DataFrame(x, columns=[f"nm{900 + 2 * n}" for n in range(columns)]).assign(y=amounts[:, 0])


def table(x, y):
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def kinds(project):
    return {type(node.layer) for node in project.network.nodes}


@pytest.mark.parametrize("shape", [(60, 8), (30, 90)])
def test_ridge_agrees_with_scikit_learn(shape):
    x, y = sparse(*shape, noise=2)
    (fit,), oracle = least_squares.ridge(x, y[:, None]), RidgeCV(least_squares._PENALTIES).fit(x, y)
    assert fit.slopes == pytest.approx(oracle.coef_, abs=1e-7)
    assert fit.error == pytest.approx(-oracle.best_score_)


@pytest.mark.parametrize("seed", range(4))
def test_the_lasso_follows_scikit_learns_path(seed):
    x, y = sparse(45, 70, seed)
    ours = np.array([fit.slopes for fit in least_squares.lasso_path(x, y)])
    assert len(ours) >= 30
    assert ours == pytest.approx(lars_path(x, y, method="lasso")[2].T[1 : len(ours) + 1], abs=1e-6)


def test_the_lasso_copes_with_copied_and_constant_columns():
    x, y = sparse(40, 6)
    fit = least_squares.lasso(np.hstack([x, x, -x, 0 * x]), y)
    assert np.array([1, 1, -1, 0]) @ fit.slopes.reshape(4, 6) == pytest.approx(
        least_squares.lasso(x, y).slopes, abs=1e-5
    )
    assert not least_squares.lasso(0 * x, y).slopes.any()


def test_the_default_beats_the_lasso_on_more_columns_than_rows():
    x, y = sparse(360, 150)
    ours = annstudio.train(table(x, y)[:60], "y").predict(table(x, y)[60:])["predicted y"]
    assert np.std(ours - y[60:]) < np.std(LassoCV().fit(x[:60], y[:60]).predict(x[60:]) - y[60:])


@pytest.mark.parametrize("seed", range(3))
def test_stepwise_is_least_squares_on_the_columns_that_matter(seed):
    x, y = sparse(50, 500, seed)
    chosen = np.flatnonzero((fit := least_squares.stepwise(x, y)).slopes)
    assert chosen[:3].tolist() == [0, 1, 2] and len(chosen) <= 4
    oracle = RidgeCV([1e-6]).fit(x[:, chosen], y)
    assert fit.slopes[chosen] == pytest.approx(oracle.coef_, abs=1e-4)
    assert fit.error == pytest.approx(-oracle.best_score_, rel=1e-3)


def test_stepwise_chooses_nothing_from_noise_and_copes_with_copied_and_constant_columns():
    x, y = sparse(40, 200)
    assert not least_squares.stepwise(x[:, 3:], np.random.default_rng(1).permutation(y)).slopes.any()
    assert not least_squares.stepwise(0 * x, y).slopes.any()
    assert np.count_nonzero(least_squares.stepwise(np.hstack([x[:, :3], x[:, :3], 0 * x]), y).slopes) == 3


def test_a_straight_line_through_few_rows_is_not_bent_at_its_ends():
    x, y = sparse(20, 7, noise=0.05)
    assert not project_from(table(x, y), "y").network.nodes[0].layer.softened


def test_wide_noise_is_not_taken_for_a_signal():
    rng = np.random.default_rng(0)
    for y in (rng.normal(size=60), rng.choice(["a", "b", "c"], 60)):
        assert (
            "no better than guessing" in annstudio.train(table(rng.normal(size=(60, 150)), y), "y", epochs=10).verdict
        )


def test_wide_classes_get_probabilities_that_are_true():
    x, y = sparse(480, 120, noise=0.5)
    frame = table(x, np.where(y > 0, "high", "low"))
    answers, truth = annstudio.train(frame[:80], "y").predict(frame[80:]), frame.y[80:].to_numpy()
    sureness, right = (
        np.maximum(answers["probability high"], answers["probability low"]),
        answers["predicted y"] == truth,
    )
    assert right.mean() > 0.8
    assert sureness.mean() == pytest.approx(right.mean(), abs=0.08)


def test_a_faint_substance_is_found_in_spectra_and_the_single_layer_template_is_the_linear_model():
    project = project_from(spectra(), "y", epochs=10)
    assert {Linear, Decorrelate} <= kinds(project)
    assert train_project(project).model.scores["r2"] > 0.98
    found = train_project(edits.with_template(project, "single_layer")).model.findings.comparison
    assert found.score < 1.15 * found.linear


def test_an_extreme_spectrum_is_not_bent():
    frame = spectra()
    bright = frame[:5] + 4 * (frame.columns != "y")
    answers = annstudio.train(frame, "y", epochs=5).predict(bright)
    assert answers["predicted y"].to_numpy() == pytest.approx(frame.y[:5], abs=0.1)


def test_a_small_experiment_keeps_its_blocks_but_a_small_payroll_loses_its_names():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": rng.random(24), "y": rng.normal(size=8).repeat(3) + rng.normal(size=24)})
    names = ["Ann Lee", "Bo Chan", "Cy Roth", "Di Park", "Ed Moss", "Flo Kim", "Gus Orr", "Hal Fox"]
    for labels, inputs in (([f"Block {letter}" for letter in "ABCDEFGH"], 9), (names, 1)):
        model = annstudio.train(frame.assign(which=np.repeat(labels, 3)), "y", epochs=1)
        assert len(model.encoder.names) == inputs


def test_only_tables_that_call_for_it_get_a_linear_path():
    x, y = sparse(400, 6, noise=0.05)
    assert Linear in kinds(project_from(table(x, y), "y"))
    assert Linear not in kinds(project_from(table(x, y + x[:, 0] * x[:, 1]), "y"))


def test_a_spectrum_is_told_from_many_readings_of_one_thing():
    rng, frame = np.random.default_rng(0), spectra()
    frame.insert(0, "age", rng.normal(size=80))
    project = project_from(frame, "y")
    assert spectrum(project.data, project.columns) == tuple(frame.columns[1:-1])
    readings = rng.normal(size=(80, 1)) + 0.1 * rng.normal(size=(80, 40))
    project = project_from(table(readings, rng.normal(size=80)), "y")
    assert spectrum(project.data, project.columns) == ()
