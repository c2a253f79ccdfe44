"""Notices that the file behind a project has changed, and offers to read it again."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from annstudio.data.table import Origin
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import Job, Work
from annstudio.ui.widgets import counted


class SourceWatch:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._offered: tuple[Origin, Origin] | None = None

    def check(self, again: bool = False) -> None:
        """Each change is offered once, unless `again`."""
        if not (project := self._document.project) or not (source := project.data.reading.origin).has_changed():
            return
        change = source, Origin.of(Path(source.path))
        if again or change != self._offered:
            self._offered = change
            text = f"“{Path(source.path).name}” has changed since it was read. Reloading keeps your choices and design."
            self._document.say(text, "info", {"Reload": self.reload})

    def can_reload(self) -> bool:
        return bool((project := self._document.project) and project.data.reading.origin.path)

    def reload(self) -> None:
        from annstudio.project.edits import with_data
        from annstudio.project.sources import source_of

        assert self._document.project
        read_again(self._document, "Reloading", source_of(self._document.project).reread, "Reload the data", with_data)


def read_again(document: Document, doing: str, read: Work, text: str, change: Callable[[Any, Any], Any]) -> Job:
    """As `Document.edit_with`. It says so if rows that were left out by hand cannot be found again."""
    from annstudio.data.shaping.shaped import shaping_of

    def chosen() -> int:
        return len(shaping_of(document.project.data).files[0].chosen) if document.project else 0

    def check(before: int) -> None:
        if (lost := before - chosen()) > 0:
            rows = counted(lost, "row")
            document.say(f"{rows} that you had left out could not be found again. Look through Rows.", "warning")

    def edit(table: object) -> None:
        document.edit_slowly(text, lambda project: change(project, table), partial(check, chosen()))

    return document.work(doing, read, document.for_this_data(text, edit))
