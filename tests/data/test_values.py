"""What a column's cells mean: the right value, or a question."""

import numpy as np
import pandas as pd
import pytest

from annstudio.data.reading import read_pasted, reread
from annstudio.data.reading.weighing import UNLIKELY, Fit, weigh

nan = np.nan
AMOUNTS = [round(1.5 + (i * 37 % 290) / 10, 1) for i in range(60)]
AGES = [18 + i * 7 % 50 for i in range(60)]


def column(cells, name="v", separator=","):
    frame = pd.DataFrame({"site": [f"r{row}" for row in range(len(cells))], name: list(map(str, cells))})
    return read_pasted(frame.to_csv(index=False, sep=separator))


def values(table):
    return table.frame.iloc[:, 1].tolist()


def other_reading(table):
    """Taking it must settle the question."""
    (doubt,) = table.reading.doubts()
    other = reread(table, doubt.alternatives[0].choices)
    assert not other.reading.doubts()
    return other


def test_a_doubt_is_a_close_rival_or_many_lost_cells():
    assert weigh({"a": Fit(50), "b": Fit(100), "c": Fit(95)}).rivals == ("c",)
    assert weigh({"a": Fit(9), "b": Fit(9)}).best == "a"
    assert not weigh({"a": Fit(98, lost=2), "b": Fit(100, prior=UNLIKELY)}).doubtful
    assert weigh({"a": Fit(90, lost=10)}).doubtful


@pytest.mark.parametrize(
    ("others", "codes", "asked"),
    [
        (AMOUNTS, [-999] * 5, False),
        (AMOUNTS, [-9999], False),
        (AMOUNTS, [9999.9] * 3, False),
        (AMOUNTS, [-999, -888, 9999] * 3, False),
        ([a - 25 for a in AGES], [-99.9] * 4, True),
        ([a - 20 for a in AGES], [-200] * 6, True),
        (AGES, [99] * 6, True),
        (AGES, [999], True),
        (AGES, [-9] * 4, True),
        ([1, 2, 3, 4, 5] * 9, [97, 98, 99] * 3, False),
    ],
)
def test_gap_codes(others, codes, asked):
    table = column([*others, *codes])
    np.testing.assert_equal(values(table), [*others, *[nan] * len(codes)])
    assert bool(table.reading.doubts()) == asked
    (decision,) = (d for d in table.reading.decisions if "code" in d.text)
    assert values(reread(table, decision.alternatives[0].choices)) == [*others, *codes]


@pytest.mark.parametrize(("others", "code"), [([1, 2, 3, 4, 5] * 9, 9), (AGES, -1), ([*range(20, 91)], 99)])
def test_a_possible_gap_code_is_kept_and_asked_about(others, code):
    table = column([*others, *[code] * 8])
    assert values(table) == [*others, *[code] * 8]
    np.testing.assert_equal(values(other_reading(table)), [*others, *[nan] * 8])


@pytest.mark.parametrize(
    "cells",
    [
        [*range(100)] * 3,
        [*range(-9, 30)] * 4,
        [-1, 0, 1] * 20,
        [-20, 4, 25, 37] * 9,
        [9.99, 19.99, 49.99, 99.99] * 9,
        [50, 75, 90, 99] * 9,
        [1.5, 2.5, 3.25, 1.1, 10.15],
    ],
)
def test_ordinary_numbers_raise_no_question(cells):
    table = column(cells)
    assert (values(table), table.reading.doubts()) == (cells, ())


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        (["55:30", "1:12:00", "48:00"], [0.925, 1.2, 0.8]),
        (["3:45", "4:30", "1:03:00"], [0.0625, 0.075, 1.05]),
        (["18:30", "9:00:36", "6:15"], [18.5, 9.01, 6.25]),
        (["1:12.00", "0:59.40"], [0.02, 0.0165]),
        (["18.30.00", "07.15.00", "00.45.00"], [18.5, 7.25, 0.75]),
        (["18h30", "7h15", "6 PM", "6.30 am"], [18.5, 7.25, 18, 6.5]),
        (["35%", "0.4", "50%", "12%"], [0.35, 0.4, 0.5, 0.12]),
        (["35%", "40", "50%", "12%"], [0.35, 0.4, 0.5, 0.12]),
        (["0.35", "0.4", "50%", "0.12"], [0.35, 0.4, 0.5, 0.12]),
        (["2 kg", "500 g", "3 kg", "1 lb"], [2, 0.5, 3, 0.45359237]),
        (["1 year", "2 years", "3 years", "6 months"], [1, 2, 3, 0.5]),
        (["1.4", ":", "1.5", ":", "1.7"], [1.4, nan, 1.5, nan, 1.7]),
        (["<0.3", "1.5", "2.5", "> 9", "3.1"], [0.3, 1.5, 2.5, 9, 3.1]),
    ],
)
def test_numbers_that_the_column_settles(cells, right):
    table = column(cells)
    np.testing.assert_allclose(values(table), right)
    assert not table.reading.doubts()


