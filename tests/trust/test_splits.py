"""Each leak is planted, and the split that should close it does."""

import numpy as np
import pandas as pd
import pytest

from annstudio.errors import StudioError
from tests.insight.planted import labels, noise, trained

MEMORISING = {"hidden": [64], "epochs": 40}


def test_copied_rows_inflate_neither_the_score_nor_the_certainty():
    frame, rng = noise(60)
    findings = trained(pd.concat([frame.assign(y=labels(rng.random(60) < 0.5))] * 6), **MEMORISING).model.findings
    assert "no better than guessing" in findings.verdict
    assert findings.comparison.high - findings.comparison.low > 0.2


def test_a_repeated_identifier_is_found_and_new_subjects_give_the_score():
    people, rng = noise(60, seed=1)
    visits = people.assign(y=labels(rng.random(60) < 0.5), k=np.arange(60)).loc[np.arange(60).repeat(8)]
    visits[list("abcd")] += 0.15 * rng.normal(size=(480, 4))
    honest, known = trained(visits, **MEMORISING).model, trained(visits, keep=["k"], **MEMORISING).model
    assert "no better than guessing" in honest.verdict
    assert "k" not in honest.encoder.named
    assert known.scores["accuracy"] > 0.85
    assert "only for a “k” that it has met" in known.verdict


def test_a_real_pattern_is_recognised_across_a_few_sites():
    frame, rng = noise()
    frame = frame.assign(y=labels(frame.a > 0), site=rng.choice(list("vwxyz"), 300))
    assert "no better" not in trained(frame, group="site").model.verdict


def test_time_order_shows_that_a_drift_cannot_be_foreseen():
    frame, rng = noise(400)
    frame = frame.assign(when=np.linspace(0, 1, 400) + 1e-4 * rng.random(400))
    frame = frame.assign(y=np.sin(6 * frame.when)).sample(frac=1, random_state=0).reset_index(drop=True)
    shuffled, ordered = trained(frame, split="random", **MEMORISING), trained(frame, time="when", **MEMORISING)
    assert shuffled.model.scores["r2"] > 0.8
    assert ordered.model.scores["r2"] < 0.3
    assert set(frame.when.nlargest(40).index) <= set(ordered.evaluation.rows) <= set(frame.when.nlargest(160).index)


@pytest.mark.parametrize("split", ["one member", "test file"])
def test_a_category_seen_only_in_the_scored_rows_gets_a_note_and_no_input(split):
    frame, rng = noise()
    frame = frame.assign(y=frame.a, soil=rng.choice(["clay", "sand"], 300))
    options = {"one member": {"members": 1}, "test file": {}}[split]
    scored = trained(frame, **options).evaluation.rows[-20:]
    frame.loc[scored, "soil"] = "peat"
    model = (trained(frame[:280], test=frame[280:]) if split == "test file" else trained(frame, **options)).model
    assert "soil = peat" not in model.encoder.names
    assert model.predict(frame.loc[scored]).note.str.contains("this soil was not seen").all()


def test_time_and_a_test_file_cannot_both_give_the_score():
    frame, _ = noise()
    with pytest.raises(StudioError, match="not both"):
        trained(frame.assign(y=frame.a), time="b", test=frame.assign(y=1.5))


def test_a_test_file_gives_the_score_without_its_copies_of_training_rows():
    frame, rng = noise(400)
    frame["y"] = labels(frame.a + rng.normal(size=400) > 0)
    model = trained(frame[:300], test=frame[250:]).model
    assert "100 rows of the test file" in model.verdict
    assert model.scores["accuracy"] == (model.predict(frame[300:])["predicted y"] == frame.y[300:]).mean()
    with pytest.raises(StudioError, match="also a training row"):
        trained(frame, test=frame[:50])


def test_the_score_is_that_of_the_members_mean():
    frame, rng = noise(3150, columns="abcdefghijkl")
    frame["y"] = frame.a + frame.b + 0.7 * rng.normal(size=3150)
    run = trained(frame[:150], hidden=[64], epochs=40, averaging=False, schedule="constant", learning_rate=0.06)
    alone = np.sqrt(np.mean((run.evaluation.truth - run.evaluation.estimates) ** 2))
    check = run.model.check(frame[150:])
    true = np.sqrt(np.mean((run.model.predict(frame[150:])["predicted y"] - frame.y[150:]) ** 2))
    assert "averages several networks" in run.model.verdict and "averages" not in check.verdict
    assert abs(run.model.scores["rmse"] - true) < alone - true
    assert check.scores["rmse"] == pytest.approx(true, rel=1e-3)


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_columns_of_any_size_are_examined(size):
    frame, _ = noise(120)
    frame = frame.assign(y=frame.a + frame.c, a=frame.a * size, when=pd.date_range("2020", periods=120))
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert trained(frame).model.scores["r2"] > 0.8
