"""Learning from pictures through a pretrained network."""

import shutil
import zipfile
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from PIL import Image

import annstudio
from annstudio import StudioError
from annstudio.cli import main
from annstudio.data.pictures.encoder import PIXELS
from annstudio.export import export
from annstudio.insight.looking import evidence
from annstudio.network.layers import Dense, Pretrained
from annstudio.network.network import OUTPUT
from annstudio.options import project_from
from annstudio.pretrained import pictures
from annstudio.progress import Cancelled
from annstudio.project import edits
from annstudio.project.preprocessing import analysis_of
from annstudio.project.prose.methods import methods
from annstudio.project.storage.files import Saved, open_project, save_project
from annstudio.search import trial
from annstudio.workflow import Experiment, train_project
from tests.export import cases
from tests.pictures import write_shapes
from tests.pretrained.stand_ins import restart, write_photos

QUICK = {"pretrained": True, "hidden": [], "epochs": 20}


@pytest.fixture
def photos(hub, tmp_path):
    return write_photos(tmp_path / "photos")


def move_to_another_computer(hub):
    hub.unplug()
    shutil.rmtree(hub.store)
    restart()


def test_the_command_line_says_what_it_downloads_and_the_model_is_complete_by_itself(hub, photos, tmp_path, capsys):
    assert main(["train", str(photos), "--pretrained", "-o", str(tmp_path / "m.annmodel")]) == 0
    assert "Downloading MobileNetV3, 0 MB from huggingface.co, Apache 2.0 licence" in capsys.readouterr().err
    move_to_another_computer(hub)
    model = annstudio.load(tmp_path / "m.annmodel")
    answers = model.predict(write_photos(tmp_path / "new", seed=1))
    assert model.network.is_pretrained and (answers["predicted label"] == answers["file"].str.split("/").str[0]).all()


def test_a_saved_model_is_the_start_for_other_photos(photos, tmp_path):
    (first := annstudio.train(photos, **QUICK)).save(tmp_path / "first.annmodel")
    others = write_shapes(tmp_path / "others", each=8)
    assert annstudio.train(others, start=tmp_path / "first.annmodel", epochs=2).network == first.network


def test_a_saved_model_cannot_bring_a_network_of_its_own(photos, tmp_path):
    annstudio.train(photos, **QUICK).save(tmp_path / "m.annmodel")
    with zipfile.ZipFile(tmp_path / "m.annmodel") as old, zipfile.ZipFile(tmp_path / "other.annmodel", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name)[:-1] + b"?" if name.startswith("pretrained") else old.read(name))
    with pytest.raises(StudioError, match="damaged"):
        annstudio.load(tmp_path / "other.annmodel")


@pytest.mark.parametrize("with_run", [True, False])
def test_a_project_trains_again_without_its_folder_or_a_network(hub, photos, tmp_path, with_run):
    run = train_project(project := project_from(photos, **QUICK))
    save_project(tmp_path / "p.annproj", Saved(project, [run] * with_run))
    move_to_another_computer(hub)
    shutil.rmtree(photos)
    again = train_project(open_project(tmp_path / "p.annproj").project)
    assert np.array_equal(again.model.weights, run.model.weights)
    assert "MobileNetV3 (timm/mobilenetv3_large_100.ra_in1k, Apache 2.0 licence), frozen" in methods(again)


def test_each_picture_is_looked_at_once_whatever_becomes_of_its_set(photos, tmp_path, monkeypatch):
    looked, look = [], pictures._features
    monkeypatch.setattr(pictures, "_features", lambda *given: looked.append(1) or look(*given))
    annstudio.train(photos, **QUICK)
    assert len(looked) == 16
    (photos / "lying/0.png").rename(photos / "standing/moved.png")
    (photos / "lying/1.png").unlink()
    Image.new("RGB", (90, 70), "red").save(photos / "lying/new.png")
    annstudio.train(photos, **QUICK, seed=1)
    assert len(looked) == 17


def test_working_out_features_shows_progress_and_can_be_cancelled(photos, monkeypatch):
    monkeypatch.setenv("ANNSTUDIO_WORKERS", "1")

    def progress(done, doing):
        if doing == "Looking at picture 9 of 16":
            raise Cancelled

    with pytest.raises(Cancelled):
        Experiment(project_from(photos, **QUICK), progress=progress)


def test_test_pictures_take_no_part_in_the_inputs(hub, tmp_path):
    write_photos(tmp_path / "set/train")
    before = annstudio.train(tmp_path / "set/train", **QUICK).encoder
    write_photos(tmp_path / "set/test", seed=1)
    assert annstudio.train(tmp_path / "set", **QUICK).encoder == before


