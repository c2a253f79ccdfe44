"""What the bundle's programs run."""

import os
import runpy
import sys

from annstudio import subprocesses
from annstudio.cli import main

if sys.argv[1:2] == [subprocesses.FLAG]:
    runpy.run_module(sys.argv[2], run_name="__main__")
    sys.exit()

if sys.platform == "linux":
    # PyInstaller points this at the bundle, whose libraries could break a browser that the app opens.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

sys.exit(main())
