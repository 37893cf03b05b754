import shutil
from collections import Counter

import pytest

from engine.crosscheck.filing import ArchiveError
from engine.crosscheck.journal import FOLDER
from tests.engine.crosscheck.archives import Archive


@pytest.fixture
def archive(tmp_path, photograph):
    return Archive(tmp_path, photograph).file(a="1R0 1R1", b="2R0 2R1 1R2")


def interrupt(archive, step, after):
    def progress(items, description, total):
        for done, item in enumerate(items):
            if (description, done) == (step, after):
                raise KeyboardInterrupt
            yield item

    with pytest.raises(KeyboardInterrupt):
        archive.check(progress)


def work_left(archive):
    totals = Counter()

    def progress(items, description, total):
        totals[description] = total
        return iter(items)

    findings = archive.check(progress)
    return totals["Reading"], totals["Comparing"], [each.photo.path.stem for each in findings]


@pytest.mark.parametrize(("step", "reading", "comparing"), [("Reading", 2, 5), ("Comparing", 0, 2)])
def test_an_interrupted_run_goes_on_and_then_leaves_no_templates(archive, step, reading, comparing):
    interrupt(archive, step, 3)

    assert work_left(archive) == (reading, comparing, ["OD_1R2"])
    assert sorted(file.name for file in archive.out.iterdir()) == ["findings.csv", "report.html"]


def test_a_run_that_was_cut_off_within_a_write_loses_only_that(archive):
    interrupt(archive, "Reading", 3)
    journal = archive.out / FOLDER / "journal"
    journal.write_bytes(journal.read_bytes()[:-500])

    assert work_left(archive) == (3, 5, ["OD_1R2"])


def test_a_file_that_changed_meanwhile_is_read_and_compared_again(archive):
    interrupt(archive, "Writing the report", 0)
    shutil.copy(archive.shot("2R2"), archive.folder / "b" / "OD_1R2.jpg")

    assert work_left(archive) == (1, 5, [])


def test_two_runs_cannot_share_a_folder(archive):
    def progress(items, description, total):
        with pytest.raises(ArchiveError, match="Another cross-check"):
            archive.check()
        return iter(items)

    assert len(archive.check(progress)) == 1
