"""Which mutations made the first zerobot replicate? Each mutation on its line of descent is reverted in turn."""

import argparse
import subprocess
import sys

import matplotlib.pyplot as plt

import darwinjit

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--small", action="store_true", help="only try it out")
seeds, cycles = (3, 100) if parser.parse_args().small else (8, 500)

subprocess.run([sys.executable, "-m", "darwinjit", "init", "zerobot", "--force"], check=True)
with darwinjit.World("zerobot.toml", seed=4, out="soup") as world:
    while world.bots("generation")["generation"].max() < 20:
        world.step(100)
    bots = world.bots("generation", "lineage")
    lineage = int(bots["lineage"][bots["generation"].argmax()])

line = darwinjit.assay(line=lineage, environment="soup", seeds=seeds, cycles=cycles, out="line")
measured = [mutation for mutation in line["reversions"] if not mutation["proved_neutral"]]
print(f"{len(line['reversions'])} mutations are left in lineage {lineage}, and {len(measured)} had to be measured.")
for mutation in measured:
    if mutation["high"] < 0:
        print(
            "needed: cycle {cycle}, {operator}, {change}: {advantage:+.1f} ({low:+.1f} to {high:+.1f})".format(
                **mutation
            )
        )

plt.figure(figsize=(6, 3), layout="constrained")
for mutation in line["reversions"]:
    errors = [[mutation["advantage"] - mutation["low"]], [mutation["high"] - mutation["advantage"]]]
    plt.errorbar(
        mutation["cycle"], mutation["advantage"], errors, fmt="o", color="C3" if mutation["high"] < 0 else "grey"
    )
plt.xlabel("cycle in which the mutation arose")
plt.ylabel("advantage when it is reverted")
plt.savefig("first_replicator.png")
