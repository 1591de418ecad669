"""The verdict on a recording, line by line."""

from PySide6.QtWidgets import QWidget

from gui.theme import Tone
from gui.widgets.parts import column, label, say
from gui.wording import GRADES
from tracker.bench.quality import Grade, Quality


class Findings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.headline = label(style="headline")
        self.lines = {grade: label(wrap=True) for grade in sorted(Grade, reverse=True)}
        self.rejection = label(wrap=True)
        layout = column(self.headline, self.rejection, *self.lines.values())
        layout.setSpacing(2)
        self.setLayout(layout)

    def show_quality(self, quality: Quality, rejection: str | None) -> None:
        name, _, tone = GRADES[quality.grade]
        say(self.headline, *(("Rejected", Tone.BAD) if rejection else (f"{name} recording", tone)))
        self.rejection.setText((rejection or "")[:200])
        self.rejection.setVisible(bool(rejection))
        for grade, line in self.lines.items():
            _, mark, tone = GRADES[grade]
            texts = [f"{mark}  {finding.text}" for finding in quality.findings if finding.grade is grade]
            say(line, "\n".join(texts), Tone.PLAIN if grade is Grade.GOOD else tone)
            line.setVisible(bool(texts))