def test_once_it_is_here_it_is_recommended_for_photos_and_not_for_small_drawings(photos, tmp_path):
    project_from(photos, pretrained=True)
    assert project_from(photos).network.is_pretrained
    for plain in (project_from(photos, pretrained=False), project_from(photos, hidden=[4])):
        assert not plain.network.is_pretrained and not trial.is_due(plain)
    assert not project_from(write_shapes(tmp_path / "shapes")).network.is_pretrained


def test_a_network_that_does_not_help_is_given_up_after_a_trial_that_never_sees_the_test_folder(
    hub, tmp_path, monkeypatch
):
    rng, told = np.random.default_rng(0), []
    for part, number in np.ndindex(2, 24):
        path = tmp_path / "set" / ("train", "test")[part] / "ab"[number % 2] / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, 128, (8, 8, 3), np.uint8) + 100 * (number % 2 != part)).save(path)
    monkeypatch.setattr(pictures, "_features", lambda _, own: np.random.default_rng(own.ravel()).random(2288))
    project = project_from(tmp_path / "set", pretrained=True, tell=told.append)
    assert not project.network.is_pretrained and "better learned from scratch" in told[-1]
    assert project.design == trial.learning(project, False, project.design.tried_on).design
    assert not trial.is_due(project)
    grown = replace(project, design=trial.learning(project, False, tried_on=12).design)
    assert trial.is_due(grown) and not trial.is_due(trial.settled(grown))


def test_a_misplaced_layer_is_mended_in_one_step(photos):
    project = project_from(photos)
    misplaced = project.network.inserted(Pretrained(), (project.network.sources(OUTPUT)[0], OUTPUT))
    problem = analysis_of(edits.with_network(project, misplaced)).blocker
    assert "straight after Input" in problem.message
    mended = problem.fix.apply()
    assert mended.is_pretrained and not analysis_of(edits.with_network(project, mended)).blocker
    twice = mended.inserted(Pretrained(), (mended.sources(OUTPUT)[0], OUTPUT))
    assert analysis_of(edits.with_network(project, twice)).blocker.fix.apply() == mended
    deep = edits.with_template(edits.with_network(project, mended), "deep").network
    assert deep.is_pretrained and any(isinstance(node.layer, Dense) for node in deep.nodes)


@pytest.mark.parametrize(("size", "count"), [((90, 70), 60), ((40, 40), 9)])
def test_onnx_answers_as_the_model_does_and_an_odd_picture_gets_a_note(hub, tmp_path, size, count):
    model = annstudio.train(write_photos(tmp_path / "photos", 22, size=size), **QUICK)
    export(model, tmp_path / "m.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    blotches = 255 * np.random.default_rng(0).integers(0, 2, (count, count, 3), np.uint8)
    Image.fromarray(blotches).resize((120, 100), Image.Resampling.NEAREST).save(tmp_path / "odd.png")
    for path, note in ((tmp_path / "photos/lying/0.png", ""), (tmp_path / "odd.png", model.encoder.strange)):
        outputs = session.run(None, {"picture": np.asarray(Image.open(path))[None]})
        cases.assert_agree(dict(zip([o.name for o in session.get_outputs()], outputs, strict=True)), model, path, 5e-3)
        assert outputs[-1][0] == note
    assert "Apache 2.0" in session.get_modelmeta().description


def test_an_odd_picture_is_told_by_its_features_whatever_layers_follow(hub, tmp_path):
    photos = write_photos(tmp_path / "photos", 22)
    annstudio.train(photos, **QUICK | {"hidden": [4], "epochs": 1}).save(tmp_path / "m.annmodel")
    assert annstudio.load(tmp_path / "m.annmodel").familiarity == annstudio.train(photos, **QUICK).familiarity


def test_it_looked_where_the_stripes_are(photos, tmp_path):
    model = annstudio.train(photos, **QUICK)
    picture = model.read(photos / "standing/0.png").values[PIXELS][0]
    picture[..., 112:] = round(model.encoder.centre)
    heat = evidence(model, picture, 1)
    assert heat[:, :112].mean() > 3 * heat[:, 140:].mean()


@pytest.mark.parametrize(("given", "words"), [(True, "only for"), (3, "must be True, False or")])
def test_it_is_refused_where_it_means_nothing(hub, given, words):
    with pytest.raises(StudioError, match=words):
        annstudio.train(annstudio.toy("circle"), "label", pretrained=given)
    assert not hub.requests
