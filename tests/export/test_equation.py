import re

import numpy as np
import pandas as pd
import pytest

import annstudio
from annstudio.engine import terms
from annstudio.export.equation import STEPS, equation_of
from annstudio.shipped import SAMPLES
from tests.export import cases

ARITHMETIC = {name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tanh", "sign", "isfinite", "pi", "nan")}


def worked_out(equation, row):
    """Knows only what the equation tells its reader."""
    known = dict(ARITHMETIC)
    for symbol, meaning in equation.given.items():
        if label := re.fullmatch("1 if (.*), and otherwise 0", meaning):
            known[symbol] = any(
                label[1] == (f"{name} is missing" if pd.isna(cell) else f"{name} = {cell}")
                for name, cell in row.items()
            )
        elif (name := meaning.removesuffix(", as days since 1 January 1970")) != meaning:
            known[symbol] = np.float64(
                (row[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) if pd.notna(row[name]) else np.nan
            )
        else:
            known[symbol] = np.float64(row[name])
    with np.errstate(all="ignore"):
        for line in (line for lines in equation.parts.values() for line in lines):
            exec(re.sub(r"^(\w+)\((.*?)\) =", r"\1 = lambda \2:", line), known)
    return [known[symbol] for symbol in equation.found]


@pytest.mark.parametrize("name", [*cases.DESIGNS, "made columns"])
def test_the_equation_gives_the_models_answers(name):
    model, rows = cases.model(name), cases.new_rows(name)
    rows = rows if name == "made columns" else pd.concat([rows[:3], cases.table(20, seed=2)], ignore_index=True)
    equation = equation_of(model)
    found = [worked_out(equation, row) for row in rows.to_dict("records")]
    expected = model.predict(rows)[
        [meaning.replace("probability of", "probability") for meaning in equation.found.values()]
    ]
    units = np.concatenate([part.task.spreads for part in model.parts])
    assert (np.abs(np.array(found) - expected) <= 1e-4 * units).all(axis=None)


def test_a_logarithm_and_a_trend_are_in_it():
    rng, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=400)
    frame = pd.DataFrame({"a": rng.normal(size=400), "day": days})
    sales = np.exp(frame.a + np.arange(400) / 100 + 0.1 * rng.normal(size=400))
    model = annstudio.train(frame.assign(y=sales), "y", hidden=[3], epochs=30, members=2, learning_rate=0.05)
    assert model.task.amounts[0].shift is not None and model.task.amounts[0].slope
    rows = frame[-6:].assign(day=days[-1] + pd.to_timedelta([-50, 0, 1, 30, 100, 200], "D"))
    found = [worked_out(equation_of(model), row)[0] for row in rows.to_dict("records")]
    assert found == pytest.approx(model.predict(rows)["predicted y"].tolist(), rel=1e-4)


def test_copies_with_no_hidden_layer_make_one_sum_and_a_large_network_has_none():
    def trained(hidden):
        return annstudio.train(SAMPLES / "concrete.csv", "compressive_strength", hidden=hidden, epochs=1)

    (line,) = equation_of(trained([])).parts["The network"]
    assert line.count("*") == 8
    assert equation_of(trained([32])) is None


def test_it_can_write_every_step():
    assert set(terms.STEPS) - set(STEPS) == {"largest", "interpolate"}
