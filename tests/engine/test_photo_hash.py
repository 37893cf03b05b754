from dataclasses import replace

import pytest

from engine import is_replay
from engine.lab.synthetic import Conditions
from tests.engine.views import analyze, capture, eye, resaved, resized, verdict


@pytest.mark.parametrize(("width", "quality"), [(768, 70), (512, 85), (1500, 90)])
def test_a_resaved_or_resized_copy_is_a_replay(width, quality):
    copy = analyze(resaved(resized(eye(1).photograph(0, 768), width), quality))
    assert is_replay(copy.photo_hash, capture(1).photo_hash)


def test_a_second_capture_of_a_still_eye_matches_and_is_no_replay():
    first, second = (
        analyze(eye(1).photograph(replace(Conditions(), gaze_x=gaze), 768)) for gaze in (0, 0.008)
    )
    assert verdict(second, first).decision == "match"
    assert not is_replay(second.photo_hash, first.photo_hash)
