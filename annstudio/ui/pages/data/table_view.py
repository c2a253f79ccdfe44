"""The Data page for a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QAbstractSlider, QLineEdit, QMenu, QStackedWidget

from annstudio.data.columns import Column, Role
from annstudio.data.encodings import ENCODINGS
from annstudio.data.reading import reread
from annstudio.data.roles import likely_target
from annstudio.data.shaping.appending import read_unparsed
from annstudio.data.shaping.shaped import shaping_of
from annstudio.data.table import Choices, Table
from annstudio.errors import StudioError
from annstudio.project import edits, shaping
from annstudio.project.dataset import check_size
from annstudio.project.project import Project
from annstudio.shipped import SAMPLES
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.pages.data.changes import Changes
from annstudio.ui.pages.data.column_list import ColumnList
from annstudio.ui.pages.data.column_stats import ColumnStats
from annstudio.ui.pages.data.decisions import Decisions, offers_for
from annstudio.ui.pages.data.editors import ColumnEditor, Editor, RuleEditor
from annstudio.ui.pages.data.forecast_bar import ForecastBar
from annstudio.ui.pages.data.inspector import Inspector
from annstudio.ui.pages.data.rows import Rows
from annstudio.ui.pages.data.spectra import Spectra
from annstudio.ui.pages.questions import Questions
from annstudio.ui.state.document import Document
from annstudio.ui.storage.source_watch import read_again
from annstudio.ui.widgets import (
    Box,
    Button,
    Card,
    Choice,
    Divider,
    Label,
    MenuButton,
    Notice,
    Offers,
    Tabs,
    Tone,
    Wrapping,
    column,
    counted,
    row,
)

COLUMNS, ROWS, READING, CHANGES, SPECTRA = range(5)
_NONE = ""  # as a target; no column has this name
_TINTS = {"target": "accent", "ignored": "faint", "input": "text"}


class TableView(Box):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.stats: ColumnStats | None = None
        self._job = document.latest_job(self)
        self._accepted: set[str] = set()  # the notices that the person has looked at
        self.title, self.size_line = Label(style="title", wrap=True), Label(tint="muted", wrap=True)
        self.sheet, self.target = Choice(name="Sheet"), Choice(name="Column to predict")
        self.next = Button("Build the network", lambda: document.go("build"), "primary", "arrow-right")
        self.notices, self._more = [Notice(), Notice()], Label(style="small", tint="muted")
        self.tabs, self.search = Tabs(), QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.columns, self.rows, self.decisions = ColumnList(), Rows(), Decisions(self._reread)
        self.inspector, self._views = Inspector(), QStackedWidget()
        self.changes, self.spectra = Changes(document), Spectra(document)
        self.rule_editor, self.column_editor = RuleEditor(document), ColumnEditor(document, self._show_column)
        self.edit_menu = MenuButton("Edit table", self._fill_menu, "quiet", "pencil-simple")
        self._lay_out()

        self.sheet.edited.connect(lambda name: self._reread(Choices(sheet=name)))
        self.target.edited.connect(self._choose_target)
        self.tabs.currentChanged.connect(self._views.setCurrentIndex)
        self.search.textChanged.connect(self._find)
        self.columns.chosen.connect(self._inspect)
        self.rows.grid.selectionModel().currentColumnChanged.connect(self._follow_cell)
        self.columns.role_wanted.connect(self._set_role)
        self.rows.leaving_wanted.connect(partial(self._shape, "Leave out rows", shaping.without_rows))
        self.rows.return_wanted.connect(partial(self._shape, "Bring back rows", shaping.with_rows_back))
        self.inspector.removal_wanted.connect(partial(self._shape, "Remove the column", shaping.without_column))
        self.inspector.role.chosen.connect(self._set_role_of_selected)
        self.inspector.kind_wanted.connect(self._set_kind)
        document.opened.connect(self._forget)

    def _lay_out(self) -> None:
        tabs = {"Columns": self.columns, "Rows": self.rows, "How it was read": self.decisions, "Changes": self.changes}
        for title, view in (tabs | {"Spectra": self.spectra}).items():
            self.tabs.addTab(title)
            self._views.addWidget(view)
        self.tabs.setUsesScrollButtons(False)
        self.search.setAccessibleName("Find a column")
        self.search.setMinimumWidth(80)  # it gives way to the tabs in a narrow window
        self.search.setMaximumWidth(170)
        for field, width in ((self.sheet, 150), (self.target, 230)):
            field.setFixedWidth(width)
        self._sheets = Box(row(Label("Sheet", "strong"), self.sheet, theme.S))
        names = column(self.title, self.size_line, gap=2)
        self.target_label = Label(style="strong")
        head = row(names, self._sheets, self.target_label, self.target, self.next, grow=names)
        tools = Box(row(None, self.edit_menu, self.search))
        bar = Wrapping(self.tabs, tools, margin=(theme.L, theme.XS, theme.S, 0))
        views = column(self._views, margin=(1, 0, 1, theme.XS + 2))
        card = Card(column(bar, Divider(), self.rule_editor, self.column_editor, views, gap=0, grow=views))
        body = row(card, self.inspector, gap=theme.L)
        body.setStretch(0, 13)
        body.setStretch(1, 6)
        self.questions = Questions(self.document, "question", "caution", "decided")
        self.forecast = ForecastBar(self.document)
        notices = column(self.forecast, *self.notices, self._more, self.questions, gap=theme.XS + 2)
        self.setLayout(column(head, notices, body, gap=theme.M, margin=(theme.XL, theme.L), grow=body))

    @property
    def _project(self) -> Project:
        assert self.document.project is not None
        return self.document.project

    def refresh(self) -> None:
        project = self._project
        table, targets = project.data, [target.name for target in project.design.targets]
        tints, shapeable = {c.name: _TINTS[c.role] for c in project.columns}, self.document.views.shapeable
        if self.stats is None or self.stats.table is not table:
            self.stats = ColumnStats(table)
            self.changes.set_table(table)
            self.decisions.set_reading(table.reading)
        self.rows.set_rows(shaping_of(table), tints, shapeable)
        self.edit_menu.setVisible(shapeable)
        for editor in (self.rule_editor, self.column_editor):
            if not editor.isHidden():
                editor.refresh()
        self.title.setText(table.name)
        self.size_line.setText(self._sizes())
        self._sheets.setVisible(len(table.reading.sheets) > 1)
        self.sheet.set_choices({name: name for name in table.reading.sheets})
        self.sheet.set_value(table.reading.sheet)
        several = {None: f"{len(targets)} columns together"} if len(targets) > 1 else {}
        others = several | ({_NONE: "None: find unusual rows"} if shapeable else {})
        self.target.set_choices(others | {c.name: c.name for c in project.columns if _can_be_target(project, c)})
        self.target.set_value(_NONE if project.design.unusual else targets[0] if len(targets) == 1 else None)
        decided = len(table.reading.decisions)
        self.tabs.setTabText(READING, "How it was read" + f" ({decided:,})" * bool(decided))
        self.tabs.setTabVisible(READING, bool(table.reading.origin.path or table.reading.origin.text))
        for tab, is_called_for in ((CHANGES, self.changes.count), (SPECTRA, self.spectra.names)):
            if not is_called_for and self.tabs.currentIndex() == tab:
                self.tabs.setCurrentIndex(COLUMNS)
            self.tabs.setTabVisible(tab, bool(is_called_for))
        self.tabs.setTabText(CHANGES, f"Changes ({self.changes.count:,})")
        self._job.cancel()
        if self.stats.columns != project.columns:
            self.stats = replace(self.stats, columns=(), giveaways={})
            self._job.start(partial(self.stats.of, project), self._take, "Looking at the columns")
        self._take(self.stats)

    def _forget(self) -> None:
        self.stats = None
        for part in (self._accepted, self.search, self.columns, self.rows):
            part.clear()

    def _take(self, stats: ColumnStats) -> None:
        if self.document.project and self.document.project.data is stats.table:
            self.stats = stats
            self._list_columns()
            self._inspect()
            self._point_out()

    def _sizes(self) -> str:
        project, preprocessing = self._project, self.document.preprocessing
        guessed, verb = self._target_is_guessed(), "forecast" if project.design.forecast else "predict"
        self.target_label.setText("Is this the column to predict?" if guessed else f"Column to {verb}")
        self.target_label.set_tint("accent" if guessed else "text")
        rows = len(project.data.frame)
        parts = [counted(rows, "row"), f"{counted(len(project.design.inputs), 'input')}"]
        plan = project.design.forecast
        placing = (*plan.time, *plan.series) if plan else ()
        if plan:
            parts[1:] = [counted(len(project.design.inputs), "other column")] * bool(project.design.inputs)
        if left_out := len(shaping_of(project.data).whole.frame) - rows:
            parts[0] += f", and {left_out:,} left out"
        if ignored := sum(column.role == "ignored" and column.name not in placing for column in project.columns):
            parts.append(f"{counted(ignored, 'column')} ignored")
        if preprocessing and not plan and len(preprocessing.rows) < rows:
            parts.append(f"{counted(rows - len(preprocessing.rows), 'row')} without a target set aside")
        return " · ".join(parts)

    def _list_columns(self) -> None:
        if self.stats and self.document.project:
            sought = self.search.text().strip().casefold()
            self.columns.set_columns(tuple(c for c in self._project.columns if sought in c.name.casefold()), self.stats)

    def _find(self) -> None:
        self.tabs.setCurrentIndex(COLUMNS)
        self._list_columns()

    def _follow_cell(self) -> None:
        if (place := self.rows.grid.currentIndex().column()) >= 0:
            self.columns.choose(self._project.columns[place].name)

    def _inspect(self) -> None:
        preprocessing, shown = self.document.preprocessing, self.columns.current
        if self.stats and shown and self.document.project and self._project.data is self.stats.table:
            self.inspector.show_column(
                shown, self.stats, preprocessing, len(self.columns.selected()), self.document.panel
            )

    def _point_out(self) -> None:
        """Shows the first few things that need a look; settling one brings up the next."""
        points = [point for point in self._points() if point[0] not in self._accepted]
        for place, notice in enumerate(self.notices):
            notice.say(*points[place]) if place < len(points) else notice.say("")
        waiting = len(points) - len(self.notices)
        self._more.setText(f"{waiting:,} more to check after these")
        self._more.setVisible(waiting > 0)

    def _points(self) -> list[tuple[str, Tone, Offers]]:
        assert self.stats is not None
        project, points = self._project, list[tuple[str, Tone, Offers]]()
        reading = project.data.reading
        try:
            if self.document.preprocessing:
                check_size(project)
            elif project.design.targets or project.design.unusual or not self.document.views.shapeable:
                points.append((self.document.obstacle, "danger", {}))
            else:
                points.append(
                    (self.document.obstacle, "info", {"Find unusual rows": partial(self._choose_target, _NONE)})
                )
        except StudioError as error:
            points.append((str(error), "danger", {}))
        for doubt in reading.doubts([target.name for target in project.design.targets]):
            offers: Offers = {
                **offers_for(doubt, self._reread, self),
                "That’s right": partial(self._accept, doubt.text),
            }
            points.append((doubt.text, "warning", offers))
        return points

    def _target_is_guessed(self) -> bool:
        """In the person's own table, just opened."""
        document, project = self.document, self._project
        own = not self.document.views.made_up and Path(project.data.reading.origin.path).parent != SAMPLES
        own = own and not project.design.unusual
        return own and not (document.path or document.runs or document.history.count() or project.design.forecast)

    def _accept(self, text: str) -> None:
        self._accepted.add(text)
        self._point_out()

    def _choose_target(self, name: str | None) -> None:
        if name == _NONE:
            self.document.edit_slowly("Find unusual rows", edits.with_unusual)
        elif name is not None:
            self.document.edit_slowly("Choose what to predict", lambda project: edits.with_targets(project, [name]))

    def _set_role_of_selected(self, role: Role) -> None:
        self._set_role(self.columns.selected() or [self.inspector.name.text()], role)
        self._inspect()  # the buttons show the role that it has, should the new one be refused

    def _set_role(self, names: list[str], role: Role) -> None:
        if role == "target" and len(names) == 1 and self._target_is_guessed():
            self._choose_target(names[0])
        else:
            self.document.edit_slowly("Change the role", lambda project: edits.with_role(project, names, role))

    def _set_kind(self, name: str, kind: str) -> None:
        self.document.edit_slowly(f"Treat as a {kind}", lambda project: edits.with_kind(project, name, kind))

    def _fill_menu(self, menu: QMenu) -> None:
        if shaping.amounts_in(self._project):
            menu.addAction("Make a column from others…", partial(self._open, self.column_editor))
        menu.addAction("Leave out rows by a rule…", partial(self._open, self.rule_editor))
        menu.addAction("Append another file…", self._append)
        self.forecast.add_commands(menu)

    def _open(self, editor: Editor) -> None:
        self.rule_editor.hide()
        self.column_editor.hide()
        editor.start(self.columns.current.name if self.columns.current else "")

    def _show_column(self, name: str) -> None:
        self.search.clear()
        self.columns.choose(name)
        self.rows.grid.horizontalScrollBar().triggerAction(QAbstractSlider.SliderAction.SliderToMaximum)

    def _shape(self, text: str, edit: Callable[[Project, Any], Project], what: Any) -> None:
        self.document.edit_slowly(text, lambda project: edit(project, what))

    def _append(self) -> None:
        def append(table: Table) -> None:
            self.document.edit_slowly("Append a file", partial(shaping.with_file, table=table), self._report_appending)

        if path := dialogs.file_to_open(self, "Choose the file to append"):
            first = shaping_of(self._project.data).files[0].table
            self.document.work("Reading the file", partial(read_unparsed, path, first), append)

    def _report_appending(self) -> None:
        steps = shaping_of(self._project.data)
        done, remark = f"Appended {counted(len(steps.spans[-1]), 'row')}.", steps.joined.remarks[-1]
        self.document.say(f"{done} {remark}".strip(), "warning" if remark else "good")

    def _reread(self, choices: Choices) -> None:
        read = partial(reread, self._project.data, choices)
        job = read_again(self.document, "Reading the file again", read, "Read the file another way", _with_table)
        job.ended.connect(self._show_sheet_in_use)

    def _show_sheet_in_use(self) -> None:
        if self.stats:
            self.sheet.set_value(self.stats.table.reading.sheet)


def _can_be_target(project: Project, column: Column) -> bool:
    if plan := project.design.forecast:
        return project.data.content_of(column.name) == "number" and column.name not in (*plan.time, *plan.series)
    return ENCODINGS[column.kind].predictable


def _with_table(project: Project, table: Table) -> Project:
    project = edits.with_data(project, table)
    return (
        project
        if project.design.targets or project.design.unusual
        else edits.with_targets(project, [likely_target(project.data, project.columns)])
    )
