"""The search's clock is replaced by a count of its turns, so that these give one result on any machine."""

import re
from itertools import count

import numpy as np
import pytest

from annstudio.data.encodings.text import Text
from annstudio.errors import StudioError
from annstudio.network.layers import Concatenate, Dense
from annstudio.network.layers.features import Focus
from annstudio.network.network import OUTPUT, Network
from annstudio.project import edits
from annstudio.project.prose.descriptions import differences
from annstudio.search import search
from annstudio.search.search import Search, search_project
from annstudio.search.variations import variations
from annstudio.workflow import Experiment, obstacle, train_project
from tests.insight.planted import labels, noise, quick
from tests.text.made import reviews


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    ticks = count()
    monkeypatch.setattr(search, "perf_counter", lambda: next(ticks) / 100)
    monkeypatch.setattr(search, "expected_seconds", lambda project, _: project.settings.epochs / 100)


@pytest.fixture
def bent():
    frame, rng = noise(1200)
    return frame.assign(y=frame.a * frame.b + 0.3 * rng.normal(size=1200))


def test_words_never_learn_from_the_rows_that_are_set_aside(monkeypatch):
    taught, teach = [], Text.taught
    monkeypatch.setattr(Text, "taught", lambda *given: taught.append(given[2]) or teach(*given))
    run, _ = search_project(quick(reviews()[["review", "size"]].assign(y=reviews().stars), epochs=10), 1)
    assert run.model.scores["r2"] > 0.8
    assert [round(len(rows) / 300, 1) for rows in taught] == [0.8, 1]  # once for all the candidates


def test_it_beats_a_poor_design_and_reports_rows_that_no_candidate_saw(bent, monkeypatch):
    sessions = []
    monkeypatch.setattr(search, "Experiment", lambda *a, **k: sessions.append(Experiment(*a, **k)) or sessions[-1])
    project, outside = quick(bent[:400], hidden=[2], epochs=20), bent[400:]
    run, sentence = search_project(project, 5)
    ours, before = (np.std(r.model.predict(outside)["predicted y"] - outside.y) for r in (run, train_project(project)))
    assert "beat the current one" in sentence
    assert ours < 0.75 * before
    assert run.model.findings.comparison.low < ours < run.model.findings.comparison.high
    *trials, last = (np.concatenate([*s.dataset.split.training, *s.dataset.split.validation]) for s in sessions)
    assert len(run.evaluation.rows) == 100
    assert not np.isin(run.evaluation.rows, np.concatenate(trials)).any()
    assert len(set(last)) == 400


@pytest.mark.parametrize("seed", range(3))
def test_noise_does_not_fool_it(seed):
    frame, rng = noise(120, seed)
    project = quick(frame.assign(y=labels(rng.random(120) < 0.5)), epochs=12)
    run, sentence = search_project(project, 3)
    assert sentence.startswith("Nothing beat the current design")
    assert run.is_current(project)
    assert "no better than guessing" in run.model.verdict


def test_when_nothing_is_better_the_time_left_goes_into_copies(bent, monkeypatch):
    monkeypatch.setattr(search, "variations", lambda *_: [lambda design: search._with(design, epochs=2)] * 3)
    monkeypatch.setattr(search, "recommended", lambda project: project.design)
    project = quick(bent[["a", "b", "y"]][:200], epochs=20)
    run, sentence = search_project(project, 10)
    assert re.fullmatch("Nothing beat the current design.* 24 copies.*", sentence)
    assert differences([project.design, run.design]) == {"Copies": ["8", "24"]}


def test_it_leaves_out_columns_of_noise(bent, monkeypatch):
    monkeypatch.setattr(search, "variations", lambda *_: [lambda design: design] * 3)
    monkeypatch.setattr(search, "recommended", lambda project: project.design)
    run, sentence = search_project(quick(bent[:200], epochs=20), 10)
    assert "columns left out c, d" in sentence
    assert list(run.model.encoder.named) == ["a", "b"]


def test_with_a_test_file_the_winner_is_scored_on_that(bent):
    run, sentence = search_project(quick(bent[:200], hidden=[1], epochs=10, test=bent[200:300]), 3)
    assert "beat the current one" in sentence
    assert "100 rows of the test file" in run.model.verdict


def test_it_can_be_stopped_and_its_leaderboard_is_ranked(bent):
    looking = Search(quick(bent[:200], hidden=[2], epochs=10), 1000)
    for _ in looking:
        if len(looking.standing().trials) == 6:
            looking.stop()
    errors = [trial.error for trial in looking.standing().trials if trial.status == "done"]
    assert len(looking.standing().trials) == 5
    assert errors == sorted(errors)
    assert looking.run.finished


def test_a_design_that_goes_out_of_control_is_replaced(bent):
    run, sentence = search_project(quick(bent[:100], optimizer="sgd", learning_rate=1000, epochs=10), 8)
    assert "beat the current one" in sentence
    assert run.model.scores["r2"] > 0.3


def test_too_little_time_or_data_is_said(bent):
    assert "Allow at least" in search_project(quick(bent[:100]), 0.01)[1]
    with pytest.raises(StudioError, match="fewer than 40 rows"):
        Search(quick(bent[:30]), 5)
    with pytest.raises(StudioError, match="above 0"):
        Search(quick(bent), float("nan"))


@pytest.mark.parametrize("template", ["perceptron", "single_layer", "deep"])
def test_variations_of_a_chain_can_train(template, bent):
    project = edits.with_template(quick(bent.assign(y=labels(bent.y > 0))), template)
    for change in variations(project.design, numbers=True):
        assert obstacle(edits.with_design(project, change(project.design))) is None


def test_variations_keep_a_skip_into_the_last_join(bent):
    network = Network.chain(Focus(), Dense(), Dense(), Concatenate()).linked(2, 5)
    project = edits.with_network(quick(bent), network)
    for change in variations(project.design, numbers=True):
        design = change(project.design)
        assert obstacle(edits.with_design(project, design)) is None
        assert {(2, 5), (5, OUTPUT)} <= set(design.network.links)
