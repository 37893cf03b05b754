import shutil
from functools import partial

import pytest

import engine
from enrollment_db import Decision
from gui.check import hands_free
from gui.overlay.layers import Layer
from gui.station import sounds
from gui.station.sounds import play
from gui.window import DOOR


def outcomes(registry):
    return [(entry.subject, entry.outcome) for entry in registry.audit.recent_checks()[::-1]]


def let_frames_pass(operator, count=8):
    seen = []
    connection = operator.station.feed.frame_traced.connect(seen.append)
    operator.wait(lambda: len(seen) >= count)
    operator.station.feed.disconnect(connection)


@pytest.fixture
def door(start, registry, enroll, camera):
    """door(**settings) is a checkpoint with two subjects, and nobody at its camera."""
    enroll(1, name="First sample")
    enroll(2, name="Second sample")
    camera.film_nobody()

    def open_with(**settings):
        registry.settings.update(checkpoint_mode=True, station="north", **settings)
        operator = start(demo=True, camera=camera)
        operator.read("Camera ready")
        return operator

    return open_with


def test_a_door_shows_the_result_large_with_what_a_guard_needs(door, camera, photograph, heard):
    operator = door()
    operator.read("Scan your badge")
    camera.film(photograph(1, 1))
    operator.type("Subject id", "synthetic-1", enter=True)
    assert operator.decision() == "Match"
    screen = operator.screen
    operator.wait(lambda: screen.recent.places[0][1].text() == "First sample" and heard)

    assert screen is operator.window.screens[DOOR]
    assert {"north", "operator-1", "Store on this computer", "Please go in."} <= set(
        operator.words().split("\n")
    )
    assert screen.result_card.who.text() == "First sample"
    assert screen.result_card.word.font().pixelSize() > screen.result_card.width() / 10
    assert screen.photo_area.held and Layer.BRANCHES not in screen.photo_area.view.layers
    assert heard == [sounds.samples(Decision.MATCH)]
    camera.unplug()
    operator.read("No camera")


def test_sounds_differ_and_can_be_turned_off(operator, enroll, photograph, heard):
    assert len(set(map(sounds.samples, Decision))) == len(Decision)
    enroll(1)
    for probe in photograph(1, 1), photograph(2):
        operator.press("Sounds")
        operator.type("Subject id", "synthetic-1")
        operator.drop(probe)
        operator.decision()

    operator.wait(lambda: heard == [sounds.samples(Decision.NO_MATCH)])


def test_a_tune_reaches_the_sound_device(monkeypatch):
    import miniaudio

    streams, device = [], partial(miniaudio.PlaybackDevice, backends=[miniaudio.Backend.NULL])
    start = miniaudio.PlaybackDevice.start
    monkeypatch.setattr(miniaudio.PlaybackDevice, "start", lambda *a: streams.append(a[1]) or start(*a))
    monkeypatch.setattr(miniaudio, "PlaybackDevice", device)
    tune = sounds.samples(Decision.MATCH)
    play(tune)

    assert len(b"".join(streams[0])) < len(tune)


def test_without_hands_free_nobody_is_checked_unasked(door, camera, registry, photograph):
    operator = door()
    operator.press("Identify")
    camera.film(photograph(1, 1))
    let_frames_pass(operator)

    assert outcomes(registry) == []


def test_hands_free_checks_each_person_once_and_never_an_empty_camera(
    door, camera, registry, photograph, monkeypatch
):
    monkeypatch.setattr(hands_free, "GONE_SECONDS", 0.1)
    monkeypatch.setattr(hands_free, "LINGER_SECONDS", 600)
    monkeypatch.setattr("gui.check.screen.AFTER_LEAVING_MS", 1)
    operator = door(hands_free=True)
    operator.read("Look into the camera.")
    let_frames_pass(operator)
    assert outcomes(registry) == []

    camera.film(photograph(1, 1))
    assert operator.decision() == "Match"
    let_frames_pass(operator)
    camera.film_nobody()
    operator.read("Look into the camera.")
    camera.film(photograph(1, 2))
    operator.read("Already let in")
    camera.film(photograph(2, 1))
    operator.wait(lambda: operator.screen.result_card.who.text() == "Second sample")
    let_frames_pass(operator)

    assert outcomes(registry) == [("synthetic-1", "match"), ("synthetic-2", "match")]


def test_hands_free_checks_each_photograph_of_a_watched_folder(door, registry, photograph, tmp_path):
    (folder := tmp_path / "camera").mkdir()
    operator = door(hands_free=True, delete_consumed=True)
    operator.use(folder)
    operator.wait(operator.station.ready.is_set)
    for number, (probe, word) in enumerate(
        [((1, 1), "Match"), ((1, 2), "Already let in"), ((3, 0), "No match")]
    ):
        shutil.copy(photograph(*probe), folder / f"{number}.jpg")
        operator.wait(lambda word=word: operator.screen.result_card.word.text() == word)

    assert outcomes(registry) == [("synthetic-1", "match"), (None, "no_match")]
    assert not list(folder.iterdir())


def test_a_lock_is_ended_from_its_result(operator, registry, enroll, photograph):
    enroll(1)
    impostor = engine.extract_file(photograph(2))
    for _ in range(5):
        registry.checks.verify("synthetic-1", impostor)
    operator.type("Subject id", "synthetic-1")
    operator.drop(photograph(1, 1))
    operator.press("Unlock…")
    operator.press("Unlock")
    operator.read("Unlocked synthetic-1")

    assert registry.subjects.get("synthetic-1").failures == 0


def test_a_pin_and_groups_are_set_in_the_window_and_hold_at_the_door(operator, registry, enroll, photograph):
    enroll(1)
    operator.select("synthetic-1")
    operator.choose("More", "Set a PIN")
    operator.type_twice("New PIN", "4711")
    operator.read("PIN set")
    operator.go("Settings").require_pin.click()
    operator.press("Save changes")
    operator.wait(lambda: operator.station.settings.require_pin)
    operator.go("Check")
    for capture, pin, result in (1, "4712", "No match"), (2, "4711", "Match"):
        operator.type("Subject id", "synthetic-1")
        operator.drop(photograph(1, capture))
        operator.read("Type your PIN")
        operator.type("PIN", pin, enter=True)
        assert (operator.decision(), operator.screen.request.pin.text()) == (result, "")

    operator.go("Settings")
    operator.type("Groups let in here", "lab")
    operator.press("Save changes")
    operator.read("Saved the settings")
    operator.go("Check")
    operator.type("Subject id", "synthetic-1")
    operator.type("PIN", "4711")
    operator.drop(photograph(1, 3))
    assert operator.decision() == "Denied"
