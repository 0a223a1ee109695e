import doctest
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import urllib.request

import numpy as np
import pandas as pd
import pytest

import darwinjit
from darwinjit import Dna, World

BREEDER = "cond 39 rnd 0 = start 50 .repro store stop start 300 rnd .aimdx store 5 .up store stop"
POND = f"""
costs.age = 6
[[species]]
name = "=alga"
dna = "stop"
plant = true
[[species]]
name = "breeder"
dna = "{BREEDER}"
count = 20
"""


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    # A shell starts a background job with SIGINT ignored, and Python then leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_a_folder_with_a_pond(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pond.toml").write_text(POND)


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "darwinjit", *arguments], capture_output=True, text=True, check=True)
    return done.stdout


def hash_of(*arguments):
    return json.loads(command(*arguments, "--summary", "-", "--quiet"))["state_hash"]


@pytest.mark.parametrize("module", [darwinjit, darwinjit._dna])
def test_the_docstrings(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("islands", [1, 3])
def test_a_world_has_the_commands_state(islands):
    world = World("pond.toml", seed=2, set={"sun.energy": 20, "islands": {"count": islands, "interval": 10}})
    world.step(30)
    world.step()
    flags = ["--seed=2", "--set=sun.energy=20", f"--set=islands.count={islands}", "--set=islands.interval=10"]
    assert (world.cycle, world.state_hash) == (31, hash_of("run", "pond.toml", "--cycles=31", *flags))


def test_every_edit_repeats_from_the_recorded_scenario():
    Dna(BREEDER).save("guest.txt")
    with World(POND, out="run") as world:
        world.step(10)
        world.add("cond start 5 .up store stop", name="swim'mer", count=3, at=(500, 600), energy=9000)
        world.add("guest.txt", count=2, region=[0, 0, 0.5, 0.5], mutation={"enabled": False})
        world.add("breeder", count=np.int64(4))
        first = int(world.bots("id", "species")["id"][world.bots()["species"] == "swim'mer"][0])
        world.change(first, to=(900, 800), body=50, cells={"50": 7, ".eye5width": 9}, dna="1 2", new_species="other")
        assert (world.memory(first)[50], world.dna(first), world.ties(first)) == (7, Dna("1 2"), [])
        world.kill(species="breeder", share=0.5)
        world.kill(np.array([], dtype=int))
        world.set({"species.guest.blind": True, "sun.energy": 3})
        world.add_obstacle(3000, 3000, 500, 500)
        world.add_teleporter(5000, 3000, 500, 500)
        world.add_zone(0, 0, 5000, 5000, light=2)
        world.remove_obstacles(1)
        world.step(15)
        world.remove_species("=alga")
        world.edit(every=10, add="guest", count=1)
        world.step(15)
    assert (world.species["=alga"], world.species["other"], world.species["swim'mer"]) == (0, 1, 2)
    assert world.state_hash == hash_of("run", "run/scenario.toml", "--cycles=40") == World.load("run").state_hash


def test_a_copy_and_a_checkpoint_go_their_own_ways():
    world = World(POND)
    world.step(20)
    twin = world.copy()
    world.save("pond.djc")
    for each in (world, twin):
        each.step(10)
    assert twin.state_hash == world.state_hash == hash_of("resume", "pond.djc", "--cycles=30")
    twin.kill(share=1)
    assert twin.population == 0 < world.population and World.load("pond.djc").cycle == 20


def test_pandas_takes_bots_cells_and_behaviour():
    world = World(POND)
    world.step(50)
    bots, behaviour, cells = map(pd.DataFrame, (world.bots(), world.behaviour(), world.cells("robage", 310)))
    assert bots["id"].is_monotonic_increasing and dict(bots["species"].value_counts()) == world.species
    assert (bots["lineage"] > 0).all() and bots["plant"].dtype == bool and bots["x"].dtype == float
    assert behaviour["children"].sum() > 0 and (cells["robage"] == bots["age"]).all()
    assert list(world.bots("x", ".nrg")) == ["x", ".nrg"]
    assert "<svg" in world._repr_html_()


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda world: World("absent.toml"), ValueError, "absent.toml"),
        (lambda world: World(POND, set={"sun.energi": 1}), ValueError, "sun.energy"),
        (lambda world: World(POND, engine="turbo"), ValueError, "threaded"),
        (lambda world: World(POND, threads=0), ValueError, "threads"),
        (lambda world: World.load("pond.toml"), ValueError, "no checkpoint"),
        (lambda world: world.step(-1), ValueError, "cycles"),
        (lambda world: world.step(1.5), TypeError, "cycles"),
        (lambda world: world.kill([1, 999]), ValueError, "bot 999"),
        (lambda world: world.kill(world.bots()["energy"] > 0), TypeError, "mask"),
        (lambda world: world.kill(), ValueError, "which bots"),
        (lambda world: world.change(1, energy=float("nan")), ValueError, "energy"),
        (lambda world: world.add("wolf"), ValueError, "name="),
        (lambda world: world.add("99999", name="wolf"), ValueError, "out of range"),
        (lambda world: world.bots("weight"), ValueError, "energy"),
        (lambda world: world.bots(island=1), ValueError, "island"),
        (lambda world: world.dna(999), KeyError, "999"),
        (lambda world: world.save("no/such/folder.djc"), OSError, "folder.djc"),
        (lambda world: Dna("").mutate(), ValueError, "no token"),
        (lambda world: darwinjit.assay(BREEDER, environment=POND), ValueError, "against"),
    ],
)
def test_bad_input_raises_and_changes_nothing(call, error, words):
    world = World(POND)
    before = world.state_hash
    with pytest.raises(error, match=words):
        call(world)
    assert world.state_hash == before


