"""A camera that needs no hardware, for trying live checks in the demo."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import Bytes
from engine.capture.photograph import Photograph
from engine.capture.sources.source import BackgroundSource, Frame, Kind, now, stamp_after
from engine.lab.synthetic.conditions import Conditions
from engine.lab.synthetic.eye import SyntheticEye
from engine.lab.synthetic.optics import add_noise

SIZE = 640
FRAME_SECONDS = 1 / 20
DRIFT = 0.06
"""The share of the way to its next resting point that the gaze covers in a frame."""
FRAMES_PER_GLANCE = 20
IDLE_SECONDS = 1
"""No frames are made once nobody has asked for one for this long."""


class SyntheticCamera(BackgroundSource):
    """Films whichever of `eyes` is presented to it, with a drifting gaze. It starts with the first."""

    def __init__(self, eyes: Mapping[str, SyntheticEye]) -> None:
        super().__init__("Synthetic camera", Kind.CAMERA)
        self.eyes = dict(eyes)
        self.presented: str | None = next(iter(eyes), None)
        self._random = np.random.default_rng()
        self._asked = now()
        self._thread.start()

    def present(self, label: str | None) -> None:
        """Put an eye in front of the camera, or with None nobody."""
        if label is not None and label not in self.eyes:
            raise KeyError(label)
        self.presented = label

    def next_frame(self, after: float, timeout: float) -> Frame | None:
        self._asked = now() + timeout
        return super().next_frame(after, timeout)

    def _deliver(self) -> None:
        conditions = goal = Conditions.random(self._random)
        began = now()
        while not self._closing.wait(began + FRAME_SECONDS - now()):
            began = stamp_after(began)
            if began > self._asked + IDLE_SECONDS:
                continue
            if self._random.random() < 1 / FRAMES_PER_GLANCE or conditions is goal:
                goal = Conditions.random(self._random)
            conditions = conditions.toward(goal, DRIFT)
            self._publish(Frame(Photograph.from_pixels(self._film(conditions)), self.name, began))

    def _film(self, conditions: Conditions) -> Bytes:
        if (label := self.presented) is None:
            return add_noise(np.full((SIZE, SIZE, 3), 4, np.uint8), conditions.noise, self._random)
        return self.eyes[label].photograph(conditions, SIZE)
