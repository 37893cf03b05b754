"""One cross-check, from the archive to its report."""

from pathlib import Path

from engine.batch import Progress
from engine.crosscheck.filing import ArchiveError, Filing
from engine.crosscheck.findings import COLUMNS, Finding, Kind
from engine.crosscheck.journal import FOLDER, open_journal
from engine.crosscheck.judging import judge
from engine.crosscheck.linking import link
from engine.crosscheck.readings import read_all
from engine.crosscheck.report import write_report
from engine.documents.tables import write_table

REPORT, FINDINGS = "report.html", "findings.csv"


def crosscheck(filing: Filing, out: Path, progress: Progress) -> list[Finding]:
    """Write the report and the table of findings in `out`. Run it again to go on after an interruption."""
    if (out / FINDINGS).resolve() == filing.archive.resolve():
        raise ArchiveError(f"The findings would overwrite {filing.archive}. Choose another folder for them.")
    with open_journal(out, progress) as journal:
        readings, unreadable = read_all(filing.photos, journal)
        findings = judge(readings, link(readings, journal))
        findings += (
            Finding(Kind.UNFIT, photo, why, "Replace it, or take it out.")
            for photo, why in unreadable.items()
        )
        findings.sort(key=lambda each: (list(Kind).index(each.kind), not each.certain, each.photo.name))
        write_report(out / FOLDER / REPORT, filing, findings, readings, journal, progress)
        write_table(out / FINDINGS, COLUMNS, (finding.cells() for finding in findings))
        (out / FOLDER / REPORT).replace(out / REPORT)
    return findings
