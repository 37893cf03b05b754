"""Recognizing a photograph that the store has met before."""

from collections.abc import Iterable

import engine


def is_among(fingerprint: bytes, known: Iterable[bytes]) -> bool:
    """Fingerprints outlast upgrades, since only the photograph itself could give them again.

    One of another length was made in another way, and says nothing.
    """
    return any(len(each) == len(fingerprint) and engine.is_replay(fingerprint, each) for each in known)
