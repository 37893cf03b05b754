"""The command as a process of its own, with the arguments and streams that the system gives it."""

import json
import shutil
import subprocess
import sys

import pytest

from cli import wildcards
from tests.conftest import ROOT


@pytest.fixture
def process(tmp_path, monkeypatch):
    monkeypatch.setenv("RETINAID_STORE", str(tmp_path / "store.db"))
    monkeypatch.setenv("RETINAID_KEY_FILE", str(tmp_path / "key"))

    def run(*arguments, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, ROOT / "main.py", *arguments]
        return subprocess.run(command, cwd=tmp_path, timeout=300, **streams | options)

    return run


def test_brackets_in_a_name_never_give_another_file(process, retinaid, photograph, tmp_path):
    assert retinaid("enroll", "007", photograph(1), "--consent", "Agreed").code == 0
    shutil.copy(photograph(1, 1), tmp_path / "eye1.jpg")
    shutil.copy(photograph(2), tmp_path / "eye[1].jpg")
    answer = json.loads(process("verify", "007", "eye[1].jpg", "--json").stdout)
    assert (answer["source"], answer["decision"]) == ("eye[1].jpg", "no_match")


def test_arguments_and_piped_output_keep_every_sign_and_letter(process, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # What Windows gives a pipe in western Europe.
    text = "%PATH% $PATH ${PATH} Łucja 王"
    assert text.encode() in process("settings", f"operator={text}").stdout
    assert "(~/Łucja)".encode() in process("doctor", "~/Łucja").stderr


def test_a_script_whose_input_is_the_null_device_is_never_prompted(process):
    """On Windows, both streams then claim to be terminals."""
    done = process("supervisor", "set", "--json", stderr=subprocess.DEVNULL)
    assert done.returncode == 2
    assert "RETINAID_NEW_PASSPHRASE" in json.loads(done.stdout)["message"]


def test_on_windows_only_stars_and_question_marks_are_wildcards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wildcards, "sys", type("sys", (), {"platform": "win32"}))
    for name in "eye1.jpg", "eye2.jpg", "eye[1].jpg":
        (tmp_path / name).touch()
    assert wildcards.expanded(["eye?.jpg", "eye[1]*"]) == ["eye1.jpg", "eye2.jpg", "eye[1].jpg"]
    assert wildcards.expanded(["eye[2].jpg", "*.png", "camera:0"]) == ["eye[2].jpg", "*.png", "camera:0"]
