"""The drop-down list of sources."""

from pathlib import Path

from PySide6.QtCore import Signal

from engine.capture.sources import CameraDevice, Kind, kind_of, list_cameras
from engine.capture.sources.video import SUFFIXES
from gui.capture.feed import Feed
from gui.tasks import Tasks
from gui.widgets import files
from gui.widgets.controls import Choice

VIDEOS = f"Videos ({' '.join(f'*{suffix}' for suffix in sorted(SUFFIXES))})"


class SourcePicker(Choice):
    picked = Signal(str)

    def __init__(
        self, tasks: Tasks, feed: Feed, name: str = "Source", *, offers_synthetic: bool = True
    ) -> None:
        super().__init__(name)
        self.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(14)
        self.source = ""
        self._tasks = tasks
        self._synthetic = feed.synthetic if offers_synthetic else None
        self._cameras: list[CameraDevice] = []
        self.activated.connect(self._pick)
        self.show_source("")
        self._find_cameras()

    def show_source(self, source: str) -> None:
        self.source = source
        options: dict[object, str] = {"": "Files only"}
        if self._synthetic:
            options[self._synthetic.name] = "Synthetic camera"
        options |= {camera.source: camera.name for camera in self._cameras}
        options.setdefault(source, _describe(source))
        options |= {Kind.FOLDER: "Watch a folder…", Kind.VIDEO: "Play a video file…"}
        self.offer((text, value) for value, text in options.items())
        self.select(source)

    def showPopup(self) -> None:
        super().showPopup()
        self._find_cameras()

    def _find_cameras(self) -> None:
        self._tasks.run(list_cameras, self._take_cameras)

    def _take_cameras(self, cameras: list[CameraDevice]) -> None:
        if cameras != self._cameras:
            self._cameras = cameras
            self.show_source(self.source)

    def _pick(self) -> None:
        source = self.value
        if source is Kind.FOLDER:
            source = files.choose_folder(self, "Watch the folder where the camera saves photographs")
        elif source is Kind.VIDEO:
            source = files.choose_file(self, "Play a video file", VIDEOS)
        changed = source is not None and str(source) != self.source
        self.show_source(str(source) if changed else self.source)
        if changed:
            self.picked.emit(self.source)


def _describe(source: str) -> str:
    if kind_of(source) is Kind.CAMERA:
        return source.replace(":", " ").capitalize()
    return f"{'Video' if kind_of(source) is Kind.VIDEO else 'Folder'}: {Path(source).name or source}"
