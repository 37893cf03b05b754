import numpy as np
import pytest

from engine.crosscheck.filing import ArchiveError, SubjectSource, read_filing
from engine.crosscheck.sides import side_in
from engine.documents.tables import TableError
from tests.engine.capture.writers import dicom

RIGHT = [
    "OD",
    "12_OD_v1",
    "od2",
    "P12OD",
    "1005_right",
    "RightEye",
    "353_r1",
    "Image_01R",
    "scan RE",
    "L.Kim OD",
]
LEFT = ["OS_v1", "12-os", "LEFT", "eyeLeft2", "353_l2", "IMG_20240102_L", "x_LE_1", "20240102_101010_OS_1_C2"]
NEITHER = ["photos", "Rodriguez", "color", "R0012345", "OD and OS", "01_dr", "OU", "x7Rk2Lq9Od4v", "bright"]


@pytest.mark.parametrize(("names", "side"), [(RIGHT, "right"), (LEFT, "left"), (NEITHER, "unknown")])
def test_the_usual_spellings_of_a_side(names, side):
    assert {name: side_in(name) for name in names} == dict.fromkeys(names, side)


@pytest.mark.parametrize(
    ("name", "subject", "side"),
    [
        ("R12_a", "R12", "unknown"),
        ("OS-7_OD", "OS-7", "right"),
        ("L3R", "L3", "right"),
        ("Left", "Le", "left"),
    ],
)
def test_a_subjects_id_names_no_side(name, subject, side):
    assert side_in(name, subject) == side


def filed(filing):
    return [(photo.subject, *sorted(photo.sides)) for photo in filing.photos]


def write(folder, files):
    for name, tags in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(dicom(np.zeros((8, 8, 3), np.uint8), **tags) if tags else b"")


def test_the_top_folder_is_the_subject_and_any_below_it_may_name_the_side(tmp_path):
    write(
        tmp_path, dict.fromkeys(["L1/2024/a.jpg", "L1/OD/b.jpg", "L1/OD/c_OS.jpg", "L1/a.txt", ".bin/a.jpg"])
    )

    assert filed(read_filing(tmp_path)) == [("L1",), ("L1", "right"), ("L1", "left")]


def test_a_name_and_a_tag_both_count(tmp_path):
    write(tmp_path, {"a/OD.dcm": {"ImageLaterality": "L"}, "a/x": {"Laterality": "R"}})

    assert filed(read_filing(tmp_path)) == [("a", "left", "right"), ("a", "right")]


@pytest.mark.parametrize(
    ("folders", "patients", "expected"),
    [
        ("....", "1122", "1122"),
        ("aaaa", "1122", "1122"),
        ("abab", "1122", "1122"),
        ("abcd", "1122", "1122"),
        ("aaaa", "1234", "1234"),
        ("aabbb", "11122", "aabbb"),
        ("aabb", "0000", "aabb"),
        ("aabb", "1234", "aabb"),
    ],
    ids=["loose", "a disc", "by day", "by study", "one each", "one moved", "one false id", "random ids"],
)
def test_tags_name_the_subjects_where_the_folders_do_not(tmp_path, folders, patients, expected):
    pairs = enumerate(zip(folders, patients, strict=True))
    write(tmp_path, {f"{folder}/IM{n}": {"PatientID": patient} for n, (folder, patient) in pairs})

    def subjects(*choice):
        photos = sorted(read_filing(tmp_path, *choice).photos, key=lambda photo: photo.path.name)
        return "".join(photo.subject for photo in photos)

    assert (subjects(), subjects(SubjectSource.TAGS)) == (expected, patients)
    assert subjects(SubjectSource.FOLDERS) == (patients if "." in folders else folders)


def test_a_table_gives_subjects_as_text_and_sides(tmp_path):
    (table := tmp_path / "list.csv").write_text(
        "File;Subject;Laterality\na.jpg;007;OD\nb_os.jpg;7;\nb_os.jpg;7;\nleft\\c.jpg;7;\nd.jpg;;R\n"
    )

    assert filed(read_filing(table)) == [("007", "right"), ("7", "left"), ("7", "left"), ("", "right")]


@pytest.mark.parametrize(
    ("row", "words"), [("a.jpg,1,0", "line 2 has the side '0'"), (",1,", "line 2 has no file")]
)
def test_a_row_that_cannot_be_understood_is_named(tmp_path, row, words):
    (table := tmp_path / "list.csv").write_text(f"file,subject,side\n{row}\n")

    with pytest.raises(TableError, match=words):
        read_filing(table)


@pytest.mark.parametrize(
    ("files", "words"), [([], "no photographs"), (["a.jpg"], "whose the photographs are")]
)
def test_an_archive_without_photographs_or_subjects_is_refused(tmp_path, files, words):
    write(tmp_path, dict.fromkeys(files))

    with pytest.raises(ArchiveError, match=words):
        read_filing(tmp_path)


def test_ids_that_look_the_same_in_a_table_are_one_subject(tmp_path):
    (table := tmp_path / "list.csv").write_text("file,subject\na,Zo\xeb K\nb,Zoe\u0308\xa0K\n", "utf-8")

    assert filed(read_filing(table)) == [("Zo\xeb K",)] * 2
