"""The light and dark themes: colors, font and icons."""

import functools
from enum import StrEnum
from pathlib import Path
from string import Template

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

ASSETS = Path(__file__).parent.parent / "assets"


class Theme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


class Tone(StrEnum):
    """What a color says. A word and a shape always say it too."""

    PLAIN = "text"
    MUTED = "muted"
    GOOD = "good"
    BAD = "bad"
    WARN = "warn"
    INFO = "info"
    ON_COLOR = "on_color"


# Each color in the light and in the dark theme.
COLORS = {
    "page": ("#f3f5f8", "#11161c"),
    "surface": ("#ffffff", "#1a212a"),
    "field": ("#ffffff", "#131920"),
    "hover": ("#edf0f4", "#232c37"),
    "selected": ("#dff2f5", "#153a44"),
    "border": ("#dde2e8", "#2b3541"),
    "edge": ("#c2cad4", "#415060"),
    "text": ("#16202a", "#e8edf2"),
    "muted": ("#53606e", "#9facba"),
    "faint": ("#6f7c8a", "#7d8b99"),
    "accent": ("#0b7285", "#0c7d92"),
    "accent_hover": ("#095f6f", "#0b7285"),
    "link": ("#0a6879", "#5fd3e6"),
    "good": ("#136c36", "#5bdb8d"),
    "good_fill": ("#e3f6ea", "#12301f"),
    "bad": ("#b42020", "#ff8f8f"),
    "bad_fill": ("#fdeaea", "#3a1a1d"),
    "warn": ("#8a5300", "#f7c55c"),
    "warn_fill": ("#fff4d9", "#352a12"),
    "info": ("#1d57b0", "#8ab8ff"),
    "info_fill": ("#e7f0fe", "#172942"),
    # A door's result is white on a full color, in both themes.
    "on_color": ("#ffffff", "#ffffff"),
    "good_full": ("#13753a", "#13753a"),
    "bad_full": ("#bb2020", "#bb2020"),
    "warn_full": ("#a05e00", "#a05e00"),
    "info_full": ("#1d57b0", "#1d57b0"),
}
PALETTE = {
    "page": [QPalette.ColorRole.Window],
    "surface": [QPalette.ColorRole.Base, QPalette.ColorRole.Button],
    "hover": [QPalette.ColorRole.AlternateBase],
    "text": [QPalette.ColorRole.Text, QPalette.ColorRole.WindowText, QPalette.ColorRole.ButtonText],
    "faint": [QPalette.ColorRole.PlaceholderText],
    "accent": [QPalette.ColorRole.Highlight],
}
RESTYLE_MS = 40
"""Between the hidden parts that take a new theme, so that the window answers meanwhile."""
ICON_PIXELS = 96
"""Several times the size at which one is shown, so that it is sharp on a scaled display."""


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "retinaid", "window")


def chosen_theme() -> Theme:
    saved = preferences().value("theme")
    return next((theme for theme in Theme if theme == saved), Theme.SYSTEM)


def choose_theme(theme: Theme) -> None:
    preferences().setValue("theme", theme.value)
    apply_theme(theme)


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    follows_dark = theme is Theme.SYSTEM and application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colors = {name: pair[theme is Theme.DARK or follows_dark] for name, pair in COLORS.items()}
    palette = QPalette(QColor(colors["surface"]))
    for name, roles in PALETTE.items():
        for role in roles:
            palette.setColor(role, QColor(colors[name]))
    application.setPalette(palette)
    themed = [widget for widget in application.allWidgets() if widget.property("themed")]
    for widget in filter(QWidget.isVisible, themed):
        apply_to(widget)
    for turn, widget in enumerate((each for each in themed if not each.isVisible()), 1):
        QTimer.singleShot(turn * RESTYLE_MS, widget, functools.partial(apply_to, widget))


def apply_to(widget: QWidget) -> None:
    """Style a dialog or a part of the window, and all that is in it, now and whenever the theme changes.

    One style sheet on the window would do the same, and stall it while every hidden screen changed too.
    """
    colors = {name: color(name).name() for name in COLORS}
    sheet = Template((ASSETS / "style.qss").read_text("utf-8"))
    widget.setProperty("themed", True)
    widget.setStyleSheet(sheet.substitute(colors, icons=(ASSETS / "icons").as_posix()))


def set_up(application: QApplication) -> None:
    """Give a new application its style, font, icon and theme."""
    application.setStyle("Fusion")
    for file in (ASSETS / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    font = QFont("Inter")
    font.setPixelSize(14)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    application.setFont(font)
    application.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(chosen_theme()))
    apply_theme(chosen_theme())


def color(name: str) -> QColor:
    """A color of the theme in force."""
    return QColor(COLORS[name][QApplication.palette().window().color().lightness() < 128])


def icon_drawing(name: str, ink: QColor) -> QSvgRenderer:
    source = (ASSETS / "icons" / f"{name}.svg").read_bytes()
    return QSvgRenderer(source.replace(b"currentColor", ink.name().encode()))


@functools.cache
def icon(name: str) -> QIcon:
    """An icon for a button, in a gray that shows in both themes."""
    pixmap = QPixmap(ICON_PIXELS, ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        icon_drawing(name, QColor(COLORS["faint"][1])).render(painter)
    return QIcon(pixmap)
