"""Runs one of the app's modules as a process of its own, which is spoken to through its standard streams.

`multiprocessing` would run a person's unguarded script again.
"""

import os
import subprocess
import sys
from pathlib import Path

FLAG = "--module"  # makes the bundle's program run the module that is named next


def started(module: str, pipesize: int = -1, **environment: str) -> "subprocess.Popen[bytes]":
    if getattr(sys, "frozen", False):
        # The bundle's command, since its window has no standard streams on Windows. It sets up its own libraries.
        command = [str(Path(sys.executable).with_stem("annstudio")), FLAG, module]
        environment["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    else:
        command = [sys.executable, "-P", "-m", module]  # -P: nothing more is imported from the working folder
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pipesize=pipesize,
        env=os.environ | environment,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
