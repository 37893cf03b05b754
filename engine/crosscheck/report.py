"""report.html: each finding with its pictures, in one file."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from engine import Probe, passing_score
from engine.arrays import Bytes
from engine.batch import Progress, in_order
from engine.crosscheck.filing import FiledPhoto, Filing
from engine.crosscheck.findings import Finding
from engine.crosscheck.journal import Journal
from engine.crosscheck.readings import PICTURE_SIDE, Reading, picture_of
from engine.documents.pages import picture_address, write_page
from engine.evidence import aligned

MANY_FINDINGS = 500
"""Beyond this, pictures are halved, so that a browser can still open the report."""


def write_report(
    file: Path,
    filing: Filing,
    findings: Sequence[Finding],
    readings: Sequence[Reading],
    journal: Journal,
    progress: Progress,
) -> None:
    read = {reading.photo: reading for reading in readings}
    side = PICTURE_SIDE // (2 if len(findings) > MANY_FINDINGS else 1)

    def picture(photo: FiledPhoto) -> Bytes:
        whole = picture_of(read[photo], journal)
        return np.asarray(cv2.resize(whole, (side, side), interpolation=cv2.INTER_AREA), np.uint8)

    def illustrate(finding: Finding) -> tuple[Finding, list[tuple[FiledPhoto, str, bool]]]:
        """The file as it is, and the other laid on it. Two different eyes have no alignment to show."""
        photo, other = finding.photo, finding.other
        pictures = [(photo, picture(photo), False)] if photo in read else []
        if other:
            comparison = Probe(read[other].template).compare(read[photo].template)
            alignment = comparison.alignment if comparison.score >= passing_score() else None
            pictures.append(
                (other, aligned(picture(other), alignment) if alignment else picture(other), bool(alignment))
            )
        return finding, [(shown, picture_address(pixels), moved) for shown, pixels, moved in pictures]

    with closing(in_order(illustrate, findings)) as illustrated:
        write_page(
            file,
            Path(__file__).with_name("report.html"),
            archive=filing.archive.resolve(),
            filing=filing,
            counts=Counter(finding.kind for finding in findings),
            uncertain=sum(not finding.certain for finding in findings),
            findings=progress(illustrated, "Writing the report", len(findings)),
        )