def test_odd_input_warns():
    with pytest.warns(UserWarning, match="upp"):
        World(POND).add("start 1 .upp store stop", name="typo")


@pytest.mark.parametrize("task", ["step", "assay"])
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_it(task):
    world = World(POND)
    threading.Timer(0.2, lambda: signal.raise_signal(signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        if task == "step":
            world.step(10**15)
        else:
            darwinjit.assay("stop", against="1", environment="pond.toml", set={"costs.age": 0}, cycles=10**9)
    cycle = world.cycle
    world.step()
    assert world.cycle == cycle + 1


def test_watching_serves_the_page(capsys):
    world, pages = World(POND), []

    def visit():
        printed = ""
        while "http" not in printed:
            time.sleep(0.05)
            printed += capsys.readouterr().out
        pages.append(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(printed.split()[1]).read())
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=visit).start()
    world.watch(paused=True, open_browser=False)
    assert b"<canvas" in pages[0] and world.cycle == 0


def test_the_tools_for_dna():
    dna = Dna("def count 60\n7 7\ncond start *.count 1 add .count store 5 .upp store stop")
    assert dna.run({"count": 4}, cycles=2)[60] == 6
    assert ("unknown-sysvar", 3) in [(finding.lint, finding.line) for finding in dna.check()]
    assert "count += 1" in dna.explain() and len(dna.simplify()) < len(dna)
    assert dna.mutate(1) == dna.mutate(1) != dna and pickle.loads(pickle.dumps(dna)) == dna


def test_fights_assays_and_sweeps():
    match = darwinjit.fight({"breeder": BREEDER, "stone": "stop"}, rounds=1, cycle_cap=100)
    assert match["winner"] == "breeder"
    assert darwinjit.assay(BREEDER, against="stop", environment="pond.toml", cycles=60)["low"] > 0
    results = darwinjit.sweep("pond.toml", "grid", vary={"costs.age": [0, 200]}, seeds=3, cycles=40)
    differences = pd.DataFrame(results.table("differences")).set_index("measure")
    assert differences.loc["animals", "high"] < 0 and len(results.genomes()) >= 6


def test_a_runs_tables_and_phylogeny():
    world = World(POND, set={"mutation.multiplier": 200}).record("run", stats_every=10)
    world.step(60)
    run = darwinjit.Results(world.close())
    assert list(run.table("stats")["cycle"]) == list(range(0, 61, 10))
    assert set(run.table("species")["species"]) == {"=alga", "breeder"}
    last = int(run.phylogeny("breeder")["id"][-1])
    assert run.line_of_descent(last)[0][2] == Dna(BREEDER) and f"{last}:" in run.newick("breeder")
    assert os.path.exists("run/report.html")
