"""What the evidence in the data has decided, or cannot tell, each in one line with the way to change it."""

from collections.abc import Callable
from functools import partial

from annstudio.data.split import Splitting
from annstudio.facts import Fact
from annstudio.project import edits
from annstudio.project.cautions import cautions, decisions
from annstudio.project.project import Project
from annstudio.ui import theme
from annstudio.ui.pages.page import Page
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Notice, column

Edit = Callable[[Project, str], Project]

_MOST_SHOWN = 3


def _kept(project: Project, name: str) -> Project:
    return edits.with_kept(project, [name])


def _left_out(project: Project, name: str) -> Project:
    return edits.with_role(project, [name], "ignored")


def _by(way: str) -> Edit:
    return lambda project, name: edits.with_splitting(project, Splitting(way, name * (way != "random")))  # type: ignore[arg-type]


_ANSWERS: dict[str, dict[str, Edit]] = {
    "question.leak": {"Leave it out": _left_out, "It is known beforehand": _kept},
    "question.subjects": {"Test by group": _by("group")},
    "question.later": {"Test by time": _by("time")},
    "caution.wild": {"It is real": _kept},
    "caution.wilds": {"They are real": _kept},
    "decided.other_subjects": {"The same ones": edits.with_known_subjects},
    "decided.later_subjects": {"The same ones": edits.with_known_subjects},
    "decided.same_subjects": {"Other ones": _by("group")},
    "decided.later": {"Test at random": _by("random")},
}


class Questions(Page):
    """Those of some topics. Settling one brings up the next; with none, it takes no room."""

    def __init__(self, document: Document, *topics: str) -> None:
        super().__init__(document)
        self.notices, self._job, self._topics = (
            [Notice() for _ in range(_MOST_SHOWN)],
            document.latest_job(self),
            topics,
        )
        self.setLayout(column(*self.notices, gap=theme.XS + 2))
        document.opened.connect(partial(self._show, ()))

    def refresh(self) -> None:
        if project := self.document.project:
            self._job.start(lambda _: (*cautions(project), *decisions(project)), self._show)

    def _show(self, found: tuple[Fact, ...]) -> None:
        waiting = iter(each for each in found if each.key in _ANSWERS and each.key.startswith(self._topics))
        for notice in self.notices:
            if (each := next(waiting, None)) is None:
                notice.say("")
                continue
            name = str(each.values.get("column") or each.values["target"])
            offers = {words: partial(self._answer, words, edit, name) for words, edit in _ANSWERS[each.key].items()}
            notice.say(str(each), "info" if each.key.startswith("decided") else "warning", offers)

    def _answer(self, words: str, edit: Edit, name: str) -> None:
        self.document.edit_slowly(words, lambda project: edit(project, name))
