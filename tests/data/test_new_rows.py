import numpy as np
import openpyxl
import pandas as pd
import pytest

from annstudio.data.labels import UNSEEN, Lookup
from annstudio.data.new_rows import MissingColumns, align
from annstudio.data.reading import from_frame, read_pasted
from annstudio.data.reading.categories import category_key
from annstudio.data.table import ColumnFormat, Origin
from annstudio.model.answer_sheet import save_answers

EXPECTED = [
    ("Seed count", "number", ColumnFormat(decimal=",")),
    ("sown", "date", ColumnFormat(date_order="dmy")),
    ("zone", "text", ColumnFormat()),
]


def test_category_keys():
    assert {category_key(value) for value in (3, 3.0, "3", " 3.0", np.float32(3))} == {"3"}
    assert category_key(True) == category_key("TRUE")
    assert category_key(" New  York") == category_key("new york") != category_key("York")


def test_one_row_is_read_as_the_training_file_was():
    values = align(Origin(text="ZONE\tother\tseed_count\tsown\nNA\tx\t1.234\t03/04/2005\n"), EXPECTED).values
    assert (values["Seed count"][0], values["sown"][0], values["zone"][0]) == (1234, np.datetime64("2005-04-03"), "NA")


def test_another_format_still_reads_right():
    rows = align(Origin(text="zone,Seed count,sown\n07,1.234,03/04/2005\n8,2.5,03/24/2005\n"), EXPECTED)
    assert rows.values["Seed count"].tolist() == [1.234, 2.5]
    assert rows.values["sown"][0] == np.datetime64("2005-03-04")
    assert rows.original["zone"].tolist() == ["07", "8"]


def test_every_row_is_kept_and_strays_are_noted():
    frame = pd.DataFrame({"Seed count": [5, "many", None], "sown": pd.Timestamp("2024-01-02"), "zone": "a"}, [9, 4, 4])
    rows = align(frame, EXPECTED)
    assert rows.original.index.tolist() == [9, 4, 4]
    np.testing.assert_equal(rows.values["Seed count"], [5, np.nan, np.nan])
    assert list(rows.notes) == [1]


def test_a_missing_column_is_named_and_can_be_mapped():
    row = {"seeds": 3, "sown": "2024-01-02", "zone": None}
    with pytest.raises(MissingColumns, match="Seed count") as refusal:
        align(row, EXPECTED)
    assert refusal.value.available == ["seeds"]
    assert align(row, EXPECTED, {"Seed count": "seeds"}).values["Seed count"].tolist() == [3]


def pasted(name, cells):
    return f"key\t{name}\n" + "".join(f"r{row}\t{cell!s}\n" for row, cell in enumerate(cells))


@pytest.fixture(params=["file", "frame"])
def after(request):
    """New cells, read for a model that was trained on others."""

    def read(trained, new, name="v", content="number"):
        rows = Origin(text=pasted(name, new)) if request.param == "file" else pd.DataFrame({name: new})
        return align(rows, [(name, content, read_pasted(pasted(name, trained)).format_of(name))])

    return read


@pytest.mark.parametrize(
    ("name", "trained", "new", "values"),
    [
        ("v", ["60 kg", "72 kg"], ["132 lb", "500g", "3 KG", "7"], [59.874193, 0.5, 3, 7]),
        ("v", ["18 °C", "21 °C"], ["212 °F", "-40°F"], [100, -40]),
        ("v", ["50 m2", "80 m2"], ["1 ha", "100 ft2"], [10_000, 9.290304]),
        ("v", ["$5", "$7"], ["USD 3", "4 USD"], [3, 4]),
        ("height (cm)", [170, 182], ["1.5 m", "70 in"], [150, 177.8]),
        ("mass_kg", [60, 72], ["16 oz", "2"], [0.45359237, 2]),
        ("wage_hour", [11, 14], ["$12", "$9"], [12, 9]),
        ("v", [3, 5, 8, -999] * 3, [-999, 4], [np.nan, 4]),
        ("v", [3, 5, 8, -99.9] * 3, np.float32([-99.9, 4]), [np.nan, 4]),
        ("v", [1, 0, 0], ["Yes", "N", "TRUE", "false", "1"], [1, 0, 1, 0, 1]),
        ("v", ["55:30", "1:02:10", "48:00"], ["30:00", "45:00"], [0.5, 0.75]),
        ("v", ["<0.5", 1.5, 2.5, 3.5], ["<0.2", "4"], [0.2, 4]),
    ],
)
def test_new_cells_mean_what_they_meant_in_training(after, name, trained, new, values):
    rows = after(trained, new, name)
    np.testing.assert_allclose(rows.values[name], values)
    assert not rows.notes


