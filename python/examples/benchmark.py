"""How fast Python steps a world beside the command, and what reading the bots costs beside a cycle."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import darwinjit


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_seconds() -> float:
    line = [sys.executable, "-m", "darwinjit", "run", "ecosystem.toml", "--cycles=1000", "--quiet", "--summary=-"]
    return float(json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["seconds"])


def python_seconds() -> float:
    world = darwinjit.World("ecosystem.toml")
    return seconds(lambda: world.step(1000))


subprocess.run([sys.executable, "-m", "darwinjit", "init", "--force"], check=True)
ratios = [python_seconds() / command_seconds() for _ in range(9)]
print(f"Stepping takes {statistics.median(ratios):.3f} times as long as in the command.")

crowd = darwinjit.World(
    "field = { width = 300000, height = 300000 }\n[[species]]\nname = 'a'\ncount = 100000\n"
    "dna = 'cond *.eye5 0 = start 10 .up store 50 .aimdx store stop'"
)
pairs = [
    (seconds(crowd.step), seconds(lambda: crowd.bots("id", "species", "x", "y", "energy", "age"))) for _ in range(30)
]
print(f"Six columns of 100,000 bots take {statistics.median(read / step for step, read in pairs):.2f} of a cycle.")
