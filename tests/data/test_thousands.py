"""1.000 is one or a thousand, by what is known of its column."""

import pandas as pd
import pytest

import annstudio
from annstudio.data.new_rows import align, with_span
from annstudio.data.reading.frames import from_frame
from annstudio.data.shaping.rules import Rule
from annstudio.data.table import ColumnFormat, Origin

TYPED = [  # the column's values, what is typed, what it is read as, and whether that is said to be in doubt
    ([2700, 6300], "4.000", 4000, False),
    ([2700, 6300], "4,000", 4000, False),
    ([0, 5000], "1.000", 1000, False),
    ([18, 90], "1.000", 1000, False),
    ([-9000, -10], "-1.250", -1250, False),
    ([800.5, 9000], "1.250", 1250, False),
    ([0.5, 3], "1.250", 1.25, False),
    ([0.5, 3], "1,250", 1.25, False),
    ([0, 5000], "2,5", 2.5, False),
    ([0, 5000], "0.125", 0.125, False),
    ([1, 5], "2.000", 2, True),
]


@pytest.mark.parametrize("decimal", [None, ".", ","])
@pytest.mark.parametrize(("values", "typed", "meant", "doubt"), TYPED)
def test_the_range_and_kind_decide(values, typed, meant, doubt, decimal):
    read = align({"v": typed}, [("v", "number", with_span(ColumnFormat(decimal), values))])
    assert (read.values["v"].tolist(), bool(read.notes)) == ([meant], doubt)


@pytest.mark.parametrize(("decimal", "meant"), [(".", 1.25), (",", 1250)])
def test_where_both_fit_it_is_read_as_in_training_and_says_so(decimal, meant):
    read = align({"v": "1.250"}, [("v", "number", with_span(ColumnFormat(decimal), [0.5, 5000]))])
    assert read.values["v"].tolist() == [meant]
    assert "ambiguous" in str(read.notes[0][0])


def test_a_file_that_shows_its_mark_is_believed():
    expected = [("v", "number", with_span(ColumnFormat(), [0, 5000]))]
    assert align(Origin(text="v\tw\n1.000\t2.5\n2.000\t3.5\n"), expected).values["v"].tolist() == [1, 2]
    assert align(Origin(text="v\tw\n1.000\t2\n2.000\t3\n"), expected).values["v"].tolist() == [1000, 2000]


def test_models_and_rules_know_their_columns():
    frame = pd.DataFrame({"grams": range(500, 2500, 50), "y": [n % 7 / 3 for n in range(40)]})
    model = annstudio.train(frame, "y", epochs=1, members=1, keep=["grams"], split="random")
    assert model.predict({"grams": "1.000"}).equals(model.predict({"grams": 1000}))
    assert Rule("grams", "below", "1.000").rows(from_frame(frame)).sum() == 10
    assert Rule("v", "below", "1.250").in_words(from_frame(pd.DataFrame({"v": [0.5, 5000]}))).endswith("(read as 1.25)")


def test_indian_groups_are_no_decimal_comma():
    read = align({"v": ["1,00,000", "2,5", "3,5"]}, [("v", "number", ColumnFormat(","))])
    assert read.values["v"][1:].tolist() == [2.5, 3.5]
    assert "is not a number" in str(read.notes[0][0])
