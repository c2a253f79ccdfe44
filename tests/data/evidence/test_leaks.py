import numpy as np
import pandas as pd
import pytest

from annstudio.data.evidence.leaks import Leak, leaks
from annstudio.data.samples import SAMPLES
from annstudio.data.toys import toy
from tests.data.evidence.planted import aimed, plain, words

ROWS = 1500
OF_CLASSES = {
    "an amount above 0": lambda yes, rng: yes * rng.lognormal(size=ROWS),
    "an amount that is never quite 0": lambda yes, rng: yes * rng.lognormal(size=ROWS) + rng.random(ROWS) / 1000,
    "being filled": lambda yes, rng: np.where(yes, rng.normal(size=ROWS), np.nan),
    "having a date": lambda yes, rng: pd.Series(pd.date_range("2020", periods=ROWS)).where(yes),
    "other words": lambda yes, rng: words(yes * 3 + rng.integers(3, size=ROWS)),
    "other numbers": lambda yes, rng: 2 - yes,
}
OF_NUMBERS = {
    "rescaled": lambda y, rng: 3 * y + rng.normal(0, 0.15 * y.std(), ROWS),
    "bent": lambda y, rng: -np.exp(y),
    "with strays": lambda y, rng: np.where(rng.random(ROWS) < 0.03, rng.permutation(y), y),
    "in bands": lambda y, rng: words(pd.qcut(y, 10, labels=False)),
}


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("leak", OF_CLASSES)
@pytest.mark.parametrize("share", [0.5, 0.05])
def test_a_class_given_away_but_for_a_few_rows(rng, leak, share):
    frame = plain(rng, ROWS)
    yes = (frame.y > frame.y.quantile(1 - share)).to_numpy()
    clue = OF_CLASSES[leak](yes ^ (rng.random(ROWS) < 0.03), rng)
    assert leaks(*aimed(frame.assign(y=words(yes), a=clue))) == [Leak("a", "y")]


def test_one_of_several_classes_recoded(rng):
    classes = rng.integers(5, size=ROWS)
    recoded = np.where(rng.random(ROWS) < 0.05, rng.integers(5, size=ROWS), classes * 2 % 5)
    assert leaks(*aimed(plain(rng, ROWS).assign(y=words(classes), a=recoded))) == [Leak("a", "y")]


@pytest.mark.parametrize("leak", OF_NUMBERS)
def test_a_number_given_away(rng, leak):
    frame = plain(rng, ROWS)
    assert leaks(*aimed(frame.assign(a=OF_NUMBERS[leak](frame.y, rng)))) == [Leak("a", "y")]


def test_strong_predictors_are_honest(rng):
    frame = plain(rng, ROWS)
    strong = frame.x0 + 0.25 * rng.normal(size=ROWS)
    for y in (strong, words(strong > 0), words(strong > 1.5)):
        assert leaks(*aimed(frame.assign(y=y))) == []


def test_whatever_grows_with_a_trending_target_is_honest(rng):
    grown = rng.exponential(size=(2, 300)).cumsum(1)
    frame = pd.DataFrame({"a": pd.date_range("2020", periods=300), "b": grown[0], "c": grown[1] * 2, "y": grown[1]})
    assert leaks(*aimed(frame)) == [Leak("c", "y")]


@pytest.mark.parametrize("sample", [s for s in SAMPLES if s.path.suffix == ".csv"], ids=lambda sample: sample.title)
def test_samples_raise_no_alarm(sample):
    assert leaks(*aimed(pd.read_csv(sample.path), sample.target)) == []


def test_a_toy_gives_nothing_away_but_the_same_table_would():
    frame = toy("gaussian")
    assert not leaks(*aimed(frame, "label"))
    assert leaks(*aimed(pd.DataFrame(frame.to_dict("list")), "label"))


def test_a_file_sorted_by_its_target_makes_no_column_telling(rng):
    frame = pd.DataFrame({"ties": rng.integers(0, 3, 8000), "a": np.arange(8000) / 7, "y": np.arange(8000) // 4000})
    assert leaks(*aimed(frame)) == [Leak("a", "y")]


@pytest.mark.parametrize("leak", ["an amount above 0", "being filled", "having a date"])
def test_one_of_several_classes_given_away(rng, leak):
    frame = plain(rng, ROWS)
    status = pd.qcut(frame.y, 5, labels=False).to_numpy()
    frame = frame.assign(y=words(status))
    assert leaks(*aimed(frame.assign(a=OF_CLASSES[leak]((status == 2) ^ (rng.random(ROWS) < 0.01), rng)))) == [
        Leak("a", "y")
    ]
    assert leaks(*aimed(frame.assign(a=OF_CLASSES[leak](rng.random(ROWS) < 0.2 + 0.5 * (status == 2), rng)))) == []
