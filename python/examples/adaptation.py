"""Did the grazers of the built-in ecosystem adapt? Their leading genomes compete with their founder as time goes by."""

import argparse

import matplotlib.pyplot as plt
import numpy as np

import darwinjit

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--small", action="store_true", help="only try it out")
stages, stage_cycles, seeds, cycles = (2, 200, 2, 50) if parser.parse_args().small else (4, 5000, 4, 1000)

world = darwinjit.World()
world.save("start.djc")
grazers = world.bots("id", "species")
founder = world.dna(grazers["id"][grazers["species"] == "grazer"][0])

rows = []
for _ in range(stages):
    world.step(stage_cycles)
    bots = world.bots("id", "species", "lineage")
    ids, lineages = (bots[column][bots["species"] == "grazer"] for column in ("id", "lineage"))
    leader = world.dna(ids[lineages == np.bincount(lineages).argmax()][0])
    result = darwinjit.assay(
        leader, against=founder, environment="start.djc", species="grazer", seeds=seeds, cycles=cycles
    )
    rows.append((world.cycle, result["advantage"], result["low"], result["high"]))
    print("cycle {:6}: {:+.2f} ({:+.2f} to {:+.2f})".format(*rows[-1]))

cycle, advantage, low, high = np.array(rows).T
plt.figure(figsize=(6, 3), layout="constrained")
plt.errorbar(cycle, advantage, [advantage - low, high - advantage], fmt="o", capsize=4)
plt.axhline(0, color="grey", linewidth=0.8)
plt.xlabel("cycle")
plt.ylabel("advantage over the founder")
plt.savefig("adaptation.png")
