"""Self-contained HTML reports. Every value is escaped, and every picture is embedded."""

import base64
import io
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np

from engine.arrays import Bytes


def write_page(file: Path, template: Path, **values: object) -> None:
    """`template` may extend page.html. The page is written as it is rendered, so values may be iterators."""
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent])
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"percent": percent, "thousands": "{:,}".format}
    environment.get_template(template.name).stream(values).dump(str(file), "utf-8", "backslashreplace")


def percent(share: float | None) -> str:
    """Three significant digits, however small the share."""
    if share is None:
        return "n/a"
    return f"{np.format_float_positional(100 * share, 3, fractional=False, trim='-')}%"


def figure_address(figure: Any) -> str:
    """A matplotlib figure as an address for <img src>."""
    stream = io.BytesIO()
    figure.savefig(stream, format="svg", metadata={"Date": None})
    return _address("image/svg+xml", stream.getvalue())


def picture_address(pixels: Bytes) -> str:
    return _address("image/jpeg", cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
