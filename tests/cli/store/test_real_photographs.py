"""From enrollment to result on real eyes, each command in a new process."""

import json
import subprocess
import sys

from engine.documents.tables import read_table, write_table
from tests.conftest import ROOT


def process(*arguments):
    command = [sys.executable, "-X", "importtime", ROOT / "main.py", *arguments, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "PySide6" not in done.stderr
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def eyes_of(folder):
    return {row.path("file"): row["eye_id"] for row in read_table(folder / "labels.csv", ("file", "eye_id"))}


def test_with_one_capture_enrolled_every_other_ridb_capture_is_recognized(real_data, tmp_path, retinaid):
    eyes = dict(sorted(eyes_of(real_data / "identity" / "ridb").items()))
    first = {eye: file for file, eye in reversed(eyes.items())}
    probes = {file: eye for file, eye in eyes.items() if file != first[eye]}
    strangers = list(eyes_of(real_data / "identity" / "grape"))[::26]
    someone_else = dict(zip(first, [*list(first)[1:], next(iter(first))], strict=True))
    write_table(
        tmp_path / "first.csv", ("file", "subject"), ((str(file), eye) for eye, file in first.items())
    )

    assert process("enroll", "--csv", tmp_path / "first.csv", "--consent", "Public data set")[0] == 0

    code, records = process("identify", *probes, *strangers)
    assert [record["subject"] for record in records] == [*probes.values(), *[None] * len(strangers)]
    assert (code, any(record["replay"] for record in records)) == (1, False)

    file, eye = next(iter(probes.items()))
    assert [process("verify", claim, file)[0] for claim in (eye, someone_else[eye])] == [0, 1]
    retinaid("unlock", someone_else[eye])
    # A process for each of the other claims would take minutes. These open the store anew all the same.
    for file, eye in probes.items():
        assert [retinaid("verify", claim, file).code for claim in (eye, someone_else[eye])] == [0, 1], file
