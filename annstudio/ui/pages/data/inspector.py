"""One column up close."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy

from annstudio.data.columns import Column
from annstudio.data.encodings import ENCODINGS
from annstudio.data.profiles import SAMPLE_ROWS
from annstudio.data.series.encoder import SeriesEncoder
from annstudio.data.series.panel import Panel
from annstudio.data.text.prose import could_be_prose
from annstudio.project.preprocessing import Preprocessing
from annstudio.ui import theme
from annstudio.ui.pages.data import wording
from annstudio.ui.pages.data.against_target import AgainstTarget
from annstudio.ui.pages.data.column_stats import ColumnStats
from annstudio.ui.pages.results.chart import Chart
from annstudio.ui.pages.results.forecast_drawings import history_drawing, target_of
from annstudio.ui.widgets import Button, Card, Divider, Label, Segmented, column, row, scrolling
from annstudio.ui.widgets.sharing import FigureButton


class Inspector(Card):
    removal_wanted = Signal(str)
    kind_wanted = Signal(str, str)

    def __init__(self) -> None:
        self.name, self.about = Label(style="heading", wrap=True), Label(style="small", tint="muted", wrap=True)
        self.role = Segmented(wording.ROLES, "Role")
        self.read_as = Segmented({kind: ENCODINGS[kind].title for kind in ("number", "category")}, "Kind")
        self.read_text_as = Segmented({kind: ENCODINGS[kind].title for kind in ("text", "category")}, "Kind")
        self.caption, self.plot = Label(style="small", tint="muted", wrap=True), AgainstTarget()
        self._kind_label = Label("Treat as", tint="muted")
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for choice in (self.read_as, self.read_text_as):
            choice.chosen.connect(lambda kind: self.kind_wanted.emit(self.name.text(), kind))
        self._role_label = Label(tint="muted")
        self.remove = Button("Remove this column", lambda: self.removal_wanted.emit(self.name.text()), "link", "trash")
        roles, kinds = (
            row(self._role_label, None, self.role),
            row(self._kind_label, None, self.read_as, self.read_text_as),
        )
        self.share, self.history = FigureButton(self.plot), Chart("History")
        heading = row(self.caption, self.share, grow=self.caption)
        plot = column(self.plot)  # which, unlike the plot, asks the scrolling for its least height
        parts = self.name, roles, kinds, self.about, self.remove, Divider(), heading, plot, self.history
        content = column(*parts, None, margin=theme.L)
        content.setStretchFactor(plot, 100)
        super().__init__(column(scrolling(content)))
        self.setMinimumWidth(300)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # whichever column it shows

    def show_column(
        self, shown: Column, stats: ColumnStats, preprocessing: Preprocessing | None, selected: int, panel: Panel | None
    ) -> None:
        """The role buttons are for all the `selected` columns."""
        frame, profile = stats.table.frame, stats.profile(shown)
        task = preprocessing.task if preprocessing and not panel else None
        self.name.setText(shown.name)
        self.role.set_value(shown.role)
        self._role_label.setText(f"Role of all {selected:,}" if selected > 1 else "Role")
        formula = stats.formulas.get(shown.name)
        self.remove.setVisible(bool(formula))
        switchable = frame[shown.name].dtype.kind in "iuf" and not formula
        self.read_as.setVisible(switchable)
        wordy = shown.kind == "text" or (shown.role != "target" and not panel and could_be_prose(frame[shown.name]))
        self.read_text_as.setVisible(wordy)
        self.read_text_as.set_value("text" if shown.kind == "text" else "category")
        self._kind_label.setVisible(switchable or wordy)
        if switchable:
            self.read_as.set_value("category" if ENCODINGS[shown.kind].discrete else "number")
        warning = stats.giveaways.get(shown.name, "") if shown.role == "input" else ""
        self.about.set_tint("warning" if warning else "muted")
        use = (
            _use_in_forecast(shown, preprocessing)
            if panel
            else _use(shown, bool(profile and profile.gaps), preprocessing)
        )
        made = f"It is worked out as {formula}. " * bool(formula)
        needed = preprocessing and shown.role == "ignored" and shown.name in preprocessing.encoder.operands
        asked = " Predictions still ask for it, since an input is made from it." * bool(needed)
        self.about.setText(made + (warning or wording.why_ignored(shown) or use) + asked)
        series = _series_of(shown, panel) if panel else None
        drawn = bool(profile and len(profile.counts)) and series is None
        for part in (self.share, self.plot):
            part.setVisible(drawn)
        self.caption.setVisible(drawn or series is not None)
        self.history.setVisible(series is not None)
        if panel and series is not None:
            self.caption.setText(f"The history of “{panel.names[series]}”")
            self.history.set_drawing(history_drawing(panel, series))
        if profile and drawn:
            task = task if task and task.targets else None
            task = task and (task.part_for(shown.name) if shown.name in task.targets else task.parts[0]).task
            self.plot.show_column(frame, shown, profile, task)
            compared = task and shown.name not in task.targets
            caption = f"Against “{task.targets[0]}”" if task and compared else "How its values are spread"
            caption = (
                f"Its length in characters, {caption[0].lower()}{caption[1:]}" if shown.kind == "text" else caption
            )
            caption += f", for its {len(profile.labels)} commonest values" * (profile.distinct > len(profile.labels))
            self.caption.setText(caption + ", in a sample of the rows" * (len(frame) > SAMPLE_ROWS))


def _use(shown: Column, gaps: bool, fitted: Preprocessing | None) -> str:
    """What the network does with a column."""
    if shown.role == "target":
        learns = " ".join([f"The network learns to {fitted.task.learns}.", *fitted.task.method]) if fitted else ""
        return learns + " Rows where it is missing are set aside." * gaps
    remarks = [column.remark for column in fitted.encoder.encodings if column.name == shown.name] if fitted else []
    kept = "Rows with a gap are kept, and the network is told of the gap." * gaps
    return " ".join(filter(None, [ENCODINGS[shown.kind].help, kept, *remarks]))


def _series_of(shown: Column, panel: Panel) -> int | None:
    """The one to draw for a column that the series are made of."""
    if shown.role == "target":
        return next((at for at in range(len(panel)) if target_of(panel, at) == shown.name), None)
    return 0 if any(field.name == shown.name for field in panel.layout.fields) else None


def _use_in_forecast(shown: Column, fitted: Preprocessing | None) -> str:
    if not (fitted and isinstance(encoder := fitted.encoder, SeriesEncoder)):
        return ""
    if shown.role == "target":
        return f"The network sees {encoder.takes}, and gives {fitted.task.head.gives}."
    if any(known.name == shown.name for known in encoder.known):
        return "It is known ahead, so a forecast uses its coming values. Give them in rows after the last known target."
    return "It is known only afterwards, so a forecast uses just its past."
