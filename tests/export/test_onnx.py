import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from PIL import Image

import annstudio
from annstudio.export import export
from tests.export import cases


def session_of(model, folder):
    export(model, folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    return onnxruntime.InferenceSession(folder / "model.onnx")


def answers(session, rows, model=None):
    """With `model`, numbers that are typed as text are first read, as a program would have to."""
    feed = {}
    for given in session.get_inputs():
        column = rows[given.name]
        if given.type == "tensor(string)":
            feed[given.name] = column.astype(str).fillna("").to_numpy(object)
        else:
            column = pd.Series(model.read(rows).values[given.name]) if model else column
            feed[given.name] = column.to_numpy({"tensor(float)": np.float32, "tensor(double)": float}[given.type])
    return dict(zip([output.name for output in session.get_outputs()], session.run(None, feed), strict=True))


@pytest.mark.parametrize("name", cases.NAMES)
def test_onnxruntime_answers_as_the_model_does(name, tmp_path):
    model, rows = cases.model(name), cases.new_rows(name)
    session = session_of(model, tmp_path)
    cases.assert_agree(answers(session, rows, model), model, rows)
    cases.assert_agree(answers(session, rows[:1], model), model, rows[:1])
    assert [given.name for given in session.get_inputs()] == [column.name for column in model.encoder.columns]
    assert [output.name for output in session.get_outputs()] == list(model.predict(rows))


@pytest.mark.parametrize(("mode", "way_back"), cases.PICTURE_MODELS)
def test_onnxruntime_answers_for_pictures_of_any_size(mode, way_back, tmp_path):
    model = cases.picture_model(mode, way_back)
    session = session_of(model, tmp_path)
    for path in cases.new_pictures(tmp_path):
        outputs = session.run(None, {"picture": np.atleast_3d(Image.open(path))[None]})
        cases.assert_agree(dict(zip([o.name for o in session.get_outputs()], outputs, strict=True)), model, path, 5e-4)


def test_only_a_column_that_needs_it_takes_doubles(tmp_path):
    types = {given.name: given.type for given in session_of(cases.model("numbers"), tmp_path).get_inputs()}
    assert (types[cases.FORMULA], types["v0"], types["day"]) == ("tensor(float)", "tensor(double)", "tensor(string)")


def test_dates_are_read_in_the_order_of_the_training_file(tmp_path):
    days = pd.date_range("2023-01-01", periods=60, freq="9D")
    pd.DataFrame({"when": days.strftime("%d/%m/%Y"), "y": days.month}).to_csv(tmp_path / "t.csv", index=False)
    model = annstudio.train(tmp_path / "t.csv", "y", numbers="y", epochs=5, members=1)
    spellings = ["03/04/2023", "3.4.2023", "2023-04-03", "2023-04-03T00:00", "April"]
    found = answers(session_of(model, tmp_path), pd.DataFrame({"when": spellings}))
    expected = model.predict({"when": pd.Timestamp("2023-04-03")})["predicted y"].item()
    np.testing.assert_allclose(found["predicted y"][:4], expected, atol=1e-4)
    assert "is not a date" in found["note"][4]


def test_a_gap_code_is_a_gap_in_single_precision(tmp_path):
    model, rows = cases.model("as typed"), cases.new_rows("as typed")[:2]
    numbers = {c.name: model.read(rows).values[c.name] for c in model.encoder.columns if c.field in ("number", "time")}
    found = answers(session_of(model, tmp_path), rows.assign(**numbers | {"rain": [-99.9, 3]}))
    assert ["rain is missing" in note for note in found["note"]] == [True, False]
    cases.assert_agree(found, model, rows)


def test_a_column_may_have_the_name_of_an_answer(tmp_path):
    rows = pd.DataFrame({"note": np.arange(40.0) % 7, "y": np.arange(40.0) % 7 * 2.5})
    found = answers(session_of(annstudio.train(rows, "y", epochs=2, members=1), tmp_path), rows)
    assert {"predicted y", "note (answer)"} <= set(found)
