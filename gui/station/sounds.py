"""A short tune for each result. They differ in rhythm and direction, as well as in pitch."""

import threading
import time
from functools import partial

import numpy as np

from enrollment_db import Decision
from gui import theme
from gui.station import Station
from gui.station.messages import Condition

RATE = 44_100
LOUDNESS = 0.4
"""Of full scale, which leaves the system's volume control room in both directions."""
FADE_SECONDS = 0.012
"""A note that began or ended at once would click."""
BUFFER_MS = 40
"""Short, so that the sound comes with the result."""
REST_SECONDS = 60
"""Between two tries of a missing speaker, each of which fills the terminal with the driver's errors."""
TUNES = {
    Decision.MATCH: ((784, 0.09), (1175, 0.2)),
    Decision.NO_MATCH: ((392, 0.16), (262, 0.32)),
    Decision.RETAKE: ((587, 0.08), (0, 0.07), (587, 0.08)),
    Decision.DENIED: ((220, 0.15), (0, 0.05), (220, 0.15), (0, 0.05), (220, 0.15)),
    Decision.ERROR: ((440, 0.4),),
}
"""Each note's hertz and seconds. 0 hertz is a rest."""

_playing = threading.Lock()


def are_on() -> bool:
    return bool(theme.preferences().value("sounds", True, bool))


def switch(on: bool) -> None:
    theme.preferences().setValue("sounds", on)


def samples(decision: Decision) -> bytes:
    """Mono, 16 bits. The overtone carries a low note on a small speaker."""
    notes = []
    for hertz, seconds in TUNES[decision]:
        times = np.arange(round(seconds * RATE)) / RATE
        fade = np.minimum(np.minimum(times, seconds - times) / FADE_SECONDS, 1)
        phase = 2 * np.pi * hertz * times
        notes.append(fade * (0.8 * np.sin(phase) + 0.2 * np.sin(3 * phase)))
    return (np.concatenate(notes) * LOUDNESS * np.iinfo(np.int16).max).astype(np.int16).tobytes()


def play(tune: bytes) -> None:
    """Returns when it has been heard."""
    import miniaudio  # type: ignore[import-untyped]

    with (
        _playing,
        miniaudio.PlaybackDevice(nchannels=1, sample_rate=RATE, buffersize_msec=BUFFER_MS) as device,
    ):
        device.start(miniaudio.stream_raw_pcm_memory(tune, 1, 2))
        time.sleep(len(tune) / 2 / RATE + 4 * BUFFER_MS / 1000)


class Speaker:
    def __init__(self, station: Station) -> None:
        self._station, self._resting_until = station, 0.0

    def sound(self, decision: Decision) -> None:
        if are_on() and time.monotonic() >= self._resting_until:
            ended = partial(self._station.messages.end, Condition.SOUND)
            self._station.tasks.run(lambda: play(samples(decision)), lambda _: ended(), self._fail)

    def _fail(self, error: Exception) -> None:
        self._resting_until = time.monotonic() + REST_SECONDS
        self._station.messages.hold(Condition.SOUND, "Results make no sound, because no speaker was found.")
