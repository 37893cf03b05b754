"""One attempt from a camera, a video or a watched folder: many frames, one result."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import engine
from enrollment_db.checking.comparing import ComparedProbe
from enrollment_db.records import CheckResult, Decision

if TYPE_CHECKING:
    from engine.capture.sources import Frame, Source


@dataclass(frozen=True)
class Limits:
    seconds: float
    frames: int
    """Seen, whatever they show."""
    good_frames: int
    """Compared, and fit to check. When all of them fail, the result is no match."""
    poor_frames: int
    """Compared although unfit, each being the best so far."""

    @property
    def chances(self) -> int:
        """The threshold covers them all."""
        return self.good_frames + self.poor_frames


CAMERA = Limits(seconds=10, frames=900, good_frames=20, poor_frames=10)
"""Time to settle at the camera. Each further frame that may be compared tightens the threshold."""
VIDEO = replace(CAMERA, seconds=30)
"""Half a minute of video is 900 frames."""
FOLDER = Limits(seconds=60, frames=1, good_frames=1, poor_frames=0)
"""Each photograph is a deliberate shot, so the first one decides."""

NOTHING_SEEN = CheckResult(
    Decision.RETAKE, reason="no_frame", message="No photograph arrived in time. Try again."
)


class Attempt:
    """Ends at the first match, or when its frames or its time are used up. It counts once."""

    def __init__(
        self,
        source: Source,
        limits: Limits,
        examine: Callable[[engine.Analysis], ComparedProbe],
        conclude: Callable[[ComparedProbe], CheckResult],
        denied: CheckResult | None,
        *,
        deletes: bool,
    ) -> None:
        """`deletes` says whether a watched folder's photograph is deleted once it has been used."""
        self._source, self._deletes = source, deletes
        self._limits = limits
        self._examine = examine
        self._conclude = conclude
        self._started = time.perf_counter()
        self._turn = threading.Lock()
        self._seen: set[bytes] = set()
        self._frames = self._good = self._poor = 0
        self._best = ComparedProbe(NOTHING_SEEN)
        self._check = denied
        self._ended = denied is not None

    @property
    def seconds_left(self) -> float:
        return 0.0 if self._ended else max(0.0, self._started + self._limits.seconds - time.perf_counter())

    @property
    def best(self) -> engine.Analysis | None:
        """The frame behind the result."""
        return self._best.analysis

    def watch(
        self,
        stop: threading.Event | None = None,
        on_frame: Callable[[Frame, engine.Analysis], None] | None = None,
    ) -> CheckResult | None:
        """Take the source's frames to the end. None if it was stopped before a retina was seen."""
        try:
            if denied := self.poll():
                return denied
            for frame in self._source.frames(self.seconds_left, stop):
                analysis = engine.extract(frame.photograph)
                if on_frame:
                    on_frame(frame, analysis)
                check = self.offer(analysis, frame.arrived)
                self.discard(frame)
                if check:
                    return check
            return self.cancel() if stop and stop.is_set() else self.finish()
        finally:
            self.cancel()

    def discard(self, frame: Frame) -> None:
        """Delete a frame's file, if the station is set to."""
        if self._deletes:
            self._source.discard(frame)

    def offer(self, analysis: engine.Analysis, arrived: float) -> CheckResult | None:
        """Returns the result once there is one. `arrived` is by `time.perf_counter`.

        Only frames that arrive during the attempt count, and each counts once.
        """
        with self._turn:
            if not self._ended and 0 <= arrived - self._started <= self._limits.seconds:
                self._consider(analysis)
        return self.poll()

    def poll(self) -> CheckResult | None:
        """The result, if the attempt is over."""
        with self._turn:
            used_up = self._frames >= self._limits.frames or self._good >= self._limits.good_frames
            if used_up or self._best.check.decision == Decision.MATCH or not self.seconds_left:
                self._end()
            return self._check

    def finish(self) -> CheckResult:
        """The result on what has been seen."""
        with self._turn:
            self._end()
            return self._check or NOTHING_SEEN

    def cancel(self) -> CheckResult | None:
        """Stop. It counts if a retina has been compared, or stopping would be a way around the lock-out."""
        with self._turn:
            if self._good or self._poor:
                self._end()
            self._ended = True
            return self._check

    def _consider(self, analysis: engine.Analysis) -> None:
        self._frames += 1
        quality = analysis.quality
        if analysis.photo_hash in self._seen or self._best.check.decision == Decision.MATCH:
            return
        if not quality.fit_to_check and not self._is_worth_trying(quality):
            return
        self._seen.add(analysis.photo_hash)
        self._good += quality.fit_to_check
        self._poor += quality.is_retina and not quality.fit_to_check
        compared = self._examine(analysis)
        wrong_pin_of = compared.wrong_pin_of or self._best.wrong_pin_of
        self._best = replace(max(compared, self._best, key=_weight), wrong_pin_of=wrong_pin_of)

    def _is_worth_trying(self, poor: engine.Quality) -> bool:
        if self.best is None:
            return True
        best = self.best.quality
        return self._poor < self._limits.poor_frames and (poor.is_retina, poor.score) > (
            best.is_retina,
            best.score,
        )

    def _end(self) -> None:
        if not self._ended:
            self._ended = True
            self._check = self._conclude(self._best)


def _weight(compared: ComparedProbe) -> tuple[int, bool, float]:
    """A match outweighs a non-match, which outweighs a retake. Of retakes, the clearest says most."""
    if compared.analysis is None:
        return 0, False, 0
    check, quality = compared.check, compared.analysis.quality
    if check.decision == Decision.RETAKE:
        return 1, quality.is_retina, quality.score
    return 3 if check.decision == Decision.MATCH else 2, True, check.score or 0
