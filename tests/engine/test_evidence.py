import cv2
import numpy as np
import pytest

import engine
from engine.evidence import aligned


@pytest.mark.parametrize("side", [512, 192])
def test_a_picture_of_any_size_lands_where_the_alignment_says(photograph, side):
    probe, reference = (engine.extract_file(photograph(1, capture)) for capture in (1, 0))
    alignment = engine.Probe(probe.template).compare(reference.template).alignment
    image = cv2.resize(probe.field.image, (side, side), interpolation=cv2.INTER_AREA)
    grid = (np.indices((side, side))[::-1].reshape(2, -1).T + 0.5) * 512 / side - 0.5
    origins = ((alignment.apply(grid) + 0.5) * side / 512 - 0.5).astype(np.float32).reshape(side, side, 2)

    exact = cv2.remap(image, origins[..., 0], origins[..., 1], cv2.INTER_LINEAR)

    assert cv2.absdiff(aligned(image, alignment), exact).mean() < 0.1
    assert cv2.absdiff(image, exact).mean() > 1