@pytest.mark.parametrize(
    ("trained", "cell", "value", "words"),
    [
        (["60 kg", "72 kg"], "5 cm", np.nan, "is in cm, which cannot be converted to the model’s kg"),
        (["$5", "$7"], "€5", np.nan, "is in €, which cannot be converted to the model’s $"),
        ([60, 72], "132 lb", 132, "is in lb"),
        ([60, 72], "35%", 0.35, "has percentages"),
        ([60, 72], "yes", np.nan, "is not a number"),
        ([60, 72], "<5", np.nan, "is not a number"),
    ],
)
def test_what_cannot_be_known_is_named(after, trained, cell, value, words):
    rows = after(trained, [cell])
    np.testing.assert_equal(rows.values["v"], [value])
    assert words in str(rows.notes[0][0])


def test_the_century_is_that_of_training(after):
    rows = after(["25/03/31", "14/07/88"], ["13/01/29"], "born", "date")
    assert rows.values["born"][0] == np.datetime64("1929-01-13")


def test_a_dataframe_of_ones_and_zeros_takes_yes_and_no():
    known = from_frame(pd.DataFrame({"v": [0, 1, 1]})).format_of("v")
    assert align({"v": ["yes", "No"]}, [("v", "number", known)]).values["v"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("labels", "cells", "places"),
    [
        (["No", "Yes"], ["Y", "TRUE", 1, True, "n", 0.0, "maybe"], [1, 1, 1, 1, 0, 0, UNSEEN]),
        (["F", "M"], ["0", "no", "f"], [UNSEEN, UNSEEN, 0]),
        (["AA", "Aa", "aa"], ["aa", " Aa", "aA"], [2, 1, UNSEEN]),
        (["AA (capitals: 1 2)", "Aa (capitals: 1)", "aa"], ["aa", " Aa", "aA", "AA"], [2, 1, UNSEEN, 0]),
        (["3.1", "3.10"], ["3.10", 3.1], [1, 0]),
    ],
)
def test_labels_are_found_however_they_are_spelled(labels, cells, places):
    assert Lookup(labels)(cells).tolist() == places


WRITTEN = """mass;share;day;lap;rain;dose;count;zone
132 lb;45%;03/04/05;55:30;-999;1,50;3;007
$1.200;7,5 %;13/04/05;1:12:58;n/a;2;;NA
"""


def test_saved_answers_keep_the_cells_as_written(tmp_path):
    expected = [("mass", "number", ColumnFormat(sign="kg")), ("rain", "number", ColumnFormat(gap_codes=(-999.0,)))]
    original = align(Origin(text=WRITTEN), expected).original
    save_answers(original, tmp_path / "saved.csv")
    saved = pd.read_csv(tmp_path / "saved.csv", dtype=str, keep_default_na=False)
    assert [";".join(row) for row in saved.to_numpy()] == WRITTEN.splitlines()[1:]
    save_answers(original, tmp_path / "saved.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "saved.xlsx").active[2]
    assert [cell.value for cell in cells] == ["132 lb", "45%", "03/04/05", "55:30", -999, 1.5, 3, "007"]
    assert cells[5].number_format == "0.00"


def test_numbers_keep_their_spelling_far_down_a_file():
    cells = [f"{row / 10:.2f}" if row % 50 else "n/a" for row in range(1, 2_500)]
    text = "".join(f"{cell},a\n" for cell in ["size", *cells])
    assert align(Origin(text=text), [("size", "number", ColumnFormat())]).original["size"].tolist() == cells
