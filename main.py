"""Start RetinaID: python main.py [COMMAND]. A wheel installs this file as retinaid/__main__.py."""

import gc
import os
import sys


def main() -> int:
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # As when the window is started from the Start menu.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    from cli.app import run

    code = run()
    gc.freeze()  # Collecting the libraries' objects on the way out would add a fifth to a check's process.
    return code


if __name__ == "__main__":
    sys.exit(main())
