"""Models that between them use every operation and every kind of column, each with new rows that are hard to answer."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from annstudio import workflow
from annstudio.data.shaping.made import Made
from annstudio.data.table import Choices, ColumnChoices
from annstudio.network.branches import by_column
from annstudio.network.layers import (
    Activation,
    Add,
    BatchNorm,
    Concatenate,
    Dense,
    Dropout,
    Input,
    Output,
    SelectColumns,
)
from annstudio.network.layers.features import Focus, LayerNorm, Multiply, Noise
from annstudio.network.layers.pictures import Augment, Convolution, Flatten, GlobalAverage, Pooling, Reshape, Upsampling
from annstudio.network.network import Network
from annstudio.options import project_from
from annstudio.project import edits, shaping

SCRIPT = "</script><script>document.title='hacked'</script>"
FORMULA = '=1+1 "quoted"'
PLACES = ["Zürich", "東京", "=SUM(A1)", "a*b (c)?", SCRIPT, "St. John's", "<r>a & b</r>"]
SECRET = "Secret-Person"


def table(rows=240, seed=0):
    rng = np.random.default_rng(seed)
    size, offset, place = rng.normal(5, 2, rows), rng.normal(0, 3, rows), rng.integers(0, len(PLACES), rows)
    frame = pd.DataFrame(
        {
            FORMULA: np.where(rng.random(rows) < 0.1, np.nan, size),
            "v0": 1e9 + offset,
            "day": pd.Timestamp("2019-06-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "moment": pd.Timestamp("2024-02-20") + pd.to_timedelta(rng.integers(0, 30_000, rows), "min"),
            SCRIPT: pd.Series(np.array(PLACES)[place]).mask(rng.random(rows) < 0.1),
            "grade": rng.integers(1, 4, rows),
            "owner": [f"{SECRET} {row}" for row in range(rows)],
        }
    )
    signal = size + offset + place
    return frame.assign(
        kind=np.array(["<b>низкий</b>", '="mid"', "high"])[np.digitize(signal, [6, 9])],
        passed=signal > 7,
        cost=1e9 + 40 * signal,
        weight=size / 1000,
    )


def new_rows(name):
    if name == "made columns":
        return _made_rows()
    if name == "unscaled":
        return _made_rows()[["start", "cost", "people"]].replace(1e7, 1e30)
    if name in SHAPED:
        return _shaped(name)[1]
    if name == "as typed":
        return pd.DataFrame({column: new for column, (_, new) in TYPED.items()})
    if name == "from a file":
        return pd.DataFrame({"gene": ["AA", "Aa", " aa", "aA", "AA"], "zone": ["00501", "501", "N/A", "?", "7"]})
    rows = table(9, seed=1)
    rows.loc[0, [FORMULA, "v0", "day", "moment", SCRIPT]] = None
    rows.loc[1, [FORMULA, "v0", "day"]] = [1e6, 1e9 - 11, pd.Timestamp("2000-02-29")]
    rows.loc[2, [SCRIPT, "grade"]] = ["Atlantis", 9]
    rows.loc[3:8, SCRIPT] = ["  zÜrich. ", "st.  john's", "=SUM(A1)", "a*b (c)?", "axb (c)x", "東京"]
    return rows


def _branching():
    network = Network.chain(
        Dense(6, "linear"), BatchNorm(), Activation("elu"), Dropout(), Dense(6, "leaky_relu"), Add(),
        Dense(5, "sigmoid"), Concatenate(), Dense(4, "tanh"), first=Input(4),
    )  # fmt: skip
    gated = network.linked(4, 7).linked(0, 9).inserted(LayerNorm(), (8, 9)).inserted(Multiply(), (11, 9))
    return gated.linked(8, 12).inserted(Noise(), (7, 8))


def _by_column():
    network = by_column(["numbers", "categories"]).with_layer(3, Dense(4)).with_layer(7, Dense(3))
    return network.with_layer(4, SelectColumns("chosen", (FORMULA, SCRIPT, "grade"))).with_layer(0, Input(4))


DESIGNS = {
    "classes": (["kind"], _branching(), 2),
    "two classes": (["passed"], Network.chain(Dense(5, "relu")), 1),
    "numbers": (["cost", "weight"], Network.chain(Focus(), Dense(8, "silu"), first=Input(3)), 3),
    "branches, mixed targets": (["kind", "cost", "passed"], _by_column(), 2),
    "perceptron": (["passed"], Network.chain(last=Output("sign")), 1),
}


SHAPED = ["dated", "skewed"]
NAMES = [*DESIGNS, "from a file", "as typed", "made columns", "unscaled", "unusual", *SHAPED]

# For each column, its cells in training, and new cells as people type them.
TYPED = {
    "start": (["6:15", "18:30", "9:00", "23:45", "12:10"], ["18:30", "06:15", "9:00:30", "6:30 PM", "0:05", "7,5"]),
    "slot": (["8:30", "13:15", "17:00"], ["8:30", "08:30", "13:15:00", "17:00", "", "9:45"]),
    "dose": (["0,5", "1,5", "2"], ["0,5", "1,50", "2,0", " 2 ", "", "7"]),
    "rate": (["5%", "1,1%", "20%"], ["5%", "5 %", "1,1%", "20,0%", "", "6%"]),
    "share": (["12,5%", "40%", "3%", "77%"], ["12,5%", "40 %", "１２%", "3%", "", "900%"]),
    "price": (["1.200,50 €", "80 €", "14.000 €", "7,25 €"], ["1.200,50 €", "80€", "1.300", "7,5", "", "−4,5"]),
    "day": (
        ["25/03/2021", "02/11/2022", "14/07/2023"],
        ["03/04/2022", "3.4.2022", "2022-04-03", "25/03/2021", "", "1-2-2023"],
    ),
    "lap": (["55:30", "1:12:58", "48:07", "1:01:10"], ["0:55:30", "1:02:03", "50:15", "59:59", "", "45:00"]),
    "mass": (["60 kg", "72,5 kg", "81 kg"], ["132 lb", "70000 g", "65KG", "72,5", "", "11 stone"]),
    "heat (°C)": (["18", "21,5", "30"], ["70 °F", "20°C", "-4 °F", "25", "", "19,5"]),
    "rain": (["0", "2,5", "7", "11", "-99,9"], ["-99,9", "3", "-99,90", "0", "", "-9"]),
    "grade": (["1", "2", "3", "99"], ["99", "1", "3", "4", "", "99,0"]),
    "lead": (["<0,4", "0,9", "1,7", "2,2", "3,1"], ["<0,2", "< 0,4", ">3", "1,1", "", "≤1"]),
    "smokes": (["Yes", "No"], ["Y", "TRUE", "1", "0", "n.", "maybe"]),
    "owns": (["1", "0"], ["yes", "FALSE", "Y", "0", "", "1"]),
    "votes": (["1", "0"], ["yes", "FALSE", "Y", "0", "", "1"]),
    "version": (["3.1", "3.9", "3.10"], ["3.10", "3.1", " 3.9", "3.100", "", "3.11"]),
    "town": (
        ["New York", "Köln", "Straße 5"],
        ["ＮＥＷ\u3000York", "new\u2003 york\u200b", "Ko\u0308ln", "STRASSE ５", "", "straße\xa05."],
    ),
}


def _as_typed():
    rng = np.random.default_rng(0)
    places = {name: rng.integers(len(cells), size=90) for name, (cells, _) in TYPED.items()}
    frame = pd.DataFrame({name: np.array(TYPED[name][0])[own] for name, own in places.items()})
    with TemporaryDirectory() as folder:
        frame.assign(y=sum(places.values())).to_csv(path := Path(folder, "typed.csv"), sep=";", index=False)
        categories = ["slot", "dose", "rate", "grade", "votes"]
        project = project_from(path, "y", categories=categories, hidden=[6], epochs=20, members=1)
    return workflow.train_project(project).model


def _from_a_file():
    """Capitals that matter, codes with leading zeros, and a mark for gaps."""
    lines = [f"{('AA', 'Aa', 'aa')[i % 3]},{('00501', '02134', 'n/a', 'none')[i % 4]},{i % 12 / 7}" for i in range(48)]
    with TemporaryDirectory() as folder:
        (path := Path(folder, "genes.csv")).write_text("\n".join(["gene,zone,y", *lines]))
        choices = Choices(columns={"gene": ColumnChoices(match_case=True), "zone": ColumnChoices("text")})
        return workflow.train_project(project_from(path, "y", choices=choices, hidden=[4], epochs=5, members=1)).model


def _spending(rows=120):
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 400, rows), "D")
    days, cost, people = rng.integers(1, 30, rows), rng.lognormal(4, 1, rows), rng.integers(0, 6, rows)
    before = rng.uniform(0, 1e6, rows)
    columns = {"start": start, "end": start + pd.to_timedelta(days, "D"), "cost": cost, "people": people}
    columns |= {"before": before, "after": before + rng.random(rows)}
    return pd.DataFrame(columns | {"y": days / 10 + np.log(cost / np.maximum(people, 1))})


def _made_rows():
    """With x / 0, 0 / 0, the logarithms of 0 and less, and gaps."""
    rows = _spending(8).assign(cost=[50, 0, 0, -20, np.nan, 70, 1e7, 60], people=[0, 0, 2, 2, 2, np.nan, 1, 3])
    return rows.assign(end=rows.end.mask(rows.index == 7))


def _with_made_columns():
    project = project_from(_spending(), "y", split="random", hidden=[6], epochs=20, members=1)
    for made in (
        Made("days", "difference", ("end", "start")),
        Made(FORMULA, "ratio", ("cost", "people")),
        Made("log each", "logarithm", (FORMULA,)),
        Made("inverse", "ratio", ("people", FORMULA)),
        Made("used", "difference", ("after", "before")),
        Made("in all", "product", ("days", "people")),
        Made("both", "sum", ("days", "cost")),
    ):
        project = shaping.with_column(project, made)
    return workflow.train_project(edits.with_role(project, ["start", "end", "cost", "after"], "ignored")).model


def _unscaled():
    project = project_from(_spending()[["start", "cost", "people", "y"]], "y", split="random", epochs=5, members=1)
    network = Network.chain(Dense(5, "sign"), Dense(4, "tanh"), Concatenate(), first=Input(2, scaled=False))
    return workflow.train_project(edits.with_network(project, network.linked(0, 3).unlinked((2, 3)).linked(2, 4))).model


@cache
def _shaped(name):
    """A logarithm, and a trend or ranges that follow an input. The last new row is an unfamiliar mix."""
    rng = np.random.default_rng(0)
    a, noise, spread = rng.normal(size=(3, 900))
    day = pd.date_range("2020-01-01", periods=900)
    frame = pd.DataFrame({"a": a, "b": a + 0.1 * rng.normal(size=900), "spread": spread, "day": day})
    level = a + (0.1 * noise + np.arange(900) / 200 if name == "dated" else np.where(spread > 0, 0.9, 0.15) * noise)
    trained = workflow.train_project(project_from(frame.assign(y=np.exp(level)), "y", epochs=15, members=3)).model
    (amount,) = trained.task.amounts
    assert amount.shift is not None
    assert amount.slope if name == "dated" else amount.range.sizes
    rows = frame[:8].assign(day=day[-1] + pd.to_timedelta([-500, 0, 1, 30, 100, 200, 300, -9], "D"))
    rows.loc[0, ["spread", "day"]], rows.loc[7, ["a", "b"]] = None, [1.5, -1.5]
    assert "mix" in trained.predict(rows).note[7]
    return trained, rows


@cache
def model(name):
    if name == "made columns":
        return _with_made_columns()
    if name == "unscaled":
        return _unscaled()
    if name == "unusual":
        ignored = ["kind", "passed", "cost", "weight"]
        project = project_from(table(), unusual=True, ignore=ignored, categories="grade", epochs=8, members=2)
        return workflow.train_project(project).model
    if name in SHAPED:
        return _shaped(name)[0]
    if name not in DESIGNS:
        return _from_a_file() if name == "from a file" else _as_typed()
    targets, network, members = DESIGNS[name]
    ignored = sorted({"kind", "passed", "cost", "weight", "owner"} - set(targets))
    project = project_from(table(), targets, ignore=ignored, categories="grade", epochs=8, members=members)
    trained = workflow.train_project(edits.with_network(project, network)).model
    assert len(trained.encoder.columns) == 6
    return trained.with_threshold(0.3) if name == "two classes" else trained


def _picture(rng, kind, size, mode):
    """Stripes that run across or down."""
    ramp = np.sin(np.linspace(0, 9, size[kind]) + rng.random())
    levels = 128 + 70 * (ramp[:, None, None] if kind else ramp[:, None]) + rng.normal(0, 20, (*size[::-1], 3))
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8)).convert(mode)


@cache
def picture_model(mode, way_back=()):
    """With every operation on pictures, at a working size of 14 × 10; or an autoencoder with these layers."""
    rng = np.random.default_rng(0)
    network = Network.chain(
        Augment(1), Convolution(3), BatchNorm(), Convolution(2, 2), Concatenate(), Pooling("average"),
        Convolution(4, 2, stride=2, padding="none"), Pooling(), Flatten(), Concatenate(),
    )  # fmt: skip
    network = network.linked(3, 6).added(GlobalAverage()).linked(7, 12).linked(12, 11)
    network = network.inserted(Upsampling(3), (7, 12)).inserted(LayerNorm("relu"), (13, 12))
    with TemporaryDirectory() as folder:
        for index in range(24):
            (path := Path(folder, ("down", "across")[index % 2], f"{index}.png")).parent.mkdir(exist_ok=True)
            _picture(rng, index % 2, (14, 10), mode).save(path)
        project = project_from(folder, unusual=bool(way_back), epochs=2, members=2, learning_rate=0.003)
    network = Network.chain(*way_back) if way_back else network
    return workflow.train_project(edits.with_network(project, network)).model


PICTURE_MODELS = [
    ("RGB", ()),
    ("L", ()),
    ("RGB", (Flatten(), Dense(3))),
    ("RGB", (Flatten(), Dense(3), Reshape(4, 2), Upsampling(4))),
]


def new_pictures(folder):
    """At the working size, larger, smaller, grey, and too dark."""
    rng = np.random.default_rng(1)
    sizes = [((14, 10), "RGB"), ((53, 71), "RGB"), ((6, 7), "RGB"), ((30, 20), "L")]
    pictures = [_picture(rng, place % 2, *own) for place, own in enumerate(sizes)] + [Image.new("RGB", (9, 9))]
    for place, picture in enumerate(pictures):
        picture.save(folder / f"{place}.png")
    return [folder / f"{place}.png" for place in range(len(pictures))]


def assert_agree(found, model, rows, share=1e-4):
    """`found` holds an export's answers, by the names that `predict` gives them."""
    expected = model.predict(rows).drop(columns="file", errors="ignore")
    assert set(found) == set(expected)
    tasks = [part.task for part in model.parts]
    spreads = {name: own for t in tasks for name, own in zip(t.targets, getattr(t, "spreads", ()), strict=False)}
    for name, column in expected.items():
        if name == "note":
            assert [set((note or "").split("; ")) for note in found[name]] == [set(n.split("; ")) for n in column]
        elif column.dtype.kind == "f":
            tolerance = share * spreads.get(name.partition(" ")[2], 1)
            np.testing.assert_allclose(np.array(found[name], float), column, rtol=0, atol=tolerance, err_msg=name)
        else:
            assert list(map(str, found[name])) == list(map(str, column))
