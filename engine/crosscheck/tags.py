"""What DICOM tags say of a photograph's filing, and whether they or the folders name the subjects."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from engine.capture.files import DICOM, START_BYTES
from engine.capture.photograph import Side


def read_tags(path: Path) -> tuple[str, Side]:
    """The patient's id and the laterality. Whatever is wrong with a file is reported when it is read."""
    with contextlib.suppress(Exception):
        if path.is_file():
            with path.open("rb") as stream:
                if DICOM.match(stream.read(START_BYTES)):
                    from pydicom import dcmread

                    from engine.capture.dicom import SIDES

                    stream.seek(0)
                    tags = dcmread(stream, stop_before_pixels=True, force=True)
                    laterality = tags.get("ImageLaterality") or tags.get("Laterality")
                    side = SIDES.get(str(laterality).upper(), Side.UNKNOWN)
                    return str(tags.get("PatientID") or "").strip(), side
    return "", Side.UNKNOWN


def overrule_folders(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the folders are evidently not by patient, given each file's folder and patient id.

    Anonymized files may all have one id, or each its own. Then the ids are no filing.
    """
    folders, patients = Counter(folder for folder, _ in pairs), Counter(patient for _, patient in pairs)
    together = Counter(pairs)
    agreeing = sum(2 * together[pair] > max(folders[pair[0]], patients[pair[1]]) for pair in pairs)
    return (
        2 * agreeing < len(pairs) and len(patients) > 1 and (len(patients) < len(pairs) or len(folders) == 1)
    )
