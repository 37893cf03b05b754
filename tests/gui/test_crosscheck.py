import cv2
import pytest

from tests.engine.capture.writers import dicom
from tests.engine.crosscheck.archives import Archive


@pytest.fixture
def archive(tmp_path, photograph, operator, will_choose):
    archive = Archive(tmp_path, photograph)
    will_choose(archive.folder, archive.out)
    operator.go("Cross-check")
    return archive


def test_the_findings_are_stepped_through(operator, archive, registry):
    archive.file(a="1R0 1R1", b="2R0 1R2").path("b/bad.jpg").write_text("not a photograph")
    revision, pair = registry.revision(), operator.screen.pair

    operator.press("Choose a folder…")
    operator.read("What to do: Move it to subject a.")
    operator.wait(lambda: all(view.picture for view in pair.views))
    assert pair.evidence.agreeing.mean() > 0.5
    operator.press("Next finding")
    operator.read("2 of 2")

    assert operator.column(0) == ["Misfiled", "Unfit"]
    assert not any(view.picture for view in pair.views)
    assert ((archive.out / "report.html").exists(), registry.revision()) == (True, revision)


def test_a_stopped_run_goes_on(operator, archive):
    archive.file(a="1R0 1R1", b="2R0")

    operator.press("Choose a folder…")
    operator.screen.stop.click()
    operator.read("Stopped.")
    operator.press("Go on")

    operator.read("Findings: 0.")


def test_an_archive_that_cannot_be_checked_says_why(operator, archive):
    archive.folder.mkdir()

    operator.press("Choose a folder…")

    operator.read("holds no photographs")


def test_a_dropped_folder_is_checked_by_the_chosen_source_of_subjects(
    operator, will_choose, photograph, tmp_path
):
    for folder, capture in ("monday", 0), ("tuesday", 1):
        (tmp_path / "days" / folder).mkdir(parents=True)
        data = dicom(cv2.imread(photograph(1, capture)), PatientID="7")
        (tmp_path / "days" / folder / "eye.dcm").write_bytes(data)
    will_choose(tmp_path / "out", tmp_path / "out")
    operator.go("Cross-check")

    for source, summary in (
        ("folders", "subfolders: 2. Findings: 1."),
        ("tags", "DICOM tags: 1. Findings: 0."),
    ):
        operator.pick("Where the subjects' ids are", source)
        operator.drop(tmp_path / "days")
        operator.read(summary)
