from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import annstudio
from annstudio import StudioError
from annstudio.cli import main
from annstudio.scoring.gains import Gains
from tests.formats.make import HERE, draw_lines, table


def houses(count, seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "area": rng.normal(100, 20, count).round(1),
            "garden": rng.lognormal(4, 1, count).round() * (rng.random(count) < 0.15),
            "rooms": rng.integers(1, 6, count),
            "town": rng.choice(["east", "west", "north"], count, p=[0.5, 0.3, 0.2]),
        }
    )
    return rows.assign(price=2 * rows["area"] + 10 * rows["rooms"] + rng.normal(0, 10, count))


@pytest.fixture(scope="module")
def model():
    return annstudio.train(houses(900, 0), "price")


def test_unchanged_rows_keep_the_promise_and_raise_no_alarm(model):
    checks = [model.check(houses(count, seed)) for seed in range(1, 9) for count in (30, 400, 5000)]
    assert not any(check.drift or check.outcome == "worse" for check in checks)
    rows, check = houses(5000, 8), checks[-1]
    answers = model.predict(rows)
    assert check.scores["rmse"] == pytest.approx(metrics.root_mean_squared_error(rows["price"], answers.iloc[:, 0]))
    assert check.held["price"] == rows["price"].between(answers["low price"], answers["high price"]).mean()
    assert (
        check.grade == "good" and check.verdict.startswith("The model holds up") and "5,000 new rows" in check.verdict
    )


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("area", lambda cells: cells * 10.76, "other units"),
        ("area", lambda cells: cells * 1.15, "is above"),
        ("area", lambda cells: 100 + (cells - 100) * 2.5, "“area” is"),
        ("garden", lambda cells: cells * 10.76, "“garden”"),
        ("rooms", lambda cells: cells.mask(cells.index % 5 == 0), "missing in 20%"),
        ("town", lambda cells: cells.replace("north", "south"), "does not know|is north in 0%"),
    ],
)
def test_drift_names_just_the_column_that_moved(model, column, change, words):
    rows = houses(400, 1)
    check = model.check(rows.assign(**{column: change(rows[column])}))
    assert check.drift == [column] and pd.Series([check.verdict]).str.contains(words)[0]


def test_a_changed_world_shows_though_no_input_moved(model):
    check = model.check(houses(300, 1).eval("price = price + 30"))
    assert (check.grade, check.drift) == ("poor", [])
    assert all(words in check.verdict for words in ("worse here than it promised", "held for only", "too low"))


def test_the_rows_that_it_was_made_from_do_not_flatter_it(model, tmp_path):
    old, new = houses(900, 0).replace({"garden": {0.0: -0.0}}), houses(100, 1)
    assert "cannot show how it does" in model.check(old).verdict and model.check(old).grade == "mixed"
    for parts in ([old, new], [new, old.sample(frac=1, random_state=0)]):
        pd.concat(parts).to_csv(tmp_path / "grown.csv", index=False)
        assert model.check(tmp_path / "grown.csv").scores == pytest.approx(model.check(new).scores)
    assert "made from" not in model.check(old.assign(price=old["price"] + 1)).verdict


def test_nor_does_a_part_of_them(model):
    old = houses(900, 0)
    for rows, share in ((old[200:320], 1), (pd.concat([old[::2], houses(450, 1)]), 0.5)):
        check = model.check(rows)
        assert (check.grade, check.remarks[0].key) == ("mixed", "check.partly_learned")
        assert check.remarks[0].values["share"] == pytest.approx(share, abs=0.21)
    assert not any("made from" in model.check(houses(200, seed)).verdict for seed in range(1, 9))


def test_new_subjects_are_not_drift():
    def visits(seed):
        rng = np.random.default_rng(seed)
        patient = np.arange(900) // 30
        own = {name: rng.normal(size=30)[patient] for name in "abc"}
        return pd.DataFrame(
            own | {"patient": patient, "day": np.arange(900) % 30, "y": own["a"] + rng.normal(size=900)}
        )

    model = annstudio.train(visits(0), "y", group="patient", ignore=["patient"], keep=list("abc"), epochs=3)
    assert not any(model.check(visits(seed)).drift for seed in range(1, 8))
    assert model.check(visits(1).eval("b = b + 4")).drift == ["b"]


