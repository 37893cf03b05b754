"""How an archive is filed: each photograph's subject and side, from folders, a CSV or DICOM tags."""

import os
import unicodedata
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path, PurePath

from engine.batch import in_order
from engine.capture.files import find_photographs, is_photograph
from engine.capture.photograph import Side
from engine.crosscheck.sides import side_in
from engine.crosscheck.tags import overrule_folders, read_tags
from engine.documents.tables import Row, TableError, read_table
from engine.errors import RetinaIDError

SIDE_COLUMNS = ("side", "eye", "laterality")
NO_SIDE = ("", "unknown", "u", "na", "n/a", "-", "?")


class ArchiveError(RetinaIDError):
    """An archive cannot be cross-checked."""

    reason = "bad_archive"


class SubjectSource(StrEnum):
    """Where the subjects' ids are."""

    FOLDERS = "folders"
    TAGS = "tags"


@dataclass(frozen=True)
class FiledPhoto:
    path: Path
    name: str
    """The path within the archive, or as the CSV has it."""
    subject: str
    """Empty if it is filed under nobody."""
    sides: frozenset[Side]
    """What its name, its row and its tag say. Both sides, if they disagree."""


@dataclass(frozen=True)
class Filing:
    archive: Path
    photos: list[FiledPhoto]
    basis: str
    """Where the subjects came from, in words."""

    def summary(self, findings: int) -> str:
        subjects = {photo.subject for photo in self.photos} - {""}
        counts = {"Photographs": len(self.photos), f"Subjects, from {self.basis}": len(subjects)}
        return " ".join(f"{name}: {count:,}." for name, count in (counts | {"Findings": findings}).items())


def read_filing(archive: Path, subjects: SubjectSource | None = None) -> Filing:
    """`archive` is a folder or a CSV file. By default, tags replace only folders that are not by patient."""
    if not archive.exists():
        raise ArchiveError(f"{archive} does not exist. Choose a folder of photographs, or a CSV file.")
    if is_photograph(archive):
        raise ArchiveError(f"{archive} is one photograph. Choose the archive's folder, or a CSV file.")
    listed = _in_folders(archive) if archive.is_dir() else _in_table(archive)
    if not listed:
        raise ArchiveError(f"{archive} holds no photographs.")
    tags = list(in_order(read_tags, (photo.path for photo in listed)))
    pairs = [(photo.subject, patient) for photo, (patient, _) in zip(listed, tags, strict=True) if patient]
    by_tags = subjects is SubjectSource.TAGS or (
        subjects is None and archive.is_dir() and overrule_folders(pairs)
    )
    photos = [
        replace(
            photo,
            subject=(patient or photo.subject) if by_tags else (photo.subject or patient),
            sides=(photo.sides | {side}) - {Side.UNKNOWN},
        )
        for photo, (patient, side) in zip(listed, tags, strict=True)
    ]
    if not any(photo.subject for photo in photos):
        raise ArchiveError(
            f"Nothing in {archive} says whose the photographs are. Give each subject a subfolder, or list "
            "them in a CSV file with the columns file and subject."
        )
    given = "subfolders" if archive.is_dir() else "the CSV file"
    return Filing(
        archive, photos, "DICOM tags" if by_tags or not any(each.subject for each in listed) else given
    )


def _in_folders(folder: Path) -> list[FiledPhoto]:
    photos = []
    for path in find_photographs(folder):
        if path == folder:
            raise ArchiveError(f"{folder} cannot be listed. Check that you may read it.")
        within = path.relative_to(folder)
        is_loose = len(within.parts) < 2 and not os.path.isdir(path)  # noqa: PTH112 (Path's can raise)
        subject = "" if is_loose else within.parts[0]
        side = _side_in_path(within.relative_to(subject), subject)
        photos.append(FiledPhoto(path, str(within), subject, frozenset([side])))
    return photos


def _in_table(table: Path) -> list[FiledPhoto]:
    photos = {}
    for row in read_table(table, ("file", "subject"), SIDE_COLUMNS):
        if not row["file"]:
            raise TableError(f"{table} line {row.line} has no file.")
        path, side = row.path("file"), _side_in_row(table, row)
        subject = " ".join(unicodedata.normalize("NFC", row["subject"]).split())
        named = _side_in_path(PurePath(*PurePath(row["file"].replace("\\", "/")).parts[-2:]), subject)
        photo = FiledPhoto(path, row["file"], subject, frozenset([side, named]))
        photos[path, subject, side] = photo  # A row that is merely repeated says nothing new.
    return list(photos.values())


def _side_in_row(table: Path, row: Row) -> Side:
    """A column named `eye` may hold other things, such as ids."""
    for column in SIDE_COLUMNS:
        if (side := side_in(row[column], row["subject"] if column == "eye" else "")) is not Side.UNKNOWN:
            return side
        if column != "eye" and row[column].lower() not in NO_SIDE:
            raise TableError(
                f"{table} line {row.line} has the {column} '{row[column]}'. Write left or right."
            )
    return Side.UNKNOWN


def _side_in_path(path: PurePath, subject: str) -> Side:
    """The file's name, or else the nearest folder's, as in 0042/OD/1.jpg."""
    sides = (side_in(name, subject) for name in (path.stem, *path.parts[-2::-1]))
    return next((side for side in sides if side is not Side.UNKNOWN), Side.UNKNOWN)
