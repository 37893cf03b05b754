import threading
import time
from dataclasses import replace

import pytest

import engine
from engine.capture.photograph import Photograph
from engine.capture.sources import Frame, Kind, Source
from enrollment_db import AuditFilter
from enrollment_db.checking import comparing
from enrollment_db.store import used
from enrollment_db.support import clock
from tests.enrollment_db.eyes import (
    CONSENT,
    ONE,
    ONE_LEFT,
    PASSPHRASE,
    STRANGER_LEFT,
    TWO,
    TWO_LEFT,
    blank,
    pixels,
    resaved,
    seen,
    turned,
)


class Scripted(Source):
    def __init__(self, kind, *pictures):
        super().__init__(str(kind), kind)
        self.pictures, self.discarded, self.ended = list(pictures), [], True

    def next_frame(self, after, timeout):
        if not self.pictures:
            return None
        return Frame(Photograph.from_pixels(self.pictures.pop(0)), self.name, time.perf_counter())

    def discard(self, frame):
        self.discarded.append(frame)


def begin(registry, kind=Kind.CAMERA, subject=ONE, **options):
    return registry.checks.begin(subject, Scripted(kind), **options)


def offer(attempt, analysis):
    return attempt.offer(analysis, time.perf_counter())


def another_frame(analysis, number):
    return replace(analysis, photo_hash=analysis.photo_hash[:-2] + number.to_bytes(2))


def checks_recorded(registry):
    return registry.audit.count(AuditFilter(action="verify"))


@pytest.mark.parametrize("subject", [ONE, None])
def test_an_attempt_waits_through_bad_frames_and_ends_at_the_first_match(registry, subject):
    attempt = begin(registry, subject=subject)
    assert [offer(attempt, frame) for frame in (blank(), seen(STRANGER_LEFT))] == [None, None]
    check = offer(attempt, seen(ONE_LEFT, 1))
    assert (check.decision, check.subject, attempt.best) == ("match", ONE, seen(ONE_LEFT, 1))
    assert offer(attempt, seen(TWO_LEFT, 1)) == attempt.finish() == attempt.cancel() == check


def test_an_impostor_gets_a_bounded_number_of_frames_which_count_once(registry, monkeypatch):
    chances, decide = [], engine.decide
    monkeypatch.setattr(
        engine,
        "decide",
        lambda *values, **terms: chances.append(terms["chances"]) or decide(*values, **terms),
    )
    attempt = begin(registry)
    results = [offer(attempt, another_frame(seen(STRANGER_LEFT), number)) for number in range(100)]
    assert offer(attempt, seen(ONE_LEFT, 1)).decision == results[-1].decision == "no_match"
    assert 1 < len(chances) <= min(chances)
    assert registry.subjects.get(ONE).failures == checks_recorded(registry) == 1


def test_a_frozen_frame_uses_up_nothing(registry):
    attempt = begin(registry)
    assert not any(offer(attempt, seen(STRANGER_LEFT)) for _ in range(100))
    assert offer(attempt, seen(ONE_LEFT, 1)).decision == "match"


def test_frames_from_before_or_after_the_attempt_never_answer_it(registry):
    earlier = time.perf_counter() - 0.1
    attempt = begin(registry, seconds=0.05)
    attempt.offer(seen(ONE_LEFT, 1), earlier)
    time.sleep(0.06)
    check = offer(attempt, seen(ONE_LEFT, 1))
    assert (check.decision, check.reason) == ("retake", "no_frame")
    assert registry.subjects.get(ONE).retakes == 0


def test_only_poor_frames_give_a_retake_with_their_cause(registry):
    attempt = begin(registry)
    offer(attempt, blank())
    assert (attempt.finish().decision, attempt.finish().reason) == ("retake", blank().quality.reason)


def test_canceling_is_no_way_around_the_lock_out(registry):
    idle = begin(registry)
    offer(idle, blank())
    assert idle.cancel() is None
    assert offer(idle, seen(ONE_LEFT, 1)) is None
    for _ in range(5):
        attempt = begin(registry)
        offer(attempt, seen(STRANGER_LEFT))
        attempt.cancel()
    assert begin(registry).poll().decision == "denied"
    assert checks_recorded(registry) == 6


@pytest.mark.parametrize("subject", [ONE, None])
@pytest.mark.parametrize("kind", [Kind.CAMERA, Kind.FOLDER])
def test_a_live_source_refuses_the_enrolled_photograph_and_one_that_has_passed(
    registry, open_registry, kind, subject
):
    assert offer(begin(registry, kind, subject), seen(ONE_LEFT, 1)).decision == "match"
    other = open_registry()
    for copy in (
        resaved(ONE_LEFT),
        resaved(ONE_LEFT, 1),
        turned(ONE_LEFT, 0, 1, 1),
        turned(ONE_LEFT, 1, 1, 1),
    ):
        check = offer(begin(other, kind, subject), copy)
        assert (check.decision, check.reason, check.replay) == ("retake", "replay", True)
    assert offer(begin(other, kind, subject), seen(ONE_LEFT, 2)).decision == "match"


