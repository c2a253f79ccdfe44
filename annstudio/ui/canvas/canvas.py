"""The canvas: the view of the network, with the controls and notices that float on it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QWidget

from annstudio.network.analysis import Problem
from annstudio.ui import theme
from annstudio.ui.canvas.commands import Commands
from annstudio.ui.canvas.designs import fill_templates
from annstudio.ui.canvas.faces import BLOCK_ICON, worst_problems
from annstudio.ui.canvas.fields import Field
from annstudio.ui.canvas.shelf import fill_kept
from annstudio.ui.canvas.starter import Starter
from annstudio.ui.canvas.view import View
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Button, Card, MenuButton, Notice, column, row


class Canvas(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self.document = document
        self.view = View(document)
        self.commands = Commands(self.view)
        self.setLayout(column(self.view))
        self.setFocusProxy(self.view)
        self.setMinimumSize(360, 180)
        self.view.setAccessibleDescription(
            "Arrow keys select layers. A adds one, C connects, and Shift+F10 lists the rest."
        )

        self.templates = MenuButton(
            "Templates", partial(fill_templates, self.view), "quiet", "squares-four", "Start from a ready-made design"
        )
        self.tidy = self._button("tidy", "magic-wand")
        self.zoom = Button("100%", lambda: self.view.zoom_to(1), "quiet", help="Zoom to actual size")
        self.zoom.setFont(theme.font("small", tabular=True))
        self.zoom.setFixedWidth(54)
        self.share = MenuButton("Copy or save a picture of the network", self.commands.fill_pictures, "icon", "export")
        zooming = (
            self._button("out", "minus"),
            self.zoom,
            self._button("in", "plus"),
            self._button("fit", "corners-out"),
        )
        self.kept = MenuButton("Your blocks", partial(fill_kept, self.view.editor), "icon", BLOCK_ICON)
        self.note = self._button("note", "note")
        self._left = Card(row(self.templates, self.kept, self.note, gap=0, margin=(0, 0, 2, 0)))
        self._right = Card(row(self.tidy, *zooming, self.share, gap=0, margin=(2, 0)))
        self.notice, self.field = Notice(), Field(self.view)
        self.starter = Starter(document)
        for floating in (self._left, self._right, self.notice, self.starter, self.field):
            floating.setParent(self)
        self.field.hide()
        self.starter.hide()
        self.starter.toggled.connect(self._float)

        self._problem: Problem | None = None
        self._said: object = None
        mend = QShortcut(QKeySequence("Ctrl+Return"), self, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
        mend.activated.connect(self._mend)
        self.view.zoomed.connect(self._show_zoom)
        self.view.refreshing.connect(self._show_problem)
        document.selection_changed.connect(self._show_problem)

    def _button(self, name: str, icon: str) -> Button:
        action = self.commands.actions[name]
        return Button(f"{action.text()} ({action.shortcut().toString()})", action.trigger, "icon", icon)

    def _show_zoom(self) -> None:
        self.zoom.set_face(f"{self.view.zoom:.0%}")

    def _show_problem(self) -> None:
        """The selected layer's, or else the most pressing."""
        document, problems = self.document, worst_problems(self.document.analysis)
        problem = self._problem = next(
            (problems[id] for id in (*document.selection, *problems) if id in problems), None
        )
        text, offer = document.obstacle, "Go to Data" if document.obstacle else ""
        if problem and document.project:
            more = f" (1\u00a0of\u00a0{len(problems)}\u00a0problems)" if len(problems) > 1 else ""
            text = f"{document.project.network[problem.node].name}: {problem.message}{more}"
            offer = problem.fix.label if problem.fix else ""
        blocks = bool(problem and problem.blocks)
        if (text, offer, blocks) != self._said:
            self._said = (text, offer, blocks)
            act = self._mend if problem else partial(document.go, "data")
            self.notice.say(text, "danger" if blocks else "warning", {offer: act} if offer else None)
            self._float()

    def _mend(self) -> None:
        if self._problem and self._problem.fix:
            self.view.setFocus()
            self.view.editor.mend(self._problem.fix)

    def _float(self) -> None:
        gap, view = theme.S, self.view
        for controls in (self._left, self._right):
            controls.adjustSize()
        self._left.move(gap, gap)
        self._right.move(self.width() - self._right.width() - gap, gap)
        width, taken = min(self.width() - 2 * gap, 720), 0
        for strip in (self.starter, self.notice):
            height = strip.heightForWidth(width)
            strip.setGeometry((self.width() - width) // 2, self.height() - taken - height - gap, width, height)
            taken += 0 if strip.isHidden() else height + gap
        view.insets.setBottom(max(2, taken))
        if view.following and not view.gesture:
            view.fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._float()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.commands.open_context_menu(event.pos() if event.reason() == QContextMenuEvent.Reason.Mouse else None)