def test_a_target_is_read_as_it_was_in_training(tmp_path):
    for seed in (0, 1):
        rows = houses(300, seed)
        written = (rows["price"] / 5).map("{:.1f}%".format).str.replace(".", ",")
        rows.assign(price=written.mask(rows.index < 20)).to_csv(tmp_path / f"{seed}.csv", sep=";", index=False)
    check = annstudio.train(tmp_path / "0.csv", "price").check(tmp_path / "1.csv")
    assert check.findings.rows == 280 and check.scores["rmse"] < 0.03


def test_a_class_that_it_never_learned_counts_as_wrong():
    def sized(seed):
        return houses(400, seed).assign(price=lambda rows: np.where(rows["price"] > 230, "Dear", "Cheap"))

    model, rows = annstudio.train(sized(0), "price"), sized(1)
    rows.loc[:99, "price"] = "Free"
    check = model.check(rows.assign(price=rows["price"].str.upper()))
    assert check.scores["accuracy"] == (model.predict(rows)["predicted price"] == rows["price"]).mean()
    assert check.outcome == "worse"


def test_pictures_are_checked_by_their_folders(tmp_path):
    rng = np.random.default_rng(0)
    for folder in ("old", "new"):
        draw_lines(rng, tmp_path / folder, 40)
    model = annstudio.train(tmp_path / "old", hidden=[4], epochs=3, members=1)
    answers = model.predict(tmp_path / "new")
    check = model.check(tmp_path / "new")
    assert check.scores["accuracy"] == (answers["predicted label"] == answers["file"].str.split("/").str[0]).mean()
    assert "40 new pictures" in check.verdict


def test_a_model_of_format_1_is_checked_by_its_ranges():
    model, rows = annstudio.load(HERE / "1" / "table.annmodel"), table(np.random.default_rng(1), 100)
    assert model.check(rows).drift == [] and model.check(rows.assign(size=rows["size"] * 10)).drift == ["size"]


def test_rows_without_the_target_are_refused(model):
    with pytest.raises(StudioError, match="need the true “price”"):
        model.check(houses(50, 1).drop(columns="price"))
    with pytest.raises(StudioError, match="at least 5 rows"):
        model.check(houses(50, 1).assign(price=np.nan))


def test_the_command_checks_and_compares(model, tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("a.annmodel", "b.annmodel", "old.csv", "new.csv")]
    model.save(paths[0])
    houses(300, 0).to_csv(paths[2], index=False)
    houses(300, 1).to_csv(paths[3], index=False)
    main(["train", paths[2], "--target", "price", "--ignore", "rooms", "--notes", "For flats.", "-o", paths[1]])
    made = annstudio.load(paths[1]).provenance
    assert (made.made, made.file, made.notes) == (date.today(), "old.csv", "For flats.")
    for first, second, words in ((0, 1, "does better than"), (1, 0, "does worse than"), (0, 0, "cannot be told")):
        assert main(["check", paths[first], paths[3], "--against", paths[second]]) == 0
        assert words in (said := capsys.readouterr().out) and "Drift: none" in said


def test_gains_agree_with_sorting_by_hand():
    rng = np.random.default_rng(0)
    chances = rng.beta(1, 12, 2000)
    wanted = rng.random(2000) < chances
    gains, top = Gains.of(wanted, chances), np.argsort(-chances)[:200]
    assert gains.recall(0.1) == pytest.approx(wanted[top].sum() / wanted.sum())
    assert gains.lift(0.1) == pytest.approx(wanted[top].mean() / wanted.mean())
    assert gains.threshold(0.1) == chances[top].min()
    picked = chances >= 0.1
    by_hand = (np.sum(picked & ~wanted) + 9 * np.sum(wanted & ~picked)) / 2000
    assert gains.costs(1, 9)[gains.cut(0.1)] == pytest.approx(by_hand)
    assert gains.cheapest(1, 9) == pytest.approx(0.1, rel=0.1)
    timid = Gains.of(wanted, chances / 5)  # it understates its chances, so that 0.1 would pick almost nobody
    assert timid.costs(1, 9)[timid.cut(timid.cheapest(1, 9))] < 1.1 * by_hand < timid.costs(1, 9)[timid.cut(0.1)]
    assert Gains.of(wanted, np.full(2000, 0.3)).lift(0.1) == pytest.approx(1)
