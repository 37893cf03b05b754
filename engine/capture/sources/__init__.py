"""Where photographs come from: a file, a video, a camera or a watched folder."""

from pathlib import Path

from engine.capture.files import read_photograph
from engine.capture.sources.camera import CAMERA_PREFIX, CameraDevice, CameraSource, list_cameras
from engine.capture.sources.source import Frame, Kind, Source, SourceError, StillSource, now
from engine.capture.sources.video import PlayingVideo, SteppedVideo, is_video_name

__all__ = [
    "CameraDevice",
    "Frame",
    "Kind",
    "Source",
    "SourceError",
    "StillSource",
    "is_video_name",
    "kind_of",
    "list_cameras",
    "now",
    "open_source",
]


def kind_of(name: str | Path) -> Kind:
    """What `open_source` would take this name for."""
    if str(name).startswith(CAMERA_PREFIX):
        return Kind.CAMERA
    if name and Path(name).is_dir():
        return Kind.FOLDER
    return Kind.VIDEO if is_video_name(Path(name)) else Kind.IMAGE


def open_source(name: str | Path, *, paced: bool = True, loop: bool = False) -> Source:
    """Open `camera:N`, a folder to watch, a video or an image.

    A `paced` video plays in real time, and starts over if `loop`. Otherwise it gives every frame, on demand.
    """
    match kind_of(name):
        case Kind.CAMERA:
            return CameraSource(CameraDevice.named(str(name)))
        case Kind.FOLDER:
            from engine.capture.sources.folder import WatchedFolder

            return WatchedFolder(Path(name))
        case Kind.VIDEO:
            return PlayingVideo(Path(name), loop) if paced else SteppedVideo(Path(name))
        case Kind.IMAGE:
            return StillSource(read_photograph(Path(name), full_size=True), str(name))
