"""Find a better design: one button, a time budget and a live leaderboard."""

import time
from collections.abc import Generator
from functools import partial

from PySide6.QtWidgets import QProgressBar

from annstudio.errors import StudioError
from annstudio.search.search import Search, Standing, Trial
from annstudio.ui import theme
from annstudio.ui.pages.page import Page
from annstudio.ui.pages.results.chart import Facts
from annstudio.ui.pages.results.section import Figure, restore_design
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Label, Notice, Segmented, column, counted, row

_BUDGETS = {30: "30 seconds", 120: "2 minutes", 600: "10 minutes"}
_SHOWN, _FRAME_SECONDS = 8, 0.2
_ABOUT = (
    "It tries larger and longer training, fewer columns, a linear path, another loss and other preparation. "
    "The winner is scored on rows that the search never saw, so luck cannot flatter it."
)


class DesignSearch(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job = document.latest_job(self)
        self._search: Search | None = None
        self.budget = Segmented(_BUDGETS, "Time to search for")
        self.start = Button("Find a better design", self._begin, icon="magic-wand")
        self.stop = Button("Stop", self._stop, icon="stop", help="Finish with the best design so far")
        self.cancel = Button("Cancel", self._job.cancel, "quiet", help="End at once, and change nothing")
        self.doing, self.bar, self.outcome, self.board = Label(tint="muted"), QProgressBar(), Notice(), Facts()
        self.bar.setAccessibleName("Progress")
        self.bar.setRange(0, 1000)
        self._idle = Box(row(self.start, Label("for", tint="muted"), self.budget, None, gap=theme.M))
        progress = column(self.doing, self.bar)
        self._running = Box(row(progress, theme.S, self.stop, self.cancel, grow=progress))
        self._board = Figure("Leaderboard", "", self.board)
        controls = Figure("Let it look for you", _ABOUT, self._idle, self._running, self.outcome)
        self.setLayout(column(controls, self._board, gap=theme.M))
        self._job.updated.connect(self._show)
        self._job.ended.connect(self.refresh)
        document.opened.connect(self._forget)
        self._forget()
        self.refresh()

    def refresh(self) -> None:
        self._idle.setVisible(not self._job.active)
        self._running.setVisible(self._job.active)

    @property
    def in_use(self) -> bool:
        return self.isVisible() and self._search is not None

    def _forget(self) -> None:
        self._search = None
        self._board.hide()
        self.outcome.say("")

    def _begin(self) -> None:
        assert self.document.project
        self._forget()
        try:
            self._search = search = Search(self.document.project, self.budget.value())
        except StudioError as error:
            self.outcome.say(str(error), "warning")
            return
        self.stop.setEnabled(True)
        self.bar.setValue(0)
        self.doing.setText("Preparing the data…")
        self._job.start(lambda _: _standings(search), partial(self._finish, search))
        self.refresh()

    def _stop(self) -> None:
        if self._search:
            self._search.stop()
            self.stop.setEnabled(False)

    def _show(self, standing: Standing) -> None:
        self.doing.setText(f"{standing.doing}…")
        self.bar.setValue(round(1000 * standing.done))
        done = [trial for trial in standing.trials if trial.status == "done"]
        dropped = sum(trial.status == "dropped" for trial in standing.trials)
        shown = [trial for place, trial in enumerate(done) if place < _SHOWN or not trial.change]
        shown += [trial for trial in standing.trials if trial.status == "training"]
        self._board.caption.setText(
            f"{counted(len(done), 'design')} trained and {dropped:,} dropped early. "
            "A design takes the lead only by a clear margin. The best practice score of many always looks too good."
        )
        cells = [["Change", "Practice score", "Squared error"], *(_line(t, t is standing.leader) for t in shown)]
        if cells != self.board.cells:
            self.board.set_cells(cells, widths=(4, 1, 1))
        self._board.setVisible(bool(shown))

    def _finish(self, search: Search, _: object) -> None:
        document, run, sentence = self.document, search.run, search.sentence
        assert run and document.project
        untouched = document.project.design == search.project.design and run.has_data_of(document.project)
        changed = not run.design.learns_like(search.project.design)
        if changed and untouched and not document.trainer.busy:
            restore_design(document, run, "Find a better design")
            sentence += " It is on the canvas now; Undo brings yours back."
        elif changed:
            sentence += " You have gone on working meanwhile, so it waits under Runs."
        if changed or not any(old.finished and old.is_current(search.project) for old in document.runs):
            document.add_run(run)
        self.outcome.say(sentence, "good" if search.improved else "info")
        if not self.isVisible():
            document.say(sentence, "good" if search.improved else "info")


def _standings(search: Search) -> Generator[Standing, None, None]:
    shown = 0.0
    for _ in search:
        if (now := time.monotonic()) - shown > _FRAME_SECONDS:
            shown = now
            yield search.standing()
    yield search.standing()


def _line(trial: Trial, leads: bool) -> list[str]:
    change = (trial.change[:1].upper() + trial.change[1:] or "Your design") + "  ★ leading" * leads
    if trial.status == "training":
        return [change, "Training…", ""]
    gain = 1 - trial.error
    return [change, trial.headline, f"{abs(gain):.1%} {'lower' if gain > 0 else 'higher'}" if trial.change else ""]
