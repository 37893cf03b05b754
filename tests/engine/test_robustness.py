import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.capture.photograph import Photograph
from engine.errors import TemplateError
from tests.conftest import ROOT
from tests.engine.non_retinas import non_retinas, sample


def analyzed(pixels):
    return engine.extract(Photograph.from_pixels(np.ascontiguousarray(pixels)))


@pytest.fixture(scope="module")
def stored(photograph):
    return engine.extract_file(photograph(1)).template.to_bytes()


@pytest.fixture(scope="module")
def others():
    return {name: analyzed(pixels) for name, pixels in non_retinas().items()}


def test_arbitrary_images_and_templates_stay_within_every_array():
    run = subprocess.run(
        [sys.executable, "-m", "tests.engine.arbitrary_inputs"],
        cwd=ROOT,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-4000:]


@given(data=st.data())
def test_a_template_with_any_byte_changed_cut_off_or_added_is_refused(stored, data):
    place = data.draw(st.integers(0, len(stored) - 1))
    changed = bytearray(stored)
    changed[place] ^= data.draw(st.integers(1, 255))
    for damaged in (bytes(changed), stored[:place], stored + data.draw(st.binary(min_size=1))):
        with pytest.raises(TemplateError):
            engine.Template.from_bytes(damaged)


@given(st.binary(max_size=9000))
def test_arbitrary_bytes_are_not_a_template(data):
    with pytest.raises(TemplateError):
        engine.Template.from_bytes(data)


def test_non_retinas_are_never_fit_to_enroll(others):
    assert [name for name, analysis in others.items() if analysis.quality.fit_to_enroll] == []


def test_non_retinas_match_nothing_not_even_themselves(others, photograph):
    everything = others | {"an eye": engine.extract_file(photograph(1))}
    matches = []
    for name, probe in others.items():
        prepared = engine.Probe(probe.template)
        for other, reference in everything.items():
            verdict = engine.decide([prepared.compare(reference.template)], probe.quality, reference.quality)
            if verdict.decision is engine.Decision.MATCH:
                matches.append((name, other))
    assert matches == []


def test_a_real_retina_from_the_same_collection_is_fit_to_enroll():
    assert analyzed(sample("retina.jpg")).quality.fit_to_enroll
