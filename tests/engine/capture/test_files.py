import gzip
import io
import os
import re
import struct
import subprocess
import sys
import zlib

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from pydicom import uid
from pydicom.uid import MPEG4HP41, JPEGBaseline8Bit

from engine.capture.files import decode_photograph, find_photographs, read_photograph
from engine.capture.photograph import Photograph, Side
from engine.errors import ImageError
from engine.lab.synthetic import SyntheticEye
from tests.conftest import ROOT
from tests.engine.capture.variants import COLOR, GRAY, deep, tiff, turned
from tests.engine.capture.writers import (
    dicom,
    dicom_without_picture,
    jpeg,
    lossless_jpeg,
    pillow,
    rgb,
    saved,
    stored_jpeg,
    ycbcr,
)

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
    assert re.search("No such file|cannot find|not found", refusal(tmp_path / "missing.jpg"))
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


def with_frame_marker(marker):
    return jpeg(PIXELS).replace(b"\xff\xc0", bytes([0xFF, marker]), 1)


def with_tag(data, name, value):
    stream = io.BytesIO(data)
    with tifffile.TiffFile(stream) as file:
        file.pages.first.tags[name].overwrite(value)
    return stream.getvalue()


def raw_beneath_a_preview():
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream) as file:
        file.write(PIXELS, subifds=1, subfiletype=1)
        file.write(deep(PIXELS[..., 1], 12), photometric="cfa")
    return stream.getvalue()


UNSUPPORTED = {
    "AVIF": lambda: saved(pillow(PIXELS), "AVIF", speed=10),
    "HEIC": lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99),
    "JPEG XL": lambda: imagecodecs.jpegxl_encode(PIXELS),
    "JPEG XR": lambda: imagecodecs.jpegxr_encode(PIXELS),
    "PDF": lambda: saved(pillow(PIXELS), "PDF"),
    "RAW": raw_beneath_a_preview,
    "camera's RAW": lambda: b"II*\0\x10\0\0\0CR\2\0" + bytes(99),
    "archive": lambda: gzip.compress(jpeg(PIXELS)),
    "video": lambda: b"\0\0\0\x18ftypisom\0\0\0\0isomavc1" + bytes(99),
    "hierarchical": lambda: with_frame_marker(0xC5),
    "arithmetic": lambda: with_frame_marker(0xCB),
    "compression JBIG": lambda: with_tag(tiff(PIXELS), "Compression", 34661),
    "compression 4711": lambda: with_tag(tiff(PIXELS), "Compression", 4711),
    "BMP file with an unusual compression": lambda: (data := COLOR["bmp"](PIXELS))[:30] + b"\4" + data[31:],
    "DICOM video compressed as MPEG-4": lambda: dicom(PIXELS, syntax=MPEG4HP41),
    "compressed as 1.2.3.4": lambda: dicom(PIXELS).replace(
        b"1.2.840.10008.1.2.1\0", b"1.2.3.4".ljust(20, b"\0")
    ),
    "colors of type HSV": lambda: dicom(PIXELS, PhotometricInterpretation="HSV"),
    "DICOMDIR": lambda: dicom_without_picture(uid.MediaStorageDirectoryStorage),
    "Encapsulated PDF": lambda: dicom_without_picture(uid.EncapsulatedPDFStorage),
}


@pytest.mark.parametrize("cause", UNSUPPORTED)
def test_a_sound_file_that_cannot_be_read_is_named_and_not_called_damaged(cause, capfd):
    with pytest.raises(ImageError, match=cause) as raised:
        decode_photograph(UNSUPPORTED[cause](), "eye.jpg")
    assert "damaged" not in str(raised.value)
    assert capfd.readouterr().err == ""


