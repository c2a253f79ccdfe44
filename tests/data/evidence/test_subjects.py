import numpy as np
import pandas as pd
import pytest

from annstudio.data.evidence.subjects import identifying, subject_markers
from tests.data.evidence.planted import aimed, plain, shuffled, words


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def markers(frame):
    return subject_markers(*aimed(shuffled(frame)))


def with_offsets(rng, levels):
    frame = plain(rng, len(levels))
    return frame.assign(y=frame.y + rng.normal(size=levels.max() + 1)[levels])


@pytest.mark.parametrize("spell", [words, np.array, lambda numbers: (numbers * 7919) % 9973 + 10_000])
@pytest.mark.parametrize(("count", "each"), [(200, 2), (100, 5), (30, 20), (5000, 3)])
def test_subjects_with_only_an_offset(rng, spell, count, each):
    who = np.arange(count).repeat(each)
    assert markers(with_offsets(rng, who).assign(a=spell(who))) == ["a"]


def test_subjects_of_uneven_sizes(rng):
    who = np.arange(200).repeat(rng.geometric(0.25, 200))
    assert markers(with_offsets(rng, who).assign(a=who)) == ["a"]


@pytest.mark.parametrize("each", [2, 3, 12])
def test_every_column_that_names_an_employee(rng, each):
    age = rng.integers(20, 65, 150)
    people = pd.DataFrame({"a": words(range(150)), "b": 1000 + np.arange(150), "c": words(range(150), "mail")})
    people = people.assign(d=words(rng.permutation(150) % 140, "road"), age=age, team=words(rng.integers(6, size=150)))
    people = people.assign(y=900.5 * age + rng.normal(0, 8000, 150), bonus=age * 300 + rng.integers(999, size=150))
    frame = pd.concat(people.assign(year=2010 + n, y=people.y + rng.normal(0, 500, 150)) for n in range(each))
    assert sorted(markers(frame)) == ["a", "b", "c", "d"]


@pytest.mark.parametrize("target", [lambda rng: np.arange(80) // 40, lambda rng: rng.normal(size=80)])
def test_subjects_with_a_constant_target(rng, target):
    who = np.arange(80).repeat(6)
    assert markers(plain(rng, 480).assign(a=who, y=target(rng)[who])) == ["a"]


def test_few_subjects_with_many_rows_and_constant_traits(rng):
    who = rng.integers(12, size=2400)
    frame = with_offsets(rng, who).assign(age=rng.integers(20, 80, 12)[who], height=rng.normal(size=12)[who])
    assert markers(frame.assign(a=words(who))) == markers(frame.assign(a=who + 101)) == ["a"]


def test_a_measurement_that_differs_for_each_of_a_few_subjects_stays_an_input(rng):
    who = np.arange(10).repeat(4)
    heat = np.sort(rng.choice(np.arange(150, 350), 10, replace=False))[who]  # they were numbered by it
    frame = pd.DataFrame({"heat": heat, "a": who + 1, "b": rng.normal(size=10)[who], "c": rng.normal(size=10)[who]})
    frame = frame.assign(x=rng.normal(size=40))
    assert markers(frame.assign(y=frame.x + frame.b + heat / 100)) == ["a"]


@pytest.mark.parametrize(("count", "rows"), [(20, 400), (40, 600), (30, 3000)])
def test_a_neighbourhood_stays_an_input(rng, count, rows):
    where = rng.integers(count, size=rows)
    frame = with_offsets(rng, where).assign(district=words(where % 4))
    assert markers(frame.assign(a=words(where))) == markers(frame.assign(a=where)) == []


def test_factors_and_whole_quantities_stay_inputs(rng):
    grid = pd.MultiIndex.from_product([range(20, 80, 5), range(1, 11), words(range(3))], names=list("abc"))
    design = grid.to_frame(index=False)
    design["y"] = np.sin(design.a / 20) + design.b / 5 + rng.normal(0, 0.05, len(design))
    assert markers(design) == markers(design[design.c == "w0x"].drop(columns="c")) == []
    frame, age = plain(rng, 1500), rng.integers(18, 90, 1500)
    assert markers(frame.assign(age=age, band=age // 10, squared=age**2, y=frame.y + np.sin(age / 9))) == []


def test_the_days_of_a_few_shops_are_no_subjects(rng):
    day, shop = np.divmod(np.arange(1500), 5)
    frame = plain(rng, 1500)
    assert markers(frame.assign(day=day, shop=shop, y=frame.y + np.sin(day / 30) + shop % 2)) == []


def test_names_are_identifying(rng):
    who, town = rng.integers(250, size=600), rng.integers(20, size=600)
    assert identifying(*aimed(plain(rng).assign(a=words(who), b=words(town)))) == ["a"]


def test_months_in_words_are_no_subjects(rng):
    year, month = np.divmod(np.arange(240), 12)
    frame = with_offsets(rng, month).assign(a=pd.date_range("2000", periods=240, freq="MS").month_name(), b=2000 + year)
    assert markers(frame) == []


def panel(rng, count=6, steps=12):
    who, step = np.divmod(np.arange(count * steps), steps)
    paths = rng.normal(0, 0.3, (count, steps)).cumsum(1).ravel()
    return who, step, pd.DataFrame({"y": 3 * (who % 2) + rng.normal(size=count)[who] + step / 2 + paths})


@pytest.mark.parametrize(
    "spell", [words, lambda who: words(who, "Monkey "), lambda who: who + 1, lambda who: 2 * who + 301]
)
def test_the_few_subjects_of_a_panel(rng, spell):
    who, step, frame = panel(rng)
    frame = frame.assign(a=spell(who))
    for times in (2001 + step, pd.Timestamp("2020") + pd.to_timedelta(7 * step, "D")):
        assert markers(frame.assign(b=times)) == ["a"]
    for passed in (step**2 / 4, step + rng.random(len(step)) / 2):
        assert subject_markers(*aimed(frame.assign(b=passed))) == ["a"]


def test_a_designed_experiment_is_no_panel(rng):
    who, step, frame = panel(rng)
    replicates = frame.assign(a=words(who), b=step + 1, y=who % 3 + rng.normal(size=72))
    heats = frame.assign(a=words(who), b=150 + 10 * step)
    grid = frame.assign(a=who + 1, b=step, y=who + step / 2 + rng.normal(0, 0.1, 72))
    doses = frame.assign(a=words(who), b=step % 4, c=words(step // 4))
    assert not any(subject_markers(*aimed(each)) for each in (replicates, heats, grid, doses))


def test_neither_a_category_of_dated_rows_nor_the_calendar_is_a_panel(rng):
    days, kind = pd.date_range("2020-01-06", periods=420), rng.integers(6, size=420)
    frame = with_offsets(rng, kind).assign(a=words(kind), b=days)
    assert subject_markers(*aimed(frame)) == subject_markers(*aimed(frame.sort_values(["a", "b"]))) == []
    assert markers(with_offsets(rng, days.day_of_week).assign(a=days.day_name(), b=days[::7].repeat(7))) == []
    month, year = np.divmod(np.arange(120), 10)
    assert (
        subject_markers(*aimed(plain(rng, 120).assign(a=month + 1, b=2000 + year).eval("y = y + 3 * sin(a / 2)"))) == []
    )


def test_batches_that_are_numbered_as_the_file_goes(rng):
    who = np.arange(18).repeat(rng.integers(2, 25, 18))
    assert subject_markers(*aimed(with_offsets(rng, who).assign(a=who + 1))) == ["a"]
