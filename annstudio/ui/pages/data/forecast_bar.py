"""Offers to forecast a table that has a time and, once that is accepted, says how and lets it be changed."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from annstudio.data.series.plan import MOST_AHEAD, STEPS, Forecasting
from annstudio.data.series.times import is_calendar_name
from annstudio.facts import Fact
from annstudio.project.cautions import cautions, decisions
from annstudio.project.forecasting import Offer, offer, with_forecast, without_forecast
from annstudio.project.project import Project
from annstudio.ui import theme
from annstudio.ui.pages.page import Page
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import (
    Box,
    Button,
    Glyph,
    Label,
    MenuButton,
    Notice,
    NumberField,
    column,
    literal,
    restyle,
    row,
)

_MOST_LISTED, _LONGEST_NAMES = 60, 22
_WINDOWS = (4, 8, 12, 24, 36, 48, 96, 168, 365)


class ForecastBar(Page):
    """It takes no room beside a table that does not call for it."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job = document.latest_job(self)
        self._offer: Offer | None = None
        self.offer = Notice()
        self.ahead, self.noun = NumberField(1, MOST_AHEAD, whole=True), Label(style="strong")
        self.ahead.setAccessibleName("Periods to forecast")
        self.ahead.setFixedWidth(70)
        self.time = MenuButton("Time", self._fill_time, "quiet", "calendar-blank", "What puts the rows in order")
        self.series = MenuButton("Series", self._fill_series, "quiet", "stack", "What tells several series apart")
        self.known = MenuButton(
            "Known ahead", self._fill_known, "quiet", "eye", "The columns whose future you know, such as prices"
        )
        self.more = MenuButton("More about the forecast", self._fill_more, "icon", "dots-three-bold")
        self.decided, self.warned = Label(style="small", wrap=True), Label(style="small", tint="warning", wrap=True)
        self.leave = Button("Stop forecasting, and predict single rows", self._leave, "icon", "x")
        controls = (self.time, self.series, self.known, self.more, self.leave)
        top = row(Label("Forecast the next", "strong"), self.ahead, self.noun, None, row(*controls, gap=0))
        words = column(top, self.decided, self.warned, gap=2)
        self.plan = Box(row(Glyph("trend-up", "accent", 18), words, margin=(theme.M, theme.XS + 2), grow=words))
        restyle(self.plan, "kind", "info")
        self.plan.hide()
        self.setLayout(column(self.offer, self.plan, gap=0))
        self.ahead.edited.connect(lambda ahead: self._change("Change how far ahead", ahead=ahead))
        document.opened.connect(partial(self._show_offer, None))

    @property
    def _project(self) -> Project:
        assert self.document.project
        return self.document.project

    @property
    def _plan(self) -> Forecasting:
        assert self._project.design.forecast
        return self._project.design.forecast

    def refresh(self) -> None:
        project, panel = self.document.project, self.document.panel
        plan = project.design.forecast if project else None
        self.plan.setVisible(bool(plan))
        if project and plan:
            self._show_offer(None)
            self.ahead.set_value(plan.ahead)
            self.noun.setText((panel.calendar.noun if panel else "period") + "s" * (plan.ahead > 1))
            self.time.set_face(f"Time: {_listed(plan.time, 'row order')}")
            self.series.set_face(
                f"Series: {_listed(plan.series, 'one' if len(project.design.targets) < 2 else 'columns')}"
            )
            self.known.set_face(f"Known ahead: {_listed(plan.known, 'none')}")
            self.known.setVisible(bool(project.design.inputs))
            self._job.start(lambda _: (decisions(project), cautions(project)), self._show_decisions)
        elif project:
            self._job.start(lambda _: offer(project), self._show_offer)

    def add_commands(self, menu: QMenu) -> None:
        """For a table whose rows might be forecast, though they do not call for it."""
        targets = self._project.design.targets
        amounts = targets and all(target.kind == "number" for target in targets)
        if not self._project.design.forecast and (self._offer or amounts):
            words = self._offer.words if self._offer else "Forecast the rows that come next"
            menu.addAction(words, partial(self._change, words))

    def _show_offer(self, found: Offer | None) -> None:
        self._offer = found
        if found and found.likely:
            accept = {found.words: partial(self._change, found.words)}
            self.offer.say(found.reason, "info", accept)
            self.offer.glyph.set_icon("trend-up", "accent")
        else:
            self.offer.say("")

    def _show_decisions(self, found: tuple[Sequence[Fact], Sequence[Fact]]) -> None:
        set_aside = [each for each in found[1] if each.key.endswith("_rows")]
        for label, facts in ((self.decided, found[0]), (self.warned, set_aside)):
            label.setText(" ".join(map(str, facts)))
            label.setVisible(bool(facts))

    def _change(self, text: str, **changes: Any) -> None:
        self.document.edit_slowly(text, partial(with_forecast, **changes))
        if self._project.design.forecast:
            self.ahead.set_value(self._plan.ahead)  # the one in use, should the new one be refused

    def _leave(self) -> None:
        self.document.edit_slowly("Stop forecasting", without_forecast)

    def _fill_time(self, menu: QMenu) -> None:
        """A year and a month can be ticked together."""
        table, time = self._project.data, self._plan.time
        names = [name for name in self._others(self._plan.series) if table.content_of(name) in ("date", "time")]
        names += [name for name in self._others(self._plan.series) if name not in names]

        def chosen(name: str) -> tuple[str, ...]:
            parts = all(is_calendar_name(own) and table.content_of(own) != "date" for own in (*time, name))
            return _toggled(time, name) if name in time or parts or table.content_of(name) == "time" else (name,)

        _tick(menu, "The order of the rows", not time, partial(self._change, "Change the time", time=()))
        menu.addSeparator()
        self._list(menu, "Change the time", "time", names, chosen)

    def _fill_series(self, menu: QMenu) -> None:
        series, table = self._plan.series, self._project.data
        _tick(menu, "All rows are one series", not series, partial(self._change, "Change the series", series=()))
        menu.addSeparator()
        names = [name for name in self._others(self._plan.time) if table.content_of(name) != "date"]
        self._list(menu, "Change the series", "series", names, partial(_toggled, series))

    def _fill_known(self, menu: QMenu) -> None:
        names = [column.name for column in self._project.design.inputs]
        self._list(menu, "Change what is known ahead", "known", names, partial(_toggled, self._plan.known))

    def _fill_more(self, menu: QMenu) -> None:
        panel = self.document.panel
        noun = panel.calendar.noun if panel else "period"
        windows = {count: f"The last {count:,} {noun}s" for count in sorted({*_WINDOWS, self._plan.window} - {0})}
        choices: dict[str, tuple[str, Mapping[Any, str]]] = {
            "step": ("Step", {"": "That of the rows", **{step: step.capitalize() for step in STEPS}}),
            "combine": (f"Several rows in one {noun}", {"sum": "Add them up", "mean": "Average them"}),
            "gaps": (f"Each {noun} with no row", {"unknown": "Is unknown", "zero": "Counts as zero"}),
            "window": ("What Input sees (window)", {0: "Automatic", **windows}),
        }
        for part, (title, labels) in choices.items():
            inner = menu.addMenu(title)
            for value, words in labels.items():
                change = partial(self._change, "Change the forecast", **{part: value})
                _tick(inner, words, getattr(self._plan, part) == value, change)

    def _others(self, taken: Sequence[str]) -> list[str]:
        return [c.name for c in self._project.columns if c.role != "target" and c.name not in taken]

    def _list(
        self, menu: QMenu, text: str, part: str, names: list[str], chosen: Callable[[str], tuple[str, ...]]
    ) -> None:
        ticked = getattr(self._plan, part)
        for name in dict.fromkeys([*names[:_MOST_LISTED], *ticked]):
            _tick(menu, name, name in ticked, partial(self._change, text, **{part: chosen(name)}))


def _tick(menu: QMenu, words: str, ticked: bool, act: Callable[[], object]) -> None:
    action = menu.addAction(literal(words), act)
    action.setCheckable(True)
    action.setChecked(ticked)


def _toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(own for own in names if own != name) if name in names else (*names, name)


def _listed(names: Sequence[str], otherwise: str) -> str:
    """Names too long for a button are counted; the line below it gives them in full."""
    words = ", ".join(names)
    return (words or otherwise) if len(words) <= _LONGEST_NAMES else f"{len(names)} column{'s' * (len(names) > 1)}"
