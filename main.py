"""Start RetinaID: python main.py [COMMAND]. A wheel installs this file as retinaid/__main__.py."""

import gc
import sys
from pathlib import Path


def main() -> int:
    sys.path.insert(0, str(Path(__file__).parent))
    from cli.app import run

    code = run()
    gc.freeze()  # Collecting the libraries' objects on the way out would add a fifth to a check's process.
    return code


if __name__ == "__main__":
    sys.exit(main())
