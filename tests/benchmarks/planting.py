"""An archive of the real sets, with faults planted in it. Files get new names, which tell only the side."""

import re
from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from engine.lab.evaluation.labels import read_labels
from tests.engine import copies

SETS = ("deepdrid", "fire", "grape", "hygd", "odir", "ridb")
NAMED = ("deepdrid", "grape", "odir")
"""The sets whose authors give the sides."""
SIDES = {"OD": re.compile(r"(_r|_OD|R|_right)$"), "OS": re.compile(r"(_l|_OS|L|_left)$")}
OTHER = {"OD": "OS", "OS": "OD"}
KINDS = ("misfiled", "two_ids", "wrong_side", "copy", "stray", "unfit")


@dataclass(eq=False)
class File:
    source: object
    """A path, or the bytes to write."""
    collection: str
    subject: str
    side: str
    named: str
    path: object = None


@dataclass(frozen=True)
class Fault:
    kind: str
    files: list
    """Any of these is the right one to blame."""


class Planter:
    """Each fault has subjects of its own, and leaves enough behind that the wrong file can be told."""

    def __init__(self, data, seed):
        self.random, self.files, self.subjects = np.random.default_rng(seed), [], defaultdict(list)
        for name in SETS:
            for label in read_labels(data / "identity" / name / "labels.csv", pytest.fail):
                side = next((side for side, ending in SIDES.items() if ending.search(label.eye)), "")
                self.files.append(
                    File(label.path, name, f"{name}-{label.subject}", side, side * (name in NAMED))
                )
                self.subjects[self.files[-1].subject].append(self.files[-1])

    def plant(self, count):
        return [Fault(kind, getattr(self, kind)()) for kind in (KINDS * count)[:count]]

    def write(self, folder):
        for number, place in enumerate(self.random.permutation(len(self.files))):
            file = self.files[place]
            file.path = folder / file.subject / f"{number}_{file.named}.jpg"
            file.path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(file.source, bytes):
                file.path.write_bytes(file.source)
            else:
                file.path.symlink_to(file.source)

    def take(self, sets=SETS, side=None, photographs=1):
        """The files of an unused subject, and those of one of its eyes. The sets have even odds."""
        collection = self.random.choice(sets)
        names = [name for name, files in self.subjects.items() if files[0].collection == collection]
        for name in self.random.permutation(names):
            files = self.subjects[name]
            for wanted in [side] if side else self.random.permutation(sorted({file.side for file in files})):
                eye = [files[n] for n in self.random.permutation(len(files)) if files[n].side == wanted]
                if len(eye) >= photographs:
                    return self.subjects.pop(name), eye
        return self.take(sets, side, photographs)

    def misfiled(self):
        _, (file, *_) = self.take(("deepdrid", "grape", "hygd"), photographs=2)
        file.subject = self.take([file.collection], file.side)[1][0].subject
        return [file]

    def two_ids(self):
        files, _ = self.take(("deepdrid", "grape", "hygd", "ridb"), photographs=2)
        for side in {file.side for file in files}:
            if len(eye := [file for file in files if file.side == side]) > 1:
                eye[-1].subject += "-again"
        return files

    def wrong_side(self):
        _, (file, *_) = self.take(NAMED)
        file.named = OTHER[file.side]
        return [file]

    def copy(self):
        _, (original, *_) = self.take((*NAMED, "hygd"))
        change = self.random.choice(
            [copies.resaved, copies.resized, copies.turned, copies.cropped, copies.relit]
        )
        data = cv2.imencode(".jpg", change(cv2.imread(original.source), self.random))[1].tobytes()
        at_home = self.random.random() < 0.5
        subject = (
            original.subject if at_home else self.take([original.collection], original.side)[1][0].subject
        )
        self.files.append(File(data, original.collection, subject, original.side, original.named))
        return [self.files[-1], original] if at_home else [self.files[-1]]

    def stray(self):
        _, (host, *_) = self.take(("deepdrid", "grape", "hygd"), photographs=2)
        gone, (file, *_) = self.take([host.collection], host.side)
        self.files = [each for each in self.files if each is file or each not in gone]
        file.subject = host.subject
        return [file]

    def unfit(self):
        _, (file, *_) = self.take()
        data, pixels = file.source.read_bytes(), cv2.imread(file.source)
        spoiled = [cv2.blur(pixels, (len(pixels) // 10,) * 2), pixels // 100]
        ways = [data[: len(data) // 3], *(cv2.imencode(".jpg", each)[1].tobytes() for each in spoiled)]
        file.source = ways[self.random.integers(len(ways))]
        return [file]


def grade(faults, rows):
    """The faults that were missed, and the rows that blame a file in which nothing was planted."""
    found = {(row["kind"], row["file"]) for row in rows}
    missed = [
        fault for fault in faults if not any((fault.kind, str(file.path)) in found for file in fault.files)
    ]
    planted = {str(file.path) for fault in faults for file in fault.files}
    return missed, [row for row in rows if row["file"] not in planted]
