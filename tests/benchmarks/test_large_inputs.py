"""Camera originals, 6000 px files in each format, and a long video."""

import time

import cv2
import numpy as np
import pytest

import engine
from engine.capture.sources import open_source
from engine.errors import ImageError
from engine.lab.synthetic import SyntheticEye
from tests.benchmarks.timing import median_ms
from tests.engine.capture.variants import COLOR
from tests.engine.capture.writers import write_video


@pytest.fixture(scope="module")
def large():
    return SyntheticEye(1).photograph(size=6000)


def test_camera_originals(real_data, figure):
    for path in sorted((real_data / "full-size").iterdir()):
        width, height = engine.extract_file(path).size
        figure(f"Extract {path.name}, {width} × {height}", median_ms(engine.extract_file, [path] * 9), "ms")


@pytest.mark.parametrize("variant", ["jpeg", "png", "bmp", "lzw tiff", "dicom", "jpeg dicom"])
def test_6000_pixels(large, tmp_path, figure, variant):
    (tmp_path / "large").write_bytes(COLOR[variant](large))
    figure(f"Extract a 6000 px {variant}", median_ms(engine.extract_file, [tmp_path / "large"] * 3), "ms")


def test_refusing_an_oversized_file(tmp_path, figure):
    def refuse(path):
        with pytest.raises(ImageError, match="megapixels"):
            engine.extract_file(path)

    cv2.imwrite(tmp_path / "huge.png", np.zeros((12000, 12000), np.uint8))
    figure("Refuse a 144-megapixel PNG", median_ms(refuse, [tmp_path / "huge.png"] * 9), "ms")


def test_decoding_and_extracting_1080p_video(tmp_path, figure):
    eye = SyntheticEye(1)
    frames = [np.pad(eye.photograph(n, 1080), ((0, 0), (420, 420), (0, 0))) for n in range(20)]
    with open_source(write_video(tmp_path / "long.avi", frames * 15), paced=False) as source:
        engine.warm_up()
        start = time.perf_counter()
        count = sum(engine.extract(frame.photograph).quality.is_retina for frame in source.frames())
    figure("Decode and extract 1080p video", count / (time.perf_counter() - start), "frames/s", at_least=30)
