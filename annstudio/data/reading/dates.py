"""Dates and times as people write them, with one order of day, month and year for a whole column."""

import datetime
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from annstudio.data.reading.cells import Cells, spread
from annstudio.data.reading.weighing import UNLIKELY, Fit, Weighed, weigh
from annstudio.data.table import DateOrder

ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
NOT_A_DATE = np.datetime64("NaT", "us")
LAST_YEAR = 2049  # unless a column shows otherwise, 49 is 2049 and 50 is 1950
YEARS_AHEAD = 10  # dates further in the future than this may belong to the century before
LONGEST_LIFE = 110  # years
CLEAR_TURN = 3  # a run of years with no births shows where the century turns if it is this many times any other
SERIAL_REACH = np.timedelta64(3653, "D")  # a day number belongs with a column's dates if it is this near to them

MONTHS = (  # English, German, French, Spanish, Italian, Portuguese and Dutch, without accents
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
TIME = (
    r"(?P<hour>\d{1,3}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)?\s?(?:z|utc|gmt|[a-z]{1,3}[sd]?t)?\s?(?:[+-]\d\d(?::?\d\d)?)?"
)
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?"
PATTERNS = [
    re.compile(rf"(?:[^\W\d_]{{2,10}}\.?,?\s)??{date}(?:(?:[t:]|,?\s+(?:at\s)?){TIME})?", re.IGNORECASE)
    for date in (
        r"(?P<y>\d{4})[-/.年년]\s?(?P<m>\d\d?)[-/.月월]\s?(?P<d>\d\d?)[.日일]?",
        r"(?P<a>\d\d?)(?P<mark>[-/.])\s?(?P<b>\d\d?)(?P=mark)\s?(?P<c>\d{4}|\d\d)",
        rf"{_DAY}(?:\sde\s|[-/ ])?{_NAME}(?:\sde\s|,?[-/ ])?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"(?P<y>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_NAME}[-/ ](?P<y>\d{{4}})",
        rf"{_NAME}(?:[-/']|\s'?)(?P<y>\d\d)",
        r"(?P<y>\d{4})[-/m](?P<m>\d\d)",
        r"(?P<y>\d{4})[- ]?q(?P<quarter>\d)",
        r"q(?P<quarter>\d)[-/ ](?P<y>\d{4})",
        r"(?P<m>\d\d?)/(?P<y>\d{4})",
        r"(?P<m>\d\d)[-.](?P<y>[129][09]\d\d)",
        r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)",
    )
]
time_shape = re.compile(TIME, re.IGNORECASE).fullmatch
_BIRTH = re.compile(
    r"birth|born|(?<![a-z])(d\.?o\.?b|geb|b-?day|bdate)(?![a-z])|geburt|naiss|nacim|nasci|geboorte|urodz|"
    r"f[öø]d[dst]|syntym|naroz|doğum|рожд|生年|出生|생년",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Dates:
    values: np.ndarray  # (rows,) with NaT for what could not be read
    order: DateOrder | None  # None when no cell leaves it to be decided
    others: tuple[DateOrder, ...]  # the orders that fit as well, and give other dates
    short_years: bool  # some have a year of two digits


@lru_cache(maxsize=50_000)
def date_shape(text: str) -> re.Match[str] | None:
    for pattern in PATTERNS if 6 <= len(text) < 60 else ():
        match = pattern.fullmatch(text)
        if match and ("name" not in pattern.groupindex or month_named(match["name"])):
            return match
    return None


def is_clock(text: str) -> bool:
    return bool(time_shape(text))


def read_dates(
    cells: Cells,
    chosen: DateOrder | None = None,
    likely: DateOrder | None = None,
    usual: DateOrder = "mdy",
    last_year: int = LAST_YEAR,
) -> Dates:
    """The order is the `chosen` one, else the one that fits the most cells, else the `likely` or `usual` one."""
    readings = {order: np.full(len(cells.words), NOT_A_DATE) for order in ORDERS}
    ordered = dotted = short = False
    for match, places in same_layouts(cells, [date_shape(shape) for shape in cells.shapes[1]]):
        fields = digit_fields(match, cells.words[places])
        time = microseconds(match, fields).astype("timedelta64[us]")
        short |= len(match["c" if "a" in fields else "y"]) == 2
        if "a" in fields:
            ordered, dotted = True, match["mark"] == "."
            for order in ORDERS if len(match["c"]) == 2 else ("dmy", "mdy"):
                parts = dict(zip(order, (fields[key] for key in "abc"), strict=True))
                readings[order][places] = _days(**parts, last_year=last_year) + time
        else:
            if "quarter" in fields:
                fields["m"] = 3 * fields["quarter"] - 2
            month = fields["m"] if "m" in fields else np.array(month_named(match["name"]))
            days = _days(fields["y"], month, fields.get("d", np.array(1)), last_year) + time
            for reading in readings.values():
                reading[places] = days
    if not ordered:
        return Dates(spread(readings["dmy"], cells.codes, NOT_A_DATE), None, (), short)
    weighed = _weigh_orders(readings, cells.counts, dotted, likely, usual)
    order, close = chosen or weighed.best, (weighed.best, *weighed.rivals)
    others = tuple(o for o in ORDERS if o in close and not np.array_equal(readings[o], readings[order], equal_nan=True))
    return Dates(spread(readings[order], cells.codes, NOT_A_DATE), order, others, short)


def _weigh_orders(
    readings: dict[DateOrder, np.ndarray], counts: np.ndarray, dotted: bool, likely: DateOrder | None, usual: DateOrder
) -> Weighed[DateOrder]:
    fit = {order: counts[~np.isnat(reading)].sum() for order, reading in readings.items()}
    fitting = [order for order in ORDERS if fit[order] == max(fit.values())]  # one impossible date rules an order out
    years = {order: len(np.unique(readings[order].astype("datetime64[Y]"))) for order in fitting}
    # 24/03/24 fits year first too, but read the wrong way a month's days turn into as many years.
    plausible = [order for order in fitting if years[order] < 4 * min(years.values())]
    if dotted and "dmy" in plausible and likely != "ymd":  # nobody writes the month first with points
        plausible = ["dmy"]
    monthly = [order for order in fitting if years[order] > 2 and _are_firsts(readings[order])]
    preferred = [order for order in (likely, *monthly, usual, *fitting) if order and order in fitting]
    return weigh({order: Fit(fit[order], prior=1 if order in plausible else UNLIKELY) for order in preferred})


def weigh_last_year(name: str, days: np.ndarray) -> Weighed[int] | None:
    """The latest year that two digits mean, for dates of birth, and where the usual one gives dates far in the future.

    The century turns where the column has a long run of years without a date.
    """
    days, today, births = days[~np.isnat(days)], datetime.datetime.now().astimezone().year, bool(_BIRTH.search(name))
    years = np.unique(days.astype("datetime64[Y]")).astype(int) + 1970
    if not len(years) or not (births or today + YEARS_AHEAD < years[-1] <= LAST_YEAR):
        return None
    readings = {last: _full_years(years % 100, last) for last in range(today, 1998, -1)}
    runs = {last: 100 - np.ptp(own) for last, own in readings.items()}
    if not births:
        past = max(runs, key=runs.__getitem__)
        fits = {past: Fit(len(days)), LAST_YEAR: Fit(len(days))}
        return weigh(fits if runs[past] > 100 - np.ptp(years) else dict(reversed(fits.items())))
    fits = {}
    for last in sorted(runs, key=lambda last: -runs[last]):
        if readings[last].min() > today - LONGEST_LIFE or runs[last] > runs[today]:
            middle = min(today, int(readings[last].max() + runs[last] // 2))  # new rows may be older or younger
            fits[middle] = Fit(min(runs[last], max(runs.values()) / CLEAR_TURN))
    return weigh(fits)


def weigh_month_years(cells: Cells) -> Weighed[bool] | None:
    """Whether cells such as Jan-15 are months of a year, rather than days with no year, which are no dates."""
    pairs = [re.fullmatch(r"(\D{3,10})[-/ ](\d\d)", word) for word in cells.words]
    if not pairs or not all(pairs):
        return None
    months, ends = {pair[1] for pair in pairs if pair}, np.array([int(pair[2]) for pair in pairs if pair])
    could_be_days = ((ends >= 1) & (ends <= 31)).all()
    # Years have most of their months. Days run through a few months, or through most of each month.
    like_days = len(months) < 4 or np.ptp(ends) > 25
    count = cells.counts.sum()
    return weigh({False: Fit(count * could_be_days, prior=1 if like_days else UNLIKELY), True: Fit(count)})


def with_serials(days: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Dates that lost their format in a spreadsheet are day numbers, near the dates that kept it."""
    known, serials = days[~np.isnat(days)], from_serials(numbers)
    if not len(known):
        return days
    near = (serials > known.min() - SERIAL_REACH) & (serials < known.max() + SERIAL_REACH)
    return np.where(np.isnat(days) & near, serials, days)


def from_serials(numbers: np.ndarray) -> np.ndarray:
    """The dates that a spreadsheet means by its day numbers, from 1927 to 2119."""
    days = np.where((numbers > 10_000) & (numbers < 80_000), numbers, np.nan)
    return np.datetime64("1899-12-30", "us") + np.round(days * 86_400).astype("timedelta64[s]")


def _are_firsts(days: np.ndarray) -> bool:
    """The first of every month is likelier than the first twelve days of every January."""
    days = days[~np.isnat(days)]
    return bool((days.astype("datetime64[D]") == days.astype("datetime64[M]")).all())


def month_named(name: str) -> int:
    """From 1, or 0 for a word that starts the name of no month, or of several."""
    plain = unicodedata.normalize("NFD", name.lower()).encode("ascii", "ignore").decode()
    months = [month for month, names in enumerate(MONTHS, 1) if f" {plain}" in f" {names}"]
    return months[0] if len(months) == 1 and len(plain) >= 3 else 0


def same_layouts(cells: Cells, matches: list[re.Match[str] | None]) -> list[tuple[re.Match[str], np.ndarray]]:
    """The words whose fields lie at the same places, with the match of one of them."""
    layouts: dict[object, tuple[int, re.Match[str]]] = {}
    of_shape = [
        layouts.setdefault(match.string.replace("0", "9"), (len(layouts), match))[0] if match else -1
        for match in matches
    ]
    of_word = np.array(of_shape, int)[cells.shapes[0]]
    return [(match, np.flatnonzero(of_word == number)) for number, match in layouts.values()]


def digit_fields(match: re.Match[str], words: np.ndarray) -> dict[str, np.ndarray]:
    """Each field of digits in words of one layout, as (words,) whole numbers."""
    letters = np.frombuffer("".join(words).encode("ascii", "replace"), np.uint8).reshape(len(words), -1)
    return {
        name: (letters[:, slice(*match.span(name))] - ord("0")) @ 10 ** np.arange(len(text))[::-1]
        for name, text in match.groupdict().items()
        if text and text.isdigit()
    }


def _full_years(y: np.ndarray, last_year: int) -> np.ndarray:
    return np.where(y < 100, last_year - (last_year - y) % 100, y)


def _days(y: np.ndarray, m: np.ndarray, d: np.ndarray, last_year: int) -> np.ndarray:
    y = _full_years(y, last_year)
    months = ((y - 1970) * 12 + m - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (d - 1).astype("timedelta64[D]")
    real = (m >= 1) & (m <= 12) & (days.astype("datetime64[M]") == months) & (y > 1500) & (y < 2250)
    return np.where(real, days, NOT_A_DATE)


def microseconds(match: re.Match[str], fields: dict[str, np.ndarray]) -> np.ndarray:
    """Since midnight, by the clock on the wall: a time zone is left aside."""
    hour, minute, second, fraction = (fields.get(key, np.array(0)) for key in ("hour", "minute", "second", "fraction"))
    texts = match.groupdict()
    if half := texts.get("half"):
        hour = hour % 12 + 12 * (half.lower() == "p")
    return ((hour * 60 + minute) * 60 + second) * 10**6 + fraction * 10 ** (6 - len(texts.get("fraction") or ""))
