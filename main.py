"""Start RetinaID: python main.py [COMMAND]. A wheel installs this file as retinaid/__main__.py."""

import gc
import os
import sys


def main() -> int:
    # Photographs are spread over the cores, not the steps of one. Quick commands never load OpenCV.
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    from cli.app import run

    code = run()
    gc.freeze()  # Collecting the libraries' objects on the way out would add a fifth to a check's process.
    return code


if __name__ == "__main__":
    sys.exit(main())