def test_a_video_is_a_chosen_file_so_its_replay_stands(registry):
    check = offer(begin(registry, Kind.VIDEO), seen(ONE_LEFT))
    assert (check.decision, check.replay) == ("match", True)
    flags = [
        offer(begin(registry, Kind.VIDEO), each).replay for each in (seen(ONE_LEFT, 1), turned(ONE_LEFT, 1))
    ]
    assert flags == [False, True]


def test_a_photograph_that_passes_elsewhere_during_the_check_is_a_replay(
    registry, open_registry, monkeypatch
):
    other, compare = open_registry(), comparing.against_subject

    def overtaken(probe, **terms):
        monkeypatch.setattr(comparing, "against_subject", compare)
        compared = compare(probe, **terms)
        assert offer(begin(other), seen(ONE_LEFT, 1)).decision == "match"
        return compared

    monkeypatch.setattr(comparing, "against_subject", overtaken)
    assert offer(begin(registry), turned(ONE_LEFT, 1)).reason == "replay"


def test_used_photographs_are_remembered_when_their_capture_is_removed(registry):
    offer(begin(registry), seen(ONE_LEFT, 1))
    registry.enrollment.enroll(ONE, [seen(ONE_LEFT, 2)], consent=CONSENT)
    registry.subjects.remove_capture(registry.subjects.captures(ONE)[0].id)
    assert [offer(begin(registry), turned(ONE_LEFT, shot)).reason for shot in (0, 1, 3)] == [
        "replay",
        "replay",
        None,
    ]


def test_used_photographs_are_remembered_through_a_restore(registry, backup):
    registry.enrollment.enroll(ONE, [seen(ONE_LEFT, 2)], consent=CONSENT)
    offer(begin(registry), seen(ONE_LEFT, 1))
    registry.backups.restore(backup, PASSPHRASE)
    assert [offer(begin(registry), turned(ONE_LEFT, shot)).reason for shot in (1, 2)] == ["replay"] * 2


def test_the_oldest_passed_photograph_makes_room_and_the_enrolled_one_never(registry, monkeypatch):
    monkeypatch.setattr(used, "PASSED_KEPT", 1)
    decisions = [offer(begin(registry), seen(ONE_LEFT, shot)).decision for shot in (1, 2, 2, 0, 1)]
    assert decisions == ["match", "match", "retake", "retake", "match"]


def search(registry, analysis):
    return offer(begin(registry, Kind.FOLDER, None), analysis)


def test_failed_searches_from_a_live_source_lock_identify_at_that_station(registry, open_registry, wait):
    assert [search(registry, blank()).until for _ in range(25)] == [None] * 25
    assert [search(registry, seen(STRANGER_LEFT)).until is None for _ in range(5)] == [True] * 4 + [False]
    denied = search(open_registry(), seen(ONE_LEFT, 1))
    assert (denied.decision, denied.reason, denied.subject, denied.score) == ("denied", "locked", None, None)
    assert registry.checks.identify(seen(ONE_LEFT, 2)).decision == "match"
    wait(31)
    assert search(registry, seen(STRANGER_LEFT)).until.timestamp() == pytest.approx(clock.now() + 60, abs=1)


@pytest.mark.parametrize("remedy", ["a match with an id", "unlocking"])
def test_a_stations_searches_are_capped_until(registry, tamper, wait, remedy):
    search(registry, seen(STRANGER_LEFT))
    tamper("UPDATE searches SET failures = 100")
    wait(clock.DAY)
    assert search(registry, seen(ONE_LEFT, 1)).decision == "denied"
    registry.checks.unlock_searches() if remedy == "unlocking" else offer(
        begin(registry, subject=TWO), seen(TWO_LEFT, 1)
    )
    assert search(registry, seen(ONE_LEFT, 1)).decision == "match"


def test_a_folders_first_photograph_decides_and_is_deleted_only_on_request(registry):
    for delete in (False, True):
        registry.settings.update(delete_consumed=delete)
        folder = Scripted(Kind.FOLDER, pixels(STRANGER_LEFT), pixels(ONE_LEFT, 1))
        assert registry.checks.begin(ONE, folder).watch().decision == "no_match"
        assert len(folder.discarded) == delete


def test_watching_stops_on_request(registry):
    stop = threading.Event()
    camera = Scripted(Kind.CAMERA, pixels(STRANGER_LEFT), pixels(ONE_LEFT, 1))
    assert (
        registry.checks.begin(ONE, camera).watch(stop, on_frame=lambda *_: stop.set()).decision == "no_match"
    )
    assert registry.checks.begin(ONE, camera).watch(stop) is None
