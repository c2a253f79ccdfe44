"""Training, judging and using a forecast."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import annstudio
from annstudio import StudioError
from annstudio.cli import main
from annstudio.model.forecast import backtests_of, forecast_of, forming
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.project.sources import source_of
from annstudio.project.storage.files import Saved, open_project, save_project
from annstudio.training.losses import AbsoluteError, KnownSquaredError
from annstudio.workflow import Experiment, train_project
from tests.forecasting.made import monthly, promoted, seasonal, shops

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
QUICK = {"epochs": 2, "members": 1}


@pytest.fixture(scope="module")
def project():
    return project_from(shops(), "units", ahead=12)


@pytest.fixture(scope="module")
def run(project):
    return train_project(project)


def test_it_forecasts_each_series_within_a_band_that_widens(run):
    forecast = run.model.forecast(shops())
    truth = shops(count=84).query("month >= '2021'").reset_index(drop=True)
    assert list(forecast) == ["shop", "month", "predicted units", "low units", "high units", "note"]
    assert forecast.shop.tolist() == truth.shop.tolist()
    assert forecast.month.tolist() == truth.month.tolist()
    assert (forecast["predicted units"] - truth.units).abs().mean() < 2
    assert truth.units.between(forecast["low units"], forecast["high units"]).mean() > 0.75
    widths = (forecast["high units"] - forecast["low units"]).to_numpy().reshape(3, 12)
    assert (widths[:, -1] > widths[:, 0]).all()
    assert (forecast.note == "").all()


def test_the_backtests_stand_beside_both_rivals(project, run):
    task, panel = run.model.task, source_of(project).panel
    assert run.model.findings.grade == "good"
    assert "same as last month" in run.model.verdict
    assert "same season last year" in run.model.verdict
    backtests, history = backtests_of(task, run.evaluation, panel, 1), panel.history(1)[1]
    assert len(backtests) == len(task.cuts) == 3
    for backtest, cut in zip(backtests, task.cuts, strict=True):
        np.testing.assert_array_equal(backtest.truth, history[-cut:][:12])
        np.testing.assert_array_equal(backtest.last, history[-cut - 1])
        np.testing.assert_array_equal(backtest.season, history[-cut - 12 : -cut])
    judged = run.evaluation
    np.testing.assert_allclose(task.errors["network"], np.nanmean(np.abs(judged.truth - judged.estimates), 0))


@pytest.mark.parametrize(
    ("step", "count", "season", "ahead"), [("MS", 24, 12, 12), ("7D", 150, 52.18, 26), ("D", 200, 7, 28)]
)
def test_a_steady_rise_goes_on_through_the_seasons(step, count, season, ahead):
    steps = np.arange(count + ahead)
    truth = (200 + steps) * (1 + 0.1 * np.sin(2 * np.pi * steps / season))
    noisy = truth + np.random.default_rng(0).normal(0, 2, len(steps))
    frame = pd.DataFrame({"when": pd.date_range("2020", periods=count, freq=step), "units": noisy[:count]})
    forecast = annstudio.train(frame, "units", ahead=ahead, **QUICK).forecast(frame)
    assert (
        np.abs(forecast["predicted units"] - truth[count:]).mean() < ahead / 4
    )  # half of what staying level would miss


def test_a_random_walk_is_not_said_to_be_forecast():
    for seed in range(4):
        walk = monthly(120).assign(units=100 + np.random.default_rng(seed).normal(size=120).cumsum())
        findings = annstudio.train(walk, "units", ahead=6).findings
        assert findings.grade != "good"
        assert "does not" in findings.verdict


@pytest.mark.parametrize("dated", [True, False])
def test_later_values_do_not_reach_earlier_forecasts(dated):
    frame = promoted(120).assign(visitors=seasonal(120, 5), weather=list("abcd") * 30).iloc[:, int(not dated) :]
    altered = frame.copy()
    altered.loc[110:, ["units", "visitors"]] *= -40
    altered.loc[110:, "weather"] = "z"
    first, second = (train_project(project_from(f, "units", ahead=4, **QUICK)).evaluation for f in (frame, altered))
    earlier = first.rows < 110
    assert 10 < earlier.sum() < len(earlier)
    for name in ("estimates", "spreads", "before"):
        np.testing.assert_array_equal(first.arrays[name][earlier], second.arrays[name][earlier])
    assert not np.allclose(first.estimates[~earlier], second.estimates[~earlier])


def test_the_final_model_learns_from_the_last_value_too():
    frame = monthly()
    first, second = (annstudio.train(f, "units", ahead=6, **QUICK) for f in (frame, frame.replace(frame.units[71], 50)))
    assert not np.array_equal(first.weights, second.weights)


def test_known_inputs_move_the_forecast_by_their_effects():
    frame = promoted()
    model = annstudio.train(frame[:196], "units", ahead=4)
    planned = frame.assign(units=frame.units[:196])
    planned.loc[196:, ["promo", "price"]] = [[0, 10], [1, 10], [0, 6], [0, 14]]
    forecast = model.forecast(planned)
    np.testing.assert_allclose(forecast["predicted units"], [100, 130, 108, 92], atol=2.5)
    assert (forecast.note == "").all()
    assert model.forecast(frame[:196]).note[0] == "promo is assumed; price is assumed"
    what_if = {("promo", 0): planned.promo[196:], ("price", 0): planned.price[196:]}
    edited = forecast_of(model, model.encoder.panel(frame[:196]), [0], what_if)
    np.testing.assert_allclose(edited.predicted[0], forecast["predicted units"])


def test_a_column_that_comes_before_the_series_is_used_though_it_is_known_only_afterwards():
    orders = np.random.default_rng(0).normal(100, 10, 153)
    frame = monthly(150).assign(orders=orders[3:], units=2 * orders[:-3])
    errors = annstudio.train(frame, "units", ahead=6).task.errors["network"]
    assert max(errors[:3]) < 4
    assert min(errors[3:]) > 10


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).poisson(0.4, 72),
        seasonal(72, level=-7),
        np.full(72, 5),
        np.zeros(72),
        np.r_[seasonal(50), np.zeros(22)],
        np.where(np.arange(72) % 5 == 1, np.nan, seasonal(72)),
        seasonal(72) * 1e-12,
        np.r_[seasonal(60), 1e9, seasonal(11)],
    ],
    ids=["sparse", "negative", "constant", "zero", "stopped", "gaps", "tiny", "wild"],
)
def test_odd_series_get_finite_forecasts_of_their_own_sign(values):
    frame = monthly().assign(units=values)
    model = annstudio.train(frame, "units", ahead=12, **QUICK)
    predicted, low, high = model.forecast(frame).iloc[:, 1:4].to_numpy().T
    assert np.isfinite([*low, *high, *model.scores.values()]).all()
    assert ((low <= predicted) & (predicted <= high)).all()
    assert (low.min() < 0) == (np.nanmin(values) < 0)


def test_a_series_may_end_in_gaps_where_absent_rows_count_as_zero():
    frame = monthly().assign(other=np.r_[seasonal(66), [np.nan] * 6])
    model = annstudio.train(frame, ["units", "other"], ahead=2, gaps="zero", **QUICK)
    assert model.forecast(frame).notna().all(axis=None)


def test_a_model_forecasts_newer_history_and_new_series_and_holds_none_of_the_old(run, tmp_path):
    run.model.save(path := tmp_path / "m.annmodel")
    with zipfile.ZipFile(path) as file:
        text = file.read("model.json").decode()
    assert "north" not in text
    assert not any(f"{value:.6f}"[:8] in text for value in shops().units)
    newer = pd.concat([shops(count=90), monthly(90, level=5000)[-2:].assign(shop="new")])
    forecast = annstudio.load(path).forecast(newer).set_index("shop")
    np.testing.assert_allclose(forecast.loc["north", "predicted units"], seasonal(102, noise=0)[90:], atol=4)
    np.testing.assert_allclose(forecast.loc["new", "predicted units"], 5000, rtol=0.05)
    assert (forecast.loc["new", "note"] == "there is little recent history").all()


def test_a_forecast_is_written_in_the_columns_that_the_time_came_in():
    wide = shops().pivot(index="month", columns="shop", values="units")
    wide = wide.assign(Year=wide.index.year, Month=wide.index.month_name()).reset_index(drop=True)
    forecast = annstudio.train(wide, ["north", "south"], ahead=2, **QUICK).forecast(wide)
    assert forecast.iloc[:, :2].to_numpy().tolist() == [[2021, "January"], [2021, "February"]]
    assert list(forecast)[2::3] == ["predicted north", "predicted south", "note"]


def test_a_project_reopens_and_trains_on(project, run, tmp_path):
    save_project(tmp_path / "p.annproj", Saved(project, [run], 0))
    opened = open_project(tmp_path / "p.annproj")
    assert opened.runs[0].model.forecast(shops()).equals(run.model.forecast(shops()))
    further = Experiment(opened.project, opened.runs[0])
    list(further)
    assert further.result().model.findings.rows == run.model.findings.rows


def test_the_canvas_is_what_trains_and_the_live_forecast_ends_as_the_model_s(project):
    project = edits.with_template(project, "gru")
    experiment = Experiment(edits.with_settings(project, project.settings.updated(**QUICK)))
    list(experiment)
    model, panel = experiment.result().model, source_of(project).panel
    assert model.graph.repeats
    live = forming(model.encoder, model.task, model.graph, experiment.training.best_weights, panel, 2)[1]
    np.testing.assert_allclose(live, forecast_of(model, panel).predicted[2], rtol=1e-6)


@pytest.mark.parametrize("loss", [AbsoluteError(), KnownSquaredError()])
def test_a_loss_has_its_gradient_and_passes_over_gaps(loss):
    outputs, targets, found = *np.random.default_rng(0).normal(size=(2, 3, 5)), np.empty((3, 5))
    targets[2, 4] = np.nan
    for call in loss.gradient(outputs, targets, found, 5):
        call()
    moved = outputs + 1e-6 * (np.arange(15).reshape(3, 5) == 6)
    assert found[1, 1] == pytest.approx(
        (loss.per_row(moved, targets) - loss.per_row(outputs, targets)).mean() * 1e6, 1e-4
    )
    assert found[2, 4] == 0


def test_the_command_line_trains_and_forecasts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shops().to_csv("sales.csv", index=False)
    assert (
        main(
            [
                "train",
                "sales.csv",
                "--target",
                "units",
                "--ahead",
                "3",
                "--time",
                "month",
                "--series",
                "shop",
                "--epochs",
                "2",
                "-o",
                "m.annmodel",
            ]
        )
        == 0
    )
    assert main(["forecast", "m.annmodel", "sales.csv", "-o", "next.csv"]) == 0
    expected = annstudio.load("m.annmodel").forecast("sales.csv")
    np.testing.assert_allclose(pd.read_csv("next.csv")["predicted units"], expected["predicted units"], rtol=1e-5)


def test_rows_and_histories_are_not_taken_for_each_other(run):
    for ask in (run.model.predict, run.model.optimise):
        with pytest.raises(StudioError, match="row"):
            ask(shops())
    with pytest.raises(StudioError, match="ahead"):
        annstudio.train(monthly(), "units", **QUICK).forecast(monthly())
    with pytest.raises(StudioError, match="one row for each month"):
        run.model.forecast(pd.DataFrame({"month": pd.date_range("2020", periods=400), "shop": "a", "units": 1.0}))


def test_steady_growth_goes_on_at_its_rate():
    truth = 100 * 1.04 ** np.arange(60)
    history = monthly(48).assign(units=truth[:48] * np.random.default_rng(0).normal(1, 0.02, 48))
    forecast = annstudio.train(history, "units", ahead=12, **QUICK).forecast(history)
    np.testing.assert_allclose(forecast["predicted units"], truth[48:], rtol=0.04)


def test_a_check_scores_only_the_periods_that_have_come_since(run, tmp_path, capsys):
    newer = shops(count=90)
    check = run.model.check(newer)
    assert (check.outcome in ("holds", "better"), check.findings.rows) == (True, 3 * 18)
    first = run.model.forecast(shops())["predicted units"][:12]
    np.testing.assert_allclose(check.evaluation.estimates[0], first)
    shaken = newer.assign(units=newer.units + (newer.month >= "2021") * np.resize([30, -30, 0, 10, -10], len(newer)))
    assert run.model.check(shaken).outcome == "worse"
    for unfit in (shops(), newer.query("month >= '2021'")):
        with pytest.raises(StudioError, match="up to 2020-12-01"):
            run.model.check(unfit)
    run.model.save(tmp_path / "m.annmodel")
    newer.to_csv(tmp_path / "newer.csv", index=False)
    assert main(["check", str(tmp_path / "m.annmodel"), str(tmp_path / "newer.csv")]) == 0
    assert check.verdict in capsys.readouterr().out
