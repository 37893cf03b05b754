"""A site on a server that waits for the disk, with each station in a process of its own. Linux only."""

import itertools
import multiprocessing
import os
import time
from collections import Counter
from contextlib import suppress

from enrollment_db import Registry, SiteUnavailable
from tests.enrollment_db.eyes import CONSENT, ONE, ONE_LEFT, PASSPHRASE, TWO, TWO_LEFT, seen

FORK = multiprocessing.get_context("fork")


def opened(folder):
    return Registry.open(folder / "store.db", key_file=folder / "key")


def joined(desk, folder, kind="door", url=None):
    with opened(desk) as registry:
        registry.site.invite(folder.name, folder / "invitation", kind, PASSPHRASE, url=url)
    with opened(folder) as registry:
        registry.site.join(folder / "invitation", PASSPHRASE)
    return folder


def new_site(folder, url):
    """The first desk's folder. A check loads the kernels, so that forked stations have them."""
    with opened(folder / "desk") as registry:
        for subject, eye in ((ONE, ONE_LEFT), (TWO, TWO_LEFT)):
            registry.enrollment.enroll(subject, [seen(eye)], consent=CONSENT)
        assert [registry.checks.identify(seen(ONE_LEFT, 1)).decision for _ in range(2)] == ["match"] * 2
        registry.site.create(url)
    return folder / "desk"


def work(folder, stop, pause=0.0, admits=True):
    """Check and admit by turns, each under a token of its own, and log those that were acknowledged."""
    log = os.open(folder / "acknowledged", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    with opened(folder) as registry:
        for turn in itertools.count():
            token, kind = f"token-{os.urandom(8).hex()}", "check"
            with suppress(SiteUnavailable):
                if admits and turn % 2:
                    kind = "waiting" if registry.checks.admit(ONE, token).waiting else "admission"
                else:
                    assert registry.checks.verify(ONE, seen(ONE_LEFT, 1), source=token).decision == "match"
                os.write(log, f"{token} {kind} {time.time()}\n".encode())
            if stop.value:
                return
            time.sleep(pause)


class Crew:
    """Stations at work. On leaving, each must have stayed up and end cleanly."""

    def __init__(self, folders, **how):
        self.folders, self._how, self._stop = folders, how, FORK.RawValue("b", 0)
        self._workers = {folder: self._started(folder) for folder in folders}

    def _started(self, folder):
        (
            worker := FORK.Process(target=work, args=(folder, self._stop), kwargs=self._how, daemon=True)
        ).start()
        return worker

    def kill(self, folder):
        assert self._workers[folder].is_alive()
        self._workers[folder].kill()
        self._workers[folder].join()
        self._workers[folder] = self._started(folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.value = 1
        for worker in self._workers.values():
            worker.join()
        assert [worker.exitcode for worker in self._workers.values()] == [0] * len(self._workers)


def acknowledged(folder):
    """Each one's token, kind and time."""
    with suppress(FileNotFoundError):
        lines = (folder / "acknowledged").read_text().splitlines(keepends=True)
        return [(token, kind, float(at)) for token, kind, at in map(str.split, lines)]
    return []


def await_check(folders, since):
    """The seconds until every station has had a check acknowledged."""

    def first(folder):
        return next((at for _, kind, at in acknowledged(folder) if kind == "check" and at > since), None)

    while not all(times := [first(folder) for folder in folders]):
        assert time.time() < since + 60
        time.sleep(0.05)
    return max(times) - since


def reckon(desk, folders):
    """The acknowledged steps by kind. Raises if one is lost or doubled, or the trail does not verify."""
    for folder in folders:
        with opened(folder) as registry:
            assert registry.site.sync().waiting == 0
    with opened(desk) as registry:
        assert (registry.audit.verify(), registry.audit.damage_notes()) == (registry.audit.count(), 0)
        recorded = Counter(
            each.detail[:22] for each in registry.audit.each() if each.detail.startswith("token-")
        )
    steps = [step for folder in folders for step in acknowledged(folder)]
    assert set(recorded.values()) == {1}
    assert recorded.keys() >= {token for token, _, _ in steps}
    return Counter(kind for _, kind, _ in steps)
