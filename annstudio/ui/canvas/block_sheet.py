"""The inspector's part for blocks: making one, and its name and repeats."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from annstudio.network.network import Block
from annstudio.ui import theme
from annstudio.ui.canvas.editor import LONGEST_NAME, Editor
from annstudio.ui.canvas.faces import BLOCK_ICON
from annstudio.ui.canvas.shelf import keep_block
from annstudio.ui.widgets import Box, Button, Glyph, column, row
from annstudio.ui.widgets.forms import Form


class BlockSheet(Box):
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._block: Block | None = None
        self.group = Button("Group into a block", editor.group, icon=BLOCK_ICON, help="It can fold and repeat (Ctrl+G)")
        self.name, self.form = QLineEdit(maxLength=LONGEST_NAME), Form(Block("", ()), explain=False)
        self.name.setFont(theme.font("heading"))
        self.name.setAccessibleName("Block name")
        self.fold = Button("Open", self._fold)
        buttons = (
            self.fold,
            Button("Ungroup", editor.ungroup, help="Its layers stay, those of every round"),
            Button("Keep", partial(keep_block, editor), help="Keeps it under Your blocks, for other projects"),
        )
        delete = Button("Delete this block (Del)", editor.remove, "icon", "trash")
        header = row(Glyph(BLOCK_ICON, "accent", 28, badge=True), self.name, delete, grow=self.name)
        self._whole = Box(column(header, self.form, row(*buttons, None, gap=theme.XS + 2)))
        super().__init__(column(self.group, self._whole, margin=(theme.L, theme.M, theme.L, 0)))
        self.name.editingFinished.connect(self._rename)
        self.form.edited.connect(self._repeat)

    def fill(self) -> None:
        editor = self._editor
        block = self._block = editor.whole_block
        several = len(editor.hidden_selection) > 1 and not editor.block
        self.group.setVisible(several)
        self._whole.setVisible(block is not None)
        self.setVisible(several or block is not None)
        if block:
            self.name.setText(block.name)
            self.form.set_settings(block)
            self.fold.set_face("Fold" if block in editor.folding.open else "Open")

    def _current(self) -> Block | None:
        """A field that loses the keyboard reports its text, even when its block has just gone."""
        return self._block if self._editor.document.project and self._block in self._editor.network.blocks else None

    def _fold(self) -> None:
        if block := self._current():
            self._editor.fold(block)

    def _rename(self) -> None:
        if (block := self._current()) and self.name.isModified():
            self._editor.rename(block, self.name.text())
            self.fill()

    def _repeat(self, edited: Block) -> None:
        if block := self._current():
            self._editor.repeat(block, edited.repeats)
            self.fill()  # it may have been refused
