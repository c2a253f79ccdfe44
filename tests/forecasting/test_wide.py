"""Tables with a column for each period."""

import numpy as np
import pandas as pd
import pytest

import annstudio
from annstudio.data.reading import from_frame, read, reread
from annstudio.project import edits, shaping
from annstudio.project.forecasting import offer, with_forecast
from annstudio.project.sources import source_of
from annstudio.project.storage.files import Saved, open_project, save_project
from tests.forecasting.made import shops

MONTHS = pd.date_range("2015-01", periods=72, freq="MS")
VALUES = shops().units.to_numpy().reshape(3, 72).round(1)


def wide(names, **others):
    frame = pd.DataFrame(VALUES[:, : len(names)], columns=list(names))
    return pd.concat([pd.DataFrame(others or {"shop": ["north", "south", "west"]}), frame], axis=1)


@pytest.mark.parametrize(
    ("names", "words"),
    [
        *((MONTHS.strftime(form), "12 months") for form in ("%b-%y", "%Y-%m", "%d/%m/%Y", "%YM%m", "%Y %b", "%Y%m")),
        (MONTHS, "12 months"),
        (range(1990, 2020), "5 years"),
        ([f"sales_{year}" for year in range(1990, 2020)], "5 years"),
        ([f"{year} [YR{year}]" for year in range(1990, 2020)], "5 years"),
        ([f"{2010 + n // 4} Q{1 + n % 4}" for n in range(40)], "8 quarters"),
        ([f"Week {n}" for n in range(1, 53)], "12 periods"),
    ],
)
def test_each_row_is_a_series(names, words):
    project = edits.new_project(from_frame(wide(names).assign(Total=VALUES.sum(1))))
    assert (offer(project).words, offer(project).likely) == (f"Forecast the next {words}", True)
    panel = source_of(accepted := with_forecast(project)).panel
    assert (panel.names, accepted.design.inputs) == (["north", "south", "west"], [])
    np.testing.assert_array_equal([panel.history(series)[1] for series in range(3)], VALUES[:, : len(names)])


@pytest.mark.parametrize(
    "names", [range(1700, 2100, 10), [f"Q{n}" for n in range(1, 21)], [f"x{n}" for n in range(20)]]
)
def test_wavelengths_and_questions_are_no_periods(names):
    assert offer(edits.new_project(from_frame(wide(names)))) is None


def test_a_row_for_each_year_and_a_column_for_each_month():
    frame = pd.DataFrame(VALUES[0].reshape(6, 12), columns=MONTHS[:12].strftime("%b")).assign(Year=range(2015, 2021))
    times, values = source_of(with_forecast(edits.new_project(from_frame(frame)))).panel.history(0)
    assert (list(times), list(values)) == (list(MONTHS), list(VALUES[0]))


def test_rows_with_the_same_name_stay_apart():
    project = edits.new_project(from_frame(wide(MONTHS, kind=["a", "a", "b"])))
    assert len(source_of(with_forecast(project)).panel) == 3


def test_a_model_forecasts_from_a_newer_file_of_the_same_form(tmp_path):
    wide(MONTHS.strftime("%b-%y")).to_csv(tmp_path / "newer.csv", index=False)
    model = annstudio.train(wide(MONTHS[:60]), "units", ahead=12, epochs=2, members=1)
    long = shops().assign(units=VALUES.ravel()).rename(columns={"month": "date"})
    pd.testing.assert_frame_equal(model.forecast(tmp_path / "newer.csv"), model.forecast(long))


def test_it_stays_turned_when_saved_or_read_again(tmp_path):
    wide(MONTHS).to_csv(tmp_path / "a.csv", index=False)
    project = with_forecast(shaping.without_rows(edits.new_project(read(tmp_path / "a.csv")), np.array([1])))
    save_project(tmp_path / "a.annproj", Saved(project))
    opened = open_project(tmp_path / "a.annproj").project
    again = edits.with_data(opened, reread(opened.data, opened.data.reading.choices))
    assert source_of(again).panel.names == ["north", "west"]
    (back,) = again.data.reading.decisions[-1].alternatives
    assert edits.with_data(again, reread(again.data, back.choices)).design.forecast is None
