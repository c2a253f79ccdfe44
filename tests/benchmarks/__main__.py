"""Runs every benchmark behind docs/performance.md, one after another. It takes about an hour, and needs a screen."""

import subprocess
import sys

BENCHMARKS = [
    "accuracy",
    "linear",
    "steps",
    "cores",
    "honesty",
    "trust",
    "deciding",
    "reading",
    "scale",
    "scale default",
    "pictures",
    "sequences",
    "forecasts",
    "unusual",
    "unusual slips",
    "text",
    "pretrained",
]
IN_THE_WINDOW = ["features", "window", "canvas", "neurons", "views", "dragging", "stress"]

if __name__ == "__main__":
    failed = []
    for benchmark in BENCHMARKS + IN_THE_WINDOW:
        print(f"\n## {benchmark}\n", flush=True)
        name, *arguments = benchmark.split()
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *arguments]).returncode:
            failed.append(benchmark)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
