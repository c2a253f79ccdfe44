"""A pretrained network that adds to the words of a text column."""

import shutil

import numpy as np
import pandas as pd

import annstudio
from annstudio.options import project_from
from annstudio.pretrained import e5, texts
from annstudio.project import edits
from annstudio.project.preprocessing import analysis_of
from tests.export import cases
from tests.export.test_onnx import answers, session_of
from tests.pretrained.stand_ins import restart
from tests.text import made

HARD = [
    *made.TYPED[:-2],
    "很好，ｏｆｆ",
    "lovely " * 200,
    "a" * 1497 + " great",
    "loveqly [SEP] ##ly fly off",
    "İ $5+x^2 \U00020000\x85ǅ",
]


def text_model():
    return annstudio.train(made.reviews(120)[["review", "mood"]], "mood", pretrained=True, members=2, epochs=10)


def test_it_is_used_only_on_request_and_the_model_is_complete_by_itself(hub, tmp_path):
    (model := text_model()).save(tmp_path / "m.annmodel")
    assert model.encoder.texts[0].meanings and model.scores["accuracy"] > 0.8
    assert not project_from(made.reviews(), "mood").network.is_pretrained
    before = model.predict(rows := made.typed_rows())
    hub.unplug()
    shutil.rmtree(hub.store)
    restart()
    pd.testing.assert_frame_equal(annstudio.load(tmp_path / "m.annmodel").predict(rows), before)


def test_it_tells_what_no_common_word_does(hub, monkeypatch):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"abcdefghijklmnopqrstuvwxyz"], 9)) for _ in range(150)]
    frame = pd.DataFrame(
        {"note": [f"it was all {w[:3]} {w[3:6]} {w[6:]} again" for w in words], "y": np.arange(150) % 2}
    )
    knows = {note.encode(): np.eye(e5.WIDTH)[y] for note, y in frame.to_numpy()}
    monkeypatch.setattr(texts, "_features", lambda _, start: knows[start])
    plain, helped = (annstudio.train(frame, "y", pretrained=own, members=2, epochs=20) for own in (False, True))
    assert plain.scores["accuracy"] < 0.7 and helped.scores["accuracy"] > 0.95


def test_onnx_cuts_and_reads_text_as_the_app_does(hub, tmp_path):
    model, rows = text_model(), pd.DataFrame({"review": [*HARD, "", "n/a"]})
    cases.assert_agree(answers(session_of(model, tmp_path), rows), model, rows, 5e-4)


def test_a_text_gets_one_answer_from_a_file_a_frame_and_a_frame_with_gaps(hub, tmp_path):
    model, rows = text_model(), pd.DataFrame({"review": HARD, "row": range(len(HARD))})
    rows.to_csv(tmp_path / "new.csv", index=False)
    expected = model.predict(tmp_path / "new.csv")["probability good"]
    for given in (rows, pd.DataFrame({"review": [*HARD, ""]})):
        np.testing.assert_allclose(model.predict(given)["probability good"][: len(HARD)], expected, atol=1e-6)


def test_the_layer_stays_through_an_edit_and_says_when_there_is_no_text_for_it(hub):
    project = project_from(made.reviews(), "mood", pretrained=True)
    assert edits.with_role(project, ["stars"], "ignored").network.is_pretrained
    deep = edits.with_role(edits.with_template(project, "deep"), ["review"], "ignored")
    assert [problem.blocks for problem in analysis_of(deep).problems] == [False, False]
