"""The light and the dark look."""

import math
from enum import StrEnum
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtWidgets import QApplication

# These four read well on both backgrounds, and on a grey picture.
BLUE, GREEN, AMBER, RED = "#2574d8", "#1fa35c", "#e08a00", "#d63232"


LINE_BLUE, TEXT_RED = "#3d8ff0", "#e5534b"  # for thin strokes, which need more light on a dark ground


class Theme(StrEnum):
    SYSTEM = "System"
    LIGHT = "Light"
    DARK = "Dark"


class Tone(StrEnum):
    PLAIN = "plain"
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"


class Colours(NamedTuple):
    window: str
    card: str
    field: str
    button: str
    line: str
    text: str
    muted: str
    good: str
    warning: str
    bad: str


LIGHT = Colours(
    window="#eceff3", card="#ffffff", field="#ffffff", button="#f3f5f8", line="#c9d0d9",
    text="#1b2129", muted="#5c6673", good="#12713d", warning="#8f5400", bad="#b91c1c",
)  # fmt: skip
DARK = Colours(
    window="#16191e", card="#21252c", field="#2d333c", button="#363d48", line="#414955",
    text="#e7eaee", muted="#9ba5b2", good="#5fd492", warning="#f5b84f", bad="#ff8b84",
)  # fmt: skip


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(app: QApplication, theme: str) -> None:
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if theme == Theme.DARK or (theme == Theme.SYSTEM and system_is_dark) else LIGHT
    app.setPalette(_palette(chosen))
    app.setStyleSheet(_style_sheet(chosen))


def icon() -> QIcon:
    """A worm on a blue plate."""
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(BLUE))
        painter.drawEllipse(picture.rect())
        painter.setPen(QPen(QColor("white"), 7, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline([QPointF(12 + x, 32 - 9 * math.sin(x * math.tau / 40)) for x in range(41)])
    return QIcon(picture)


def _palette(c: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.button), QColor(c.window))
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (c.field, (role.Base,)),
        (c.card, (role.AlternateBase, role.ToolTipBase)),
        (f"#a0{c.muted[1:]}", (role.PlaceholderText,)),
        (BLUE, (role.Highlight, role.Accent)),
        ("white", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.muted))
    return palette


def _style_sheet(c: Colours) -> str:
    tones = "".join(
        f'QLabel[tone="{tone}"] {{ color: {text}; }}'
        f'#banner[tone="{tone}"] {{ background: #26{edge[1:]}; border-left-color: {edge}; }}'
        for tone, text, edge in (("good", c.good, GREEN), ("warning", c.warning, AMBER), ("bad", c.bad, RED))
    )
    return f"""
        #card, #banner {{ background: {c.card}; border-radius: 6px; }}
        #banner {{ border-left: 5px solid {BLUE}; border-radius: 0; }}
        #header {{ background: {c.card}; border-bottom: 1px solid {c.line}; }}
        #toast {{ background: {c.card}; border: 2px solid {BLUE}; border-radius: 6px; }}
        #toast[tone="bad"] {{ border-color: {RED}; }}
        #title {{ font-size: 22px; font-weight: 600; }}
        #headline {{ font-size: 15px; font-weight: 600; }}
        #heading, #current {{ font-weight: 600; }}
        #muted {{ color: {c.muted}; }}
        QPushButton, QToolButton#pad {{
            background: {c.button}; border: 1px solid {c.line}; border-radius: 4px; padding: 4px 9px;
        }}
        QPushButton:hover, QPushButton:focus, QToolButton#pad:hover {{ border-color: {BLUE}; }}
        QPushButton:pressed, QToolButton#pad:pressed {{ background: {c.line}; }}
        QPushButton:checked {{ background: #40{BLUE[1:]}; border-color: {BLUE}; }}
        QPushButton#primary, QPushButton#stop {{
            color: white; font-weight: 600; border: 2px solid transparent; padding: 6px 18px;
        }}
        QPushButton#primary {{ background: {BLUE}; }}
        QPushButton#stop {{ background: {RED}; padding: 6px 30px; }}
        QPushButton#primary:hover, QPushButton#primary:focus, QPushButton#stop:hover {{
            border-color: {c.text};
        }}
        QPushButton:disabled, QPushButton#primary:disabled {{ color: {c.muted}; background: {c.window}; }}
        QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked {{
            background: {c.field}; border: 1px solid {c.muted}; width: 12px; height: 12px;
        }}
        QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
        QTabBar::tab {{ padding: 9px 18px; color: {c.muted}; border-bottom: 3px solid transparent; }}
        QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {BLUE}; }}
        QProgressBar {{ background: {c.line}; border: none; border-radius: 4px; max-height: 8px; }}
        QProgressBar::chunk {{ background: {BLUE}; border-radius: 4px; }}
        QScrollArea, QScrollArea > QWidget > #scrolled, QGraphicsView {{ background: transparent; }}
        QSplitter::handle {{ background: transparent; }}
        {tones}
    """
