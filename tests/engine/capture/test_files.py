import os
import struct
import zlib

import numpy as np
import pytest
from pydicom.uid import MPEG4HP41, JPEGBaseline8Bit

from engine.capture.files import decode_photograph, read_photograph
from engine.capture.photograph import Side
from engine.errors import ImageError
from engine.lab.synthetic import SyntheticEye
from tests.engine.capture.variants import COLOR, GRAY, turned
from tests.engine.capture.writers import dicom, jpeg, lossless_jpeg

PIXELS = SyntheticEye(1).photograph(size=200)[20:170]


def written(tmp_path, data, name="глаз 眼 1.jpg"):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


def refusal(path):
    with pytest.raises(ImageError) as raised:
        read_photograph(path)
    message = str(raised.value)
    assert path.name in message
    assert "\n" not in message
    return message


@pytest.mark.parametrize("variant", [*COLOR, *GRAY])
def test_every_format_gives_the_same_upright_pixels_whatever_its_name(tmp_path, variant, capfd):
    photograph = read_photograph(written(tmp_path, (COLOR | GRAY)[variant](PIXELS)))
    expected = PIXELS if variant in COLOR else PIXELS[..., [1, 1, 1]]
    assert photograph.size == (200, 150)
    assert photograph.pixels.dtype == np.uint8
    assert photograph.pixels.flags.c_contiguous
    assert abs(photograph.pixels.astype(int) - expected).mean() < 3
    assert capfd.readouterr().err == ""


@pytest.mark.filterwarnings("ignore:End of file reached")
@pytest.mark.parametrize("variant", [name for name in COLOR | GRAY if "trailer" not in name])
def test_a_truncated_file_gets_one_line_and_nothing_else_is_printed(tmp_path, variant, capfd):
    data = (COLOR | GRAY)[variant](PIXELS)
    for kept in (20, 140, len(data) * 2 // 5):
        refusal(written(tmp_path, data[:kept]))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("variant", ["jpeg", "png"])
def test_a_file_half_copied_into_reserved_space_is_refused(tmp_path, variant):
    data = COLOR[variant](PIXELS)
    assert "incomplete" in refusal(written(tmp_path, data[: len(data) // 2].ljust(len(data), b"\0")))


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"Dear reader" * 50, "not a readable image")])
def test_other_files_are_refused_with_the_cause(tmp_path, data, cause):
    assert cause in refusal(written(tmp_path, data))


def test_missing_files_and_folders_are_refused(tmp_path):
    assert "No such file" in refusal(tmp_path / "missing.jpg")
    assert "not a file" in refusal(tmp_path)


def test_over_100_megapixels_is_refused_from_the_header_alone(tmp_path):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", 30000, 30000, 8, 2, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + struct.pack(">I", zlib.crc32(chunk)) + b"\0\0\0\1IDAT"
    assert "100 megapixels" in refusal(written(tmp_path, png))
    assert "100 megapixels" in refusal(written(tmp_path, dicom(PIXELS, Rows=10001, Columns=10000)))


@pytest.mark.parametrize(
    ("width", "height", "reduction"),
    [(939, 939, 1), (940, 680, 2), (940, 679, 1), (2003, 2001, 4), (4288, 2848, 8), (4000, 2000, 4)],
)
def test_a_jpeg_is_reduced_as_far_as_the_working_image_allows(tmp_path, width, height, reduction):
    path = written(tmp_path, jpeg(np.zeros((height, width), np.uint8)))
    photograph = read_photograph(path)
    assert (photograph.size, photograph.reduction) == ((width, height), reduction)
    assert photograph.pixels.shape == (-(-height // reduction), -(-width // reduction), 3)
    assert read_photograph(path, full_size=True).pixels.shape == (height, width, 3)


def test_a_lossless_jpeg_is_not_taken_for_reduced(tmp_path):
    photograph = read_photograph(written(tmp_path, lossless_jpeg(np.zeros((680, 1000, 3), np.uint8))))
    assert (photograph.size, photograph.reduction, photograph.pixels.shape) == (
        (1000, 680),
        1,
        (680, 1000, 3),
    )


def test_a_reduced_jpeg_reports_its_upright_size(tmp_path):
    photograph = read_photograph(written(tmp_path, turned(np.zeros((700, 1100, 3), np.uint8), "JPEG", 6)))
    assert (photograph.size, photograph.pixels.shape) == ((1100, 700), (350, 550, 3))


@pytest.mark.parametrize(
    ("tags", "side"),
    [
        ({"ImageLaterality": "L"}, Side.LEFT),
        ({"Laterality": "R"}, Side.RIGHT),
        ({"ImageLaterality": "B"}, Side.UNKNOWN),
        ({}, Side.UNKNOWN),
    ],
)
def test_dicom_gives_its_laterality(tags, side):
    assert decode_photograph(dicom(PIXELS, **tags), "pasted").side is side


def test_an_unsupported_dicom_compression_is_named(tmp_path):
    data = dicom(PIXELS, syntax=JPEGBaseline8Bit)
    other = data.replace(JPEGBaseline8Bit.encode(), b"1.2.840.10008.1.2.4.80")
    assert "JPEG-LS" in refusal(written(tmp_path, other))
    assert "MPEG-4" in refusal(written(tmp_path, dicom(PIXELS, syntax=MPEG4HP41)))


@pytest.mark.skipif(os.name != "posix", reason="only POSIX names can be any bytes")
def test_a_name_that_is_not_utf8_is_read(tmp_path):
    assert read_photograph(written(tmp_path, jpeg(PIXELS), os.fsdecode(b"\xe9.jpg"))).size == (200, 150)
