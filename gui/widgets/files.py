"""The system's file dialogs."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.capture.files import SUFFIXES

ALL_FILES = "All files (*)"
PHOTOGRAPHS = f"Photographs ({' '.join(f'*{suffix}' for suffix in sorted(SUFFIXES))})"
TABLES = "CSV files (*.csv)"


def choose_photographs(parent: QWidget, *, several: bool) -> list[Path]:
    if several:
        names, _ = QFileDialog.getOpenFileNames(
            parent, "Add photographs", filter=f"{PHOTOGRAPHS};;{ALL_FILES}"
        )
        return [Path(name) for name in names]
    return [path] if (path := choose_file(parent, "Open a photograph", PHOTOGRAPHS)) else []


def choose_file(parent: QWidget | None, title: str, kind: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, filter=f"{kind};;{ALL_FILES}")
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_destination(parent: QWidget, title: str, suggestion: str) -> Path | None:
    """The suggestion's suffix is added to a name typed without one. It asks before replacing a file."""
    suffix = Path(suggestion).suffix[1:]
    dialog = QFileDialog(parent, title, filter=f"{suffix.upper()} files (*.{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggestion)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
