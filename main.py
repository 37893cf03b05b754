"""Start RetinaID: python main.py [COMMAND]. A wheel installs this file as retinaid/__main__.py."""

import gc
import os
import sys

OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""Imports make many objects and no garbage. At Python's 700, collecting takes a twentieth of a check."""


def main() -> int:
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # As when the window is started from the Start menu.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    from cli.app import run

    code = run()
    gc.freeze()  # Collecting the libraries' objects on the way out would add a fifth to a check's process.
    return code


if __name__ == "__main__":
    sys.exit(main())
