"""Finding unusual rows and pictures, through the public interface."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import annstudio
from annstudio import StudioError
from annstudio.cli import main
from annstudio.data.reading import read
from annstudio.data.shaping.made import Made
from annstudio.engine.terms import evaluate, term
from annstudio.insight.oddities import oddities, reconstruction
from annstudio.network.layers import Linear
from annstudio.network.network import Network
from annstudio.options import project_from
from annstudio.project import edits, shaping
from annstudio.project.prose.methods import methods
from annstudio.search.search import Search
from annstudio.shipped import SAMPLES
from annstudio.tasks.rarity import Rarity
from annstudio.workflow import Experiment, train_project
from tests.pictures import SHAPES, shape
from tests.text.made import chatter

LINEAR = Network.chain(Linear())
MISMATCHED, MISLABELLED, WILD = range(3)


def people(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    adult = rng.random(rows) < 0.5
    height = np.where(adult, 172, 120) + rng.normal(0, 8, rows)
    columns = {
        "height": height,
        "weight": height - 95 + rng.normal(0, 4, rows),
        "shoe": height / 4 + rng.normal(size=rows),
    }
    return pd.DataFrame(columns | {"age": np.where(adult, "adult", "child"), "income": rng.normal(30, 5, rows)}).round(
        1
    )


def with_slips():
    """The first two have no value that is rare by itself."""
    rows = people()
    rows.loc[:WILD] = [[175, 25, 44, "adult", 30], [118, 24, 29, "adult", 30], [170, 75, 42, "adult", 30_000]]
    return rows


@cache
def run():
    return train_project(project_from(with_slips(), unusual=True))


def test_slips_come_first_both_when_left_out_and_when_predicted_and_their_cells_are_named():
    model, judged = run().model, run().evaluation
    answers = model.predict(with_slips())
    assert list(answers) == ["unusualness", "unusual", "note"]
    assert judged.unseen and judged.rows.tolist() == list(range(300))
    for order in (model.task.worst_first(judged), answers.unusualness.nlargest(6).index):
        assert {*order[:2]} == {MISLABELLED, WILD} and MISMATCHED in order[:6]
    assert answers.unusual.dtype == bool and answers.unusual[1:3].all()
    assert answers.note[1:3].tolist() == ["age stands out", "income stands out"]
    assert model.with_threshold(2).predict(with_slips()).note[MISMATCHED] == "weight stands out"
    assert model.findings.headline == f"{round(300 * model.scores['unusual'])} unusual rows"


def test_a_row_is_ranked_by_the_one_copy_that_never_trained_on_it():
    experiment = Experiment(project_from(with_slips(), unusual=True, epochs=2))
    split, before = experiment.dataset.split, experiment.judged().evaluation.estimates[:, 2]
    assert not any(np.isin(left, own).any() for left, own in zip(split.validation, split.training, strict=True))
    assert WILD not in np.concatenate(split.training)
    experiment.training.state.weights[3] *= 2
    moved = np.flatnonzero(experiment.judged().evaluation.estimates[:, 2] != before)
    assert moved.tolist() == sorted(split.validation[3])


def test_few_ordinary_new_rows_are_called_unusual_and_a_new_label_is():
    answers = run().model.predict(people(2000, seed=1))
    assert answers.unusual.mean() < 0.02
    assert answers.unusualness.median() == pytest.approx(1, abs=0.15)
    assert not answers.note[~answers.unusual].str.contains("stands out").any()
    assert run().model.predict(people(1).assign(age="robot")).unusual[0]


def test_it_suggests_the_value_that_fits_the_other_cells():
    first, second, third = (oddities(run().model, row)[0] for row in with_slips()[:3].to_dict("records"))
    assert (first.column, first.value, first.rare) == ("weight", "25", False)
    assert float(first.fitting.removeprefix("about ")) == pytest.approx(80, abs=10)
    assert (second.fitting, third.column, third.rare) == ("child", "income", True)


def test_a_saved_model_answers_alike_by_its_own_threshold(tmp_path):
    with_slips().to_csv(data := tmp_path / "people.csv", index=False)
    model, out = tmp_path / "m.annmodel", tmp_path / "out.csv"
    assert main(["train", str(data), "--unusual", "--threshold", "1.2", "-o", str(model)]) == 0
    assert main(["predict", str(model), str(data), "-o", str(out)]) == 0
    saved = pd.read_csv(out)
    np.testing.assert_allclose(saved.unusualness, run().model.predict(data).unusualness, rtol=1e-4)
    assert (saved.unusual == (saved.unusualness > 1.2)).all()


def test_the_verdict_tells_a_network_that_copies_and_columns_that_are_unrelated():
    copying = annstudio.train(people(), unusual=True, hidden=[], epochs=60, learning_rate=0.05)
    assert "cannot tell what is odd" in copying.verdict and copying.findings.grade == "mixed"
    assert run().model.findings.grade == "good"
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 6)), columns=[*"abcdef"])
    assert "no clear link between the columns" in annstudio.train(noise, unusual=True).verdict


def test_rows_that_no_copy_left_out_are_owned_up_to():
    with pytest.warns(UserWarning, match="Only the 20%"):
        assert annstudio.train(people(), unusual=True, members=1, epochs=1).findings.rows == 60


def test_with_nothing_left_out_every_row_is_still_ranked():
    assert annstudio.train(people(), unusual=True, holdout=0, epochs=1).findings.rows == 300


def test_later_dates_are_ordinary_and_text_and_made_columns_are_dealt_with():
    rows = people().assign(day=pd.date_range("2020", periods=300), said=chatter(300))
    project = shaping.with_column(project_from(rows, unusual=True), Made("build", "ratio", ("weight", "height")))
    model = train_project(edits.with_settings(project, project.settings.updated(epochs=30))).model
    assert "said" not in model.encoder.named
    assert "said" in [column.name for column in edits.with_targets(project, ["age"]).design.inputs]
    assert model.predict(rows.assign(day=rows.day + pd.Timedelta(days=700))).unusual.mean() < 0.1
    assert "build stands out" in model.predict(rows[:1].assign(height=118, weight=85)).note[0]


@pytest.mark.parametrize(
    "cells", [np.zeros(50), np.r_[np.zeros(49), 1], np.full(9, np.nan), np.r_[-1e300, 0, 1e300], np.arange(3000.0) ** 3]
)
def test_a_cell_is_never_less_rare_for_lying_further_out(cells):
    rarity = Rarity.of_amounts(cells, np.ptp(np.nan_to_num(cells)) / 4 or 1.0, rising=False)
    rarity.check()
    middle = np.sort(np.nan_to_num(cells))[len(cells) // 2]
    for way in (-1, 1):
        further = middle + way * np.r_[0, np.geomspace(1e-3, 1e305, 400)]
        [surprises] = evaluate([rarity.surprise(term("cell", "x"), False)], {"x": further})
        assert surprises[0] == 0 < surprises[-1] and (np.diff(surprises) >= 0).all()


def test_choosing_a_target_ends_the_search_and_the_methods_tell_of_it():
    project = project_from(people(), unusual=True)
    assert edits.with_targets(project, ["weight"]).design == project_from(people(), "weight").design
    assert edits.with_unusual(project_from(people(), "weight")).design == project.design
    assert "to find unusual rows" in methods(run()) and "out-of-fold" in methods(run())


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda: annstudio.train(people(), "age", unusual=True), "takes no “target”"),
        (lambda: annstudio.train(people()), "unusual rows"),
        (lambda: annstudio.train(people(5), unusual=True), "Only 5 rows"),
        (lambda: annstudio.train(people(), unusual=True, threshold=0), "above 0"),
        (lambda: annstudio.train(people(), unusual=True, loss="huber"), "Leave the loss automatic"),
        (lambda: annstudio.train(pd.DataFrame({"said": chatter(60)}), unusual=True), "at least one column"),
        (lambda: annstudio.train(people(), unusual=True, start=run().model), "from random weights"),
        (lambda: Search(project_from(people(), unusual=True), 1), "copies best"),
        (lambda: train_project(edits.with_network(project_from(people(), unusual=True), LINEAR)), "has none"),
        (lambda: run().model.check(people()), "no true answers"),
        (lambda: run().model.optimise("min"), "no goal"),
    ],
)
def test_what_makes_no_sense_is_refused(act, words):
    with pytest.raises(StudioError, match=words):
        act()


def write_unsorted(folder, count=60):
    """Of one shape, and two of noise."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for index in range(count):
        shape(SHAPES[0], rng).save(folder / f"{index}.png")
    for index in range(2):
        Image.fromarray(rng.integers(0, 255, (16, 16, 3), np.uint8)).save(folder / f"odd {index}.png")
    return folder


def test_a_flat_folder_gives_its_odd_pictures_and_ordinary_ones_are_rebuilt(tmp_path):
    folder = write_unsorted(tmp_path / "parts")
    model = annstudio.train(folder, unusual=True, epochs=60)
    answers = model.predict(folder)
    assert {*answers.nlargest(2, "unusualness").query("unusual").file} == {"odd 0.png", "odd 1.png"}
    pictures = model.read(folder).values["pixels"][:10]
    errors = [np.abs(reconstruction(model, each).astype(float) - each).mean() for each in pictures]
    assert np.mean(errors) < 0.9 * np.abs(pictures - pictures.mean(0)).mean()
    with pytest.raises(StudioError, match="it can find the unusual ones"):
        annstudio.train(folder)


def test_an_empty_canvas_stays_empty_for_an_autoencoder_of_ones_own():
    project = edits.new_project(read(SAMPLES / "iris.csv"))
    assert len(edits.with_unusual(project).network.nodes) > 2
    assert len(edits.with_unusual(edits.with_network(project, Network())).network.nodes) == 2
