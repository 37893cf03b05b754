"""Small archives of synthetic eyes. Subject n's right eye has the seed 2n, and the left 2n + 1."""

import shutil

from engine.crosscheck.filing import read_filing
from engine.crosscheck.run import crosscheck


def untracked(items, description, total):
    return iter(items)


class Archive:
    def __init__(self, folder, photograph):
        self.folder, self.out, self._photograph = folder / "archive", folder / "out", photograph

    def shot(self, code):
        """`1R0` is the first capture of subject 1's right eye."""
        left = code[1] == "L"
        return self._photograph(2 * int(code[0]) + left, int(code[2]), "left" if left else "right")

    def file(self, **subjects):
        """file(a="1R0 1R1=OS_x") makes a/OD_1R0.jpg and a/OS_x.jpg."""
        for subject, codes in subjects.items():
            for word in codes.split():
                code, _, name = word.partition("=")
                name = name or f"{'OS' if code[1] == 'L' else 'OD'}_{code}"
                shutil.copy(self.shot(code), self.path(f"{subject}/{name}.jpg"))
        return self

    def path(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def check(self, progress=untracked):
        return crosscheck(read_filing(self.folder), self.out, progress)

    def verdicts(self):
        """Each finding as "kind subject/stem other_subject", with a question mark if it is undecided."""
        return [
            f"{each.kind}{'' if each.certain else '?'} {each.photo.subject}/{each.photo.path.stem}"
            + (f" {each.other.subject}" if each.other else "")
            for each in self.check()
        ]
