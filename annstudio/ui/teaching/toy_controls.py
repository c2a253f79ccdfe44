"""A strip of controls for a toy problem: which one, its noise, its training share and its inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from annstudio.data.toys import MOST_NOISE, PAINTED, TOYS, named
from annstudio.project.project import Project
from annstudio.project.teaching import toys
from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Choice, Label, MenuButton, Slider, row, tip

_NOTCH = 0.05


class Share(Box):
    """A named slider over shares, in notches of 5%."""

    def __init__(self, name: str, help: str, low: float, high: float, moved: Callable[[float], None]) -> None:
        self.slider = Slider(name, round(low / _NOTCH), round(high / _NOTCH))
        self._value = Label(style="small", tabular=True)
        self.slider.setPageStep(2)
        self.slider.setMinimumWidth(50)
        self.slider.setMaximumWidth(76)
        self.slider.edited.connect(lambda notches: moved(round(notches * _NOTCH, 2)))
        self._value.setFixedWidth(34)
        super().__init__(row(Label(name, "small", "muted"), self.slider, self._value, gap=theme.XS + 2))
        self.setToolTip(tip(help))

    def set_value(self, share: float) -> None:
        self.slider.set_value(round(share / _NOTCH))
        self._value.setText(f"{share:.0%}")


class ToyControls(Box):
    """It is hidden for real data, and while a lesson is taken, whose steps choose the points."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.toy = Choice({toy.name: toy.title for toy in TOYS}, "Toy problem")
        self.toy.edited.connect(partial(self._edit, "Change the toy problem", toys.with_toy))
        self.noise = Share(
            "Noise",
            "Shakes the points, so that some land where they do not belong.",
            0,
            MOST_NOISE,
            partial(self._edit, "Change the noise", toys.with_noise),
        )
        self.share = Share(
            "Train on",
            "The share of the points that the network learns from. The rest are left out, to test it (validation).",
            0.1,
            1,
            partial(self._edit, "Change the training share", toys.with_training_share),
        )
        self.regenerate = Button(
            "New points", partial(self._edit, "Make new points", toys.regenerated), "icon", "shuffle"
        )
        self.inputs = MenuButton(
            "Inputs",
            self._list_inputs,
            "quiet",
            "mdi6.function-variant",
            "Give the network x1², x1·x2, sin x1 or more",
        )
        self.setLayout(row(self.toy, theme.XS, self.noise, self.share, self.regenerate, self.inputs))
        document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        project = self._document.project
        taken = project and project.lesson and project.lesson.mode != "writing"
        shown = bool(project and self._document.views.made_up and not taken)
        if self.parent() or not shown:  # showing a widget that has no parent yet would open a window
            self.setVisible(shown)
        if project and project.toy:
            kind = named(project.toy.name)
            self.toy.set_value(kind.name)
            self.toy.setToolTip(tip(kind.description))
            self.noise.set_value(project.toy.noise)
            self.share.set_value(1 - project.settings.holdout)
            for control in (self.noise, self.regenerate):
                control.setEnabled(not kind.gate and kind.name != PAINTED)
            self.share.setEnabled(not kind.gate)
            self.inputs.setEnabled(len(kind.inputs) > 1)
            self.inputs.set_face(f"Inputs: {len(project.design.inputs)}", "mdi6.function-variant")

    def _list_inputs(self, menu: QMenu) -> None:
        project = self._document.project
        assert project is not None
        for column in project.columns:
            if column.role != "target":
                used = column.role == "input"
                action = menu.addAction(column.name)
                action.setCheckable(True)
                action.setChecked(used)
                action.setEnabled(not used or len(project.design.inputs) > 1)
                text = f"{'Leave out' if used else 'Add'} {column.name}"
                action.toggled.connect(partial(self._edit, text, toys.with_feature, column.name))

    def _edit(self, text: str, change: Callable[..., Project], *values: Any) -> None:
        self._document.edit(text, change(self._document.project, *values), merge=text)
