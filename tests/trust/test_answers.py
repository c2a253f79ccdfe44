"""Ranges, formats, rare classes and notes."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import annstudio
from annstudio.cli import main
from annstudio.shipped import SAMPLES
from tests.insight.planted import labels, noise, trained


def held(model, new):
    answers = model.predict(new)
    return answers, new.y.between(answers["low y"], answers["high y"])


def test_a_skewed_amount_has_ranges_that_hold_throughout_and_lean():
    frame, rng = noise(5000)
    frame["y"] = np.exp(3 + frame.a + 0.5 * rng.normal(size=5000))
    answers, within = held(trained(frame[:2000]).model, frame[2000:])
    assert within.groupby(pd.qcut(answers["predicted y"], 5)).mean().between(0.83, 0.97).all()
    assert (answers["low y"] >= 0).all()
    assert (answers["high y"] + answers["low y"] > 2 * answers["predicted y"]).mean() > 0.9
    assert answers["predicted y"].mean() == pytest.approx(frame.y[2000:].mean(), rel=0.08)


def test_a_range_follows_an_input_that_only_spreads_the_target():
    frame, rng = noise(4000)
    frame["y"] = frame.a + np.where(frame.b > 0, 2, 0.3) * rng.normal(size=4000)
    _, within = held(trained(frame[:2000]).model, frame[2000:])
    assert within.groupby(frame.b > 0).mean().between(0.83, 0.97).all()


@pytest.mark.parametrize(
    ("spelling", "most", "written", "shown"),
    [("{:.1f}%", 1, r"[\d.e-]+%", "%"), ("${:.2f}", np.inf, r"\$[\d.e-]+", "$")],
)
def test_answers_keep_the_bounds_and_the_format_of_the_target(tmp_path, spelling, most, written, shown):
    frame, rng = noise()
    values = np.clip(50 + 40 * frame.a + 10 * rng.normal(size=300), 0, 100)
    frame.assign(y=values.map(spelling.format)).to_csv(tmp_path / "old.csv", index=False)
    (frame * 3).to_csv(tmp_path / "new.csv", index=False)
    model = trained(tmp_path / "old.csv").model
    answers = model.predict(frame * 3).drop(columns="note")
    assert answers.min(axis=None) == 0
    assert answers.max(axis=None) <= most
    assert shown in model.verdict
    model.save(tmp_path / "m.annmodel")
    for out in ("out.csv", "out.xlsx"):
        main(["predict", str(tmp_path / "m.annmodel"), str(tmp_path / "new.csv"), "--out", str(tmp_path / out)])
        assert annstudio.read_table(tmp_path / out)["high y"].to_numpy() == pytest.approx(answers["high y"], abs=1e-4)
    assert pd.read_csv(tmp_path / "out.csv")["predicted y"].str.fullmatch(written).all()
    assert shown in load_workbook(tmp_path / "out.xlsx").active["E2"].number_format


@pytest.fixture(scope="module")
def rare():
    frame, rng = noise(4000)
    return frame.assign(y=labels(frame.a + 1.5 * rng.normal(size=4000) > 3))


def test_a_rare_class_is_judged_by_its_ranking_and_is_found(rare):
    model, new = trained(rare[:2000], epochs=8).model, rare[2000:]
    found = new.y[model.predict(new)["predicted y"] == "yes"] == "yes"
    assert model.findings.comparison.measure == "auc"
    assert "no better" not in model.verdict
    assert found.mean() > 2 * (new.y == "yes").mean()
    assert found.sum() > 0.15 * (new.y == "yes").sum()


def test_a_rare_class_that_is_noise_is_not_praised(rare):
    assert "no better than guessing" in trained(rare.drop(columns="a"), epochs=8).model.verdict


def test_the_threshold_can_be_set(rare):
    answers = annstudio.train(rare, "y", epochs=3, threshold=0.04).predict(rare)
    assert ((answers["predicted y"] == "yes") == (answers["probability yes"] >= 0.04)).all()
    with pytest.raises(annstudio.StudioError, match="two classes"):
        annstudio.train(rare, "a", threshold=0.5)


@pytest.fixture(scope="module")
def concrete():
    frame = pd.read_csv(SAMPLES / "concrete.csv").sample(frac=1, random_state=0)
    return annstudio.train(frame[:700], frame.columns[-1], epochs=2), frame[700:].iloc[:, :-1], frame[:700].iloc[:, :-1]


def test_few_ordinary_rows_get_a_note(concrete):
    model, new, _ = concrete
    assert (model.predict(new).note != "").mean() <= 0.03


def test_unfamiliar_rows_get_one(concrete):
    model, new, old = concrete
    typical, first = old.median().to_dict(), old.columns[0]
    assert model.predict(typical).note[0] == ""
    assert first in model.predict(typical | {first: 1.12 * old[first].max()}).note[0]
    assert "mix of values" in model.predict(typical | old.iloc[:, :7].quantile(0.95).to_dict()).note[0]
    assert model.predict(new.assign(**{old.columns[-1]: new.iloc[:, -1] / 7})).note.str.contains("units").all()


def test_one_wild_target_is_named_and_set_aside_unless_it_is_kept():
    frame, rng = noise(1000)
    frame["y"] = frame.a + 0.2 * rng.normal(size=1000)
    frame.loc[41, "y"] = 999
    model = trained(frame).model
    assert model.scores["r2"] > 0.9
    assert "999 in row 42" in model.verdict
    assert trained(frame, keep="y").model.scores["r2"] < 0.1


def test_a_test_file_s_unknown_class_counts_as_wrong():
    frame, _ = noise(400)
    frame["y"] = labels(frame.a > 0)
    frame.loc[380:, "y"] = "maybe"
    model = trained(frame[:300], test=frame[300:]).model
    assert model.scores["accuracy"] == pytest.approx((model.predict(frame)["predicted y"] == frame.y)[300:].mean())
    assert "100 rows of the test file" in model.verdict


def test_an_odd_row_of_a_skewed_target_gets_no_more_than_a_likely_record():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"size": rng.uniform(0, 4, 600)})
    rows["price"] = np.exp(1.5 * rows["size"] + rng.normal(0, 0.05, 600))
    model = annstudio.train(rows, "price")
    assert model.task.amounts[0].shift is not None
    inside, beyond = model.predict(pd.DataFrame({"size": [3.9, 9]}))["predicted price"]
    assert inside == pytest.approx(np.exp(1.5 * 3.9), rel=0.1)
    assert rows["price"].max() < beyond < 1.6 * rows["price"].max()