@pytest.mark.parametrize(
    ("cells", "first", "second"),
    [
        (["1:30", "1:12:00", "1:45"], [1.5, 1.2, 1.75], [0.025, 1.2, 1.75 / 60]),
        (["35", "40", "50%", "12"], [35, 40, 50, 12], [35, 40, 0.5, 12]),
        (["1.125", "1", "2", "1.375"], [1.125, 1, 2, 1.375], [1125, 1, 2, 1375]),
        (["<0.2", "<0.4", "≤1", 1.5, 2.5, 3.5], [0.2, 0.4, 1, 1.5, 2.5, 3.5], [0.1, 0.2, 0.5, 1.5, 2.5, 3.5]),
    ],
)
def test_numbers_with_two_readings(cells, first, second):
    table = column(cells)
    np.testing.assert_allclose(values(table), first)
    np.testing.assert_allclose(values(other_reading(table)), second)


def test_an_unknown_mark_among_amounts_is_a_gap_and_is_asked_about():
    table = column(["1.4", "x", "1.5", "1.7"] * 9)
    np.testing.assert_equal(values(table), [1.4, nan, 1.5, 1.7] * 9)
    assert "“x”" in table.reading.doubts()[0].text


@pytest.mark.parametrize(
    ("name", "cells", "asked"),
    [
        ("v", ["3.1", "3.9", "3.10", "3.11"], True),
        ("ICD code", ["250.0", "250.00", "401.9"], False),
        ("v", ["1", "2", "1,3", "2,4", "3", "4", "1,2,3"], True),
        ("v", [f"{80 + 7 * n:03}" for n in range(15)], True),
        ("v", [f"{n:03}" for n in range(1, 30)], False),
        ("v", ["<1", "1", "2", "3", ">3"] * 5, False),
        ("v", ["AA", "Aa", "aa"] * 5, False),
        ("v", ["AaBb", "AABB", "aabb", "Aabb"], False),
        ("v", ["A", "a", "B", "b"] * 5, True),
        ("v", ["5 apples", "Rome", "Oslo"], False),
        ("v", ["T", "F", "N"] * 5, False),
        ("v", [f"Mar-{day:02}" for day in range(1, 32)], True),
    ],
)
def test_codes_keep_their_spelling(name, cells, asked):
    table = column(cells, name)
    assert (values(table), bool(table.reading.doubts())) == (cells, asked)


def test_a_name_can_settle_padded_amounts():
    assert values(column(["095", "110", "087"], "weight")) == [95, 110, 87]


def test_halves_with_a_decimal_comma_are_no_lists():
    assert values(column(["1", "1,5", "2", "2,5", "3", "5"])) == [1, 1.5, 2, 2.5, 3, 5]


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        (["Yes", "Yes", "Y", "TRUE", "1", "No", "No", "0", "n"], ["Yes"] * 5 + ["No"] * 4),
        (["1", "1", "0", "0"] * 9 + ["yes"], ["1", "1", "0", "0"] * 9 + ["1"]),
        (["M", "M", "m", "F", "F", "f"] * 9, ["M", "M", "M", "F", "F", "F"] * 9),
        (["Red", "Red", "red", "RED", "Blue"] * 9, ["Red", "Red", "Red", "Red", "Blue"] * 9),
    ],
)
def test_spellings_of_one_category(cells, right):
    table = column(cells)
    assert (values(table), table.reading.doubts()) == (right, ())


@pytest.mark.parametrize(("form", "step"), [("%b-%y", "MS"), ("%B %y", "MS"), ("%YM%m", "MS"), ("%Y Q{}", "QS")])
def test_months_and_quarters(form, step):
    days = pd.date_range("2015-01-01", periods=30, freq=step)
    table = column([day.strftime(form).format(day.quarter) for day in days])
    assert (values(table), table.reading.doubts()) == (days.tolist(), ())


@pytest.mark.parametrize(("name", "asked"), [("Date of birth", False), ("DOB", False), ("v", True)])
def test_years_of_two_digits_stay_in_the_past(name, asked):
    days = pd.date_range("1921-01-25", "1998-01-01", freq="400D")
    table = column(days.strftime("%d-%b-%y"), name)
    assert (values(table), bool(table.reading.doubts())) == (days.tolist(), asked)


def test_day_numbers_among_dates_are_dates():
    days = pd.date_range("2023-01-01", periods=30)
    table = column([44927 + n if n % 3 else f"{day:%Y-%m-%d}" for n, day in enumerate(days)])
    assert values(table) == days.tolist()


