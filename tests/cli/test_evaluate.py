import csv
import html
import json
import re
import shutil
import sys

import cv2

# Windows allows no angle brackets in a name.
HOSTILE_NAME = "=&lt;img src=x.jpg" if sys.platform == "win32" else "=<img src=x onerror=alert(1)>.jpg"


def evaluated(retinaid, tmp_path, rows):
    with (tmp_path / "labels.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("file", "eye_id"), *rows])
    return retinaid("evaluate", tmp_path / "labels.csv", "--out", tmp_path / "out", "--json")


def scores(tmp_path):
    with (tmp_path / "out" / "scores.csv").open() as stream:
        return list(csv.DictReader(stream))


def test_every_pair_is_scored_once_and_decided_as_compare_would(retinaid, photograph, tmp_path):
    run = evaluated(
        retinaid, tmp_path, [(photograph(eye, n), f"00{eye}") for eye in (1, 2, 3) for n in (0, 1)]
    )
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert (run.code, run.records) == (0, [summary])
    counts = {"images": 6, "genuine_pairs": 3, "impostor_pairs": 12, "unfit_to_enroll": 0}
    errors = ("false_matches", "false_non_matches", "eer", "fnmr_at_fmr_1e-4", "fnmr_at_no_false_match")
    assert summary == summary | counts | dict.fromkeys(errors, 0)
    assert min(summary[name] for name in ("extract_ms", "genuine_ms", "impostor_ms")) > 0
    rows = scores(tmp_path)
    assert len({frozenset((row["probe"], row["reference"])) for row in rows}) == len(rows) == 15
    for row in rows[:3]:
        (record,) = retinaid("compare", row["probe"], row["reference"], "--json").records
        assert [str(record[name]) for name in ("score", "fmr", "decision")] == list(row.values())[2:]
    assert "Rank 1: 100%" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_wrong_labels_show_as_errors_and_names_stay_text(retinaid, photograph, tmp_path):
    shutil.copy(photograph(1), tmp_path / HOSTILE_NAME)
    run = evaluated(retinaid, tmp_path, [(HOSTILE_NAME, "a"), (photograph(1, 1), "b"), (photograph(3), "b")])
    assert (run.records[0]["false_matches"], run.records[0]["false_non_matches"]) == (1, 1)
    assert scores(tmp_path)[0]["probe"] == f"'{HOSTILE_NAME}"
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert report.count("(an error)") == 2
    assert html.escape(HOSTILE_NAME[:11]) in report
    assert set(re.findall(r'<[^>]* (?:src|href)="?(.{5})', report)) == {"data:"}


def test_retakes_are_counted_apart_from_false_non_matches(retinaid, photograph, tmp_path):
    cv2.imwrite(tmp_path / "dark.jpg", cv2.imread(photograph(1)) * 0)
    one_label = [photograph(1), photograph(1, 1), photograph(3), "dark.jpg"]
    run = evaluated(retinaid, tmp_path, [*((file, "a") for file in one_label), (photograph(1, 2), "b")])

    counts = {"genuine_pairs": 6, "genuine_retakes": 3, "false_non_matches": 5}
    counts |= {"impostor_pairs": 4, "impostor_retakes": 1, "false_matches": 2}
    rates = {"ftar": 3 / 6, "fnmr": 2 / 3, "frr": 5 / 6, "fmr": 2 / 3, "far": 2 / 4}
    assert run.records[0] == run.records[0] | counts | rates
    assert "<b>83.3%</b>, 5 of 6" in (tmp_path / "out" / "report.html").read_text("utf-8")
    said = retinaid("evaluate", tmp_path / "labels.csv", "--out", tmp_path / "out").out
    assert "2 of 3 decided genuine pairs (FNMR 66.7%)" in said


def test_bad_rows_are_reported_and_the_rest_are_scored(retinaid, photograph, tmp_path):
    rows = [("missing.jpg", "a"), (photograph(1), "a"), (photograph(2), ""), (photograph(3), "b")]
    run = evaluated(retinaid, tmp_path, rows)
    summary = run.records[-1]
    assert (run.code, summary["images"], summary["left_out"], summary["eer"]) == (2, 2, 2, None)
    assert "missing.jpg" in run.err
    assert "line 4 has no eye_id" in run.err
    assert "missing.jpg" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_set_with_no_impostor_pair_is_reported(retinaid, photograph, tmp_path):
    run = evaluated(retinaid, tmp_path, [(photograph(1), "a"), (photograph(1, 1), "a")])
    assert (run.code, run.records[0]["impostor_pairs"], run.records[0]["impostor_ms"]) == (0, 0, None)


def test_one_photograph_is_too_few(retinaid, photograph, tmp_path):
    run = evaluated(retinaid, tmp_path, [(photograph(1), "a")])
    assert run.code == 2
    assert "fewer than two" in run.err


def test_a_clean_real_set_has_no_errors(retinaid, real_data, tmp_path):
    run = retinaid("evaluate", real_data / "identity" / "ridb" / "labels.csv", "--out", tmp_path, "--json")
    (summary,) = run.records
    assert summary["genuine_pairs"] > 0
    assert (summary["false_matches"], summary["false_non_matches"], summary["eer"]) == (0, 0, 0)
