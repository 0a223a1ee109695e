"""Artificial selection for speed. The faster half of the bots are bred, and in control lines a random half."""

import argparse

import matplotlib.pyplot as plt
import numpy as np

import darwinjit

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--small", action="store_true", help="only try it out")
generations, seeds = (5, 2) if parser.parse_args().small else (40, 6)

TRACK = """
field = { width = 60000, height = 60000, wrap_x = true, wrap_y = true }
physics = { zero_momentum = true, max_velocity = 200 }
mutation.multiplier = 40

[[species]]
name = "runner"
count = 200
dna = "cond start 5 .up store 2 .sx store 3 .dn store stop"
"""


def breed(seed: int, selects: bool) -> list[float]:
    """The mean speed of each generation."""
    world, chance, speeds = darwinjit.World(TRACK, seed=seed, threads=1), np.random.default_rng(seed), []
    for _ in range(generations):
        # Cutting the birth ties lets each bot run by itself.
        world.change(cells={"deltie": 1}, energy=3000, body=1000)
        world.step(2)
        before = world.behaviour()
        world.step(10)
        after = world.behaviour()
        _, earlier, later = np.intersect1d(before["id"], after["id"], return_indices=True)
        ids, speed = after["id"][later], (after["distance"][later] - before["distance"][earlier]) / 10
        speeds.append(float(speed.mean()))
        world.kill(ids[np.argsort(-speed if selects else chance.random(len(ids)))[100:]])
        world.change(cells={"repro": 50})
        world.step()
    return speeds


plt.figure(figsize=(6, 3), layout="constrained")
for label, selects in (("selected", True), ("control", False)):
    lines = np.array([breed(seed, selects) for seed in range(1, seeds + 1)])
    print(f"{label}: from {lines[:, 0].mean():.1f} to {lines[:, -1].mean():.1f} units a cycle")
    plt.plot(lines.mean(axis=0), label=label)
    plt.fill_between(range(generations), lines.min(axis=0), lines.max(axis=0), alpha=0.2)
plt.xlabel("round of selection")
plt.ylabel("mean speed")
plt.legend()
plt.savefig("speed.png")
