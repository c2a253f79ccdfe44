"""Answers for every row of a file, or of pasted cells."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from annstudio.data.new_rows import MissingColumns
from annstudio.data.table import Choices, Decision, Origin
from annstudio.model.model import Model
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.pages.data.decisions import offers_for
from annstudio.ui.pages.predict.checkup import Checkup
from annstudio.ui.pages.predict.listing import NOTED, Answers, Listing, Question, answered, listed
from annstudio.ui.pages.predict.matching import Matching
from annstudio.ui.pages.predict.scales import subject_choices, subject_of_interest
from annstudio.ui.state.document import Document
from annstudio.ui.storage.exports import save_answers
from annstudio.ui.widgets import (
    Box,
    Button,
    Card,
    Choice,
    EmptyState,
    FrameView,
    Label,
    Notice,
    column,
    counted,
    row,
    stack,
)

_TOP_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


class ManyRows(Box):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._model: Model | None = None
        self._question: Question | None = None
        self._job, self._listing = document.latest_job(self), document.latest_job(self)
        self._order: tuple[str, bool] | None = None
        self.listing: Listing | None = None
        self._sheet_in_use = ""
        self.answers: Answers | None = None
        self.name, self.count = Label(style="heading", wrap=True), Label(tint="muted", wrap=True)
        self.sheet, self.notice, self.doubt, self.checkup = Choice(name="Sheet"), Notice(), Notice(), Checkup(document)
        self.part, self.subject = Choice(name="Rows to show", widest=220), Choice(name="Ranked by", widest=300)
        self.save = Button("Save answers…", self._save, "primary", "download-simple")
        self.table, self.matching = FrameView("Answers"), Matching(self._match)
        self.choose = Button("Open a file…", self._choose, "primary", "folder-open")
        about = "Open or drop a spreadsheet with the same input columns, or paste rows with their column names."
        paste = Button("Paste rows", self.paste, icon="clipboard-text")
        self._empty = Card(column(EmptyState("table", "An answer for every row", about, self.choose, paste)))
        self._filled = Card(column(self.table, margin=theme.XS))
        self._views = stack(self._empty, self._filled, self.matching)
        self.sheet.setFixedWidth(150)
        self._sheets = Box(row(Label("Sheet", "strong"), self.sheet))
        names = column(self.name, self.count, gap=2)
        others = Button("Paste rows", self.paste), Button("Open a file…", self._choose)
        self._bar = Box(row(names, self.subject, self.part, theme.S, self._sheets, *others, self.save, grow=names))
        parts = self._bar, self.doubt, self.notice, self.checkup, self._views
        self.setLayout(column(*parts, gap=theme.M, grow=self._views))
        self.part.edited.connect(self._fill)
        self.subject.edited.connect(self._fill)
        self.table.horizontalHeader().setSectionsClickable(True)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self.sheet.edited.connect(self._choose_sheet)
        self._job.ended.connect(self._show_sheet_in_use)
        document.opened.connect(self._forget)
        self._forget()

    def set_model(self, model: Model | None) -> None:
        """The rows that are open are answered again, so that what is shown is always the chosen model's."""
        if model is not self._model:
            if model and not (self._model and self._model.task.subjects == model.task.subjects):
                self.subject.set_choices(subject_choices(model.task))
                self.subject.set_value(subject_of_interest(model))
            self._model, question = model, self._question
            self._forget()
            if question:
                self._ask(question)

    def open(self, path: Path) -> None:
        dialogs.protect(path)
        self._ask(Question(Origin.of(path)))

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._ask(Question(Origin(text=text)))
        else:
            self._document.say("Copy some rows in a spreadsheet first, with their column names, and then paste them.")

    def _choose(self) -> None:
        if path := dialogs.file_to_open(self, "Open new rows"):
            self.open(path)

    def _choose_sheet(self, sheet: str) -> None:
        if self._question:
            self._ask(Question(self._question.source, Choices(sheet=sheet)))

    def _reread(self, choices: Choices) -> None:
        if self._question:
            self._ask(replace(self._question, choices=choices))

    def _match(self, mapping: dict[str, str]) -> None:
        if self._question:
            self._ask(replace(self._question, mapping=self._question.mapping | mapping))

    def _forget(self) -> None:
        self._job.cancel()
        self._listing.cancel()
        self.checkup.forget()
        self._question = self.answers = self.listing = None
        self.table.set_frame(pd.DataFrame())
        self._views.setCurrentWidget(self._empty)
        self._bar.hide()
        self.notice.say("")
        self.doubt.say("")

    def _ask(self, question: Question) -> None:
        if self._model:
            self._job.start(partial(answered, self._model, question), partial(self._show, question), "Predicting")

    def _show_sheet_in_use(self) -> None:
        self.sheet.set_value(self._sheet_in_use)

    def _show(self, question: Question, found: Answers | MissingColumns) -> None:
        self._question, self.answers = question, found if isinstance(found, Answers) else None
        self._listing.cancel()
        self.listing = None  # its places are among the rows before
        read = found.rows if isinstance(found, Answers) else found
        self._bar.show()
        self.doubt.say("")
        self.name.setText(question.name)
        self._sheets.setVisible(len(read.sheets) > 1)
        self.sheet.set_choices({name: name for name in read.sheets})
        self._sheet_in_use = read.sheet
        self._show_sheet_in_use()
        self.save.setVisible(isinstance(found, Answers))
        self.part.setVisible(isinstance(found, Answers))
        self.subject.setVisible(
            isinstance(found, Answers) and self.subject.count() > 1 and bool(found.model.task.targets)
        )
        self.checkup.forget()
        if isinstance(found, MissingColumns):
            self.count.setText("Not answered yet")
            self.notice.say("")
            self.matching.ask(found)
            self._views.setCurrentWidget(self.matching)
            return
        matched = [f"“{other}” is used as “{name}”." for name, other in question.mapping.items()]
        self.count.setText(f"{counted(len(found.saved), 'row')} answered")
        self.notice.say(" ".join([*found.rows.left_out, *matched[:3]]))
        self._offer_other_readings(found.rows.doubts)
        tops = {share: f"The top {share:.0%}" for share in _TOP_SHARES if share * len(found.saved) >= 1}
        noted = {NOTED: f"The {counted(len(found.noted), 'row')} with a note"} if len(found.noted) else {}
        self.part.set_choices({None: "All rows", **noted, **tops})
        self._order = (
            None if found.model.task.targets else (str(found.saved.columns[-len(found.answers.columns)]), True)
        )
        self._fill()
        self.checkup.check(found.model, found.rows, question.source, question.rows_for)
        self._views.setCurrentWidget(self._filled)

    def _offer_other_readings(self, doubts: tuple[Decision, ...]) -> None:
        """One column at a time: once it is settled, the next takes its place."""
        if not doubts:
            return
        doubt = max(doubts, key=lambda doubt: doubt.ambiguous)
        # The model needs this column's numbers or dates, so reading it as text is no choice.
        others = tuple(o for o in doubt.alternatives if o.choices.for_column(doubt.column).content != "text")
        offers = offers_for(structs.replace(doubt, alternatives=others), self._reread, self)
        if len(doubts) > 1:
            offers = {
                **offers,
                "That’s right": partial(self._offer_other_readings, tuple(d for d in doubts if d != doubt)),
            }
        self.doubt.say(doubt.text, "warning" if doubt.ambiguous else "info", offers)

    def _sort(self, section: int) -> None:
        """Largest first, then smallest first, then as in the file."""
        if listing := self.listing:
            name = str(listing.shown.columns[section])
            turns = [(name, True), (name, False), None]
            self._order = turns[turns.index(self._order) + 1 if self._order and self._order[0] == name else 0]
            self._fill()

    def _fill(self) -> None:
        if answers := self.answers:
            chosen = self.subject.value(), self.part.value(), self._order
            self._listing.start(lambda _: listed(answers, *chosen), self._list, "Sorting")

    def _list(self, listing: Listing) -> None:
        assert self.answers
        self.listing, header, names = listing, self.table.horizontalHeader(), list(listing.shown.columns)
        self.table.verticalHeader().setVisible(not (self.part.value() or self._order))
        self.table.set_frame(listing.shown, listing.tints, listing.styles)
        name, falls = self._order or (None, False)
        header.setSortIndicatorShown(name in names)
        header.setSortIndicator(names.index(name) if name in names else -1, Qt.SortOrder(int(falls)))
        some = len(listing.places) < len(self.answers.saved)
        self.save.set_face(f"Save these {len(listing.places):,}…" if some else "Save answers…", "download-simple")

    def _save(self) -> None:
        if self._question and self.answers and (listing := self.listing):
            name = f"{Path(self._question.name).stem} with answers"
            save_answers(self._document, self, name, self.answers.saved.take(listing.places), listing.styles)