@pytest.mark.parametrize("codes", [[-6999] * 5, [-111] * 5, [255] * 5, [1_000_000] * 5, [-200]])
def test_other_numbers_that_stand_apart_are_asked_about(codes):
    table = column([*AMOUNTS, *codes])
    np.testing.assert_equal(np.sort([values(table)[-1], values(other_reading(table))[-1]]), [codes[0], nan])


def test_sevens_near_the_other_values_are_kept_and_asked_about():
    cells = [*range(100, 22_000, 400), *[77_777] * 20]
    table = column(cells)
    assert (values(table), len(table.reading.doubts())) == (cells, 1)


@pytest.mark.parametrize(
    ("others", "cell"),
    [
        (AMOUNTS, "NReq"),
        ([f"{day}.03.2020" for day in range(1, 31)], "31.12.2999"),
        ([f"{amount} MW" for amount in AMOUNTS], "5 mW"),
        ([f"{amount} mM" for amount in AMOUNTS], "5 M"),
    ],
)
def test_one_lost_cell_is_asked_about(others, cell):
    table = column([*others, cell])
    assert pd.isna(values(table)[-1])
    assert cell in table.reading.doubts()[0].text


@pytest.mark.parametrize(
    "cells",
    [
        ["00000", "03111", "00000", "000000"],
        ["250.01", "401.9", "038.9", "008.45"],
        ["CcDEe", "ccDEe", "CCDee"] * 9,
        ["13/01/2020", "01/14/2020", "05/06/2020", "25/03/2020"] * 9,
    ],
)
def test_cells_that_a_reading_would_harm_stay_as_written_and_are_asked_about(cells):
    table = column(cells)
    assert (values(table), len(table.reading.doubts())) == (cells, 1)


def test_minutes_that_excel_took_for_hours():
    np.testing.assert_allclose(values(column(["55:30:00", "48:00:00", "1:12:36"])), [0.925, 0.8, 1.21])
    np.testing.assert_allclose(values(column(["55:30:00", "8:00:00", "1:12:36"])), [55.5, 8, 1.21])


def test_months_with_a_point_are_told_from_decimals():
    assert values(column(["09.2015", "10.2015", "11.2015"])) == [*pd.date_range("2015-09", periods=3, freq="MS")]
    assert values(column(["10.2015", "10.2017", "11.1985"])) == [10.2015, 10.2017, 11.1985]


@pytest.mark.parametrize(
    ("cells", "name", "asked"),
    [
        (["1E3", "2E4", "7E1"], "v", True),
        (["1E3", "1000", "2210"], "v", True),
        (["2310009E13", "1110001E11"], "gene id", False),
        ([*map(str, range(100, 140)), "136A"], "family no", False),
        (["98103", "98115", "98117", "98116", "98107", "98115-4820"], "zip", False),
        ([*"1234" * 20, "7+"], "v", False),
        (["Co", "CO", "Fe"] * 9, "v", True),
        (["Co"] * 20 + ["CO", "Fe", "NO"], "v", True),
        (["Hf", "HF", "Si", "SI"] * 9, "v", True),
        (["Sox2", "SOX2", "Pax6"] * 9, "v", True),
        (["011", "11", "0170", "A"], "code", True),
    ],
)
def test_codes_and_symbols_stay_as_written(cells, name, asked):
    table = column(cells, name)
    assert (values(table), bool(table.reading.doubts())) == (cells, asked)


def test_powers_of_ten_and_slips_of_case_are_not_codes():
    for cells, meant in (
        (["1e3", "5e4"], [1e3, 5e4]),
        (["7E3", "1.5E2"], [7e3, 150]),
        (["3e+05", "200"], [3e5, 200]),
        (["CO", "NY"] * 20 + ["Co"], ["CO", "NY"] * 20 + ["CO"]),
    ):
        assert (values(table := column(cells)), table.reading.doubts()) == (meant, ())


@pytest.mark.parametrize(
    ("years", "asked"),
    [
        (range(1920, 2005), False),
        (range(2008, 2026), False),
        (range(1920, 1927), True),
        ([*range(1920, 1927), *range(1950, 1999)], True),
    ],
)
def test_the_century_of_births_is_shown_by_the_column_or_asked(years, asked):
    table = column([f"{13 + year * 7 % 16}.03.{year % 100:02}" for year in years for _ in range(2)], "DOB")
    readings = [table, *(reread(table, a.choices) for d in table.reading.doubts() for a in d.alternatives)]
    assert (len(readings) > 1) == asked
    assert set(years) in [set(each.frame.DOB.dt.year) for each in readings]


def test_several_rare_codes_count_together():
    assert np.isnan(values(other_reading(column([-7, -8, -9] * 2 + AGES)))[:6]).all()
