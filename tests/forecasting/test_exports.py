"""Every export forecasts as the model does."""

from functools import cache

import numpy as np
import onnxruntime
import openpyxl
import pandas as pd
import pytest

import annstudio
from annstudio import StudioError
from annstudio.export import export, export_weights
from tests.export import browsers
from tests.forecasting.made import monthly, seasonal, shops

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROLES = ("predicted", "low", "high")


def driven():
    """With a gap, a label and a price that are known ahead but not all given, and orders that come two months early."""
    rng = np.random.default_rng(0)
    event, price, orders = rng.choice(["none", "fair", "sale"], 78, p=[0.6, 0.2, 0.2]), *rng.uniform(5, 15, (2, 78))
    units = seasonal(78) * (1 + 0.2 * (event == "sale")) - price + 4 * np.roll(orders, 2)
    frame = monthly(78).assign(units=units, event=event, price=price, orders=orders)
    frame.loc[[30, 74, 75, 76, 77], ["units", "orders"]] = np.nan
    frame.loc[76:, ["event", "price"]] = np.nan
    return frame


def growing_shops():
    frame = shops()
    frame.loc[frame.shop == "north", "units"] *= 1.04 ** np.arange(72)
    return frame.assign(month=frame.month.dt.strftime("%Y %b"))


def hourly():
    hours = pd.date_range("2021-03-01", periods=24 * 30, freq="h")
    frame = pd.DataFrame({"date": hours.normalize(), "hour": hours.hour, "units": seasonal(720, 24, level=-50)})
    return frame[(hours.day_of_week < 5) & (hours.hour > 7)]


def sales():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2019-01-09") + pd.to_timedelta(np.sort(rng.integers(0, 800, 1500)), "D")
    return pd.DataFrame({"day": days, "shop": rng.choice(["<b>a</b>", "=b"], 1500), "units": rng.integers(1, 9, 1500)})


CASES = {
    "driven": (driven, {}),
    "shops": (growing_shops, {}),
    "hourly": (hourly, {}),
    "sales": (sales, {"step": "month", "series": "shop"}),
    "row order": (lambda: monthly()[["units"]], {}),
}


@cache
def case(name):
    frame = CASES[name][0]()
    model = annstudio.train(frame, "units", ahead=4, epochs=20, members=2, learning_rate=0.01, **CASES[name][1])
    return frame, model, model.forecast(frame)


def assert_agree(found, expected):
    for role in ROLES:
        np.testing.assert_allclose(np.ravel(found[f"{role} units"]).astype(float), expected[f"{role} units"], 1e-5)
    assert [note or "" for note in np.ravel(found["note"])] == expected.note.tolist()


@pytest.mark.parametrize("name", ["driven", "shops", "hourly"])
def test_onnx_forecasts_as_the_model_does(name, tmp_path):
    frame, model, expected = case(name)
    export(model, path := tmp_path / "m.onnx")
    given = {"units": frame.units.to_numpy().reshape(len(expected) // 4, -1)}
    if name == "driven":
        assert [driver.lead for driver in model.encoder.drivers] == [0, 0, 2]
        given = {name: frame[name][:74].to_numpy()[None] for name in ("units", "orders")}
        given |= {"price": frame.price.to_numpy()[None], "event": frame.event.fillna("").to_numpy(object)[None]}
    session = onnxruntime.InferenceSession(path)
    assert_agree(
        dict(zip((each.name for each in session.get_outputs()), session.run(None, given), strict=True)), expected
    )


def test_libreoffice_forecasts_a_typed_history_as_the_model_does(tmp_path, office):
    frame, model, expected = case("driven")
    export(model, path := tmp_path / "m.xlsx")
    book = openpyxl.load_workbook(path)
    for row in frame[[cell.value for cell in book["History"][1]]].to_numpy():
        book["History"].append([None if pd.isna(value) else value for value in row])
    book.save(path)
    office("--convert-to", "csv", "--outdir", tmp_path, path)
    found = pd.read_csv(tmp_path / "m.csv", keep_default_na=False)
    np.testing.assert_allclose(found.iloc[:, 1:4], expected.iloc[:, 1:4], atol=0.051)  # as they are shown
    assert found.note.tolist() == expected.note.tolist()


def test_a_workbook_that_would_be_too_large_is_refused_but_its_weights_are_not(tmp_path):
    with pytest.raises(StudioError, match="hours to look back over"):
        export(case("hourly")[1], tmp_path / "m.xlsx")
    export_weights(case("hourly")[1], tmp_path / "w.xlsx")
    assert "hour +4" in {cell.value for cell in openpyxl.load_workbook(tmp_path / "w.xlsx").active["E"]}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with browsers.started("chromium", tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


def opened(browser, name, folder):
    frame, model, _ = case(name)
    export(model, folder / "m.html")
    frame.to_csv(folder / "history.csv", index=False)
    browser.open(folder / "m.html")
    browser.choose(folder / "history.csv")
    browser.wait("results.children.length")


@pytest.mark.parametrize("name", CASES)
def test_the_page_saves_the_model_s_forecast(name, browser, tmp_path):
    opened(browser, name, tmp_path)
    browser.click("button", "Save forecast")
    found, expected = pd.read_csv(browser.downloaded("history forecast.csv"), keep_default_na=False), case(name)[2]
    assert_agree(found, expected)
    times = expected.date + pd.to_timedelta(expected.hour, "h") if name == "hourly" else expected.iloc[:, -5]
    assert found.iloc[:, -5].astype(str).tolist() == times.astype(str).tolist()
    assert browser.value("results.querySelectorAll('b').length") == 0


def test_the_page_shows_what_would_happen_and_says_what_it_lacks(browser, tmp_path):
    opened(browser, "driven", tmp_path)
    frame, model, _ = case("driven")
    browser.type("td input", f"14{browsers.TAB}")
    dearer = model.forecast(frame.assign(price=frame.price.mask(frame.index == 74, 14)))["predicted units"]
    assert browser.text("td.predicted").split() == [f"{value:.1f}" for value in dearer]
    browser.value("document.activeElement.blur()")
    browser.paste("month,units\n2020-01-01,5\n")
    assert "lacks “event”" in browser.text("#results")
