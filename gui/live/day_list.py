"""The day's recordings."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from gui.amending import EDIT
from gui.theme import AMBER, GREEN, TEXT_RED, Tone
from gui.widgets.parts import Card, button, column, label, row, tooltip
from gui.wording import GRADES, clock_time
from tracker.bench.daybook import Entry

COLUMNS = ("Time", "Verdict", "Strain", "Worm", "Length")
HINT = "Double-click to review."
INKS = {Tone.GOOD: GREEN, Tone.WARNING: AMBER, Tone.BAD: TEXT_RED}


class DayList(Card):
    chosen = Signal(Path)
    edit_asked = Signal(Path)
    report_asked = Signal(Path)  # with the day's folder

    def __init__(self) -> None:
        super().__init__()
        self.animals: set[tuple[str, str]] = set()  # the strain and id of each recording that is kept
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setHeaderLabels(COLUMNS)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)  # ids differ at the end
        self.table.setMinimumHeight(50)
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setMaximumSectionSize(220)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(COLUMNS.index("Worm"), QHeaderView.ResizeMode.Stretch)
        self.table.itemActivated.connect(lambda item: self.chosen.emit(_path(item)))
        self.count = label(style="muted")
        self.count.setMinimumWidth(1)
        self._folder = Path()
        tip = "Compare today's strains, and open the report"
        self.report = button("Make report", lambda: self.report_asked.emit(self._folder), tip=tip)
        self.report.setEnabled(False)
        self.edit = button(EDIT, lambda: self.edit_asked.emit(_path(self.table.selectedItems()[0])))
        self.edit.setToolTip("Of the recording that is selected")
        self.edit.setEnabled(False)
        self.table.itemSelectionChanged.connect(
            lambda: self.edit.setEnabled(bool(self.table.selectedItems()))
        )
        heading = row(label("Today", "heading"), self.count, self.edit, self.report, grow=self.count)
        self.fill(column(heading, self.table))

    def show_entries(self, entries: list[Entry]) -> None:
        kept = [entry for entry in entries if not entry.rejection]
        self.animals = {(entry.strain, entry.worm_id) for entry in kept}
        selected = [_path(item) for item in self.table.selectedItems()]
        self.table.clear()
        self.table.addTopLevelItems(items := [_item(entry) for entry in entries])
        for item in items:
            if _path(item) in selected:
                self.table.setCurrentItem(item)
        self._folder = entries[0].path.parent if entries else Path()
        self.report.setEnabled(bool(kept))
        tally = f"{len(kept)} kept, {len(entries) - len(kept)} rejected"
        self.count.setText(tally if entries else "No recordings yet")


def _path(item: QTreeWidgetItem) -> Path:
    return Path(item.data(0, Qt.ItemDataRole.UserRole))


def _item(entry: Entry) -> QTreeWidgetItem:
    verdict, _, tone = GRADES[entry.quality.grade] if entry.quality else ("Unreadable", "", Tone.BAD)
    if entry.rejection:
        verdict, tone = "Rejected", Tone.BAD
    worm = entry.worm_id or entry.path.name
    item = QTreeWidgetItem(
        [f"{entry.started:%H:%M}", verdict, entry.strain, worm, clock_time(entry.duration_s)]
    )
    item.setData(0, Qt.ItemDataRole.UserRole, entry.path)
    item.setForeground(COLUMNS.index("Verdict"), QColor(INKS[tone]))
    findings = [finding.text for finding in entry.quality.findings] if entry.quality else []
    tip = tooltip("\n".join([entry.path.name, *([entry.rejection] if entry.rejection else findings), HINT]))
    for index in range(len(COLUMNS)):
        item.setToolTip(index, tip)
    return item
