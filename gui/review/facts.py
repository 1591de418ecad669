"""A recording's verdict, details and events."""

from datetime import datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from gui.theme import TEXT_RED
from gui.widgets.findings import Findings
from gui.widgets.parts import Card, column, label, tooltip
from gui.wording import clock_time, detail_name, for_window
from tracker.bench.review.playback import Playback


class Facts(Card):
    picked = Signal(float)  # an event's time

    def __init__(self) -> None:
        super().__init__()
        self.findings, self.details = Findings(), label(wrap=True)
        self.details.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._events_heading = label(style="heading")
        self.events = QListWidget()
        self.events.setWordWrap(True)
        self.events.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.events.setSpacing(3)
        self.events.setFrameShape(QFrame.Shape.NoFrame)
        self.events.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.events.itemClicked.connect(lambda item: self.picked.emit(item.data(Qt.ItemDataRole.UserRole)))
        layout = column(self.findings, self.details, self._events_heading, self.events, grow=self.events)
        layout.setSpacing(12)
        self.fill(layout)

    def show_details(self, playback: Playback) -> None:
        metadata = playback.recording.metadata
        details = {
            "started": f"{datetime.fromisoformat(metadata['start_time']):%Y-%m-%d %H:%M}",
            "frames": f"{len(playback.recording):,} at {metadata['rate_hz']:g} a second",
            **playback.details,
        }
        lines = (f"{detail_name(key)}: {text}" for key, text in details.items() if text)
        self.details.setText("\n".join(lines))

    def load(self, playback: Playback) -> None:
        self.show_details(playback)
        events = playback.recording.events
        self._events_heading.setText("Events" if events else "No events")
        self.events.clear()
        for event in events:
            message = for_window(event.message)
            item = QListWidgetItem(f"{clock_time(event.time_s)}  {event.kind}: {message}", self.events)
            item.setData(Qt.ItemDataRole.UserRole, event.time_s)
            item.setToolTip(tooltip(message))
            if event.is_fault:
                item.setForeground(QColor(TEXT_RED))
