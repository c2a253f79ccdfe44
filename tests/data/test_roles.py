import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from annstudio.data.evidence.leaks import leaks
from annstudio.data.reading import from_frame, read
from annstudio.data.roles import likely_target, suggest_columns, target_kind
from annstudio.data.samples import SAMPLES
from annstudio.data.toys import toy


def giveaways(table, columns):
    return [leak.column for leak in leaks(table, columns)]


def aimed(table, target):
    kind = target_kind(table, target)
    return [replace(c, role="target", kind=kind) if c.name == target else c for c in suggest_columns(table)]


@pytest.mark.parametrize("sample", [s for s in SAMPLES if s.path.suffix == ".csv"], ids=lambda sample: sample.title)
def test_samples_raise_no_alarm(sample):
    table = read(sample.path)
    assert not table.reading.doubts([sample.target])
    assert not giveaways(table, aimed(table, sample.target))


def test_roles_and_giveaways():
    random = np.random.default_rng(0)
    price = random.integers(10**5, 10**7, 300)
    frame = pd.DataFrame({"row": range(300), "PatientId": np.arange(300) // 3, "same": 1, "price": price})
    table = from_frame(frame.assign(town=[f"t{n}" for n in random.integers(0, 90, 300)], log=np.log(price)))
    assert [c.name for c in suggest_columns(table) if c.role == "input"] == ["price", "town", "log"]
    assert list(giveaways(table, aimed(table, "price"))) == ["log"]


def test_target_kinds():
    counts = np.random.default_rng(0).poisson(2, 500)
    targets = [[0, 1] * 9, [1, 2, 3] * 9, counts, [0.5, 1.5, 2.5] * 9]
    kinds = [target_kind(from_frame(pd.DataFrame({"y": values})), "y") for values in targets]
    assert kinds == ["category", "category", "number", "number"]


def test_a_toy_gives_nothing_away_but_the_same_table_would():
    frame = toy("gaussian")
    made_up, real = from_frame(frame), from_frame(pd.DataFrame(frame.to_dict("list")))
    assert not giveaways(made_up, aimed(made_up, "label"))
    assert giveaways(real, aimed(real, "label"))


def test_a_file_sorted_by_its_target_makes_no_column_telling():
    ties = np.random.default_rng(0).integers(0, 3, 8000)
    table = from_frame(pd.DataFrame({"ties": ties, "leak": np.arange(8000) / 7, "y": np.arange(8000) // 4000}))
    assert list(giveaways(table, aimed(table, "y"))) == ["leak"]


@pytest.mark.parametrize(("file", "target"), [("late_delivery", "LateDelivery"), ("orders", "km"), ("2024", "km")])
def test_a_column_named_like_its_file_is_the_likely_target(tmp_path, file, target):
    rows = "".join(f"{'yes' if n % 3 else 'no'},{n * 7 % 11}.5\n" for n in range(30))
    (path := tmp_path / f"{file}.csv").write_text("LateDelivery,km\n" + rows)
    table = read(path)
    assert likely_target(table, suggest_columns(table)) == target
