import shutil
from dataclasses import replace
from datetime import time

import numpy as np
import openpyxl
import pandas as pd
import pytest

from annstudio import StudioError
from annstudio.export import export, export_weights, workbook
from annstudio.network.layers import Dense
from annstudio.network.network import Network
from tests.export import cases


def table_on(sheet, rows):
    headings, *cells = sheet.iter_rows(max_row=rows + 1, values_only=True)
    return {name: [row[place] for row in cells] for place, name in enumerate(headings)}


def answers_on(path, model, rows):
    found = table_on(openpyxl.load_workbook(path, data_only=True, read_only=True)["Predict"], rows)
    return dict(list(found.items())[len(model.encoder.columns) :])


def type_into(path, rows):
    book = openpyxl.load_workbook(path)
    for heading in book["Predict"][1]:
        for row, value in enumerate(rows.get(heading.value, ()), 2):
            cell = book["Predict"].cell(row, heading.column)
            cell.value = None if pd.isna(value) else value
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(path)


TIMES = [time(18, 30), time(6, 15), 9.5]  # as a spreadsheet holds them, and one in hours


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each case's workbook, short, as exported and (in `typed`) with the new rows typed in."""
    folder = tmp_path_factory.mktemp("workbooks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workbook, "_ROW_COUNTS", (12,))
        for name in cases.NAMES:
            export(cases.model(name), folder / f"{name}.xlsx")
            type_into(shutil.copy(folder / f"{name}.xlsx", folder / f"typed {name}.xlsx"), cases.new_rows(name))
        times = cases.new_rows("as typed")[:3].assign(start=TIMES, slot=time(8, 30), rate=0.05, dose=1.5)
        times = times.assign(rain=-99.9, smokes=True, owns=False, votes=True)
        type_into(shutil.copy(folder / "as typed.xlsx", folder / "times.xlsx"), times)
    return folder


@pytest.fixture(scope="module")
def recalculated(folder, office):
    office("--convert-to", "xlsx", "--outdir", folder / "out", *folder.glob("*.xlsx"))
    return folder / "out"


@pytest.mark.parametrize("name", cases.NAMES)
def test_libreoffice_answers_typed_rows_as_the_model_does(name, recalculated):
    model, rows = cases.model(name), cases.new_rows(name)
    found = answers_on(recalculated / f"typed {name}.xlsx", model, len(rows) + 1)
    assert not any(column.pop() for column in found.values())  # an empty row has no answer
    cases.assert_agree(found, model, rows)


@pytest.mark.parametrize("name", cases.NAMES)
def test_the_example_shows_its_answer_without_calculating(name, folder):
    model, path = cases.model(name), folder / f"{name}.xlsx"
    example = pd.DataFrame(table_on(openpyxl.load_workbook(path, data_only=True)["Predict"], 1))
    cases.assert_agree(answers_on(path, model, 1), model, example)


def test_a_spreadsheets_own_times_and_numbers_mean_the_same(recalculated):
    model = cases.model("as typed")
    rows = cases.new_rows("as typed")[:3].assign(start=["18:30", "6:15", "9:30"], slot="8:30", rate="5%", dose="1,5")
    rows = rows.assign(rain="", smokes="Yes", owns="0", votes="1")
    cases.assert_agree(answers_on(recalculated / "times.xlsx", model, 3), model, rows)


def test_libreoffice_works_out_the_untouched_workbook(folder, recalculated):
    means = table_on(openpyxl.load_workbook(recalculated / "numbers.xlsx", data_only=True)["Answers"], 1)
    stored = answers_on(folder / "numbers.xlsx", cases.model("numbers"), 1)
    assert means["predicted weight"] == pytest.approx(stored["predicted weight"], rel=1e-4)


def test_names_stay_text_and_categories_drop_down(folder):
    book = openpyxl.load_workbook(folder / "classes.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    formulas = " ".join(getattr(cell.value, "text", cell.value) for cell in cells)
    assert not any(text in formulas for text in ("quoted", "script", "SUM(A1)", '"mid"'))
    assert (book["Predict"]["A1"].value, book["Predict"]["A1"].data_type) == (cases.FORMULA, "s")
    sheet, choices = book["Predict"].data_validations.dataValidation[0].formula1.split("!")
    assert {cell.value for cell in book[sheet][choices.replace("$", "")][0]} == set(cases.PLACES)


def test_the_weights_can_be_checked_by_hand(tmp_path):
    model = cases.model("two classes")
    export_weights(model, tmp_path / "weights.xlsx")
    block = pd.read_excel(tmp_path / "weights.xlsx", engine="openpyxl", index_col=0, nrows=len(model.encoder.names) + 1)
    assert list(block.index) == [*model.encoder.names, "bias"]
    np.testing.assert_array_equal(block.to_numpy(np.float32).T, model.graph.matrices(model.weights[0])[2])


def test_a_picture_model_gives_its_weights_but_no_formulas(tmp_path):
    model = cases.picture_model("L")
    with pytest.raises(StudioError, match="cannot read pictures"):
        export(model, tmp_path / "model.xlsx")
    export_weights(model, tmp_path / "weights.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "weights.xlsx")["Weights 2"].values for cell in row]
    numbers = np.array([cell for cell in cells if isinstance(cell, float | int)], np.float32)
    np.testing.assert_array_equal(np.sort(numbers), np.sort(model.weights[1]))


def test_a_network_past_a_spreadsheets_limits_is_refused_with_the_reason(tmp_path):
    model = replace(cases.model("two classes"), network=Network.chain(Dense(20_000)))
    model = replace(model, weights=np.zeros((1, model.graph.size), np.float32))
    with pytest.raises(StudioError, match="20,000 neurons in one layer"):
        export(model, tmp_path / "model.xlsx")
    assert not list(tmp_path.iterdir())