VIEWS = {"round": PIXELS, "rimless": PIXELS[30:120, 50:150], "gray": PIXELS[..., [1, 1, 1]]}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("stored", [rgb, ycbcr])
@pytest.mark.parametrize("tag", ["RGB", "YBR_FULL"])
def test_dicom_colors_are_right_whatever_the_labels_say(view, stored, tag):
    pixels = VIEWS[view]
    samples, options = stored(pixels), {"PhotometricInterpretation": tag}
    streams = [
        (JPEGBaseline8Bit, stored_jpeg(samples, "RGB")),
        (JPEGBaseline8Bit, stored_jpeg(samples, "YCbCr")),
        (uid.JPEGLosslessSV1, lossless_jpeg(samples[..., ::-1])),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode(samples)),
    ]
    files = [dicom(pixels, syntax=syntax, streams=[stream], **options) for syntax, stream in streams]
    for data in (*files, dicom(samples, "YBR_FULL", **options)):
        assert abs(decode_photograph(data, "eye").pixels.astype(int) - pixels).mean() < 3


@pytest.mark.parametrize(
    ("tags", "aspect"),
    [
        ({}, 1),
        ({"PixelAspectRatio": [4, 3]}, 4 / 3),
        ({"PixelSpacing": [0.01, 0.0125]}, 0.8),
        ({"ImagerPixelSpacing": [0.02, 0.01]}, 2),
        ({"PixelSpacing": [1, 1], "PixelAspectRatio": [1, 2]}, 0.5),
        ({"PixelSpacing": [0, 0], "PixelAspectRatio": 1, "ImagerPixelSpacing": [1, 500]}, 1),
    ],
)
def test_dicom_gives_the_shape_of_its_pixels_and_leaves_them_as_stored(tags, aspect):
    photograph = decode_photograph(dicom(PIXELS, **tags), "eye")
    assert photograph.aspect == pytest.approx(aspect)
    assert np.array_equal(photograph.pixels, PIXELS)


def test_a_green_red_free_picture_keeps_its_label():
    pixels = VIEWS["rimless"] * np.uint8([0, 1, 0])
    photograph = decode_photograph(dicom(ycbcr(pixels), "YBR_FULL"), "eye")
    assert abs(photograph.pixels.astype(int) - pixels).mean() < 3


def pages(kind, **options):
    return lambda frames: saved(
        pillow(frames[0]), kind, save_all=True, append_images=[*map(pillow, frames[1:])], **options
    )


