"""The training settings: a few in view and the rest folded away."""

from annstudio.project.edits import with_settings
from annstudio.project.sources import recommended
from annstudio.project.teaching.textbook import as_textbook
from annstudio.training.settings import Settings
from annstudio.ui import theme
from annstudio.ui.pages.build.start import StartChoice
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Button, Label, Panel, column, row, scrolling
from annstudio.ui.widgets.forms import Form

_TEXTBOOK = (
    "One copy, plain gradient descent at a constant rate, and nothing extra: no ramps, Focus, linear path, "
    "regularisation, averaging or early stopping. Press again for the recommended training settings."
)


class TrainingSettings(Panel):
    def __init__(self, document: Document) -> None:
        self._document = document
        self.form = Form(Settings(), explain=False)
        self.start = StartChoice(document)
        self.form.folded.insertWidget(0, self.start)
        self.textbook = Button("Textbook", self._make_plain, "quiet", "book-open", _TEXTBOOK)
        self.textbook.setCheckable(True)
        content = column(
            row(Label("Training", "heading"), None, self.textbook),
            self.start.fit,
            self.form,
            None,
            gap=theme.M,
            margin=(theme.L, theme.M),
        )
        super().__init__(column(scrolling(content)))
        self.form.edited.connect(self._edit)
        document.trainer.state_changed.connect(self.refresh)

    def refresh(self) -> None:
        if project := self._document.project:
            self.start.refresh()
            self.form.set_settings(project.settings)
            self.form.set_running(self._document.trainer.state == "training")
            self.form.rows["batch_size"].setVisible(project.settings.descent == "mini_batch")
            for name in ("holdout", "early_stopping"):
                self.form.rows[name].setVisible(self._document.views.coached)
            self.textbook.setChecked(as_textbook(project).design == project.design)
            self.textbook.setVisible(not project.design.unusual)  # which has no target for a textbook's loss
            self.textbook.setEnabled(self._document.trainer.state != "training")

    def _make_plain(self) -> None:
        project = self._document.project
        assert project is not None
        if self.textbook.isChecked():
            self._document.edit("Use the Textbook preset", as_textbook(project))
        else:
            self._document.edit("Use the recommended settings", with_settings(project, recommended(project).settings))

    def _edit(self, edited: Settings) -> None:
        project, name = self._document.project, self.form.last_edited
        assert project is not None
        settings = project.settings.updated(**{name: getattr(edited, name)})
        self._document.edit(f"Change {self.form.titles[name]}", with_settings(project, settings), merge=name)
