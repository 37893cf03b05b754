"""Seeded arbitrary images and templates through every kernel. Run as a process, with NUMBA_BOUNDSCHECK=1."""

import math
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.capture.photograph import Photograph
from engine.errors import TemplateError
from engine.features import published_features
from engine.kernels import kernel
from engine.lab.synthetic import Conditions, SyntheticEye
from engine.search import Index, search_entry
from engine.search.searching import ALWAYS, Orders

EYE = SyntheticEye(1)
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)
SIDES = st.sampled_from([1, 2, 3, 7, 31, 64, 255, 511, 513, 900])
SEEDS = st.integers(0, 2**32 - 1)


@st.composite
def patterns(draw):
    """Blocks or blurs of any grain, from flat to noise, in any shape."""
    random = np.random.default_rng(draw(SEEDS))
    levels = draw(st.sampled_from([[0], [255], [0, 255], [0, 0, 0, 0, 0, 200], range(256)]))
    coarse = random.choice(levels, (draw(SIDES), draw(SIDES), draw(st.sampled_from([1, 3])))).astype(np.uint8)
    smoothing = draw(st.sampled_from([cv2.INTER_NEAREST, cv2.INTER_CUBIC]))
    return cv2.resize(
        coarse.repeat(3 // coarse.shape[2], 2), (draw(SIDES), draw(SIDES)), interpolation=smoothing
    )


@st.composite
def distorted_eyes(draw):
    """Real enough to reach the later stages, with the disc and the vessels anywhere, the edges included."""
    gaze = st.floats(-1, 1)
    conditions = Conditions(draw(gaze), draw(gaze), draw(st.floats(-180, 180)), draw(st.floats(0.6, 2.5)))
    top, bottom, left, right = (draw(st.integers(0, 220)) for _ in range(4))
    return np.ascontiguousarray(EYE.photograph(conditions, 512)[top : 512 - bottom, left : 512 - right])


def through_the_matcher(template, other):
    for probe, reference in ((template, other), (other, template), (template, template)):
        prepared = engine.Probe(probe)
        comparison = prepared.compare(reference)
        assert math.isfinite(comparison.score)
        assert len(prepared.agreeing(reference, comparison)) == len(reference.points)
    index = Index().extended([search_entry(template)]).extended([search_entry(other)] * 20)
    for way, _ in ALWAYS:
        assert np.isfinite(Orders(template, index).by(way)).all()


@SEEDED
@given(patterns() | distorted_eyes())
def check_image(reference, pixels):
    analysis = engine.extract(Photograph.from_pixels(pixels))
    assert 0 <= analysis.quality.score <= 100
    assert np.isfinite(analysis.trace.points).all()
    data = analysis.template.to_bytes()
    assert len(data) <= 8192
    assert engine.Template.from_bytes(data).to_bytes() == data
    published_features(analysis)
    through_the_matcher(analysis.template, reference)


@SEEDED
@given(SEEDS, st.sampled_from([1, 10, 300, 3000]))
def check_template(reference, seed, changes):
    """Whatever the codec accepts must be safe to compare, even when its checksum was made to fit."""
    random = np.random.default_rng(seed)
    body = np.frombuffer(reference.to_bytes()[:-4], np.uint8).copy()
    body[random.integers(0, len(body), changes)] = random.integers(0, 256, changes)
    try:
        template = engine.Template.from_bytes(body.tobytes() + struct.pack("<I", zlib.crc32(body)))
    except TemplateError:
        return
    through_the_matcher(template, reference)


@kernel
def past_the_end(values):
    return values[len(values)]


if __name__ == "__main__":
    with pytest.raises(IndexError):
        past_the_end(np.zeros(1))
    enrolled = engine.extract(Photograph.from_pixels(EYE.photograph())).template
    check_image(enrolled)
    check_template(enrolled)