SEQUENCES = {
    **{kind: pages(kind) for kind in ("TIFF", "GIF", "PNG", "MPO")},
    "WEBP": pages("WEBP", lossless=True, method=0),
    "CMYK TIFF": lambda frames: saved(
        pillow(frames[0]).convert("CMYK"),
        "TIFF",
        save_all=True,
        append_images=[pillow(frame).convert("CMYK") for frame in frames[1:]],
    ),
    "DICOM": lambda frames: dicom(np.stack(frames)),
    "JPEG DICOM": lambda frames: dicom(
        np.stack(frames), syntax=JPEGBaseline8Bit, streams=[*map(jpeg, frames)]
    ),
}
FRAMES = [PIXELS, PIXELS[::-1] // 2, PIXELS[:, ::-1]]


@pytest.mark.parametrize("kind", SEQUENCES)
def test_every_frame_or_page_is_read(kind):
    photograph = decode_photograph(SEQUENCES[kind](FRAMES), "eye")
    for frame, expected in zip([photograph, *photograph.more], FRAMES, strict=True):
        assert abs(frame.pixels.astype(int) - expected).mean() < 3


@pytest.mark.filterwarnings("ignore:End of file reached")
@pytest.mark.parametrize("kind", SEQUENCES)
def test_a_file_cut_short_in_a_later_frame_is_not_reduced_to_the_first(tmp_path, kind):
    data = SEQUENCES[kind](FRAMES)
    refusal(written(tmp_path, data[: len(data) * 17 // 20]))


def test_every_frame_has_the_files_laterality_and_aspect():
    (second,) = decode_photograph(
        dicom(np.stack(FRAMES[:2]), Laterality="L", PixelAspectRatio=[2, 1]), "eye"
    ).more
    assert (second.side, second.aspect) == (Side.LEFT, 2)


@pytest.mark.parametrize("kind", ["TIFF", "MPO"])
def test_thumbnails_and_previews_are_no_frames_but_a_smaller_picture_is(kind):
    large = cv2.resize(PIXELS, (800, 600))
    preview, other = cv2.resize(PIXELS, (400, 300)), cv2.resize(PIXELS[::-1], (480, 360))
    photograph = decode_photograph(SEQUENCES[kind]([PIXELS[:60, :80], large, preview, other]), "eye")
    assert [frame.size for frame in (photograph, *photograph.more)] == [(800, 600), (480, 360)]


@pytest.mark.parametrize("kind", SEQUENCES)
def test_over_100_frames_are_refused(tmp_path, kind):
    frames = [np.full((8, 8, 3), level, np.uint8) for level in range(0, 202, 2)]
    assert "100 frames" in refusal(written(tmp_path, SEQUENCES[kind](frames)))
    assert len(decode_photograph(SEQUENCES[kind](frames[:100]), "eye").more) == 99


def test_frames_count_together_toward_the_limit_on_pixels(tmp_path):
    assert "100 megapixels" in refusal(
        written(tmp_path, dicom(PIXELS, Rows=3000, Columns=4000, NumberOfFrames=9))
    )


def test_a_listing_finds_dicom_by_content_and_passes_over_what_is_no_photograph(tmp_path):
    (tmp_path / "visit.jpg" / ".cache").mkdir(parents=True)
    wanted = {
        "1.2.840.113.7": dicom(PIXELS),
        "Dr. Lee 3": dicom(PIXELS)[132:],
        "IM0001": dicom(PIXELS),
        "broken.dcm": b"",
        "eye.JPG": jpeg(PIXELS),
        "visit.jpg/eye.png": b"",
    }
    others = {
        "DICOMDIR": dicom_without_picture(uid.MediaStorageDirectoryStorage),
        "INDEX": dicom_without_picture(uid.MediaStorageDirectoryStorage),
        "report.dcm": dicom_without_picture(uid.BasicTextSRStorage),
        "README": b"Dear reader",
        "notes.txt": b"Dear reader",
        "._eye.JPG": b"",
        "visit.jpg/.cache/eye.jpg": jpeg(PIXELS),
    }
    for name, data in (wanted | others).items():
        written(tmp_path, data, name)
    assert find_photographs(tmp_path) == sorted(tmp_path / name for name in wanted)


def test_an_ordinary_jpeg_loads_no_other_decoder(tmp_path):
    program = (
        "import sys, pathlib; from engine.capture.files import read_photograph;"
        "read_photograph(pathlib.Path(sys.argv[1]));"
        "sys.exit(any(name in sys.modules for name in ('pydicom', 'tifffile', 'imagecodecs')))"
    )
    subprocess.run([sys.executable, "-c", program, written(tmp_path, jpeg(PIXELS))], cwd=ROOT, check=True)


GREEN = PIXELS[..., 1]
ARRAYS = {
    "gray": GREEN,
    "one channel": GREEN[..., None],
    "gray with alpha": np.dstack([GREEN, 255 - GREEN]),
    "12-bit gray": deep(GREEN, 12),
    "16-bit, one channel": deep(GREEN, 16)[..., None],
    "floats to 1": GREEN / 255,
    "integers": GREEN.astype(int),
    "alpha": np.dstack([GREEN, GREEN, GREEN, 255 - GREEN]),
    "channels first": np.stack([deep(GREEN, 10)] * 3),
    "a batch of one": np.dstack([GREEN] * 3)[None],
}


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_of_any_shape_and_depth_becomes_8_bit_bgr(name):
    photograph = Photograph.from_pixels(ARRAYS[name])
    assert (photograph.size, photograph.pixels.dtype) == ((200, 150), np.uint8)
    assert np.array_equal(photograph.pixels, np.dstack([GREEN] * 3))


@pytest.mark.parametrize("shape", [(9,), (0, 9, 3), (9, 9, 9), (2, 9, 9, 3)])
def test_an_array_that_is_no_picture_is_refused(shape):
    with pytest.raises(ImageError, match="not a picture"):
        Photograph.from_pixels(np.zeros(shape, np.uint8))


@pytest.mark.skipif(os.name != "posix", reason="only POSIX names can be any bytes")
def test_a_name_that_is_not_utf8_is_read(tmp_path):
    assert read_photograph(written(tmp_path, jpeg(PIXELS), os.fsdecode(b"\xe9.jpg"))).size == (200, 150)
