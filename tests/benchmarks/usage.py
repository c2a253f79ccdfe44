"""What this process uses together with those that it has started."""

import time
from contextlib import suppress
from pathlib import Path

import psutil


def _family():
    return psutil.Process().children(recursive=True)


def process_time():
    own = psutil.Process().cpu_times()
    seconds = own.children_user + own.children_system  # of those that have ended
    for child in _family():
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:2])
    return seconds + time.process_time()


def peak_mebibytes():
    """On Linux: the sum of the peaks of all that are still running."""
    total = 0
    for process in (psutil.Process(), *_family()):
        with suppress(OSError, IndexError):
            total += int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return total / 1024
