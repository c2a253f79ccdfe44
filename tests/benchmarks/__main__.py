"""Runs every benchmark behind docs/performance.md. It needs a screen, and an idle computer for about two hours."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

# These count CPU time, if any, so they can have a core each.
SIDE_BY_SIDE = ["stress", "trust", "pretrained", "forecasts", "text", "unusual", "unusual slips", "deciding"]
BY_THE_CLOCK = ["accuracy", "linear", "sequences", "cores", "steps", "reading", "scale", "scale default", "honesty"]
BY_THE_CLOCK += ["features", "window", "canvas", "neurons", "views", "dragging", "pictures"]


def succeeds(benchmark, **environment):
    name, *arguments = benchmark.split()
    command, started = [sys.executable, "-m", f"tests.benchmarks.{name}", *arguments], monotonic()
    done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True)
    print(f"\n## {benchmark} ({monotonic() - started:.0f} s)\n\n{done.stdout}", flush=True)
    return not done.returncode


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = {name: pool.submit(succeeds, name, ANNSTUDIO_WORKERS="1") for name in SIDE_BY_SIDE}
    failed = [name for name, run in runs.items() if not run.result()]
    failed += [name for name in BY_THE_CLOCK if not succeeds(name)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
