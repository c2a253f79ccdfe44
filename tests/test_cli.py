import io
import locale
import os
import shutil
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest

import annstudio
from annstudio.cli import main
from annstudio.data.samples import SAMPLES
from annstudio.options import project_from
from annstudio.project.storage.files import Saved, save_project
from tests.insight.planted import labels, noise


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES[0].path, "birds.csv")
    return tmp_path


def test_train_then_predict_agrees_with_the_api(capsys):
    command = "train birds.csv --target species -o m.annmodel --hidden 8,4 --batch-size all --epochs 9 --seed 3"
    assert main(command.split()) == 0
    model = annstudio.train("birds.csv", "species", hidden=[8, 4], batch_size="all", epochs=9, seed=3)
    np.testing.assert_array_equal(annstudio.load("m.annmodel").weights, model.weights)
    assert model.verdict in capsys.readouterr().out

    assert main(["predict", "m.annmodel", "birds.csv", "-o", "out.csv"]) == 0
    saved = pd.read_csv("out.csv")
    assert saved["species"].equals(pd.read_csv("birds.csv")["species"])
    assert saved["predicted species"].tolist() == model.predict("birds.csv")["predicted species"].tolist()


@pytest.mark.parametrize(
    ("given", "decimal", "option", "saved"),
    [
        (";", ",", "", ";"),
        (";", ".", "", ","),
        (",", ",", "", ","),
        (",", ".", "semicolons", ";"),
        (";", ",", "commas", ","),
    ],
)
def test_answers_have_semicolons_only_if_input_and_locale_agree(given, decimal, option, saved, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": decimal})
    marks, rows = {";": ",", ",": "."}, pd.read_csv("birds.csv")[::8]
    rows.to_csv("new.csv", sep=given, decimal=marks[given], index=False)
    annstudio.train(rows, "species", hidden=[], epochs=1, members=1).save("m.annmodel")
    assert main(["predict", "m.annmodel", "new.csv", "-o", "out.csv", *["--csv", option] * bool(option)]) == 0
    answers = pd.read_csv("out.csv", sep=saved, decimal=marks[saved])
    np.testing.assert_allclose(answers.filter(like="probability").sum(axis=1), 1, rtol=1e-5)


def test_a_project_trains_as_it_was_drawn(folder):
    project = project_from("birds.csv", "island", hidden=[5], epochs=4, seed=7)
    save_project(folder / "p.annproj", Saved(project))
    assert main(["train", "p.annproj", "-o", "m.annmodel"]) == 0
    np.testing.assert_array_equal(annstudio.load("m.annmodel").weights, annstudio.train(project).weights)


def test_inspect_tells_how_a_file_is_read(folder, capsys):
    (folder / "t.csv").write_text("My title\n\nweight;kind\n1,5;a\n2,25;b\n3,5;a\n")
    assert main(["inspect", "t.csv"]) == 0
    assert "weight" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train absent.csv --target a -o m.annmodel", "absent.csv"),
        ("train birds.csv --target kind -o m.annmodel", "no column named"),
        ("train birds.csv --target species -o birds.csv", "would be overwritten"),
        ("train birds.csv --target species -o no/m.annmodel", "no folder"),
        ("train birds.csv --target species --epochs many -o m.annmodel", "whole number"),
        ("predict birds.csv birds.csv -o out.csv", "not an ANN Studio model"),
        ("export absent.annmodel -o out.pdf", "must end in"),
    ],
)
def test_a_refusal_is_one_message_and_writes_nothing(command, words, folder, capsys):
    assert main(command.split()) == 1
    printed = capsys.readouterr()
    assert words in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert [path.name for path in folder.iterdir()] == ["birds.csv"]


def test_the_evidence_can_be_overruled(capsys):
    frame, rng = noise(400)
    frame.assign(who=frame.index // 4, y=labels(frame.a + 2 * rng.normal(size=100).repeat(4) > 0)).to_csv("t.csv")
    for options, way in (("", "unseen groups"), ("--keep who --split random --threshold 0.2", "at least 20%")):
        assert main(f"train t.csv --target y --epochs 2 -o m.annmodel {options}".split()) == 0
        said = capsys.readouterr()
        assert way in said.out
        assert ("“who” is left out" in said.err) == (not options)


@pytest.mark.parametrize(("code_page", "shown"), [("ascii", '"R2 ?T"'), ("cp1252", "“R² ?T”"), ("cp932", "“R2 ΔT”")])
def test_output_is_as_near_as_a_code_page_allows(code_page, shown, folder, monkeypatch):
    (folder / "t.csv").write_text("n,R² ΔT\n1,5 kg\n2,7 kg\n", "utf-8")
    for stream, arguments in (("stdout", []), ("stderr", ["--separator", "R² ΔT"])):
        monkeypatch.setattr(sys, stream, redirected := io.TextIOWrapper(io.BytesIO(), code_page))
        main(["inspect", "t.csv", *arguments])
        redirected.seek(0)
        assert shown in redirected.read()


def test_a_closed_pipe_gives_no_traceback(pytestconfig):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "annstudio", "train", "--help"]
    assert subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, cwd=pytestconfig.rootpath).stderr == b""
    os.close(writing)


def test_it_says_its_version(capsys, pytestconfig):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    version = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]["version"]
    assert capsys.readouterr().out == f"ANN Studio {version}\n"
