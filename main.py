"""Start RetinaID: python main.py [COMMAND]. A wheel installs this file as retinaid/__main__.py."""

import sys
from pathlib import Path


def main() -> int:
    sys.path.insert(0, str(Path(__file__).parent))
    from cli.app import run

    return run()


if __name__ == "__main__":
    sys.exit(main())
