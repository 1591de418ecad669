"""The day's recordings."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from gui.theme import AMBER, GREEN, TEXT_RED, Tone
from gui.widgets.parts import Card, button, column, label, row, tooltip
from gui.wording import GRADES, clock_time
from tracker.bench.daybook import Entry

COLUMNS = ("Time", "Verdict", "Strain", "Worm", "Length")
HINT = "Double-click to review."
INKS = {Tone.GOOD: GREEN, Tone.WARNING: AMBER, Tone.BAD: TEXT_RED}


class DayList(Card):
    chosen = Signal(Path)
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
        self.table.itemActivated.connect(
            lambda item: self.chosen.emit(item.data(0, Qt.ItemDataRole.UserRole))
        )
        self.count = label(style="muted")
        self.count.setMinimumWidth(1)
        self._folder = Path()
        tip = "Compare today's strains, and open the report"
        self.report = button("Make report", lambda: self.report_asked.emit(self._folder), tip=tip)
        self.report.setEnabled(False)
        self.fill(column(row(label("Today", "heading"), None, self.count, self.report), self.table))

    def show_entries(self, entries: list[tuple[Entry, str | None]]) -> None:
        self.animals = {(entry.strain, entry.worm_id) for entry, rejection in entries if not rejection}
        self.table.clear()
        self.table.addTopLevelItems([_item(*entry) for entry in entries])
        rejected = sum(rejection is not None for _, rejection in entries)
        tally = f"{len(entries) - rejected} kept, {rejected} rejected"
        self._folder = entries[0][0].path.parent if entries else Path()
        self.report.setEnabled(len(entries) > rejected)
        self.count.setText(tally if entries else "No recordings yet")


def _item(entry: Entry, rejection: str | None) -> QTreeWidgetItem:
    verdict, _, tone = GRADES[entry.quality.grade] if entry.quality else ("Unreadable", "", Tone.BAD)
    if rejection:
        verdict, tone = "Rejected", Tone.BAD
    worm = entry.worm_id or entry.path.name
    item = QTreeWidgetItem(
        [f"{entry.started:%H:%M}", verdict, entry.strain, worm, clock_time(entry.duration_s)]
    )
    item.setData(0, Qt.ItemDataRole.UserRole, entry.path)
    item.setForeground(COLUMNS.index("Verdict"), QColor(INKS[tone]))
    findings = [finding.text for finding in entry.quality.findings] if entry.quality else []
    for index in range(len(COLUMNS)):
        item.setToolTip(
            index, tooltip("\n".join([entry.path.name, *([rejection] if rejection else findings), HINT]))
        )
    return item
