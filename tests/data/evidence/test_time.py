import numpy as np
import pandas as pd
import pytest

from annstudio.data.evidence.time import harder, later_is_harder
from annstudio.project.evidence import evidence_in
from tests.data.evidence.planted import aimed, plain, shuffled, words
from tests.text.made import chatter

LATENESS = np.linspace(0, 1, 600)
DATES = pd.date_range("2020-01-01", periods=600)
CHANGES = {
    "trend": lambda frame, rng: frame.y + 5 * LATENESS,
    "drift": lambda frame, rng: frame.y + 3 * LATENESS * frame.x2,
    "growing variance": lambda frame, rng: frame.y + 2 * LATENESS * rng.normal(size=600),
    "random walk": lambda frame, rng: frame.y + 0.2 * rng.normal(size=600).cumsum(),
    "late step": lambda frame, rng: frame.y + 1.5 * (LATENESS > 0.9),
    "classes": lambda frame, rng: words(frame.y - 3 * LATENESS * frame.x0 > 0),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("seed", range(3))
def test_changes_over_time_are_found(change, seed):
    rng = np.random.default_rng(seed)
    frame = plain(rng)
    assert later_is_harder(*aimed(shuffled(frame.assign(a=DATES, y=CHANGES[change](frame, rng))))) == "a"


@pytest.mark.parametrize("seed", range(10))
def test_a_date_that_does_not_matter_changes_nothing(seed):
    frame = plain(np.random.default_rng(seed)).assign(a=DATES)
    for y in (frame.y, np.exp(frame.y), words(frame.y > 0), frame.y + (DATES.day_of_week > 4)):
        assert later_is_harder(*aimed(frame.assign(y=y))) is None


def test_numbers_are_times_only_if_the_file_runs_through_them():
    frame = plain(np.random.default_rng(0))
    frame, step = frame.assign(y=frame.y + 8 * LATENESS), np.arange(600) // 20
    assert later_is_harder(*aimed(frame.assign(a=step))) == "a"
    assert later_is_harder(*aimed(shuffled(frame.assign(a=1990 + step)))) == "a"
    assert later_is_harder(*aimed(frame.assign(a=step + 20))) is None
    assert later_is_harder(*aimed(frame.assign(a=step + 63).iloc[np.arange(600).reshape(30, 20).T.ravel()])) == "a"
    assert later_is_harder(*aimed(shuffled(frame.assign(a=1950 + (60 * LATENESS**2).astype(int))))) is None
    assert later_is_harder(*aimed(frame.sort_values("y").assign(a=range(600)))) is None


@pytest.mark.parametrize(("offset", "walk", "expected"), [(3, 0.3, "group"), (0.3, 2, "time")])
def test_the_harder_of_two_honest_tests(offset, walk, expected):
    rng = np.random.default_rng(0)
    frame, (month, who) = plain(rng), np.divmod(np.arange(600), 30)
    y = frame.y + offset * rng.normal(size=30)[who] + walk * rng.normal(size=20).cumsum()[month]
    assert harder(*aimed(frame.assign(y=y, a=words(who), b=DATES[month])), "a", "b") == expected


@pytest.mark.parametrize("spelling", ["%Y%m%d", "%Y%m", "%Y", "seconds", "milliseconds", "spreadsheet days"])
def test_times_written_as_numbers(spelling):
    days = pd.date_range("2010-03-01", periods=900, freq="5D")
    seconds = days.astype("datetime64[s]").astype(int)
    counted = {"seconds": seconds, "milliseconds": 1000 * seconds, "spreadsheet days": 25_569 + seconds // 86_400}
    rng = np.random.default_rng(0)
    frame = plain(rng, 900).assign(t=counted[spelling] if spelling in counted else days.strftime(spelling).astype(int))
    frame["y"] += np.cumsum(rng.normal(0, 0.3, 900))
    assert later_is_harder(*aimed(frame if spelling == "spreadsheet days" else shuffled(frame))) == "t"


def test_a_target_that_follows_a_growing_input_is_harder_later():
    frame = plain(np.random.default_rng(0))
    frame = frame.assign(a=DATES, prices=10 * LATENESS + frame.x3 / 5)
    assert later_is_harder(*aimed(frame.assign(y=frame.y + frame.prices))) == "a"


def test_the_date_of_an_export_is_no_time():
    frame = plain(np.random.default_rng(0), 150)
    frame = frame.assign(x1=frame.x0 + frame.x1 / 10, y=frame.x1)  # each further copy helps to tell these apart
    table, columns = aimed(pd.concat(frame.assign(a=day) for day in DATES[:3]))
    assert (later_is_harder(table, columns), evidence_in(table, columns).clock) == ("a", "")


@pytest.mark.parametrize(("pace", "expected"), [(0, None), (60, "a")])
def test_wording_that_drifts(pace, expected):
    rng = np.random.default_rng(0)
    good = rng.random(600) < 0.5
    slang = words(2 * (pace * LATENESS + 6 * rng.random(600)).astype(int) + good)
    texts = [f"{rest} {word}" for rest, word in zip(chatter(600), slang, strict=True)]
    assert later_is_harder(*aimed(pd.DataFrame({"text": texts, "a": DATES, "y": words(good)}))) == expected
