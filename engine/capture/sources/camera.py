"""Cameras, through OpenCV."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2

from engine.capture.photograph import Photograph
from engine.capture.sources.source import (
    BackgroundSource,
    Frame,
    Kind,
    Repeats,
    SourceError,
    now,
    stamp_after,
)

CAMERA_PREFIX = "camera:"
WANTED_SIZE = (1920, 1080)
"""Drivers start at 640 × 480, too small for the working image. They give the nearest size they have."""
MJPG = cv2.VideoWriter.fourcc(*"MJPG")
"""Raw 1080p overloads USB 2."""
DRIVERS = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION, "linux": cv2.CAP_V4L2}
"""Each driver numbers the cameras in its own way, so they are listed and opened by the same one."""
RETRY_SECONDS = 0.5
FROZEN_SECONDS = 1.5
"""Longer than a camera repeats a frame while it adjusts its exposure."""
LINUX_DEVICES = Path("/sys/class/video4linux")


@dataclass(frozen=True)
class CameraDevice:
    index: int
    name: str

    @property
    def source(self) -> str:
        return f"{CAMERA_PREFIX}{self.index}"

    @classmethod
    def named(cls, source: str) -> "CameraDevice":
        number = source.removeprefix(CAMERA_PREFIX)
        if not (number.isdecimal() and len(number) <= 2):  # OpenCV reads the hundreds as a choice of driver.
            raise SourceError(f"{source} is not a camera. Name one by its number, as in camera:0.")
        return cls(int(number), f"Camera {number}")


def list_cameras() -> list[CameraDevice]:
    """Opens none of them: on Windows, that would stop the one in use."""
    if sys.platform != "linux":
        from cv2_enumerate_cameras import enumerate_cameras

        return [CameraDevice(found.index, found.name) for found in enumerate_cameras(DRIVERS[sys.platform])]
    devices = [
        CameraDevice(int(node.name.removeprefix("video")), (node / "name").read_text().strip())
        for node in LINUX_DEVICES.glob("video*")
        if (node / "index").read_text().strip() == "0"  # A camera's other nodes carry only metadata.
    ]
    return sorted(devices, key=lambda device: device.index)


class CameraSource(BackgroundSource):
    """Reads without pause, so that no old frame waits in the driver, and reopens a lost camera."""

    def __init__(self, device: CameraDevice) -> None:
        super().__init__(device.source, Kind.CAMERA)
        self._device = device
        self._repeats = Repeats()
        self._thread.start()

    def _deliver(self) -> None:
        while not self._closing.is_set():
            capture = cv2.VideoCapture(self._device.index, DRIVERS[sys.platform])
            try:
                self._stream(capture)
            finally:
                capture.release()
            self.problem = self._why_no_picture()
            self._closing.wait(RETRY_SECONDS)

    def _why_no_picture(self) -> str:
        """OpenCV fails alike in each case, but a camera that is busy or denied to us is still listed."""
        with suppress(OSError):  # Unplugged while it was being listed.
            if self._device.index in (found.index for found in list_cameras()):
                return (
                    f"{self._device.name} is in use by another program, or is blocked. "
                    "Allow RetinaID to use it in the system's privacy settings."
                )
        return f"{self._device.name} is unplugged."

    def _stream(self, capture: cv2.VideoCapture) -> None:
        # Linux offers the large sizes only once the format is set. Windows forgets the format with the size.
        capture.set(cv2.CAP_PROP_FOURCC, MJPG)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE[1])
        capture.set(cv2.CAP_PROP_FOURCC, MJPG)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        changed = now()
        while not self._closing.is_set():
            asked = stamp_after(changed)
            try:
                delivered, pixels = capture.read()
            except cv2.error:
                return
            if not delivered:
                return
            photograph = Photograph.from_pixels(pixels)
            if not self._repeats.seen(photograph.pixels):
                changed = asked
                self._publish(Frame(photograph, self.name, asked))
            elif now() - changed > FROZEN_SECONDS:
                self.problem = f"The picture from {self._device.name} is frozen. Uncover or reconnect it."
